"""What a visitor has asked and chosen. The question lives in the URL, the rest in the session."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from ratherthan import QuestionError, RatherThanError, Rules
from ratherthan_dashboard import text
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session import cached, own_files
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.focus import Choice
from ratherthan_dashboard.work.question import (
    OWN,
    Question,
    follow,
    opening,
    page_part,
    settings_in,
)
from ratherthan_dashboard.work.table_and_model import TableAndModel

BUDGET = 10.0
LONG_BUDGET = 60.0
KEPT_BENCHES = 4
KEPT_RULES = 50
NOT_HERE = (
    "It is about uploaded files, which stay in the browser tab that uploaded them. Load the same "
    "table and model on the Data and model page, with the same settings, to open it here."
)


@dataclass(slots=True)
class AnswerView:
    """How one answer is being looked at. A new question starts a new view."""

    question: Question
    choice: Choice | None = None
    more_contrasts: int = 0
    all_bars: bool = False
    other_bars: bool = False
    all_fields: bool = False
    draft: dict[str, Any] = field(default_factory=dict)
    scroll_to_draft: bool = False


def current_question() -> tuple[Question, TableAndModel]:
    """Read the question from the URL. A link that does not fit says why, and opens what it can."""
    desk, link = own_files.desk(), st.query_params.to_dict()
    question = resumed(desk)
    if not link and (question != opening() or _page_links().get(question.table_key)):
        link = question.link() | _page_links().get(question.table_key, {})
        st.query_params.from_dict(link)
    try:
        if link.get("example") != OWN:
            question = example_question(link.get("example"))
            question = example_question(question.example, link.get("model"))
        elif desk.bench is not None and link.get("model") == desk.name:
            question = _first_own(desk)
        else:
            st.session_state["awaited"] = link
            _page_links()[link.get("model", "")] = page_part(link)
            raise QuestionError(NOT_HERE)
        moved = settings_in(link, question)
        explainer, question = bench_of(moved, desk).explainer, moved
        question = follow(link, question, explainer)
        _page_links()[question.table_key] = page_part(link)
    except RatherThanError as error:
        warn_of_link(error)
        _page_links().pop(question.table_key, None)
    _remember_rules(question)
    st.session_state["asked"], st.session_state["seen_work"] = question, desk.name
    return question, bench_of(question, desk)


def warn_of_link(error: RatherThanError) -> None:
    """Say why the URL's question is not the one on the page."""
    st.warning(text.markdown(f"This link could not be followed. {error}"))


def example_question(example: str | None = None, model: str | None = None) -> Question:
    """Return the question that an example opens on, under this visitor's rules for it."""
    first, given = opening(example, model), launched.preloaded()
    if history := _rules_history(first):
        return first.under(history[-1])
    return first.under(given.rules) if given and given.example == first.example else first


def own_question(desk: UploadState) -> Question:
    """Ask about the visitor's work: a link that was waiting for it, the last question, or row 0."""
    first = _first_own(desk)
    awaited = st.session_state.get("awaited", {})
    if desk.bench is not None and awaited.get("model") == desk.name:
        del st.session_state["awaited"]
        with suppress(RatherThanError):
            linked = settings_in(awaited, first)
            return follow(awaited, linked, bench_of(linked, desk).explainer)
    last: Question = st.session_state.get("asked", first)
    if last.table_key != desk.name:
        return first
    return replace(last, threshold=first.threshold).under(first.rules)


def _first_own(desk: UploadState) -> Question:
    if desk.bench is None:
        return Question(OWN, desk.name, 0)
    first = Question(OWN, desk.name, 0, threshold=desk.bench.threshold)
    return first.under(desk.bench.source.rules)


def opens_on_data() -> bool:
    """Say, once, whether the launch gave files that still need a model or a correction."""
    given = launched.preloaded()
    if given is None or given.example or st.query_params or st.session_state.get("arrived"):
        return False
    st.session_state["arrived"] = True
    return own_files.desk().bench is None


def resumed(desk: UploadState) -> Question:
    """Return the question to open without a link: new work of the visitor's, or else the last."""
    given = launched.preloaded()
    example = given.example if given else None
    last: Question = st.session_state.get("asked") or example_question(example)
    is_new = st.session_state.get("seen_work") != desk.name
    return own_question(desk) if desk.bench and (is_new or last.example == OWN) else last


def bench_of(question: Question, desk: UploadState) -> TableAndModel:
    """Return a question's workbench. The visitor's own takes on its cut-off and rules."""
    if question.example != OWN:
        return example_bench(question)
    _remember_rules(_first_own(desk))  # the Data page may have changed them since
    with st.spinner("Preparing the search"):
        desk.obey(question.rules)
        bench = desk.at(question.threshold)
    if bench is None:
        raise QuestionError(NOT_HERE)
    return bench


def example_bench(question: Question) -> TableAndModel:
    """Return an example's workbench. Under changed rules it is this visitor's alone."""
    shared = cached.workbench(question.example, question.model, question.threshold)
    if question.changed_rules is None:
        return shared
    key = question.example, question.model, question.threshold, question.changed_rules
    kept: dict[object, TableAndModel] = st.session_state.get("ruled", {})
    if (bench := kept.get(key)) is None:
        # The latest bench of this model is the likeliest to have the same domains compiled.
        alike = [b for b in kept.values() if b.is_like(shared)]
        with st.spinner("Applying the rules"):
            bench = [shared, *alike][-1].under(question.changed_rules)
    others = [entry for entry in kept.items() if entry[0] != key]
    st.session_state["ruled"] = dict([*others, (key, bench)][-KEPT_BENCHES:])
    return bench


def set_rules(question: Question, rules: Rules | None) -> None:
    """Put rules in force for the question's table, from the next run on. None restores its own.

    Raises
    ------
    RatherThanError
        If they do not fit the table. Nothing changes then.
    """
    ruled = question.under(rules)
    bench_of(ruled, own_files.desk())
    ask(ruled)


def earlier_rules(question: Question) -> Rules | None:
    """Return the rules that were in force for this table before the present ones."""
    history = _rules_history(question)
    return history[-2] if len(history) > 1 else None


def undo_rules(question: Question) -> None:
    """Go back to the `earlier_rules`."""
    if rules := earlier_rules(question):
        set_rules(question, rules)
        _rules_history(question).pop()


def _remember_rules(question: Question) -> None:
    history = _rules_history(question)
    if history[-1:] != [question.rules]:
        history[:] = [*history, question.rules][-KEPT_RULES:]


def _rules_history(question: Question) -> list[Rules]:
    tables: dict[str, list[Rules]] = st.session_state.setdefault("rules_history", {})
    return tables.setdefault(question.table_key, [])


def ask(question: Question, changes: Mapping[str, str | None] | None = None) -> None:
    """Make this the page's question from the next run on.

    The page's own parameters stay with their table. `changes` sets some, and None drops one.
    """
    own = {**_page_links().get(question.table_key, {}), **(changes or {})}
    kept = {key: value for key, value in own.items() if value is not None}
    _page_links()[question.table_key] = kept
    st.query_params.from_dict(question.link() | kept)
    st.session_state["asked"] = question


def latest(shown: Question) -> Question:
    """Return the question that a control should change.

    Controls stay on the page while a newer question is at work, and must not undo it.
    """
    asked: Question = st.session_state.get("asked", shown)
    return asked if asked.table_key == shown.table_key else shown


def page_link() -> dict[str, str]:
    """Return this page's own query parameters, once `current_question` has read the URL."""
    return _page_links().get(st.session_state["asked"].table_key, {})


def links_by_page(question: Question) -> dict[str, dict[str, str]]:
    """Return every page's own parameters for the question's table."""
    pages = st.session_state.get("page_links", {}).items()
    return {page: link for page, tables in pages if (link := tables.get(question.table_key))}


def resume(question: Question, links: Mapping[str, Mapping[str, str]]) -> None:
    """Make this the last question, and these the `links_by_page`."""
    pages = st.session_state.setdefault("page_links", {})
    for page in {*pages, *links}:
        pages.setdefault(page, {})[question.table_key] = dict(links.get(page, {}))
    _remember_rules(question)
    st.session_state["asked"], st.session_state["seen_work"] = question, own_files.desk().name


def _page_links() -> dict[str, dict[str, str]]:
    """Return this page's own parameters by table, which outlast a visit to another page."""
    found: dict[str, dict[str, str]] = st.session_state.setdefault("page_links", {}).setdefault(
        st.session_state.get("page"), {}
    )
    return found


def view(question: Question) -> AnswerView:
    """Return the visitor's view of this question's answer."""
    found: AnswerView | None = st.session_state.get("view")
    if found is None or found.question != question:
        found = st.session_state["view"] = AnswerView(question)
    return found


def budget(question: Question) -> float:
    """Return the seconds that this question may take."""
    return LONG_BUDGET if st.session_state.get("patient") == question else BUDGET


def search_longer(question: Question) -> None:
    """Give a question the long budget. Its contrasts may be numbered anew."""
    ask(question)
    st.session_state["patient"] = question
    st.session_state["view"] = AnswerView(question)

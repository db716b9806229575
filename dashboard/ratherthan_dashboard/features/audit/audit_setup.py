"""Choosing what to audit, and starting, watching and stopping it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from ratherthan import RatherThanError
from ratherthan.language import quote_name
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.reports.audit import scope_of
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.audits import (
    ALL,
    REFERENCE,
    SAMPLES,
    Audit,
    AuditPlan,
    AuditResults,
    AuditScope,
)
from ratherthan_dashboard.work.pairing import MODEL, SecondModel
from ratherthan_dashboard.work.question import OWN, PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel

# A small audit is over by then, and shows no progress at all.
FIRST_WAIT = 0.4
# The page's parameter that names an audit to show although it is of other rules or another model.
EARLIER = "earlier"


def wants_second() -> bool:
    """Say whether the page is to audit two models."""
    return current_session().parameters().get("models") == "2"


def plan(asked: PageQuestion, loaded: TableAndModel, second: SecondModel | None) -> AuditPlan:
    """Read what the page's link asks for."""
    link = current_session().parameters()
    link.pop(EARLIER, None)
    try:
        scope = AuditScope.linked(link, loaded.explainer.classes)
    except RatherThanError as error:
        address.warn_of_link(error)
        scope = AuditScope()
    models = [(asked.model, loaded), *([(second.key, second.loaded)] if second else [])]
    keys = [(asked.table_key, key, each.threshold, each.explainer.rules) for key, each in models]
    link |= second.link() if second else {}
    return AuditPlan(asked, link, scope, tuple(each for _, each in models), tuple(keys))


def audit_of(wanted: AuditPlan) -> Audit | None:
    """Return the visitor's audit, if it is of this very plan. No cache ever holds one."""
    audit = current_session().work.audit
    return audit if audit and audit.plan.is_like(wanted) else None


def earlier(wanted: AuditPlan) -> Audit | None:
    """Return the visitor's audit, if they asked to see it although it is not of this plan."""
    session = current_session()
    audit = session.work.audit
    is_asked = audit is not None and session.parameters().get(EARLIER) == audit.name
    return audit if is_asked and audit_of(wanted) is None else None


def earlier_notice(audit: Audit, asked: PageQuestion) -> None:
    """Say what an earlier audit is of, in place of the choices, which are not its own."""
    with st.container(horizontal=True, vertical_alignment="center", key="way_back"):
        scope = audit.plan.scope
        rows = scope_of(audit.runs[0], scope.where, scope.outcome, scope.sample)["Rows"]
        words = f"This is your earlier {_described(audit)}. {rows}."
        st.html(markup.element("sentence", words))
        back = asked, {EARLIER: None}
        st.button("Set up a new audit", key="leave_earlier", on_click=address.ask, args=back)


def has_model(audit: Audit) -> bool:
    """Say whether the other pages can still open the models that were audited."""
    question = audit.plan.question
    if question.example != OWN:
        return True
    uploads = current_session().uploads
    if question.model != uploads.name:
        return False
    return len(audit.runs) == 1 or audit.plan.link[MODEL] == uploads.second().name


def choices(wanted: AuditPlan) -> None:
    """Draw the choice of rows, and the button that starts the audit."""
    loaded, scope = wanted.loaded_models[0], wanted.scope
    classes, words = loaded.explainer.classes, loaded.explainer.outcomes.words
    added = wanted.new_rows(loaded)
    count = len(added.data if added else loaded.explainer.inputs)

    def sets(key: str) -> Callable[[Any], None]:
        return lambda new: address.ask(
            wanted.question, {key: None if new in (None, "") else str(new)}
        )

    with st.container(horizontal=True, vertical_alignment="bottom", key="audit_choices"):
        if loaded.added:
            tables = {None: f"New: {loaded.added.file.name}", REFERENCE: loaded.table}
            chosen = REFERENCE if scope.of_reference else None
            controls.choose("Table", "audited_table", tables, chosen, sets("rows"), width=190)
        outcomes = {None: "All", **{label: f"Only {words(label)}" for label in classes}}
        controls.choose("Decisions", "outcome", outcomes, scope.outcome, sets("outcome"), width=190)
        if len(classes) > 2 or scope.foil is not None:
            foils = {None: "anything else", **{label: words(label) for label in classes}}
            controls.choose(
                "Rather than", "other", foils, scope.foil, sets("rather_than"), width=160
            )
        sizes: dict[Any, str] = {n: f"A sample of {n:,}" for n in SAMPLES if n < count}
        size = scope.sample if scope.sample in sizes else ALL
        controls.choose("Rows", "sample", sizes | {ALL: "All"}, size, sets("sample"), width=180)
        names = ", ".join(map(quote_name, loaded.explainer.labels))
        st.text_input(
            "Only where",
            placeholder=f"A condition, such as {_sample_condition(loaded)}",
            help=text.markdown(
                f"Join tests with and, or, not. Columns: {text.shorten(names, 600)}"
            ),
            **controls.bound("where", scope.where or "", lambda new: sets("where")(new.strip())),
        )
        two = controls.bound("two", wants_second(), lambda on: sets("models")(2 if on else None))
        st.toggle("Two models", **two)
        # No callback: the click may arrive together with a condition that was only just typed.
        is_asked = st.button(
            "Run audit",
            key="run_audit",
            type="primary",
            icon=":material/play_arrow:",
            disabled=wants_second() and len(wanted.loaded_models) == 1,
        )
    if is_asked:
        _replace_audit(wanted)


def progress(audit: Audit, results: AuditResults, *, is_running: bool) -> None:
    """Draw how far each model is, and the way to stop or go on."""
    if results.is_done:
        return
    sides = zip(audit.plan.loaded_models, audit.runs, results.summaries, strict=True)
    with st.container(horizontal=True, vertical_alignment="center", key="audit_progress"):
        for loaded, run, summary in sides:
            made = replace(run.progress, done=len(summary.frame))
            words = str(made) if is_running else f"Stopped at {made.done:,} of {made.total:,}"
            title = f"{text.shorten(loaded.model, 30)}: " if len(audit.runs) > 1 else ""
            st.progress(made.done / made.total, text.markdown(title + words))
        if is_running:
            st.button("Cancel", key="cancel_audit", icon=":material/stop:", on_click=audit.cancel)
        elif st.button("Continue", key="continue_audit", icon=":material/play_arrow:"):
            _start(audit)
            st.rerun()
    controls.problem(audit.problem)


def waiting(asked: PageQuestion) -> None:
    """Say what an audit will show, and lead back to one that was begun with other choices."""
    audit = current_session().work.audit
    with st.container(key="card_audit_waiting"):
        note = (
            "An audit asks why of every row that you choose. It shows which columns decide, how "
            "far rows are from the other outcome, and which changes come up most. It "
            "fills in as it goes, and you can use the other pages meanwhile."
        )
        st.html(markup.heading("Choose the rows, then run the audit", note))
        if audit is None:
            return
        standing = "is still running" if audit.is_running else "is kept until you run another"
        with st.container(horizontal=True, vertical_alignment="center"):
            words = f"Your {_described(audit)} {standing}."
            st.html(markup.element("sentence", words), width="content")
            st.button("Show it", key="show_audit", on_click=_show, args=(audit, asked))
            if audit.is_running:
                st.button("Cancel", key="cancel_audit", on_click=audit.cancel)


def _described(audit: Audit) -> str:
    audited = audit.plan.loaded_models[0]
    added = audit.plan.new_rows(audited)
    words = f"audit of {added.file.name if added else audited.table} with {audited.model}"
    if not has_model(audit):
        return f"{words} (since replaced)"
    return words if _has_rules(audit) else f"{words} under other rules"


def _has_rules(audit: Audit) -> bool:
    """Say whether the rules that were audited are still in force."""
    session, question = current_session(), audit.plan.question
    if question.example == OWN:
        return question.rules == session.uploads.first_question().rules
    return question.rules == session.example_question(question.example).rules


def _show(audit: Audit, asked: PageQuestion) -> None:
    """Go back to the audit's choices, unless that would undo later work."""
    if has_model(audit) and _has_rules(audit):
        others = dict.fromkeys(current_session().parameters(audit.plan.question))
        address.ask(audit.plan.question, others | dict(audit.plan.link))
    else:
        address.ask(asked, {EARLIER: audit.name})


def _replace_audit(wanted: AuditPlan) -> None:
    last = current_session().work.audit
    try:
        audit = audit_of(wanted) or Audit(wanted, last)
    except RatherThanError as error:
        controls.problem(str(error))
        return
    if last:
        last.cancel()
    current_session().work.audit = audit
    _start(audit)


def _start(audit: Audit) -> None:
    audit.start()
    audit.wait(FIRST_WAIT)


def _sample_condition(loaded: TableAndModel) -> str:
    filled = ((name, value) for name, value in loaded.values(0).items() if value is not None)
    tests = (f"{quote_name(name)} == {value!r}" for name, value in filled)
    return text.shorten(min(tests, key=len, default="age > 30"), 50)

"""A query's answer, and the versions of the row that show it."""

from collections.abc import Iterable
from dataclasses import replace

import streamlit as st

from ratherthan import Contingencies, Finding, Linked, Pair, QueryResult, Twins, Version, Versions
from ratherthan.wording import actual_value_text, column_name
from ratherthan_dashboard import text
from ratherthan_dashboard.features.questions.query_state import AnsweredQuery
from ratherthan_dashboard.features.shared import downloads, header, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components, controls
from ratherthan_dashboard.work import queries

MORE = 10
FIRST_SETS = 6


def show(asked: AnsweredQuery) -> None:
    """Draw the sentence, how sure it is, and the counterfactuals."""
    result = asked.result
    if isinstance(result, str):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="card_answer"):
        st.html(
            markup.headline(result.headline())
            + markup.assurance(result.assurance(), result.is_proved, bool(asked.versions))
        )
        with st.container(horizontal=True, gap="xsmall", width="content"):
            components.copy_link(asked.link())
            downloads.csv(asked.loaded.row_name(asked.question.row), {"Answer": result.to_frame})
            if result.out_of_time:
                header.search_longer(asked.question)
    if asked.versions:
        with st.container(key="card_shown"):
            _shown(asked, result)


def footer(asked: AnsweredQuery) -> None:
    """Say what the answer is not, which search gave it, and whose the data is."""
    result, loaded = asked.result, asked.loaded
    method = loaded.explainer.method if isinstance(result, str) else result.scope.method
    st.html(markup.table_footer(method.describe(), loaded))


def _shown(asked: AnsweredQuery, result: QueryResult) -> None:
    if isinstance(result, Finding):
        _witness(asked, result)
    elif isinstance(result, Twins):
        st.html(markup.heading("The two ways", "Each is shown against the row as it stands."))
        for index, version in enumerate(result.shown):
            _line(asked, index, version, _changes(version))
    elif isinstance(result, Versions):
        _listing(asked, result)
    elif isinstance(result, Contingencies):
        _contingencies(asked, result)


def _witness(asked: AnsweredQuery, finding: Finding) -> None:
    (version,), loaded, question = finding.shown, asked.loaded, asked.question
    applied, labels = version.contrast.applied, loaded.explainer.labels
    own = loaded.values(question.row, question.edits)
    changes, verdict = st.columns([1.7, 1], gap="medium")
    changes.html(
        markup.heading(finding.role)
        + f'<div class="rt-changes rt-witness">{_changes(version)}</div>'
        + markup.element("note", version.contrast.unlike_sentence(labels))
    )
    with changes:
        _why_button(asked, 0, version, "Open it on the Why page", primary=True)
    title = f"With {text.count(len(version.changes), 'change')}, the model says"
    verdict.html(markup.gauge(asked.verdict_after(applied), asked, title))
    if kept := [
        f"{column_name(labels[name], value)}: {actual_value_text(value, labels[name])}"
        for name, value in own.items()
        if name not in applied
    ]:
        st.html(markup.element("stage", "The rest stays as it is") + markup.settings(kept))


def _listing(asked: AnsweredQuery, listing: Versions) -> None:
    st.html(markup.heading("The ways", "Fewest changes first, each with the nearest values found."))
    for index, version in enumerate(listing.versions):
        _line(asked, index, version, _changes(version))
    if listing.cut_short and asked.query.listed < queries.MOST_LISTED:
        longer = min(asked.query.listed + MORE, queries.MOST_LISTED)
        st.button(
            "Look for more",
            key="more_ways",
            type="tertiary",
            icon=":material/expand_more:",
            on_click=lambda: asked.fill(listed=longer),
        )


def _contingencies(asked: AnsweredQuery, found: Contingencies) -> None:
    view = current_session().query_view_of(asked.question)
    note = "The first changes are not enough. The last one then tips the decision."
    is_alone = not found.minimal[0].first
    st.html(markup.heading("For example") if is_alone else markup.heading("What comes first", note))
    shown, fewest = found.minimal[: FIRST_SETS + view.more_sets], len(found.minimum)
    for index, each in enumerate(shown):
        then = _pairs([each.then, *each.version.contrast.follows])
        body = "".join(
            f'<div class="rt-turn">{markup.element("stage", name)}'
            f'<div class="rt-changes">{pairs}</div></div>'
            for name, pairs in (("First", _pairs(each.first)), ("Then", then))
        )
        tooltip = "A minimum contingency set: no other has fewer columns."
        tag = f'<span class="rt-tag" title="{tooltip}">fewest</span>' if index < fewest else ""
        if is_alone:
            _line(asked, index, each.version, then)
        else:
            _line(asked, index, each.version, body, tag)
    controls.more(len(found.minimal) - len(shown), "set", view, "more_sets", MORE)


def _line(asked: AnsweredQuery, index: int, version: Version, changes: str, tag: str = "") -> None:
    # Where the foil is one label, the page's title names it already.
    gives = markup.outcome(version.outcome, asked) if version.outcome != asked.foil else ""
    with st.container(horizontal=True, vertical_alignment="center", key=f"way_{index}"):
        st.html(
            f'<div class="rt-way">{markup.element("number", index + 1, "span")}'
            f'<div class="rt-changes">{changes}</div>{tag}{gives}</div>'
        )
        _why_button(asked, index, version, "Open")


def _why_button(
    asked: AnsweredQuery, index: int, version: Version, label: str, primary: bool = False
) -> None:
    if st.button(
        label,
        key=f"open_{index}",
        type="primary" if primary else "tertiary",
        icon=":material/arrow_forward:",
        icon_position="right",
    ):
        question = asked.question
        edits = asked.loaded.edits(question.row, question.edits, version.contrast.applied)
        st.switch_page(top_bar.WHY, query_params=replace(question, edits=edits, foil=None).link())


def _changes(version: Version) -> str:
    return _pairs([*version.contrast.pairs, *version.contrast.follows])


def _pairs(pairs: Iterable[Pair | Linked]) -> str:
    return "".join(map(_pair, pairs))


def _pair(pair: Pair | Linked) -> str:
    """Show a change with long decimals cut short. Opening the way gives them whole."""
    if isinstance(pair, Linked):
        return markup.change(pair.name, pair.actual_text, pair.instead_text, follows=True)
    instead = actual_value_text(pair.instead, pair.label, beside=pair.actual)
    return markup.change(pair.name, pair.actual_text, instead)

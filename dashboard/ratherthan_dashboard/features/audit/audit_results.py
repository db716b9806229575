"""What an audit has found so far. With two models, each card shows them side by side."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from ratherthan_dashboard import reports
from ratherthan_dashboard.features.audit import audit_rows, audit_setup, review_page, views
from ratherthan_dashboard.features.audit.audit_sides import ModelResults, chart, in_columns, link
from ratherthan_dashboard.features.audit.audit_view import RowListing, current_view
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.reports.audit import scope_of
from ratherthan_dashboard.sections import audit as sections
from ratherthan_dashboard.sections.reviews import in_words
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.audits import Audit, AuditResults

REFRESH_SECONDS = 1.5
FIRST_COLUMNS = 10
FIRST_CONTRASTS = 6
COLUMN_TALLIES = {"reasons": "Main reasons", "columns": "All that are needed", "groups": "By group"}


def show(audit: Audit) -> None:
    """Draw the results, and again every moment while there are more to come."""
    is_live = audit.is_running

    @st.fragment(run_every=REFRESH_SECONDS if is_live else None)
    def results() -> None:
        if is_live and not audit.is_running:
            st.rerun()
        _cards(audit)

    results()


def _cards(audit: Audit) -> None:
    # In this order, so that an audit that has just ended is not taken for one that was stopped.
    is_running, results = audit.is_running, audit.results()
    loaded_models = audit.plan.loaded_models
    sides = [
        ModelResults(summary, loaded.model if len(loaded_models) > 1 else "", index)
        for index, (summary, loaded) in enumerate(
            zip(results.summaries, loaded_models, strict=True)
        )
    ]
    with st.container(key="card_audit_answer"):
        with st.container(key="audit_status"):
            audit_setup.progress(audit, results, is_running=is_running)
        if not sides[0].summary.frame.empty:
            _answer(audit, results, sides)
    if not any(side.summary.proved or side.summary.unproved for side in sides):
        return
    outcome = audit.plan.scope.outcome
    with st.container(key="upper" if len(sides) == 1 else "paired"):
        left, right = st.columns(2) if len(sides) == 1 else (st.container(), st.container())
    with left.container(key="card_audit_columns", height="stretch"):
        _columns(sides)
    with right.container(key="card_audit_distances"):
        st.html(markup.heading(*sections.TALLIES["distances"]))
        _charts(sides, "distances", None, outcome)
    with right.container(key="card_audit_contrasts", height="stretch"):
        st.html(markup.heading(*sections.TALLIES["contrasts"]))
        _folded(sides, "contrasts", "all_contrasts", FIRST_CONTRASTS, outcome)
    if not is_running:
        views.fairness_card(audit.plan.question, sides)


def _answer(audit: Audit, results: AuditResults, sides: Sequence[ModelResults]) -> None:
    for side in in_columns(sides):
        summary = side.summary
        if summary.frame.empty:
            controls.note("No row is done yet.")
            continue
        st.html(sections.conclusion(summary, results.planned).page_markup())
        if len(sides) > 1:
            with st.container(horizontal=True):
                _standing(side)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _downloads(audit, results)
        if len(sides) > 1:
            _differing(*sides)
        else:
            _standing(sides[0])


def _downloads(audit: Audit, results: AuditResults) -> None:
    """Offer the CSV, and the report once every model has a row to show."""
    plan, name = results.plan, "audit" if results.is_done else "audit-unfinished"
    scope = scope_of(audit.runs[0], plan.scope.where, plan.scope.outcome, plan.scope.sample)

    def report() -> bytes:
        built = reports.audit_report(
            *results.summaries,
            bases=plan.loaded_models,
            scope=scope,
            planned=results.planned,
            target=review_page.true_outcomes(plan.loaded_models[0]),
        )
        return built.html().encode()

    if not any(summary.frame.empty for summary in results.summaries):
        controls.download("Report", report, f"{name}.html", "text/html", key="download_report")
    controls.download("CSV", results.csv, f"{name}.csv", "text/csv", key="download_audit")


def _standing(side: ModelResults) -> None:
    """Draw a link to the rows that are counted apart, as those that were not proved."""
    for record in side.summary.standing.to_dict("records"):
        if link(f"{record['label']}: {record['count']:,}", f"list_{record['name']}_{side.index}"):
            side.list_rows(record["label"], record["rows"])


def _differing(first: ModelResults, second: ModelResults) -> None:
    rows = first.summary.differing(second.summary)
    if len(rows) and link(f"The models disagree: {len(rows):,}", "list_differing"):
        columns = [
            (side.title, in_words(side.summary.explainer.outcomes, side.summary.frame["fact"]))
            for side in (first, second)
        ]
        audit_rows.open_listing(RowListing("The models disagree", rows, columns, of_second=True))


def _columns(sides: Sequence[ModelResults]) -> None:
    """Draw the main reasons, or on request every column that is needed, or their groups."""
    view = current_view()
    offered = dict(COLUMN_TALLIES)
    if not any(len(side.summary.reasons) for side in sides):
        del offered["reasons"]
    if not sides[0].summary.explainer.rules.groups:
        del offered["groups"]
    tally = view.tally if view.tally in offered else next(iter(offered))
    st.html(markup.heading(*sections.TALLIES[tally]))
    if len(offered) > 1:
        st.segmented_control(
            "Count",
            list(offered),
            format_func=offered.__getitem__,
            required=True,
            label_visibility="collapsed",
            **controls.bound("counted", tally, partial(setattr, view, "tally")),
        )
    _folded(sides, tally, "all_columns", FIRST_COLUMNS)


def _folded(
    sides: Sequence[ModelResults], tally: str, field: str, first: int, outcome: Any = None
) -> None:
    """Draw the first bars of one of a summary's tables. `field` keeps whether all are shown."""
    view = current_view()
    total, is_open = (
        sections.bar_count(tally, [side.summary for side in sides]),
        getattr(view, field),
    )
    _charts(sides, tally, None if is_open else first, outcome)
    if total > first:
        label = "Fewer" if is_open else f"{total - first:,} more"
        controls.fold(label, field, view, field, not is_open, up=is_open)


def _charts(sides: Sequence[ModelResults], tally: str, most: int | None, outcome: Any) -> None:
    """Draw each model's tally, under one legend."""
    every = [side.summary for side in sides]
    st.html(str(sections.legend(tally, every, outcome)))
    for side in in_columns(sides):
        chart(side, tally, sections.tally_figure(side.summary, tally, every, most, outcome))

"""What an audit has found so far. With two models, each card shows them side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan.audit import Summary
from ratherthan.audit.sentences import PROXIES
from ratherthan_dashboard import markup, text
from ratherthan_dashboard.audits import Audit
from ratherthan_dashboard.charts import audit as charts
from ratherthan_dashboard.panels import audit_rows, audit_setup, controls
from ratherthan_dashboard.panels.audit_rows import Listing

REFRESH_SECONDS = 1.5
FIRST_COLUMNS = 10
FIRST_CONTRASTS = 6


@dataclass(frozen=True, slots=True)
class Side:
    """One model's results. The title is empty when it is the only one."""

    summary: Summary
    title: str
    place: int

    def list_rows(self, title: str, rows: "pd.Index[Any]", columns: Any = None) -> None:
        columns = columns or audit_rows.details(self.summary.frame, rows)
        title = f"{self.title}: {title}" if self.title else title
        audit_rows.open_listing(Listing(title, rows, columns, of_second=bool(self.place)))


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
    benches = audit.plan.benches
    sides = [
        Side(summary, bench.source.model_title * (len(benches) > 1), place)
        for place, (summary, bench) in enumerate(zip(audit.summaries(), benches, strict=True))
    ]
    with st.container(key="card_audit_answer"):
        with st.container(key="audit_status"):
            audit_setup.progress(audit)
        if not sides[0].summary.frame.empty:
            _answer(audit, sides)
    if not any(side.summary.proved or side.summary.unproved for side in sides):
        return
    classes = dict.fromkeys(label for bench in benches for label in bench.explainer.classes)
    colours = charts.outcome_colours(list(classes), audit.plan.scope.outcome)
    with st.container(key="upper" if len(sides) == 1 else "paired"):
        left, right = st.columns(2) if len(sides) == 1 else (st.container(), st.container())
    with left.container(key="card_audit_columns", height="stretch"):
        _columns(sides)
    with right.container(key="card_audit_distances"):
        note = "Decisions by the fewest values that would have to change, and by their outcome."
        st.html(markup.heading("How far is the other outcome?", note))
        _charts(sides, "distances", colours)
    with right.container(key="card_audit_contrasts", height="stretch"):
        _contrasts(sides, colours)
    with st.container(key="card_audit_fairness"):
        _fairness(sides)


def _answer(audit: Audit, sides: Sequence[Side]) -> None:
    for side in _each(sides):
        summary = side.summary
        if summary.frame.empty:
            controls.note("No row is done yet.")
            continue
        is_proved = not summary.unproved and not summary.frame["error"].count()
        st.html(
            markup.headline(summary.headline())
            + markup.assurance(summary.assurance(), is_proved, bool(summary.proved))
        )
        with st.container(horizontal=True):
            for line in summary.standing.to_dict("records"):
                if _link(
                    f"{line['label']}: {line['count']:,}", f"list_{line['name']}_{side.place}"
                ):
                    side.list_rows(line["label"], line["rows"])
    with st.container(horizontal=True, vertical_alignment="center"):
        name = "audit.csv" if audit.is_done else "audit-unfinished.csv"
        icon = ":material/download:"
        st.download_button(
            "Download CSV", audit.csv, name, "text/csv", icon=icon, on_click="ignore"
        )
        if len(sides) > 1:
            _differing(*sides)


def _differing(first: Side, second: Side) -> None:
    rows = first.summary.differing(second.summary)
    if len(rows) and _link(f"The models disagree: {len(rows):,}", "list_differing"):
        columns = [(side.title, side.summary.frame["fact"]) for side in (first, second)]
        audit_rows.open_listing(Listing("The models disagree", rows, columns, of_second=True))


def _columns(sides: Sequence[Side]) -> None:
    view = audit_rows.view()
    note = "The decisions in which each is needed, by how many other changes it takes to tip them."
    st.html(markup.heading("Which columns carry the responsibility?", note))
    has_groups = bool(sides[0].summary.explainer.rules.groups)
    if has_groups:
        grouped = controls.bound("grouped", view.grouped, lambda on: setattr(view, "grouped", on))
        st.toggle("By group of columns", **grouped)
    table = "groups" if has_groups and view.grouped else "columns"
    _folded(sides, table, charts.TIER_COLOURS, "all_columns", FIRST_COLUMNS)


def _contrasts(sides: Sequence[Side], colours: Mapping[str, str]) -> None:
    note = "Each decision counts once, under the change that heads its own page."
    st.html(markup.heading("Which changes come up most?", note))
    _folded(sides, "contrasts", colours, "all_contrasts", FIRST_CONTRASTS, longest=0)


def _fairness(sides: Sequence[Side]) -> None:
    st.html(markup.heading("Do protected columns decide?", PROXIES))
    for side in _each(sides):
        summary = side.summary
        words, bars = st.columns(2, gap="medium") if len(sides) == 1 else (st.container(),) * 2
        told = [sentence for sentence in summary.fairness() if sentence != PROXIES]
        words.html("".join(markup.element("sentence", sentence) for sentence in told))
        labels = dict(zip(summary.protected["name"], summary.protected["label"], strict=True))
        with words.container(horizontal=True):
            for place, (name, label) in enumerate(labels.items()):
                rows = summary.flagged.index[summary.flagged["column"] == name]
                key = f"list_protected_{place}_{side.place}"
                if len(rows) and _link(f"{label}: list with witnesses", key):
                    side.list_rows(label, rows, _witnesses(summary, name))
        if labels:
            with bars:
                st.html(charts.legend([summary.protected], charts.TIER_COLOURS))
                _chart(side, "protected", charts.TIER_COLOURS)


def _witnesses(summary: Summary, name: str) -> list[tuple[str, "pd.Series[Any]"]]:
    flagged = summary.flagged[summary.flagged["column"] == name]
    tiers = flagged["tier"].astype("str")
    tiers = tiers.where(flagged["proved"], tiers + ", not proved")
    return [("Model says", flagged["fact"]), ("Its part", tiers), ("Witness", flagged["witness"])]


def _folded(
    sides: Sequence[Side],
    table: str,
    colours: Mapping[str, str],
    field: str,
    first: int,
    longest: float = 1.0,
) -> None:
    """Draw the first bars of a long tally, and the way to the rest."""
    view = audit_rows.view()
    total = max(getattr(side.summary, table)["name"].nunique() for side in sides)
    is_open = getattr(view, field)
    _charts(sides, table, colours, None if is_open else first, longest)
    if total > first:
        label = "Fewer" if is_open else f"{total - first:,} more"
        controls.fold(label, field, view, field, not is_open, up=is_open)


def _charts(
    sides: Sequence[Side],
    table: str,
    colours: Mapping[str, str],
    most: int | None = None,
    longest: float = 1.0,
) -> None:
    """Draw each model's tally to one scale, which is at least `longest`."""
    tallies = [getattr(side.summary, table) for side in sides]
    st.html(charts.legend(tallies, colours))
    for side, tally in zip(sides, tallies, strict=True):
        if side.summary.proved and len(tally):
            longest = max(longest, tally.groupby("name")["count"].sum().max() / side.summary.proved)
    for side in _each(sides):
        _chart(side, table, colours, most, longest)


def _chart(
    side: Side,
    table: str,
    colours: Mapping[str, str],
    most: int | None = None,
    longest: float = 1.0,
) -> None:
    summary = side.summary
    tally = getattr(summary, table)

    def picked(key: str) -> None:
        title, rows = charts.picked(tally, key)
        if len(rows):
            name = charts.name_in(key)
            side.list_rows(title, rows, _witnesses(summary, name) if table == "protected" else None)

    if summary.proved or summary.unproved:
        figure = charts.tally_bars(tally, summary.proved, colours, most, longest)
        with st.container(key=f"{table}_chart_{side.place}"):
            key = f"{table}_{side.place}_{audit_rows.view().turn}"
            controls.chart(figure, key, f"The audit's {table}", picked)


def _each(sides: Sequence[Side]) -> Iterator[Side]:
    """Enter a column for each model in turn."""
    for side, column in zip(sides, st.columns(len(sides), gap="large"), strict=True):
        with column:
            if side.title:
                st.html(markup.element("stage", side.title))
            yield side


def _link(label: str, key: str) -> bool:
    return st.button(text.markdown(label), key=key, type="tertiary", icon=":material/list:")

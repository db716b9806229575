"""Whether protected columns decide, and whether advice costs their groups alike."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ratherthan.audit import Summary
from ratherthan_dashboard.features.audit.audit_rows import in_words
from ratherthan_dashboard.features.audit.audit_sides import ModelResults, chart, in_columns, link
from ratherthan_dashboard.features.audit.audit_view import current_view
from ratherthan_dashboard.features.shared import top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections import audit as sections
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.row_finder import ExtraColumns

ADVICE_WORDS = {"no_counterfactual": "no way out", "undecided": "none found"}


def show(sides: Sequence[ModelResults], outcome: Any) -> None:
    """Draw both cards. The costs open on `outcome`, if some row has it."""
    with st.container(key="card_audit_fairness"):
        _protected(sides)
    if any(len(side.summary.costs) for side in sides):
        with st.container(key="card_audit_costs"):
            _costs(sides, outcome)


def _protected(sides: Sequence[ModelResults]) -> None:
    title, note = sections.TALLIES["protected"]
    if not sides[0].summary.explainer.rules.protected:
        st.html(markup.heading(title, sides[0].summary.fairness()[0]))
        st.page_link(top_bar.RULES, label="Mark one on the Rules page")
        return
    st.html(markup.heading(title, note))
    for side in in_columns(sides):
        summary = side.summary
        words, bars = st.columns(2, gap="medium") if len(sides) == 1 else (st.container(),) * 2
        sentences = sections.fairness_sentences(summary)
        words.html("".join(markup.element("sentence", sentence) for sentence in sentences))
        labels = dict(zip(summary.protected["name"], summary.protected["label"], strict=True))
        with words.container(horizontal=True):
            for index, (name, label) in enumerate(labels.items()):
                rows = summary.flagged.index[summary.flagged["column"] == name]
                key = f"list_protected_{index}_{side.index}"
                if len(rows) and link(f"{label}: list the decisions", key):
                    side.list_rows(label, rows, _witnesses(summary, name))
        if len(summary.flagged):
            with bars:
                st.html(str(sections.legend("protected", [summary])))
                figure = sections.tally_figure(summary, "protected", [summary], None)
                chart(side, "protected", figure, partial(_witnesses, summary))


def _witnesses(summary: Summary, name: str) -> ExtraColumns:
    flagged = summary.flagged[summary.flagged["column"] == name]
    tiers = flagged["tier"].astype("str")
    tiers = tiers.where(flagged["proved"], tiers + ", not proved")
    says = in_words(summary, flagged["fact"])
    return [("Model says", says), ("Its part", tiers), ("Shown by", flagged["witness"])]


def _costs(sides: Sequence[ModelResults], outcome: Any) -> None:
    view, costs = current_view(), pd.concat(side.summary.costs for side in sides)
    st.html(markup.heading(*sections.COSTS))
    columns: dict[Any, str] = dict(zip(costs["name"], costs["label"], strict=True))
    facts = {
        fact: sides[0].summary.explainer.outcomes.words(fact) for fact in costs["fact"].dropna()
    }
    column: Any = next(name for name in (view.cost_column, *columns) if name in columns)
    fact = next(fact for fact in (view.cost_fact, outcome, *facts) if fact in facts)
    words, plot = st.columns(2, gap="medium") if len(sides) == 1 else (st.container(),) * 2
    with words.container(horizontal=True):
        by, says = (partial(setattr, view, field) for field in ("cost_column", "cost_fact"))
        controls.choose("Groups of", "cost_column", columns, column, by, width=220)
        controls.choose("Where the model says", "cost_fact", facts, fact, says, width=220)
    every = [side.summary for side in sides]
    with plot:
        for side in in_columns(sides):
            sentence = markup.element("sentence", side.summary.cost_gap(column, fact))
            (words if len(sides) == 1 else st).html(sentence)
            _intervals(side, column, fact, sections.cost_figure(side.summary, column, fact, every))


def _intervals(side: ModelResults, column: str, fact: Any, figure: go.Figure) -> None:
    costs, frame = sections.costs_of(side.summary, column, fact), side.summary.frame

    def picked(group: str) -> None:
        advice = frame["advice"].fillna(frame["advice_status"].map(ADVICE_WORDS))
        listed = {
            "Model says": in_words(side.summary, frame["fact"]),
            "Cost": frame["advice_cost"].round(3),
            "Proved": frame["advice_exact"].map({True: "yes", False: "no"}),
            "Advice": advice,
        }
        for record in costs[costs["group"] == group].to_dict("records"):
            side.list_rows(f"{record['label']}: {group}", record["rows"], list(listed.items()))

    with st.container(key=f"costs_chart_{side.index}"):
        key = f"costs_{side.index}_{current_view().turn}"
        controls.chart(figure, key, "The cost of advice by group", picked)

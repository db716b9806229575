"""The buttons that download a page's report and tables. Nothing is built before the click."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan.causal import CausalAnswer
from ratherthan.files import csv_bytes
from ratherthan.wording import listed, value_text
from ratherthan_dashboard import reports
from ratherthan_dashboard.reports import Report, tables
from ratherthan_dashboard.sections.section import TextTable
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.pairing import AnsweredPairing, ComparisonSide
from ratherthan_datasets.causal_models import MODELS


def why(case: AnsweredQuestion) -> None:
    """Offer the report on one decision, and its ways and scores."""
    side = ComparisonSide(case.question, case.loaded)

    def build() -> Report:
        row = case.whole_row
        built = reports.why_report(case.loaded, row, case.answer, name=side.row_name)
        return _with_edits(built, [side])

    _report(f"why {side.row_name}", build)
    csv(side.row_name, tables.of_answer(case.answer))


def compare(compared: AnsweredPairing[Any]) -> None:
    """Offer the report on a comparison, and its tables."""
    pairing, both = compared.pairing, compared.result
    this, other = pairing.this, pairing.other
    named = listed([*dict.fromkeys([this.row_name, other.row_name])])

    def build() -> Report:
        second = other.loaded if pairing.of_models else None
        built = reports.compare_report(
            this.loaded, both, second, names=pairing.names, rows=named if pairing.of_models else ""
        )
        return _with_edits(built, [this] if pairing.one_row else [this, other])

    _report(f"compare {named}", build)
    csv(named, tables.of_comparison(both))


def causal(work: CausalWork, answer: CausalAnswer[Any]) -> None:
    """Offer the report on a causal model, and its tables."""
    here, there = work.asked.here.model, (work.asked.there or work.asked.here).model
    titles = work.titles()[here], work.titles()[there]
    notes = {titles[0]: MODELS[here].story} if here in MODELS else {}
    _report(
        titles[0],
        lambda: reports.causal_report(answer, work.responsibility(), titles=titles, notes=notes),
    )
    degrees = {"Responsibility": lambda: tables.of_findings(work.responsibility())}
    csv(titles[0], tables.of_causes(answer) | degrees)


def csv(about: str, offered: tables.Offered) -> None:
    """Draw a menu of tables, by their titles, or a plain button for a single one."""
    is_menu = len(offered) > 1
    with st.popover("CSV", key="tables") if is_menu else nullcontext():
        for title, build in offered.items():
            name = _file_name(f"{about} {title}", "csv")
            label, kind = (title, "tertiary") if is_menu else ("CSV", "secondary")
            _button(label, name, "text/csv", partial(_content, build), title, type=kind)


def rows(key: str, build: Callable[[], pd.DataFrame]) -> None:
    """Offer every row of a list that is shown by the page."""
    _button("CSV", "rows.csv", "text/csv", partial(_content, build), key, type="tertiary")


def _report(about: str, build: Callable[[], Report]) -> None:
    _button("Report", _file_name(about, "html"), "text/html", lambda: build().html().encode())


def _button(
    label: str, name: str, mime: str, build: Callable[[], bytes], key: str = "", **look: Any
) -> None:
    key = f"download_{(key or label).lower().replace(' ', '_')}"
    controls.download(label, build, name, mime, key=key, **look)


def _content(build: Callable[[], pd.DataFrame]) -> bytes:
    return csv_bytes(build())


def _file_name(about: str, suffix: str) -> str:
    words = re.findall(r"\w+", about.lower())
    return f"{'-'.join(words)[:80] or 'answer'}.{suffix}"


def _with_edits(report: Report, sides: Sequence[ComparisonSide]) -> Report:
    """Put on record how an edited row differs from the table's."""
    lines = []
    for side in sides:
        labels, real = side.loaded.explainer.labels, side.loaded.values(side.question.row)
        if edits := [
            f"{labels[column]} is {value_text(new)}, not {value_text(real[column])}"
            for column, new in side.question.edits
            if column in labels
        ]:
            lines.append((f"Edits to {side.loaded.row_name(side.question.row)}", "; ".join(edits)))
    return replace(report, record=[TextTable((), lines), *report.record])

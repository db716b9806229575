"""The buttons that download a page's report and tables. Nothing is built before the click."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan import Advice
from ratherthan.causal import CausalAnswer
from ratherthan.files import csv_bytes
from ratherthan.wording import listed, value_text
from ratherthan_dashboard import reports
from ratherthan_dashboard.features.shared import live
from ratherthan_dashboard.rendering.markup import box, tag
from ratherthan_dashboard.reports import Report, tables
from ratherthan_dashboard.reports.document import Document
from ratherthan_dashboard.sections.section import TextTable
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.answers import AnsweredQuestion, may_have_plans
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.pairing import AnsweredPairing, ComparisonSide
from ratherthan_datasets.causal_models import MODELS


def why(canvas: Canvas, case: AnsweredQuestion, advise: Callable[[], Advice | None]) -> str:
    """Offer the report on one decision, the notice for the person concerned, and its tables."""
    side = ComparisonSide(case.question, case.loaded)

    def build() -> Report:
        built = reports.why_report(
            case.loaded, case.whole_row, case.answer, name=side.row_name, advice=advise()
        )
        return _with_edits(built, [side])

    def notice() -> Document:
        return reports.notice(
            case.loaded, case.whole_row, case.answer, name=side.row_name, advice=advise()
        )

    buttons = _report_button(canvas, "Report", f"why {side.row_name}", build)
    # A notice is about the person's real values, and the outcome that they wanted.
    is_wanted = case.answer.outcomes.favourable in (None, case.answer.foil)
    if may_have_plans(case.answer) and is_wanted and not case.question.edits:
        buttons += _report_button(canvas, "Notice", f"notice {side.row_name}", notice)
    return buttons + _csv_menu(canvas, side.row_name, tables.of_answer(case.answer))


def compare(canvas: Canvas, compared: AnsweredPairing[Any]) -> str:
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

    button = _report_button(canvas, "Report", f"compare {named}", build)
    return button + _csv_menu(canvas, named, tables.of_comparison(both))


def csv_button(
    canvas: Canvas,
    key: str,
    build: Callable[[], pd.DataFrame],
    label: str = "CSV",
    about: str = "rows",
) -> str:
    """Offer one table."""
    save = partial(live.download, _file_name(about, "csv"), "text/csv", partial(_content, build))
    return canvas.button(label, key, save, "plain", "download")


def _csv_menu(canvas: Canvas, about: str, offered: tables.Offered) -> str:
    entries = (
        csv_button(canvas, _key(title), build, title, f"{about} {title}")
        for title, build in offered.items()
    )
    summary = tag("summary", "button trailing", "CSV", key="tables", data_icon="expand_more")
    return tag("details", "menu", summary, box("stack", *entries))


def _report_button(canvas: Canvas, label: str, about: str, build: Callable[[], Document]) -> str:
    name = _file_name(about, "html")
    save = partial(live.download, name, "text/html", lambda: build().html().encode())
    return canvas.button(label, _key(label), save, icon="download")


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


def _report(about: str, build: Callable[[], Report]) -> None:
    _button("Report", _file_name(about, "html"), "text/html", lambda: build().html().encode())


def _button(
    label: str, name: str, mime: str, build: Callable[[], bytes], key: str = "", **look: Any
) -> None:
    controls.download(label, build, name, mime, key=_key(key or label), **look)


def _key(label: str) -> str:
    return f"download_{label.lower().replace(' ', '_')}"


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

"""What the audit's cards share: a column for each model, and charts that lead to rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ratherthan.audit import Summary
from ratherthan_dashboard import text
from ratherthan_dashboard.charts import audit as charts
from ratherthan_dashboard.features.audit import audit_rows
from ratherthan_dashboard.features.audit.audit_view import RowListing, current_view
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections import audit as sections
from ratherthan_dashboard.ui import controls


@dataclass(frozen=True, slots=True)
class ModelResults:
    """One model's results. The title is empty when it is the only one."""

    summary: Summary
    title: str
    index: int

    def list_rows(self, title: str, rows: "pd.Index[Any]") -> None:
        """Open a list of rows, with their outcomes and ways out."""
        columns = audit_rows.details(self.summary, rows)
        title = f"{self.title}: {title}" if self.title else title
        audit_rows.open_listing(RowListing(title, rows, columns, of_second=bool(self.index)))


def chart(side: ModelResults, tally: str, figure: go.Figure) -> None:
    """Draw a figure of a model's tally."""
    summary = side.summary

    def picked(key: str) -> None:
        title, rows = charts.picked(sections.worded(summary, tally), key)
        if len(rows):
            side.list_rows(title, rows)

    if summary.proved or summary.unproved:
        with st.container(key=f"{tally}_chart_{side.index}"):
            key = f"{tally}_{side.index}_{current_view().turn}"
            controls.chart(figure, key, f"The audit's {tally}", picked)


def in_columns(sides: Sequence[ModelResults]) -> Iterator[ModelResults]:
    """Enter a column for each model in turn."""
    for side, column in zip(sides, st.columns(len(sides), gap="medium"), strict=True):
        with column:
            if side.title:
                st.html(markup.element("stage", side.title))
            yield side


def link(label: str, key: str) -> bool:
    """Draw a button that lists rows."""
    return st.button(text.markdown(label), key=key, type="tertiary", icon=":material/list:")

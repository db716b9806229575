"""The model's variables and equations in a table to edit, and its file."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import components, controls
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.causal.sheet import YES_OR_NO, VariableRow

NOTE = (
    "Edit any cell, or add a row, and the answer follows. A variable without an equation is an "
    "input. An equation may use names, arithmetic, comparisons, “and”, “or”, “not”, min, max, "
    "abs, round and “a if condition else b”."
)


def show(work: CausalWork) -> None:
    """Draw the table, with a problem in the row that has it, and the ways to save and load."""
    draft, column = work.draft(), st.column_config.TextColumn
    problem = draft.problem
    frame = pd.DataFrame(draft.base, columns=VariableRow._fields, dtype=str)
    columns = {
        "name": column("Name", help="As equations write it", width=80),
        "label": column("Label", help="As sentences write it", width=160),
        "values": column("Values", help="Parted by commas", default=YES_OR_NO, width=200),
        "equation": column("Equation", width=330 if problem else 720),
    }
    if problem and problem.row is not None:
        frame["problem"] = [f"⚠ {problem.words}" if at == problem.row else "" for at in frame.index]
        columns["problem"] = column("Problem", disabled=True, width=400)
    with st.container(key="card_editor"):
        st.html(markup.heading("What are the variables and equations?", NOTE))
        st.data_editor(
            frame,
            key=draft.key,
            column_config=columns,
            num_rows="dynamic",
            hide_index=True,
            placeholder="",
        )
        if problem:
            row = "" if problem.row is None else f"Row {problem.row + 1}: "
            kept = "The answer and Save still use the last model that had no problem."
            controls.problem(f"{row}{problem.words} {kept}")
        with st.container(horizontal=True, vertical_alignment="center", key="files"):
            title = work.titles()[work.asked.here.model]
            controls.download(
                "Save the model",
                work.model().to_json,
                re.sub("\\W+", "-", title.lower()).strip("-") + ".json",
                "application/json",
                key="save",
            )
            st.html(markup.element("note", "or load one:"), width="content")
            controls.upload(
                "A causal model", "causal_file", "Checking the model", partial(_load, work)
            )
        controls.problem(work.load_problem)


def _load(work: CausalWork, name: str, content: bytes) -> None:
    work.load(name, content)
    if work.load_problem is None:
        components.request_scroll()

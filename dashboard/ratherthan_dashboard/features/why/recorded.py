"""The outcome that the table records for a row, and where to go if the model gave another."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import live, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.pairing import OTHER


def draw(canvas: Canvas, case: AnsweredQuestion) -> str:
    """Set the recorded outcome. An edited row has none."""
    question, outcomes, answer = case.question, case.loaded.outcomes, case.answer
    if outcomes is None or question.edits or pd.isna(true := outcomes.iloc[question.row]):
        return ""
    words = answer.outcomes.words(true)
    if answer.outcomes.line and case.loaded.recorded is not None:
        score = answer.outcomes.words(case.loaded.recorded.iloc[question.row])
        side = f", which is {words}" if true != answer.label and score != words else ""
        return markup.element("note rt-recorded", f"Recorded in the table: {score}{side}.")
    if true == answer.fact:
        return markup.element("note rt-recorded", f"Recorded outcome: {words}. The model agrees.")
    told = f"Recorded outcome: {words}. The model is wrong here."
    why_not = ""
    if answer.foil == true:
        told += " This page asks why not the true one."
    else:
        ask = partial(address.ask, replace(question, foil=true))
        why_not = canvas.button(f"Why not {words}?", "why_not_true", ask, "plain")
    nearest = partial(_compare, case, true)
    button = canvas.button("The nearest row that it got right", "nearest_right", nearest, "plain")
    return box("recorded", markup.element("sentence", told), why_not, button)


def _compare(case: AnsweredQuestion, true: Any) -> None:
    """Open the row beside the nearest that has the same recorded outcome, and gets it."""
    loaded = case.loaded
    try:
        found = loaded.explainer.nearest(case.whole_row, true, 1, target=loaded.outcomes)
    except RatherThanError as error:
        st.toast(text.markdown(error))
        return
    if not found:
        st.toast(text.markdown(f"It gets no row with {case.answer.outcomes.text(true)} right."))
        return
    live.go_to(top_bar.COMPARE, case.question.link() | {f"{OTHER}row": str(found[0].number)})

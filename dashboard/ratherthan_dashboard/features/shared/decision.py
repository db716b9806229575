"""How the model decides and how well: its cut-off or line, its accuracy and its search."""

import math
from collections.abc import Callable, Hashable

import numpy as np
import pandas as pd
import streamlit as st

from ratherthan import Band, Outcomes, at_least, at_most
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.question import Threshold
from ratherthan_dashboard.work.table_and_model import TableAndModel

# In per cent: a threshold lies strictly between 0 and 1.
EDGE = 0.0001


def accuracy(loaded: TableAndModel) -> str | None:
    """Say how often the model is right at its threshold, and on which rows."""
    held_out = loaded.held_out
    if loaded.confusion is None:
        is_textbook = held_out is not None and held_out.empty
        return "A textbook model: no rows are held out" if is_textbook else None
    rows = int(loaded.confusion.to_numpy().sum())
    told = f"{loaded.accuracy:.1%} accurate on"
    if loaded.error is not None:
        told = (
            f"Off by {loaded.explainer.outcomes.amount(float(f'{loaded.error:.2g}'))} on average in"
        )
    if held_out is None:
        return f"{told} {text.count(rows, 'row')} it may have seen"
    return f"{told} {text.count(rows, 'held-out row')}"


def standing(loaded: TableAndModel) -> str:
    """Sum a model up in a line: how often it is right, and which search it gets."""
    search = loaded.explainer.method.describe().partition(",")[0]
    return " · ".join(filter(None, [accuracy(loaded), search]))


def cut_off(
    loaded: TableAndModel, changed: Callable[[Threshold], None], key: str = "threshold"
) -> None:
    """Draw the threshold or the line behind a button that names it, if the model takes one."""
    if band := loaded.explainer.line:
        with st.popover(
            text.markdown(f"Line: {loaded.explainer.outcomes.words(band)}"), key="line"
        ):
            line(loaded, band, changed)
    elif loaded.takes_threshold:
        label = (
            "Cut-off"
            if loaded.explainer.cut_off is None
            else f"Cut-off {loaded.explainer.cut_off * 100:.4g}%"
        )
        # A field in a closed popover never hears of a new value, so each value has its own field.
        with st.popover(label, key=key.replace("threshold", "cut_off")):
            threshold(loaded, changed, f"{key}_{loaded.explainer.cut_off}")


def line(loaded: TableAndModel, band: Band, changed: Callable[[Threshold], None]) -> None:
    """Draw the line on a score: its number, and the side that a score on it belongs to."""
    outcomes = loaded.explainer.outcomes
    # A field in a closed popover never hears of a new value, so each value has its own fields.
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        controls.choose(
            text.markdown(outcomes.score_name),
            f"line_side_{band}",
            {at_least: "at least", at_most: "at most"},
            at_least if band.ties_are_high else at_most,
            lambda side: changed(side(band.line)),
            filter_mode=None,
            width=130,
        )
        st.number_input(
            "Line",
            value=None,
            step=10.0 ** math.floor(math.log10(np.ptp(outcomes.span or 0) or 1) - 1),
            format="%.15g",
            width=160,
            **controls.bound(
                f"line_{band}",
                band.line,
                lambda new: changed(None if new is None else band.moved_to(float(f"{new:.15g}"))),
            ),
        )
    if loaded.line is None and loaded.rules.favourable is None:
        controls.note("This line only halves the table's scores. Set the one that matters.")


def threshold(
    loaded: TableAndModel, changed: Callable[[float | None], None], key: str = "threshold"
) -> None:
    """Draw the threshold of a model that takes one. None restores the model's own."""
    _, second = loaded.explainer.classes
    shown = (
        None
        if loaded.explainer.cut_off is None
        else min(max(loaded.explainer.cut_off * 100, EDGE), 100 - EDGE)
    )
    st.number_input(
        text.markdown(
            f"Cut-off: say {loaded.explainer.outcomes.words(second)} from this probability (%)"
        ),
        min_value=EDGE,
        max_value=100 - EDGE,
        value=None,
        step=5.0,
        format="%.6g",
        placeholder="The model's own",
        **controls.bound(
            key,
            shown,
            lambda percent: changed(None if percent is None else round(percent / 100, 10)),
        ),
    )
    if loaded.threshold is not None:
        st.button(
            "Back to the model's own",
            key=f"own_{key}",
            type="tertiary",
            icon=":material/undo:",
            on_click=changed,
            args=(None,),
        )


def confusion(counts: pd.DataFrame, outcomes: Outcomes) -> None:
    """Draw a confusion matrix, each cell shaded by its share of the recorded class."""
    names: dict[Hashable, str] = {
        label: text.html(outcomes.words(label)) for label in counts.columns
    }
    head = "".join(f'<th scope="col">{name}</th>' for name in names.values())
    lines = []
    for down, (label, line) in enumerate(counts.iterrows()):
        cells = "".join(
            f'<td class="rt-count rt-{"foil" if across == down else "fact"}" '
            f'style="--at:{count / max(line.sum(), 1):.0%}">{count:,}</td>'
            for across, count in enumerate(line)
        )
        lines.append(f'<tr><th scope="row">{names[label]}</th>{cells}</tr>')
    corner = markup.element("note", "Recorded ↓  Model says →", "td")
    st.html(f'<div class="rt-matrix"><table><tr>{corner}{head}</tr>{"".join(lines)}</table></div>')

"""How the model decides and how well: its threshold, its accuracy and the search that it gets."""

from collections.abc import Callable, Hashable

import pandas as pd
import streamlit as st

from ratherthan import Outcomes
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls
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
    if held_out is None:
        return f"{loaded.accuracy:.1%} accurate on {text.count(rows, 'row')} it may have seen"
    return f"{loaded.accuracy:.1%} accurate on {text.count(rows, 'held-out row')}"


def standing(loaded: TableAndModel) -> str:
    """Sum a model up in a line: how often it is right, and which search it gets."""
    name = loaded.explainer.method.name.removesuffix("s").capitalize()
    return " · ".join(filter(None, [accuracy(loaded), f"{name} search"]))


def cut_off(
    loaded: TableAndModel, changed: Callable[[float | None], None], key: str = "threshold"
) -> None:
    """Draw the threshold behind a button that names it, if the model takes one."""
    if loaded.takes_threshold:
        label = (
            "Cut-off"
            if loaded.explainer.cut_off is None
            else f"Cut-off {loaded.explainer.cut_off * 100:.4g}%"
        )
        # A field in a closed popover never hears of a new value, so each value has its own field.
        with st.popover(label, key=key.replace("threshold", "cut_off")):
            threshold(loaded, changed, f"{key}_{loaded.explainer.cut_off}")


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

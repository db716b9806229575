"""The visitor's map from the table's values to the model's: to write, to save and to load."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ratherthan.files import PercentScaleError, UnknownValuesError, ValueMap, key_of
from ratherthan.fingerprints import digest
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls, tab
from ratherthan_dashboard.work.data.upload_state import UploadState

MOST_FIELDS = 60
MOST_SHOWN = 6
SCALES = {"points": "39% is 39", "fraction": "39% is 0.39"}
HINTS = {
    "encoding": "Try another Encoding for the table first: that corrects every column at once.",
    "words for codes": "Check the codes against the encoder's. They are filled in alphabetically, "
    "as LabelEncoder counts.",
    "codes for words": "Check the words against the encoder's. They are filled in alphabetically, "
    "as LabelEncoder counts.",
}


def show(uploads: UploadState) -> None:
    """Draw the open question about a column, and the map so far. With neither, draw nothing."""
    misfit, mapping = uploads.misfit, uploads.setup.reading.mapping
    if (
        uploads.setup.model is None
        or uploads.setup.training
        or (misfit is None and mapping is None)
    ):
        return
    with st.container(key="card_mapping"):
        if isinstance(misfit, UnknownValuesError):
            _values(uploads, misfit)
        elif isinstance(misfit, PercentScaleError):
            _scale(uploads, misfit)
        else:
            st.html(markup.heading("Mapped values", "How the table is read for this model."))
        if mapping is not None:
            controls.notes(_described(mapping))
        _files(uploads, mapping)


def _values(uploads: UploadState, misfit: UnknownValuesError) -> None:
    column, shown = misfit.column, misfit.unknown[:MOST_FIELDS]
    hint = HINTS.get(misfit.cause) if misfit.suggested or misfit.cause == "encoding" else None
    title = f"What does the model call these values of {column}?"
    st.html(markup.heading(title, hint or "It was not trained on them as they are written."))
    # Another question gets fresh fields.
    prefix = f"map_{digest(column, shown, misfit.known)[:8]}"
    with st.form(f"{prefix}_form", border=False):
        with st.container(key="grid_mapping"):
            fields = [_field(misfit, value, f"{prefix}_{at}") for at, value in enumerate(shown)]
        if hidden := len(misfit.unknown) - len(shown):
            rest = "follow the same rule" if misfit.suggested else "come next"
            controls.note(f"Another {text.count(hidden, 'value')} {rest}.")

        def apply() -> None:
            chosen = {value: read() for value, read in zip(shown, fields, strict=True)}
            uploads.map_values(ValueMap({column: misfit.suggested | chosen}))

        with st.container(horizontal=True, gap="xsmall"):
            st.form_submit_button("Use these values", key="map", type="primary", on_click=apply)
            if misfit.cause == "other values":
                keep = partial(uploads.map_values, ValueMap(keep_unknown=[column]))
                st.form_submit_button("Keep all as unknown", key="keep_unknown", on_click=keep)


def _field(misfit: UnknownValuesError, value: Any, key: str) -> Callable[[], Any]:
    """Draw the field for one value, and return a way to read it."""
    label = text.markdown(text.shorten(key_of(value), 40)) or "An empty cell"
    suggested = misfit.suggested.get(value)
    if not misfit.known:
        start = key_of(
            value if suggested is None and misfit.cause != "words for codes" else suggested
        )
        st.text_input(label, start, key=key, placeholder="Empty")
        return lambda: _typed(tab.widget_value(key))
    known = [*dict.fromkeys([*misfit.absent, *misfit.known])]
    values, titles = [value, None, *known], ["Keep as unknown", "Empty", *map(key_of, known)]
    index = 0 if suggested is None else 2 + known.index(suggested)
    st.selectbox(label, range(len(values)), index, titles.__getitem__, key=key)
    return lambda: values[tab.widget_value(key)]


def _typed(written: str) -> str | int:
    return int(written) if re.fullmatch(r"0|-?[1-9]\d{0,14}", written) else written


def _scale(uploads: UploadState, misfit: PercentScaleError) -> None:
    title = f"How was {misfit.column} written for training?"
    st.html(markup.heading(title, "The table has percentages, and the model takes numbers."))
    with st.container(horizontal=True, gap="xsmall"):
        for scale, label in SCALES.items():
            percent: Any = {misfit.column: scale}
            choose = partial(uploads.map_values, ValueMap(percent=percent))
            st.button(label, key=f"percent_{scale}", on_click=choose)


def _described(mapping: ValueMap) -> list[str]:
    lines = []
    for column, entries in mapping.values.items():
        pairs = [
            f"{old} stays" if old == key_of(new) else f"{old or 'empty'} → {key_of(new) or 'empty'}"
            for old, new in entries.items()
        ]
        more = f" and {len(pairs) - MOST_SHOWN:,} more" if len(pairs) > MOST_SHOWN else ""
        lines.append(f"{column}: {', '.join(pairs[:MOST_SHOWN])}{more}")
    lines += [f"{column}: unknown values stay" for column in mapping.keep_unknown]
    return lines + [f"{column}: {SCALES[scale]}" for column, scale in mapping.percent.items()]


def _files(uploads: UploadState, mapping: ValueMap | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if mapping is not None:
            controls.download(
                "Save the mapping",
                mapping.to_toml(),
                "mapping.toml",
                "application/toml",
                key="save_mapping",
                type="tertiary",
            )
            st.button(
                "Clear it",
                key="clear_mapping",
                type="tertiary",
                icon=":material/delete:",
                on_click=partial(uploads.read_with, mapping=None),
            )
        with st.popover("Load a mapping", type="tertiary", icon=":material/upload:"):
            controls.upload("Mapping file", "mapping_file", "Reading it", uploads.take_mapping, 10)
    controls.problem(uploads.problems.get("mapping"))

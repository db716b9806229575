"""The table as it was read: each column's kind and domain, to correct, and the first rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan.files import KINDS, ColumnSummary, TableFile
from ratherthan.tables import Column, column_of, plain
from ratherthan.wording import listed, value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.rules.rules_columns import MOST_CATEGORIES
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls, value_fields
from ratherthan_dashboard.work import rule_edits
from ratherthan_dashboard.work.data import reading
from ratherthan_dashboard.work.data.reading import TablePreview
from ratherthan_dashboard.work.data.upload_state import UploadState

# Tables of more lines scroll, within this many pixels.
MOST_LINES, HEIGHT = 10, 364
CONTROLS_HEIGHT = 66
WIDTHS = {"Column": 190, "Kind": 72, "Role": 56, "Empty": 56, "Values": 230}
# A longer name would widen its column until it hid the others.
LONG_NAME = 28


def show(uploads: UploadState, preview: TablePreview) -> None:
    """Draw the columns beside the first rows."""
    names = [str(key) for key in preview.head.columns]
    left, right = st.columns(2)
    with left.container(key="card_columns", height="stretch"):
        note = "A suggested change stays within a column's values."
        st.html(markup.heading("Columns", note if uploads.table else "Set a kind that is unclear."))
        _correct(uploads, names)
        if uploads.table is not None:
            _overview(uploads, uploads.table)
    with right.container(key="card_preview", height="stretch"):
        note = (
            "As they were read." if uploads.table else "As text, since the kinds are not settled."
        )
        st.html(markup.heading("First rows", note))
        head = preview.head.set_axis(names, axis="columns")
        st.dataframe(
            head.astype({name: "str" for name in names if head[name].dtype == object}),
            column_config={
                name: st.column_config.Column(width="medium", help=text.markdown(name))
                for name in names
                if len(name) > LONG_NAME
            },
            hide_index=True,
            height="content" if len(head) <= MOST_LINES else HEIGHT + CONTROLS_HEIGHT,
            placeholder="empty",
        )


def _overview(uploads: UploadState, table: TableFile) -> None:
    target, id_column = reading.roles(uploads.setup, table)
    used = reading.features(uploads.setup, table) if uploads.is_ready else []
    roles = {id_column: "id", target: "target"} | dict.fromkeys(used, "input")
    lines = [
        (c.name, c.kind, roles.get(c.name, ""), c.empty, _domain(uploads, c)) for c in table.columns
    ]
    st.dataframe(
        pd.DataFrame(lines, columns=["Column", "Kind", "Role", "Empty", "Values"]),
        column_config={
            name: st.column_config.Column(width=width) for name, width in WIDTHS.items()
        },
        hide_index=True,
        height="content" if len(lines) <= MOST_LINES else HEIGHT,
    )


def _domain(uploads: UploadState, column: ColumnSummary) -> str:
    limits, loaded = uploads.setup.rules.ranges.get(column.name), uploads.loaded
    if limits is None and loaded and uploads.is_ready and column.name in loaded.explainer.special:
        domain = loaded.domain(column.name)
        low, high = (value_text(domain.value(at)) for at in (0, domain.size - 1))
        return f"{low} to {high}; as a code, {listed([*map(value_text, domain.codes)])}"
    if limits is None:
        return column.domain
    joint = " to " if column.kind in ("number", "date") else ", "
    return f"{joint.join(str(value).removesuffix('.0') for value in limits)} (set)"


def _correct(uploads: UploadState, names: list[str]) -> None:
    """Draw the fields that set one column's kind, and the values that a change may give it."""
    table, setup = uploads.table, uploads.setup
    with st.container(key="grid_correct"):
        name = st.selectbox("Correct a column", names, key="column")
        found = {column.name: column for column in table.columns}[name] if table else None
        # A kind is kept under the file's name, which a model's spelling may have replaced.
        own = {new: old for old, new in table.renamed.items()}.get(name, name) if table else name
        others = {key: kind for key, kind in setup.reading.kinds.items() if key != own}
        chosen = setup.reading.kinds.get(own)

        def set_kind(kind: str | None) -> None:
            uploads.read_with(kinds=others | ({own: kind} if kind else {}))
            _set_range(uploads, name, None)

        automatic = f"{found.kind} (detected)" if found and chosen is None else "Detect"
        controls.choose(
            "Kind",
            "kind",
            {None: automatic} | {kind: kind for kind in KINDS},
            chosen,
            set_kind,
            disabled=setup.table is not None and isinstance(setup.table.content, pd.DataFrame),
        )
        # Only what the search may change has a domain to set: not the target, or a grouped flag.
        if (
            uploads.loaded
            and uploads.is_ready
            and name not in {*uploads.loaded.explainer.labels, *setup.rules.ranges}
        ):
            return
        if table and found and found.low is not None:
            column = _as_searched(uploads, table.data[reading.keys(table)[name]])
            if column.is_numeric:
                limits = setup.rules.ranges.get(name)
                value_fields.ends(column, limits, partial(_set_range, uploads, name))
    if table and found and found.kind == "category" and found.distinct <= MOST_CATEGORIES:
        cells = table.data[reading.keys(table)[name]]
        st.multiselect(
            "Values that a change may choose",
            sorted(map(plain, cells.dropna().unique()), key=str),
            placeholder=f"All {found.distinct}",
            **controls.bound(
                "allowed",
                list(setup.rules.ranges.get(name, ())),
                lambda values: _set_range(uploads, name, values),
            ),
        )


def _as_searched(uploads: UploadState, cells: "pd.Series[Any]") -> Column:
    """Return the domain that the loaded model gives a column, or else that of its cells."""
    loaded, name = uploads.loaded, str(cells.name)
    if loaded is not None and uploads.is_ready and name in loaded.explainer.labels:
        return loaded.domain(name)
    return column_of(cells)


def _set_range(uploads: UploadState, name: str, limits: Sequence[Any] | None) -> None:
    uploads.change(rules=rule_edits.setting(uploads.setup.rules, "ranges", name, limits))

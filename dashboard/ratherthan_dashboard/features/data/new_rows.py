"""Rows to explain that are not in the table, such as today's applicants."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ratherthan_dashboard import text
from ratherthan_dashboard.features.data import table_card
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.data.choices import ReadOptions
from ratherthan_dashboard.work.data.upload_state import UploadState

NOTE = (
    "A file with the model's columns, of one row or many. The table stays the reference for what "
    "values are usual, so no row's answer depends on the others in the file."
)


def show(uploads: UploadState) -> None:
    """Draw the way to give such rows, and the ones that were given."""
    setup, problem = uploads.setup, uploads.problems.get("new rows")
    added = uploads.loaded.added if uploads.loaded and uploads.is_ready else None
    if setup.new_rows is not None:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            detail = f"{text.count(len(added.data), 'new row')} to explain" if added else "Not read"
            controls.file_label(setup.new_rows.name, detail)
            remove = partial(uploads.change, new_rows=None, new_reading=ReadOptions())
            controls.icon("Remove them", "new_rows", "close", remove)
        controls.problem(problem)
        controls.notes(added.file.notes if added else ())
    title = "Other new rows, or reading options" if setup.new_rows else "Explain new rows"
    with st.expander(title, expanded=problem is not None):
        controls.note(NOTE)
        controls.upload("New rows", "new_rows_file", "Opening the file", uploads.take_new_rows)
        if setup.new_rows is not None:
            layout, read_with = added.file.layout if added else None, partial(_read_with, uploads)
            table_card.options(
                setup.new_reading, layout, read_with, is_read=added is not None, prefix="new_"
            )


def _read_with(uploads: UploadState, **options: Any) -> None:
    uploads.change(new_reading=replace(uploads.setup.new_reading, **options))

"""A line for each column: its label, how it may change, to which values, and at what cost."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from ratherthan.rules import UnorderedError
from ratherthan.tables import Categories, Column, Numbers
from ratherthan.wording import value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.rules.editor import RulesEditor
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls, tab, value_fields
from ratherthan_dashboard.work.causal.sheet import read_values, values_text
from ratherthan_dashboard.work.rule_edits import DIRECTIONS

FIRST_LINES = 20
LONGEST_END = 10
# A longer list of categories is no use as chips.
MOST_CATEGORIES = 200
HEADS = {
    "Column": "The name that sentences and charts use. A closing bracket holds the unit.",
    "May change": "From the row's own value, in every question.",
    "To values": "The row's own value always stays allowed.",
    "Protected": "Flagged when it is a cause, and never offered as advice.",
    "No advice": "Not actionable: it can be a reason, but is never offered as advice.",
    "Cost": "Multiplies the effort of a change. It orders the ways and the advice.",
    "Group": "The columns of a group are scored as one cause. Type a name to start one.",
}
NEEDS_ORDER = "Up and down need an order. Open this column's values, and put them all in order."

Field = Callable[..., dict[str, Any]]


class _PopoverLabels(dict[str, str]):
    """The label that each popover was last drawn with, by its key."""


def show(editor: RulesEditor) -> None:
    """Draw the first columns, or those that match a search."""
    labels, view, words = editor.loaded.explainer.labels, editor.view, ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.heading("Column by column", "A change is in force at once."))
        if len(labels) > FIRST_LINES:
            words = st.text_input(
                "Find a column",
                placeholder="Find a column",
                icon=":material/search:",
                key=f"find_column_{editor.question.table_key}",
                label_visibility="collapsed",
                width=220,
            ).casefold()
    found = [
        (index, name)
        for index, (name, label) in enumerate(labels.items())
        if words in f"{name} {label}".casefold()
    ]
    heads = (f'<span title="{text.html(tooltip)}">{head}</span>' for head, tooltip in HEADS.items())
    st.html(f'<div class="rt-stage rt-column-heads">{"".join(heads)}</div>')
    shown = found[: FIRST_LINES + view.more_columns]
    with st.container(gap="xxsmall"):
        for index, name in shown:
            with st.container(gap="xxsmall"):
                _line(editor, name, f"{index}_{editor.question.table_key}")
    if not found:
        controls.note("No column has those words in its name or label.")
    controls.more(len(found) - len(shown), "column", view, "more_columns", FIRST_LINES)


def _line(editor: RulesEditor, name: str, key: str) -> None:
    own, column = editor.settings(name), editor.loaded.domain(name)
    problem = editor.view.problems.get(("column", name))
    needs_order = isinstance(problem, UnorderedError) and isinstance(column, Categories)

    def field(setting: str, value: Any, read: Callable[[Any], Any] = lambda new: new) -> Any:
        changed = partial(editor.set_column, name, setting)
        return controls.bound(f"{setting}_{key}", value, lambda new: changed(read(new)))

    def titled(title: str) -> dict[str, Any]:
        # Only a screen reader meets these labels, and it would read Markdown's escapes aloud.
        spoken = " ".join(re.findall(r"[^\W_]+", editor.loaded.explainer.labels[name]))
        return {"label": f"{title} of {spoken}", "label_visibility": "collapsed"}

    with st.container(key=f"column_line_{key}"):
        label = field("labels", own["labels"] or name, lambda new: _unless(new.strip(), name))
        st.text_input(**titled("Label"), placeholder=name, **label)
        controls.choose(
            key=f"direction_{key}",
            titles=DIRECTIONS | ({None: "By its link"} if name in editor.rules.links else {}),
            chosen=own["direction"],
            changed=partial(editor.set_column, name, "direction"),
            filter_mode=None,
            **titled("Direction"),
        )
        # A field in a closed popover would miss an undo, and report its old value as a new one.
        box = st.popover(
            _steady(f"values_{key}", _domain(column, own)),
            key=f"values_{key}",
            on_change="rerun",
            width="stretch",
            wrap=False,
        )
        with box:
            if box.open and isinstance(column, Categories):
                _categories(column, own, field)
            elif box.open:
                ranged = partial(editor.set_column, name, "ranges")
                value_fields.ends(column, own["ranges"], ranged, f"_{key}")
                controls.note("They may reach beyond the table's. Clear one to restore it.")
                if isinstance(column, Numbers) and name not in editor.rules.links:
                    _codes(own["special"], field)
            controls.problem(None if needs_order else problem)
        st.checkbox(**titled("Protection"), **field("protected", own["protected"]))
        st.checkbox(**titled("No advice"), **field("not_actionable", own["not_actionable"]))
        cost = field("costs", own["costs"], lambda new: _unless(new, 1))
        st.number_input(**titled("Cost"), value=None, format="%g", placeholder="1", **cost)
        st.selectbox(
            **titled("Group"),
            options=list(dict.fromkeys([*editor.rules.groups, *filter(None, [own["group"]])])),
            index=None,
            placeholder="None",
            accept_new_options=True,
            **field("group", own["group"], lambda new: new.strip() if new else None),
        )
    if problem:
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.problem(f"Not in force yet. {NEEDS_ORDER if needs_order else problem}")
            st.button("Discard", key=f"discard_{key}", on_click=editor.discard, args=(name,))


def _steady(key: str, label: str) -> str:
    """Return the label that a popover had when it opened, as a new label would close it."""
    labels = current_session().view(_PopoverLabels)
    if key not in labels or not tab.widget_value(key):
        labels[key] = label
    return labels[key]


def _unless(value: Any, default: Any) -> Any:
    return None if value == default else value


def _domain(column: Column, own: Mapping[str, Any]) -> str:
    """Sum up the values that a change may choose, in bold if a rule chose them."""
    limits = own["ranges"]
    if column.is_numeric:
        words = " to ".join(
            map(_end_text, limits or [column.value(0), column.value(column.size - 1)])
        )
        if codes := own["special"]:
            words += f", {text.count(len(codes), 'code')}"
    else:
        words = f"{len(limits)} of {column.size:,}" if limits else f"All {column.size:,}"
        if own["orders"]:
            words += ", ordered"
    return f":blue[**{text.markdown(words)}**]" if limits else text.markdown(words)


def _end_text(end: Any) -> str:
    """Cut an unrounded number short. The fields in the box hold all of it."""
    if isinstance(end, float) and len(value_text(end)) > LONGEST_END:
        return f"≈{end:.4g}"
    return value_text(end)


def _codes(codes: Sequence[Any], field: Field) -> None:
    st.text_input(
        "Codes: numbers that are not quantities",
        placeholder="None",
        **field("special", values_text(codes), read_values),
    )
    controls.note("Such as -9 for “no record”, parted by commas. A code is never proposed.")


def _categories(column: Categories, own: Mapping[str, Any], field: Field) -> None:
    if column.size > MOST_CATEGORIES:
        controls.note("There are too many values to choose from here. List them in a rules file.")
        return
    order = list(own["orders"] or ())
    with st.container(width=420):
        st.multiselect(
            "Values that a change may choose",
            column.values,
            placeholder=f"All {column.size}",
            **field("ranges", list(own["ranges"] or ())),
        )
        st.multiselect(
            "Their order: choose them all, from lowest to highest",
            list(dict.fromkeys([*column.values, *order])),
            placeholder="No order" if column.order is None else "The table's own order",
            wrap=True,
            **field("orders", order),
        )

"""New forbidden combinations and links: chosen from lists, or typed by those who prefer it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from ratherthan import Rules
from ratherthan.language import COMPARISON_WORDS, quote_name
from ratherthan.tables import Categories, Column
from ratherthan.wording import value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.rules.editor import RulesEditor
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls, value_fields
from ratherthan_dashboard.work import rule_edits
from ratherthan_dashboard.work.rule_edits import FORMULAS, ColumnTest

LANGUAGE = (
    "A name means the column's new value, and actual(name) the row's own. You can use and, or, "
    "not, in, comparisons, arithmetic, min, max, abs and round. Text goes in quotes."
)


def combination(editor: RulesEditor) -> None:
    """Draw the builder of a forbidden combination."""
    view = editor.view
    note = "No answer will offer these values together."
    st.html(markup.heading("Forbid a combination", note))
    is_typed = view.condition is not None
    if view.condition is not None:
        _typed(editor, "Condition", view.condition, partial(setattr, view, "condition"))
    else:
        for index in range(len(view.tests)):
            _test(editor, index)
        title = "And another column…" if view.tests else "Choose a column…"
        start = partial(_start, editor, len(view.tests))
        _pick("Add a column", "add_test", {None: title, **_choosable(editor)}, None, start)
    controls.problem(view.problems.get("forbid"))
    with st.container(horizontal=True, vertical_alignment="center"):
        # Never disabled while typing: the click may arrive together with the text.
        st.button(
            "Forbid it" if view.replaces is None else "Replace the rule",
            key="forbid",
            type="primary",
            disabled=not (is_typed or view.tests),
            on_click=_forbid,
            args=(editor,),
        )
        st.button(
            "Choose from lists" if is_typed else "Write a condition",
            key="type_condition",
            type="tertiary",
            on_click=_switch,
            args=(editor,),
        )


def link(editor: RulesEditor) -> None:
    """Draw the builder of a link."""
    view, labels = editor.view, editor.loaded.explainer.labels
    note = "Your assumption that one change brings another. It does not count as a change."
    st.html(markup.heading("Link a column to others", note))
    # A file may link a column that the model does not read.
    names: dict[Any, str] = {name: name for name in filter(None, [view.linked])} | labels
    titles = {None: "Choose the column that follows…"} | names
    _pick("Linked column", "linked", titles, view.linked, partial(_choose_linked, editor))
    if view.linked is None:
        return
    explainer = editor.loaded.explainer
    numbers = {
        n: label for n, label in labels.items() if n != view.linked and not explainer.holds_text(n)
    }
    is_number = any(c.is_numeric for c in explainer.columns.values() if c.name == view.linked)
    manners: dict[Any, str] = {each: f"moves {each}" for each in FORMULAS if is_number and numbers}
    view.manner = view.manner if view.manner in manners else None
    titles = {**manners, None: "is given by a formula"}
    _pick("Manner", "manner", titles, view.manner, partial(setattr, view, "manner"))
    if view.manner is None:
        _typed(editor, "Formula", view.formula, partial(setattr, view, "formula"))
    else:
        view.source = view.source if view.source in numbers else next(iter(numbers))
        _pick("Followed column", "followed", numbers, view.source, partial(setattr, view, "source"))
    controls.problem(view.problems.get("link"))
    label = "Replace the link" if view.linked in editor.rules.links else "Link it"
    st.button(label, key="link", type="primary", on_click=_link, args=(editor,))


def _test(editor: RulesEditor, index: int) -> None:
    tests = editor.view.tests
    test, column = tests[index], editor.loaded.domain(tests[index].column)

    def put(field: str, new: Any) -> None:
        changed: dict[str, Any] = {field: column.read(new) if field == "value" else new}
        tests[index] = tests[index]._replace(**changed)

    is_ordered = editor.loaded.explainer.is_ordered(test.column)
    usable = COMPARISON_WORDS if is_ordered else ("==", "!=", test.sign)
    signs = {sign: words for sign, words in COMPARISON_WORDS.items() if sign in usable}
    with st.container(key=f"test_line_{index}"):
        start = partial(_start, editor, index)
        _pick("Column", f"test_column_{index}", _choosable(editor), test.column, start)
        controls.icon("Remove", f"drop_test_{index}", "close", partial(tests.pop, index))
        _pick("Test", f"test_sign_{index}", signs, test.sign, partial(put, "sign"))
        if isinstance(column, Categories):
            values = {value: value_text(value) for value in column.values}
            _pick("Value", f"test_value_{index}", values, test.value, partial(put, "value"))
        else:
            key, valued = f"test_number_{index}", partial(put, "value")
            value_fields.in_condition("Value", key, column, test.value, valued)


def _start(editor: RulesEditor, index: int, name: str | None) -> None:
    if name is not None:
        own = editor.loaded.values(editor.question.row, editor.question.edits)[name]
        editor.view.tests[index : index + 1] = [_sparing(editor.loaded.domain(name), own)]


def _sparing(column: Column, own: Any) -> ColumnTest:
    """Return a first test that the row last asked about does not meet, so is not forbidden by."""
    if not column.is_numeric:
        other = next((at for at in range(min(column.size, 2)) if column.value(at) != own), None)
        return ColumnTest(column.name, "!=" if other is None else "==", column.value(other or 0))
    greatest = value_fields.finite_ends(column)[1]
    if own is not None and own >= greatest:
        return ColumnTest(column.name, "<", greatest)
    is_named = own is not None and not value_fields.is_infinite(own)
    return ColumnTest(column.name, ">", own if is_named else greatest)


def _switch(editor: RulesEditor) -> None:
    view = editor.view
    view.condition = rule_edits.condition(view.tests) if view.condition is None else None
    view.replaces = None
    view.problems.pop("forbid", None)


def _forbid(editor: RulesEditor) -> None:
    view = editor.view
    written = rule_edits.condition(view.tests) if view.condition is None else view.condition

    def edit(rules: Rules) -> Rules:
        rules = rule_edits.listing(rules, "forbid", view.replaces or "", False)
        return rule_edits.listing(rules, "forbid", written.strip(), True)

    if written.strip() and editor.change("forbid", edit):
        view.tests, view.condition, view.replaces = [], None, None


def _choose_linked(editor: RulesEditor, name: str | None) -> None:
    view = editor.view
    view.linked, view.manner = name, next(iter(FORMULAS))
    view.problems.pop("link", None)
    if name is not None and name in editor.rules.links:
        view.manner, view.formula = None, editor.rules.links[name]


def _link(editor: RulesEditor) -> None:
    view, name = editor.view, editor.view.linked or ""
    written = view.formula.strip()
    if view.manner and view.source:
        written = rule_edits.formula(view.manner, name, view.source)
    if written and editor.change("link", lambda r: rule_edits.setting(r, "links", name, written)):
        view.linked, view.formula = None, ""


def _choosable(editor: RulesEditor) -> dict[str, str]:
    explainer = editor.loaded.explainer
    return {c.name: explainer.labels[c.name] for c in explainer.columns.values() if c.size}


def _typed(editor: RulesEditor, title: str, written: str, changed: Callable[[str], None]) -> None:
    names = [quote_name(name) for name in editor.loaded.explainer.labels]
    st.text_area(
        title,
        height="content",
        label_visibility="collapsed",
        placeholder=title,
        **controls.bound(f"typed_{title.lower()}", written, changed),
    )
    controls.note(f"{LANGUAGE} Columns: {text.shorten(', '.join(names), 600)}.")


def _pick(
    label: str, key: str, titles: Mapping[Any, str], chosen: Any, changed: Callable[[Any], object]
) -> None:
    controls.choose(label, key, titles, chosen, changed, label_visibility="collapsed")

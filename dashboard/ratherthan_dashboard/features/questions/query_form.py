"""The row, the menu of questions, and the chosen one as a sentence with blanks."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ratherthan.language import COMPARISON_WORDS, quote_name
from ratherthan.tables import Categories, Column
from ratherthan.wording import split_label, value_text
from ratherthan_dashboard.features.questions.query_state import AnsweredQuery
from ratherthan_dashboard.features.shared import live, question_line
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls, value_fields
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work import queries
from ratherthan_dashboard.work.queries import AMONG, KINDS, MODES, ValueTest

MOST_VALUES = 4
AMONG_HELP = (
    "A way is a counterfactual: a version of the row that gets the other outcome and obeys the "
    "rules. It has no needless change (is *minimal*) if no part of its columns would do, with any "
    "values. Those with the fewest changes are the *minimum* ones."
)
LANGUAGE = (
    "A column's name or label means its new value. You can also use n_changes, changed(column), "
    "actual(column), and, or, not, in, comparisons and arithmetic. Text goes in quotes."
)


def subject(asked: AnsweredQuery) -> None:
    """Draw the row and the outcome that all the questions are about."""
    question, loaded = asked.question, asked.loaded
    canvas, words = Canvas(question), question_line.words
    line = question_line.line(
        canvas,
        question,
        loaded,
        words("Ways to get"),
        question_line.foil(canvas, question, loaded, asked),
        words(f"rather than {markup.outcome(asked.fact, asked)} for"),
        question_line.row(canvas, question, loaded),
    )
    live.Component().show(canvas.page(line))


def menu(asked: AnsweredQuery) -> None:
    """Draw the kinds of question."""
    suggested = asked.versions[0].changes if asked.versions else {}

    def picked(kind: str) -> None:
        asked.ask(asked.query.turned_to(kind, suggested))

    with st.container(key="card_menu"):
        st.html(markup.heading("Ask a question"))
        st.radio(
            "Question",
            list(KINDS),
            format_func=lambda kind: KINDS[kind].title,
            label_visibility="collapsed",
            width="stretch",
            **controls.bound("ask", asked.query.kind, picked),
        )


def sentence(asked: AnsweredQuery) -> None:
    """Draw the question with its blanks, any refusal of it, and which ways count."""
    query = asked.query
    with st.container(key="card_sentence"):
        with _line("sentence"):
            _SENTENCES[query.kind](asked)
        if query.kind == "values":
            _values(asked)
        if query.kind == "free":
            _condition(asked)
        elif isinstance(asked.result, str):
            controls.problem(asked.result)
        if query.kind != "first":
            st.radio(
                "Counting",
                list(AMONG),
                format_func=AMONG.__getitem__,
                horizontal=True,
                help=AMONG_HELP,
                **controls.bound("among", query.among, lambda to: asked.fill(among=to)),
            )


def _few(asked: AnsweredQuery) -> None:
    counts = {count: str(count) for count in queries.counts(asked.loaded.explainer)}
    _words("Is there a way with fewer than")
    _blank("Below", counts, asked.query.below, lambda to: asked.fill(below=to), 90)
    _words("changes?")


def _about_a_column(before: str, after: str, asked: AnsweredQuery) -> None:
    _words(before)
    _blank(
        "Column",
        asked.loaded.explainer.labels,
        asked.query.column,
        lambda to: asked.fill(column=to),
        280,
    )
    _words(after)


def _fixed(asked: AnsweredQuery) -> None:
    labels = asked.loaded.explainer.labels
    names = list(labels)

    def chosen(indices: list[int]) -> None:
        asked.fill(fixed=tuple(names[index] for index in indices))

    _words("Is there still a way if")
    st.multiselect(
        "Fixed columns",
        range(len(names)),
        format_func=lambda index: labels[names[index]],
        placeholder="Choose columns",
        label_visibility="collapsed",
        **controls.bound(
            f"fixed_{asked.question.table_key}", list(map(names.index, asked.query.fixed)), chosen
        ),
    )
    _words("stays fixed?" if len(asked.query.fixed) == 1 else "stay fixed?")


def _free(asked: AnsweredQuery) -> None:
    _words("Does")
    _blank("Mode", MODES, asked.query.mode, lambda to: asked.fill(mode=to), 120)
    _words("way meet this condition?")


def _condition(asked: AnsweredQuery) -> None:
    st.text_input(
        "Condition",
        label_visibility="collapsed",
        **controls.bound("condition", asked.query.condition, lambda to: asked.fill(condition=to)),
    )
    controls.problem(asked.result if isinstance(asked.result, str) else None)
    controls.note(LANGUAGE)
    labels = asked.loaded.explainer.labels
    names = (quote_name(n) if label == n else split_label(label)[0] for n, label in labels.items())
    st.html(markup.settings(names))


def _values(asked: AnsweredQuery) -> None:
    """Draw a line for each value that is asked for, and a way to add one."""
    values, explainer = asked.query.values, asked.loaded.explainer
    columns = {column.name: column for column in explainer.columns.values() if column.size}
    own = asked.loaded.values(asked.question.row, asked.question.edits)

    def put(index: int, *new: ValueTest) -> None:
        asked.fill(values=(*values[:index], *new, *values[index + 1 :]))

    def start(index: int, name: str) -> None:
        put(index, ValueTest(name, "==", value_fields.starting_value(columns[name], own[name])))

    labels = {name: explainer.labels[name] for name in columns}
    for index, value in enumerate(values):
        with _line(f"value_line_{index}"):
            titles = labels | {value.column: explainer.labels[value.column]}
            _blank(f"Column {index + 1}", titles, value.column, partial(start, index), 260)
            if value.column in columns:
                _test(columns[value.column], value, index, partial(put, index))
            st.button(
                "Remove",
                key=f"remove_{index}",
                type="tertiary",
                icon=":material/close:",
                on_click=put,
                args=(index,),
            )
    unused = [name for name in columns if all(name != value.column for value in values)]
    if unused and len(values) < MOST_VALUES:
        st.button(
            "Add a value",
            key="add_value",
            type="tertiary",
            icon=":material/add:",
            on_click=start,
            args=(len(values), unused[0]),
        )


def _test(column: Column, value: ValueTest, index: int, put: Callable[[ValueTest], None]) -> None:
    def valued(new: Any) -> None:
        put(value._replace(value=column.read(new)))

    usable = COMPARISON_WORDS if column.is_numeric else ("==", "!=", value.sign)
    signs = {sign: words for sign, words in COMPARISON_WORDS.items() if sign in usable}
    _blank(f"Sign {index + 1}", signs, value.sign, lambda to: put(value._replace(sign=to)), 140)
    if isinstance(column, Categories):
        titles = {each: value_text(each) for each in column.values}
        _blank(f"Value {index + 1}", titles, value.value, valued, 240)
    else:
        label, key = f"Number {index + 1}", f"number_{index + 1}"
        value_fields.in_condition(label, key, column, value.value, valued, width=240)


def _line(key: str) -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=key)


def _words(words: str) -> None:
    st.html(markup.element("asked", words), width="content")


def _blank(
    label: str,
    titles: Mapping[Any, str],
    chosen: Any,
    fill: Callable[[Any], object],
    width: int = 190,
) -> None:
    key = label.lower().replace(" ", "_")
    controls.choose(label, key, titles, chosen, fill, label_visibility="collapsed", width=width)


_SENTENCES: dict[str, Callable[[AnsweredQuery], None]] = {
    "few": _few,
    "values": lambda _: _words("Is there a way with these values?"),
    "changes": partial(_about_a_column, "Is there a way that changes", "?"),
    "always": partial(_about_a_column, "Does every way change", "?"),
    "never": partial(_about_a_column, "Does every way leave", "as it is?"),
    "fixed": _fixed,
    "twins": partial(_about_a_column, "Do two ways differ only in", "?"),
    "list": lambda _: _words("Which ways are there?"),
    "first": partial(_about_a_column, "What else must change before", "decides?"),
    "free": _free,
}

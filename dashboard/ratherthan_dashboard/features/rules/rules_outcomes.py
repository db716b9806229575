"""Words for the model's labels, and the one that people want."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ratherthan import Band
from ratherthan.wording import value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.rules.editor import RulesEditor
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work import rule_edits

MOST_FIELDS = 12
LABEL_CHARACTERS = 18


def show(editor: RulesEditor) -> None:
    """Draw a field for each label's name, and the choice of the favourable one."""
    classes, outcomes = editor.loaded.explainer.classes, editor.loaded.explainer.outcomes

    def named(label: Any, words: str) -> None:
        editor.change("outcomes", lambda rules: rule_edits.naming(rules, label, words.strip()))

    def favoured(label: Any) -> None:
        editor.change("outcomes", lambda rules: replace(rules, favourable=label))

    if line := editor.loaded.explainer.line:
        _score(editor, line, named, favoured)
        return
    st.html(markup.heading("Outcomes", "Advice leads only to the favourable one."))
    with st.container(key="outcome_fields"):
        titles = {None: "Not chosen"} | {label: outcomes.words(label) for label in classes}
        chosen = outcomes.favourable if outcomes.favourable in titles else None
        controls.choose_renewed("Favourable", "favourable", titles, chosen, favoured)
        for index, label in enumerate(classes[:MOST_FIELDS]):
            own, words = value_text(label), outcomes.words(label)
            key = f"outcome_{index}_{editor.question.table_key}"
            st.text_input(
                f"Name for {text.markdown(text.shorten(own, LABEL_CHARACTERS))}",
                placeholder=own,
                **controls.bound(key, "" if words == own else words, partial(named, label)),
            )
    if len(classes) > MOST_FIELDS:
        controls.note(f"Name the other {len(classes) - MOST_FIELDS:,} in a rules file.")
    controls.problem(editor.view.problems.pop("outcomes", None))


def _score(
    editor: RulesEditor,
    line: Band,
    named: Callable[[Any, str], None],
    favoured: Callable[[Any], None],
) -> None:
    """Draw the score's name, and the choice of the scores that people want."""
    outcomes, stated = editor.loaded.explainer.outcomes, Band.read(editor.loaded.rules.favourable)
    bands = [*line.sides[::-1], *filter(None, [stated])]
    titles = {None: "Not chosen"} | {band: outcomes.words(band) for band in bands}
    st.html(markup.heading("The score", "Advice leads only towards the favourable scores."))
    with st.container(key="outcome_fields"):
        controls.choose_renewed("Favourable", "favourable", titles, stated, favoured)
        key, words = f"score_{editor.question.table_key}", outcomes.names.get("score", "")
        st.text_input(
            "Name, with any unit",
            placeholder="Price ($)",
            **controls.bound(key, words, partial(named, "score")),
        )
    controls.problem(editor.view.problems.pop("outcomes", None))

"""The rules in force, the real rows that break them, and whole sets to choose, load and save."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan import Rule, Rules, RulesError
from ratherthan.rules import LARGEST_FILE
from ratherthan.wording import listed
from ratherthan_dashboard import text
from ratherthan_dashboard.features.rules.editor import RulesEditor
from ratherthan_dashboard.features.shared import header, row_picker, saving, top_bar
from ratherthan_dashboard.rendering import markup, rule_words
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.question import OWN

# Longer lists scroll, within this many pixels.
MOST_LINES, HEIGHT = 12, 520


def title(editor: RulesEditor) -> None:
    """Head the page, with the ways to replace all the rules."""
    asked, sets = editor.question, _sets(editor)
    chosen = next((name for name, rules in sets.items() if rules == editor.rules), "Your own")
    with header.line():
        header.words("Which changes make sense?")
        st.space("stretch")
        controls.choose(
            "Set of rules",
            "rule_set",
            {name: name for name in (*sets, chosen)},
            chosen,
            lambda name: editor.change("file", lambda rules: sets.get(name, rules)),
            label_visibility="collapsed",
            filter_mode=None,
            width=250,
        )
        st.button(
            "Undo",
            key="undo_rules",
            icon=":material/undo:",
            disabled=current_session().earlier_rules(asked) is None,
            on_click=address.undo_rules,
            args=(asked,),
        )
        with st.popover("Load", icon=":material/upload:", key="load_rules"):
            controls.note("A TOML file, as Save writes it. It replaces the rules in force.")
            controls.upload(
                "Rules file",
                "rules_file",
                "Applying the rules",
                partial(_load, editor),
                LARGEST_FILE // 10**6,
            )
        with st.container(width="content", gap=None):
            file = saving.TextFile("rules.toml", "application/toml", editor.rules.to_toml())
            is_refused = saving.button(
                "Save", "save_rules", lambda: file, is_ready=not editor.view.refused
            )
    # It concerns the last click alone.
    problem = editor.view.problems.pop("file", None)
    with st.container(key="rules_problem"):
        controls.problem(f"The rules were not changed. {problem}" if problem else None)
        if is_refused:
            waiting = listed(
                [rule_words.column_title(name, editor.rules) for name in editor.view.refused]
            )
            controls.problem(f"Not saved: mend or discard the setting of {waiting} first.")


def show(editor: RulesEditor) -> None:
    """List the rules, each with the number of real rows that break it."""
    rules, breaches = editor.rules, editor.loaded.breaches()
    note = "Every page answers under these. A rule that many rows break is suspect."
    if not rule_words.count(editor.loaded.rules):
        note = "None yet, so any column may change to any value within its range."
    st.html(markup.heading("Rules in force", note))
    controls.problem(" ".join(editor.loaded.explainer.idle_rules()))
    is_long = len(rules.limiting) > MOST_LINES
    with st.container(key="rule_lines", gap=None, height=HEIGHT if is_long else "content"):
        # Those that rows can break come first.
        for index, rule in enumerate(sorted(rules.limiting, key=lambda r: r not in breaches)):
            _line(editor, index, rule, breaches.get(rule))
        if arrows := editor.loaded.rules.arrows:
            words = f"Changes flow along {text.count(len(arrows), 'arrow')}"
            st.html(markup.element("sentence rt-preference", words))
        for words in rule_words.preferences(rules):
            st.html(markup.element("sentence rt-preference", words))
        if codes := editor.loaded.explainer.special.sentence():
            how = markup.element("note", "To correct that, open the column's “To values”.")
            st.html(markup.element("sentence rt-preference rt-codes", codes) + how)


def _line(editor: RulesEditor, index: int, rule: Rule, rows: "pd.Index[Any] | None") -> None:
    words = rule_words.sentence(rule, editor.rules)
    formula = markup.element("formula", rule.setting, "code") if rule.kind == "links" else ""
    with st.container(horizontal=True, gap="xxsmall", key=f"rule_line_{index}", wrap=False):
        with st.container(gap=None):
            st.html(markup.element("sentence", words) + formula)
            if rows is not None and rows.empty:
                controls.note("No real row breaks it")
            elif rows is not None:
                verb = "breaks" if len(rows) == 1 else "break"
                label = f"{text.count(len(rows), 'real row')} {verb} it"
                if st.button(label, key=f"breaches_{index}", type="tertiary"):
                    _rows(editor, words, rows)
        if rule.kind in ("forbid", "links"):
            controls.icon("Edit", f"edit_rule_{index}", "edit", partial(_edit, editor, rule))
        drop = partial(editor.change, "file", lambda rules: rules.without(rule))
        controls.icon("Remove", f"drop_rule_{index}", "close", drop)


@st.dialog("Real rows that break the rule", width="large")
def _rows(editor: RulesEditor, words: str, rows: "pd.Index[Any]") -> None:
    st.html(markup.element("subtitle", words))
    if (number := row_picker.choose(editor.loaded, rows, "breaking")) is not None:
        st.switch_page(top_bar.WHY, query_params=editor.question.about(number).link())


def _edit(editor: RulesEditor, rule: Rule) -> None:
    view = editor.view
    view.scroll_to = "card_forbid" if rule.kind == "forbid" else "card_link"
    if rule.kind == "forbid":
        view.condition = view.replaces = rule.subject
    else:
        view.linked, view.manner, view.formula = rule.subject, None, rule.setting


def _load(editor: RulesEditor, name: str, content: bytes) -> None:
    if not editor.change("file", lambda _: Rules.from_toml(content)):
        editor.view.problems["file"] = RulesError(f"{name}: {editor.view.problems['file']}")


def _sets(editor: RulesEditor) -> dict[str, Rules]:
    """Return the sets of rules that are on offer for this table, by title."""
    asked, given = editor.question, launched.preloaded()
    sets = {
        # A set with links of its own was not written for any graph.
        name: rules if rules.links else rules.with_arrows(editor.rules.arrows)
        for name, rules in asked.rule_sets.items()
    }
    sets["No rules"] = Rules(labels=editor.rules.labels, outcomes=editor.rules.outcomes)
    if given and given.choices.rules != Rules() and (given.example or OWN) == asked.example:
        sets["As at the start"] = given.choices.rules
    return {name: asked.under(rules).rules for name, rules in sets.items()}

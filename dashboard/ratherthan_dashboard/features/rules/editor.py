"""A visitor at the Rules page. What the table refuses stays in its fields, beside the reason."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ratherthan import RatherThanError, Rules
from ratherthan_dashboard.session import state
from ratherthan_dashboard.work import rule_edits
from ratherthan_dashboard.work.question import Question
from ratherthan_dashboard.work.rule_edits import ColumnTest
from ratherthan_dashboard.work.table_and_model import TableAndModel

# Where a refusal is shown: a card's name, or ("column", its name).
Place = str | tuple[str, str]


@dataclass(slots=True)
class RulesView:
    """What is typed on the page, and not in force."""

    problems: dict[Place, str] = field(default_factory=dict)
    refused: dict[str, dict[str, Any]] = field(default_factory=dict)  # settings, by column
    more_columns: int = 0
    tests: list[ColumnTest] = field(default_factory=list)
    condition: str | None = None  # None while the combination is chosen from lists
    replaces: str | None = None  # the forbidden condition that is being edited
    linked: str | None = None
    manner: str | None = next(iter(rule_edits.FORMULAS))  # None for a typed `formula`
    source: str | None = None
    formula: str = ""
    scroll_to: str | None = None


class RulesEditor:
    """Changes the rules in force. Edits that arrive in one run build on one another."""

    def __init__(self, question: Question, bench: TableAndModel) -> None:
        self.question, self.bench = question, bench
        views: dict[str, RulesView] = st.session_state.setdefault("rules_views", {})
        self.view = views.setdefault(question.table_key, RulesView())

    @property
    def rules(self) -> Rules:
        return self.question.rules

    def change(self, place: Place, edit: Callable[[Rules], Rules]) -> bool:
        """Put an edit in force, or else note why not, and say which it was."""
        try:
            rules = edit(self.rules)
            state.set_rules(self.question, rules)
        except RatherThanError as error:
            self.view.problems[place] = str(error)
            return False
        self.question = self.question.under(rules)
        self.view.problems.pop(place, None)
        return True

    def settings(self, name: str) -> dict[str, Any]:
        """Return a column's settings as its fields show them."""
        return rule_edits.of_column(self.rules, name) | self.view.refused.get(name, {})

    def set_column(self, name: str, key: str, value: Any) -> None:
        """Change a setting, together with the column's refused ones, which it may complete."""
        changes = self.view.refused.pop(name, {}) | {key: value}
        place = "column", name
        if not self.change(place, lambda rules: rule_edits.with_column(rules, name, changes)):
            self.view.refused[name] = changes

    def discard(self, name: str) -> None:
        """Drop a column's refused settings."""
        self.view.refused.pop(name, None)
        self.view.problems.pop(("column", name), None)

"""A visitor at the Rules page. What the table refuses stays in its fields, beside the reason."""

from collections.abc import Callable
from typing import Any

from ratherthan import RatherThanError, Rules
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.session.views import RefusalPlace, RulesView
from ratherthan_dashboard.streamlit_internals.callbacks import uninterrupted
from ratherthan_dashboard.work import rule_edits
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel


class RulesEditor:
    """Changes the rules in force. Edits that arrive in one run build on one another."""

    def __init__(self, question: PageQuestion, loaded: TableAndModel) -> None:
        self.question, self.loaded = question, loaded
        self.view = current_session().rules_views.setdefault(question.table_key, RulesView())

    @property
    def rules(self) -> Rules:
        return self.question.drawn_rules

    @uninterrupted()
    def change(self, place: RefusalPlace, edit: Callable[[Rules], Rules]) -> bool:
        """Put an edit in force, or else note why not, and say which it was."""
        try:
            changed = self.question.redrawn(edit(self.rules))
            address.set_rules(changed, changed.rules)
        except RatherThanError as error:
            self.view.problems[place] = error.with_traceback(None)
            return False
        self.question = changed
        self.view.problems.pop(place, None)
        return True

    def settings(self, name: str) -> dict[str, Any]:
        """Return a column's settings as its fields show them."""
        codes = {"special": self.loaded.explainer.special.get(name, ())}  # detected ones too
        return rule_edits.of_column(self.rules, name) | codes | self.view.refused.get(name, {})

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

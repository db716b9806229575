"""The rules that are suggested for a table, and a pointer to them for after a load."""

from dataclasses import dataclass, field

import streamlit as st

from ratherthan import Suggestion, Suggestions
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.table_and_model import TableAndModel


class _Dismissed(set[tuple[str, str | None]]):
    """The kind and column of each suggestion that the visitor turned down."""


@dataclass(slots=True)
class _Latest:
    found: Recent[Suggestions] = field(default_factory=lambda: Recent(1))


def offered(loaded: TableAndModel) -> Suggestions:
    """Return what is suggested beyond the rules in force, dismissed or not."""
    return current_session().view(_Latest).found.get(loaded.explainer, loaded.suggested_rules)


def pending(loaded: TableAndModel, table_key: str) -> Suggestions:
    """Return the suggestions that are neither in force nor dismissed."""
    dismissed = current_session().kept(_Dismissed, table_key)
    return Suggestions(s for s in offered(loaded) if (s.kind, s.column) not in dismissed)


def dismiss(suggestion: Suggestion, table_key: str) -> None:
    """Stop offering a suggestion for this table."""
    current_session().kept(_Dismissed, table_key).add((suggestion.kind, suggestion.column))


def restore(table_key: str) -> None:
    """Offer the dismissed suggestions again."""
    current_session().kept(_Dismissed, table_key).clear()


def pointer(loaded: TableAndModel, question: PageQuestion) -> None:
    """Name the first suggestion, if there is any, and offer the way to them all."""
    if suggestions := pending(loaded, question.table_key):
        example = f"They make answers suit the table. For example: {suggestions[0].title}."
        with st.container(gap="xxsmall"):
            label = f"See {text.count(len(suggestions), 'suggested rule')}"
            is_pressed = st.button(
                label, key="see_suggestions", icon=":material/lightbulb:", width="stretch"
            )
            st.html(markup.element("note", example))
        if is_pressed:
            st.switch_page(top_bar.RULES, query_params=question.link())

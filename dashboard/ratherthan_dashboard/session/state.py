"""`Session`: what one tab has asked and opened, and its way to the browser's work."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from ratherthan import QueryResult, Rules
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session.views import QueryView, RulesView
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.work.browser_work import BrowserWork, Place
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.question import LONG_BUDGET, OWN, PageQuestion, opening
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.table_and_model import TableAndModel

# Seconds that a search may take before the visitor asks for longer.
BUDGET = 10.0

KEPT_MODELS = 4
KEPT_QUERIES = 16

FIRST_PAGE = "why"

T = TypeVar("T")


@dataclass(eq=False, repr=False)
class Session:
    """One tab. `work` outlives it; everything else here may be lost at a reload.

    It knows nothing of Streamlit. Its methods either read, and change nothing, or write, and
    return nothing. What belongs to one table is held under `PageQuestion.table_key`.
    """

    work: BrowserWork = field(default_factory=BrowserWork)

    # Where the tab is, and what it asked last.
    place: Place = field(default_factory=Place)
    page: str = FIRST_PAGE
    has_arrived: bool = False
    # This page's latest links that a control has replaced. A quick second click still carries one.
    replaced_links: list[dict[str, str]] = field(default_factory=list)
    patient_question: PageQuestion | None = None  # the one that has the long budget
    second_models: dict[str, str] = field(default_factory=dict)  # a model's key, by example
    causal: CausalWork | None = None

    # The name of a file of saved work that was just opened.
    opened_work: str | None = None
    opening_cautions: list[str] = field(default_factory=list)

    # How they are looking at each page.
    query_view: QueryView | None = None
    rules_views: dict[str, RulesView] = field(default_factory=dict)

    # Results that are theirs alone, and can be worked out again.
    examples_under_rules: Recent[TableAndModel] = field(default_factory=lambda: Recent(KEPT_MODELS))
    query_results: Recent[QueryResult | str] = field(default_factory=lambda: Recent(KEPT_QUERIES))

    # What the features show, by its class and its table.
    _views: dict[tuple[type, str | None], Any] = field(default_factory=dict)

    @property
    def question(self) -> PageQuestion | None:
        """The question that this tab asked last."""
        return self.place.question

    @property
    def uploads(self) -> UploadState:
        """The visitor's own table and model, which start as the launch's."""
        return self.work.uploads

    @property
    def known_columns(self) -> dict[str, tuple[str, ...]]:
        """The columns that are ticked as known, by table."""
        return self.work.known_columns

    def kept(self, kind: type[T], table_key: str | None = None) -> T:
        """Return a feature's own work, for one table or for all. It starts as `kind()`."""
        return self.work.kept(kind, table_key)

    def view(self, kind: type[T], table_key: str | None = None) -> T:
        """Return how this tab shows a feature, for one table or for all. It starts as `kind()`."""
        view: T = self._views.setdefault((kind, table_key), kind())
        return view

    def budget(self, question: PageQuestion) -> float:
        """Return the seconds that this question may take."""
        return LONG_BUDGET if question == self.patient_question else BUDGET

    def latest(self, shown: PageQuestion) -> PageQuestion:
        """Return the question that a control should change.

        Controls stay on the page while a newer question is at work, and must not undo it.
        """
        if self.question is not None and self.question.table_key == shown.table_key:
            return self.question
        return shown

    def parameters(self, question: PageQuestion | None = None) -> dict[str, str]:
        """Return this page's own query parameters for a question's table, or the last one's."""
        question = question or self.question
        if question is None:
            return {}
        return dict(self.place.parameters.get((self.page, question.table_key), {}))

    def parameters_by_page(self, question: PageQuestion) -> dict[str, dict[str, str]]:
        """Return every page's own parameters for the question's table."""
        return {
            page: dict(link)
            for (page, table), link in self.place.parameters.items()
            if link and table == question.table_key
        }

    def example_question(
        self, example: str | None = None, model: str | None = None
    ) -> PageQuestion:
        """Return the question that an example opens on, under this visitor's rules for it.

        The switch is as they left it. At first, the example's own rules get its illustration.
        """
        first, given = opening(example, model), launched.preloaded()
        if history := self.work.rules_history.get(first.table_key):
            first = first.under(history[-1])
        elif given and given.example == first.example:
            first = first.under(given.choices.rules)
        if given and given.example == first.example and not self.work.rules_history:
            first = replace(first, threshold=given.threshold)
        if first.table_key in self.place.changes:
            return replace(first, changes=self.place.changes[first.table_key])
        return first if first.changed_rules else first.flowing(True)

    def last_own_question(self) -> PageQuestion:
        """Return the last question about the visitor's own table, or else the first."""
        first, last = self.uploads.first_question(), self.place.own_question
        if last is None or last.table_key != first.table_key:
            return first
        return replace(last, threshold=first.threshold).under(first.rules)

    def earlier_rules(self, question: PageQuestion) -> Rules | None:
        """Return the rules that were in force for this table before the present ones."""
        history = self.work.rules_history.get(question.table_key, [])
        return history[-2] if len(history) > 1 else None

    def query_view_of(self, question: PageQuestion) -> QueryView:
        """Return the view of the queries about this question's row, or a blank that is not kept."""
        view = self.query_view
        return view if view and view.question == question else QueryView(question)

    def open_question(self, question: PageQuestion) -> None:
        """Note the question that a page is about to answer."""
        self.work.remember_rules(question)
        self.place.question, self.place.seen_uploads = question, self.uploads.name
        self.place.changes[question.table_key] = question.changes
        if question.example == OWN:
            self.place.own_question = question
        self.work.place = self.place

    def open_query(self, question: PageQuestion) -> None:
        """Keep the view of the queries about this row from now on."""
        self.query_view = self.query_view_of(question)

    def set_parameters(self, table_key: str, parameters: Mapping[str, str | None]) -> None:
        """Replace this page's own parameters for a table. One that is None is left out."""
        self.place.parameters[self.page, table_key] = {
            key: value for key, value in parameters.items() if value is not None
        }

    def restore(self, question: PageQuestion, by_page: Mapping[str, Mapping[str, str]]) -> None:
        """Make this the last question, and these its `parameters_by_page`."""
        for page in {*self.parameters_by_page(question), *by_page}:
            self.place.parameters[page, question.table_key] = dict(by_page.get(page, {}))
        self.replaced_links = []
        self.open_question(question)

    def allow_long_search(self, question: PageQuestion) -> None:
        """Give a question the long budget."""
        self.patient_question = question


def join(work: BrowserWork, page: str) -> None:
    """Give the tab a session on this work, unless it has one, and note its page."""
    if "session" in st.session_state and current_session().work is not work:
        del st.session_state["session"]
        runtime.forget_widgets()
    if "session" not in st.session_state:
        st.session_state["session"] = Session(work, work.place.copy())
    session = current_session()
    if session.page != page or runtime.is_history_move():
        session.page, session.replaced_links = page, []


def current_session() -> Session:
    """Return this tab's session. Only this and `join` know where it is stored."""
    session: Session = st.session_state["session"]
    return session

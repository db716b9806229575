"""A visitor's causal models, their question, which the URL mirrors, and their view of it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar

import streamlit as st

from ratherthan import CausalModel, QuestionError, RatherThanError
from ratherthan.causal import CausalAnswer, ClaimCheck, Responsibility
from ratherthan_dashboard.session import state
from ratherthan_dashboard.ui import searching
from ratherthan_dashboard.work.causal import inquiry, sheet
from ratherthan_dashboard.work.causal.inquiry import Inquiry, InquirySide
from ratherthan_datasets.causal_models import MODELS
from ratherthan_datasets.gallery import GALLERY, Ready

_Result = TypeVar("_Result")

BUDGET = 3.0
MOST_KEPT = 12


@dataclass(slots=True)
class OwnCausalModel:
    """A model that the visitor loaded or edited, and the last question about it."""

    title: str
    model: CausalModel
    asked: Inquiry


@dataclass(slots=True)
class Draft:
    """The editor's table as it was handed over (`base`), and as it now stands."""

    key: str
    base: list[sheet.Row]
    rows: list[sheet.Row]
    problem: sheet.Problem | None = None


@dataclass(slots=True)
class CausalView:
    """How one answer is being looked at. `choice` is a finding's place, or a bar."""

    choice: int | Responsibility = 0
    tested: str | None = None
    more_answers: int = 0
    more_bars: int = 0
    patient: bool = False
    # The claim's two halves, once they are no longer the chosen finding's.
    claim: tuple[dict[str, Any], dict[str, Any]] | None = None
    explains: bool = False
    checked: tuple[Hashable, ClaimCheck] | None = None


@dataclass(slots=True)
class CausalWork:
    """`source` is a key of the gallery or of `own`; `ready` is the gallery's last question."""

    source: str = ""
    ready: str = ""
    asked: Inquiry = field(default_factory=lambda: Inquiry(InquirySide("")))
    view: CausalView = field(default_factory=CausalView)
    own: dict[str, OwnCausalModel] = field(default_factory=dict)
    drafts: dict[str, Draft] = field(default_factory=dict)
    pinned: list[str] = field(default_factory=list)
    all_variables: bool = False
    load_problem: str | None = None
    turns: int = 0
    results: dict[Hashable, Any] = field(default_factory=dict)

    def model(self, key: str | None = None) -> CausalModel:
        """Return a model by its key, or else the question's."""
        key = self.asked.here.model if key is None else key
        return self.own[key].model if key in self.own else _gallery_model(key)

    def titles(self) -> dict[str, str]:
        """Title every model, the visitor's own first."""
        own = {key: each.title for key, each in self.own.items()}
        return own | {key: each.title for key, each in MODELS.items()}

    @property
    def opened(self) -> Ready | None:
        """The gallery's question, as long as it is still the one being asked."""
        ready = GALLERY.get(self.source, {}).get(self.ready)
        return ready if ready and inquiry.from_ready(ready, self.model) == self.asked else None

    @property
    def budget(self) -> float:
        return state.LONG_BUDGET if self.view.patient else BUDGET

    def link(self) -> dict[str, str]:
        """Return the parameters that reopen this question; none if it needs an own model."""
        sides = filter(None, (self.asked.here, self.asked.there))
        if any(side.model in self.own for side in sides):
            return {}
        link = {"gallery": self.source, "question": self.ready}
        return link if self.opened else link | {"asked": self.asked.to_json()}

    def ask(self, asked: Inquiry) -> None:
        self.asked, self.view = asked.fitted(self.model), CausalView()
        if self.source in self.own:
            self.own[self.source].asked = self.asked
        st.query_params.from_dict(self.link())

    def change(self, **changes: Any) -> None:
        self.ask(replace(self.asked, **changes))

    def open(self, source: str, ready: str | None = None) -> None:
        """Open one of the visitor's models, or a question of the gallery."""
        self.source = source
        if source in self.own:
            self.ask(self.own[source].asked)
        else:
            self.ready = ready or next(iter(GALLERY[source]))
            self.ask(inquiry.from_ready(GALLERY[source][self.ready], self.model))

    def answer(self) -> CausalAnswer[Any]:
        asked, there = self.asked, self.asked.there
        key = (asked.to_json(), there and self.model(there.model))
        return self._kept(key, lambda: inquiry.answer(asked, self.model, self.budget))

    def responsibility(self) -> CausalAnswer[Responsibility]:
        context, fact = self.asked.here.context, self.asked.here.statement.text()
        return self._kept(
            (*context.values(), fact),
            lambda: self.model().responsibility(context, fact, budget=self.budget),
        )

    def load(self, name: str, content: bytes) -> None:
        """Open a model's file beside the models that are here already."""
        try:
            model = CausalModel.from_json(content)
        except RatherThanError as error:
            self.load_problem = f"{name} was not loaded. {error}"
        else:
            self.load_problem = None
            self.open(self.adopt(name.removesuffix(".json"), model))
            st.session_state["scroll_to_question"] = True

    def draft(self) -> Draft:
        """Return the editor's table for the question's model."""
        if (key := self.asked.here.model) not in self.drafts:
            self.drafts[key] = self._new_draft(sheet.rows_of(self.model()), None)
        return self.drafts[key]

    def take_edits(self) -> None:
        """Make the editor's table the model, or else mark its problem and keep the last model."""
        draft, key = self.draft(), self.asked.here.model
        if draft.key not in st.session_state:
            # Streamlit forgets a table's edits while it is off the page.
            draft.base = draft.rows
        if (rows := sheet.edited(draft.base, st.session_state.get(draft.key, {}))) == draft.rows:
            return
        result, draft.rows = sheet.model_of(rows), rows
        problem = result if isinstance(result, sheet.Problem) else None
        if problem != draft.problem:
            # Only a new table can show another problem. The old one keeps the cursor where it is.
            self.drafts[key] = self._new_draft(rows, problem)
        if isinstance(result, CausalModel) and result.to_json() != self.model().to_json():
            self._replace_model(result)

    def _replace_model(self, model: CausalModel) -> None:
        asked, old = self.asked, self.asked.here.model
        if old in self.own:
            self.own[old].model = model
        else:
            self.source = new = self.adopt(f"{MODELS[old].title}, edited", model)
            self.drafts[new], there = self.drafts.pop(old), asked.there
            there = replace(there, model=new) if there and there.model == old else there
            asked = replace(asked, here=replace(asked.here, model=new), there=there)
        self.ask(asked)

    def adopt(self, title: str, model: CausalModel) -> str:
        key = f"own-{len(self.own) + 1}"
        if title in self.titles().values():
            title += f" ({len(self.own) + 1})"
        self.own[key] = OwnCausalModel(title, model, Inquiry(InquirySide(key)))
        return key

    def _new_draft(self, rows: list[sheet.Row], problem: sheet.Problem | None) -> Draft:
        self.turns += 1
        return Draft(f"sheet_{self.turns}", rows, rows, problem)

    def _kept(self, key: Hashable, compute: Callable[[], _Result]) -> _Result:
        key = (self.model(), self.budget, key)
        result: _Result = self.results.pop(key) if key in self.results else searching.run(compute)
        self.results = dict([*self.results.items(), (key, result)][-MOST_KEPT:])
        return result


def current() -> CausalWork:
    """Return the visitor's work, on the URL's question. A link that does not fit says why."""
    link = st.query_params.to_dict()
    if (work := st.session_state.get("causal")) is None:
        work = st.session_state["causal"] = CausalWork()
        work.open(next(iter(GALLERY)))
    assert isinstance(work, CausalWork)
    if "gallery" in link and link != work.link():
        try:
            _follow(work, link)
        except RatherThanError as error:
            state.warn_of_link(error)
    work.take_edits()
    if st.query_params.to_dict() != work.link():
        st.query_params.from_dict(work.link())
    return work


def _follow(work: CausalWork, link: Mapping[str, str]) -> None:
    source, ready = link["gallery"], link.get("question")
    if source not in GALLERY:
        raise QuestionError(f"The gallery has no such model; it has {', '.join(GALLERY)}.")
    work.open(source, ready if ready in GALLERY[source] else None)
    if ready not in (None, work.ready):
        raise QuestionError(f"The model has no such question; it has {', '.join(GALLERY[source])}.")
    if "asked" in link:
        work.ask(inquiry.from_json(link["asked"], _gallery_model))


@cache
def _gallery_model(key: str) -> CausalModel:
    return CausalModel.from_dict(MODELS[key].spec)

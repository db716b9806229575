"""A visitor's causal models, their question, and their view of it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, count
from typing import Any

from ratherthan import CausalModel, QuestionError, RatherThanError
from ratherthan.causal import CausalAnswer, CausalResponsibility, ClaimCheck, FoundContext
from ratherthan_dashboard.work.causal import inquiry, sheet
from ratherthan_dashboard.work.causal.inquiry import Inquiry, InquirySide
from ratherthan_dashboard.work.causal.sheet import Draft
from ratherthan_dashboard.work.question import LONG_BUDGET
from ratherthan_dashboard.work.recent import Recent
from ratherthan_datasets.causal_models import MODELS
from ratherthan_datasets.gallery import GALLERY, Ready

# Seconds that a search may take before the visitor asks for longer.
BUDGET = 3.0
MOST_KEPT = 12
STARTER = {
    "variables": {
        "a": {"values": [True, False]},
        "b": {"values": [True, False]},
        "outcome": {"values": [True, False], "equation": "a and b"},
    }
}


@dataclass(slots=True)
class OwnCausalModel:
    """A model that the visitor made, loaded or edited, and the last question about it."""

    title: str
    model: CausalModel
    asked: Inquiry


@dataclass(slots=True)
class CausalView:
    """How one answer is being looked at. `choice` is a finding's index, or a bar."""

    choice: int | CausalResponsibility = 0
    tested: str | None = None
    more_answers: int = 0
    more_bars: int = 0
    patient: bool = False
    found: FoundContext | None = None  # by the search for a case that led here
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
    is_newer_than_url: bool = False
    results: Recent[CausalAnswer[Any]] = field(default_factory=lambda: Recent(MOST_KEPT))

    @classmethod
    def on_first_question(cls) -> "CausalWork":
        """Start on the gallery's first question, which any link outranks."""
        work = cls()
        work.open(next(iter(GALLERY)))
        work.is_newer_than_url = False
        return work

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
        return LONG_BUDGET if self.view.patient else BUDGET

    def link(self) -> dict[str, str]:
        """Return the parameters that reopen this question; none if it needs an own model."""
        sides = filter(None, (self.asked.here, self.asked.there))
        if any(side.model in self.own for side in sides):
            return {}
        link = {"gallery": self.source, "question": self.ready}
        return link if self.opened else link | {"asked": self.asked.to_json()}

    def follow(self, link: Mapping[str, str]) -> None:
        """Open as much of a link as fits, and raise a `QuestionError` for the rest."""
        source, ready = link["gallery"], link.get("question")
        if source not in GALLERY:
            raise QuestionError(f"The gallery has no such model; it has {', '.join(GALLERY)}.")
        self.open(source, ready if ready in GALLERY[source] else None)
        if ready not in (None, self.ready):
            offered = ", ".join(GALLERY[source])
            raise QuestionError(f"The model has no such question; it has {offered}.")
        if "asked" in link:
            self.ask(inquiry.from_json(link["asked"], _gallery_model))

    def ask(self, asked: Inquiry) -> None:
        """Make this the question, as far as it fits its models."""
        self.asked, self.view = asked.fitted(self.model), CausalView()
        if self.source in self.own:
            self.own[self.source].asked = self.asked
        self.is_newer_than_url = True

    def refit(self) -> None:
        """Fit the question to its models again, which another tab may have edited."""
        if self.asked.fitted(self.model) != self.asked:
            self.ask(self.asked)

    def change(self, **changes: Any) -> None:
        """Change some fields of the question."""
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
        """Answer the question."""
        asked, budget = self.asked, self.budget
        models = {side.model: self.model(side.model) for side in (asked.here, asked.there) if side}
        return self.results.get(
            (asked.to_json(), *models.values(), budget),
            lambda: inquiry.answer(asked, models.__getitem__, budget),
        )

    def responsibility(self) -> CausalAnswer[CausalResponsibility]:
        """Return each variable's degree of responsibility for the question's fact."""
        model, budget = self.model(), self.budget
        context, fact = self.asked.here.context, self.asked.here.statement.text()
        return self.results.get(
            (model, *context.values(), fact, budget),
            lambda: model.responsibility(context, fact, budget=budget),
        )

    def load(self, name: str, content: bytes) -> None:
        """Open a model's file beside the models that are here already."""
        try:
            model = CausalModel.from_json(content)
        except RatherThanError as error:
            self.load_problem = f"{name} was not loaded. {error}"
        else:
            self.load_problem = None
            self.open(self.adopt(model.name or name.removesuffix(".json"), model))

    def start_model(self) -> None:
        """Open a new model of the visitor's own, with just enough in it to edit."""
        self.open(self.adopt("New model", CausalModel.from_dict(STARTER)))

    def find_case(self, is_there: bool) -> None:
        """Change the fewest inputs of one side that make its statement true."""
        asked = self.asked
        side = asked.there if is_there and asked.there else asked.here
        found = self.model(side.model).find_context(
            side.statement.text(), side.context, budget=self.budget
        )
        if found.context is not None:
            moved = replace(side, context=found.context)
            self.ask(
                replace(asked, there=moved) if is_there else asked.with_here(moved, self.model)
            )
        self.view.found = found

    def draft(self) -> Draft:
        """Return the editor's rows for the question's model."""
        key = self.asked.here.model
        return self.drafts.get(key) or Draft(key, sheet.rows_of(self.model()))

    def edit(self, draft: Draft, change: Callable[[], None]) -> None:
        """Change a draft, and make it the model. With a problem, the last model stays."""
        change()
        self.drafts[draft.model] = draft
        result = sheet.model_of(draft.rows)
        draft.problem = result if isinstance(result, sheet.Problem) else None
        if (
            isinstance(result, sheet.Problem)
            or result.to_json() == self.model(draft.model).to_json()
        ):
            return
        self._make_own(draft).model = result
        self.ask(self.asked)

    def discard(self, draft: Draft) -> None:
        """Drop the edits that were made since the model last had no problem."""
        self.drafts.pop(draft.model, None)

    def rename(self, draft: Draft, title: str) -> None:
        """Give a draft's model another title, unless that is empty."""
        if title.strip():
            own = self._make_own(draft)
            own.title = self._distinct(title.strip(), draft.model)

    def _make_own(self, draft: Draft) -> OwnCausalModel:
        """Return a draft's model. One of the gallery is copied first, and the question follows."""
        if (old := draft.model) not in self.own:
            draft.model = new = self.adopt(f"{MODELS[old].title}, edited", self.model(old))
            self.drafts.pop(old, None)
            self.drafts[new] = draft
            here, there = self.asked.here, self.asked.there
            if here.model == old:
                self.source = new
                there = replace(there, model=new) if there and there.model == old else there
                self.change(here=replace(here, model=new), there=there)
        return self.own[draft.model]

    def adopt(self, title: str, model: CausalModel) -> str:
        """Add a model to the visitor's own, and return its key."""
        key = f"own-{len(self.own) + 1}"
        asked = Inquiry(InquirySide(key))
        self.own[key] = OwnCausalModel(self._distinct(title, key), model.named(""), asked)
        return key

    def _distinct(self, title: str, key: str) -> str:
        taken = {each for other, each in self.titles().items() if other != key}
        numbered = (f"{title} ({number})" for number in count(2))
        return next(each for each in chain([title], numbered) if each not in taken)


@cache
def _gallery_model(key: str) -> CausalModel:
    return CausalModel.from_dict(MODELS[key].spec)

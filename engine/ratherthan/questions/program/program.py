"""A written program, and running it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from ratherthan.arguments import count_of, seconds_of
from ratherthan.errors import QuestionError
from ratherthan.exports import json_ready
from ratherthan.saving import write_whole
from ratherthan.wording import counted

if TYPE_CHECKING:
    import clingo

# How long the solver runs between looks at the clock.
_PATIENCE = 0.05


@dataclass(frozen=True, slots=True)
class AnswerSet:
    """One counterfactual, in the table's own values, and the atoms that the program shows."""

    changes: Mapping[str, Any]
    label: Any
    atoms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AnswerSets:
    """What a program gave. `complete` says that it has no more."""

    answers: tuple[AnswerSet, ...]
    complete: bool

    def __str__(self) -> str:
        found = counted(len(self.answers), "answer set").capitalize()
        ending = "the program has no more" if self.complete else "the search stopped early"
        return "\n".join([*(" ".join(each.atoms) for each in self.answers), f"{found}; {ending}."])

    def to_dict(self) -> dict[str, Any]:
        return dict(json_ready(self))

    def to_frame(self) -> pd.DataFrame:
        """Return one line an answer, with the new values of the columns that it changes."""
        return pd.DataFrame([each.changes for each in self.answers])


@dataclass(frozen=True, slots=True, repr=False)
class Program:
    """A counterfactual intervention program. It lacks some values of the `thinned` columns."""

    text: str
    thinned: tuple[str, ...]
    # What each shown atom stands for.
    _changes: Mapping[str, tuple[str, Any]]
    _labels: Mapping[str, Any]
    _external: Mapping[tuple[str, ...], str]

    @property
    def is_external(self) -> bool:
        """Whether it calls the model, and so runs only through `solve`."""
        return bool(self._external)

    def __str__(self) -> str:
        return self.text

    def save(self, path: str | PathLike[str]) -> None:
        write_whole(path, lambda stream: stream.write(self.text.encode()))

    def solve(
        self,
        text: str | None = None,
        *,
        minimum: bool = True,
        limit: int = 100,
        budget: float = 10.0,
    ) -> AnswerSets:
        """Run the program, or an edited `text` of it, for up to `limit` answers.

        Without `minimum`, weak constraints are ignored. `budget` does not cover grounding.

        Raises
        ------
        QuestionError
            If clingo cannot read the text.
        """
        limit, budget = count_of("limit", limit), seconds_of(budget)
        control = self._grounded(self.text if text is None else text, minimum)
        ends_at, answers = time.monotonic() + budget, list[AnswerSet]()

        def take(model: "clingo.Model") -> bool:
            if model.optimality_proven or not model.cost or not minimum:
                answers.append(self._read(model))
            return len(answers) <= limit

        with control.solve(on_model=take, async_=True) as search:
            while not search.wait(_PATIENCE):
                if time.monotonic() >= ends_at:
                    search.cancel()
            complete = search.get().exhausted and len(answers) <= limit
        ordered = sorted(answers[:limit], key=lambda each: (len(each.changes), each.atoms))
        return AnswerSets(tuple(ordered), complete)

    def _grounded(self, text: str, minimum: bool) -> "clingo.Control":
        import clingo

        messages: list[str] = []
        options = ["--models=0", f"--opt-mode={'optN' if minimum else 'ignore'}", "--warn=none"]
        control = clingo.Control(options, logger=lambda _, message: messages.append(message))
        try:
            control.add(text)
            control.ground(context=_Model(self._external))
        except RuntimeError as error:
            cause = " ".join((messages[0] if messages else str(error)).split())
            raise QuestionError(f"clingo refused the program: {cause}") from None
        return control

    def _read(self, model: "clingo.Model") -> AnswerSet:
        atoms = tuple(sorted(map(str, model.symbols(shown=True))))
        changes = dict(self._changes[atom] for atom in atoms if atom in self._changes)
        label = next((self._labels[atom] for atom in atoms if atom in self._labels), None)
        return AnswerSet(changes, label, atoms)


@dataclass(frozen=True, slots=True)
class _Model:
    """What `@classify` calls. The model labelled every allowed version beforehand, in one batch."""

    labels: Mapping[tuple[str, ...], str]

    def classify(self, *values: "clingo.Symbol") -> "clingo.Symbol":
        from clingo import parse_term

        return parse_term(self.labels.get(tuple(map(str, values)), "forbidden"))

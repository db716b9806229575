"""A written program, and running it."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from ratherthan.arguments import count_of, seconds_of
from ratherthan.errors import QuestionError
from ratherthan.exports import json_ready
from ratherthan.saving import write_whole
from ratherthan.wording import counted, listed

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
    """What a program gave, less the `refuted` ones, which the model itself does not confirm.

    `complete` says that it has no more. It lacks some values of the `thinned` columns.
    """

    answers: tuple[AnswerSet, ...]
    complete: bool
    refuted: int = 0
    thinned: tuple[str, ...] = ()

    def __str__(self) -> str:
        found = counted(len(self.answers), "answer set").capitalize()
        ending = "the program has no more" if self.complete else "the search stopped early"
        if self.refuted:
            ending = f"the model refutes {counted(self.refuted, 'other')}, so some may be missing"
        lines = [*(" ".join(each.atoms) for each in self.answers), f"{found}; {ending}."]
        if self.thinned:
            lines.append(f"It has only some values of {listed(self.thinned)}, and may miss ways.")
        return "\n".join(lines)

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
    # Gives the model's own label for each of some sets of changes.
    _labelled: Callable[[Sequence[Mapping[str, Any]]], list[Any]]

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

        Those that the model refutes are left out. Without `minimum`, weak constraints are ignored.
        `budget` does not cover grounding.

        Raises
        ------
        QuestionError
            If clingo cannot read the text.
        """
        limit, budget = count_of("limit", limit), seconds_of(budget)
        control = self._grounded(self.text if text is None else text, minimum)
        ends_at, answers = time.monotonic() + budget, list[AnswerSet]()
        # An edited program may show other atoms, so these are read whether it shows them or not.
        meant = [
            (str(atom.symbol), atom.literal)
            for signature in (("change", 2), ("label", 1))
            for atom in control.symbolic_atoms.by_signature(*signature)
        ]

        def take(model: "clingo.Model") -> bool:
            if model.optimality_proven or not model.cost or not minimum:
                answers.append(self._read(model, meant))
            return len(answers) <= limit

        with control.solve(on_model=take, async_=True) as search:
            while not search.wait(_PATIENCE):
                if time.monotonic() >= ends_at:
                    search.cancel()
            complete = search.get().exhausted and len(answers) <= limit
        ordered = sorted(answers[:limit], key=lambda each: (len(each.changes), each.atoms))
        labels = self._labelled([each.changes for each in ordered]) if ordered else []
        kept = tuple(
            each for each, own in zip(ordered, labels, strict=True) if each.label in (None, own)
        )
        refuted = len(ordered) - len(kept)
        return AnswerSets(kept, complete and not refuted, refuted, self.thinned)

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

    def _read(self, model: "clingo.Model", meant: Sequence[tuple[str, int]]) -> AnswerSet:
        atoms = sorted(atom for atom, literal in meant if literal and model.is_true(literal))
        changes = dict(self._changes[atom] for atom in atoms if atom in self._changes)
        label = next((self._labels[atom] for atom in atoms if atom in self._labels), None)
        return AnswerSet(changes, label, tuple(sorted(map(str, model.symbols(shown=True)))))


@dataclass(frozen=True, slots=True)
class _Model:
    """What `@classify` calls. The model labelled every allowed version beforehand, in one batch."""

    labels: Mapping[tuple[str, ...], str]

    def classify(self, *values: "clingo.Symbol") -> "clingo.Symbol":
        from clingo import parse_term

        return parse_term(self.labels.get(tuple(map(str, values)), "forbidden"))

"""What the answers to all causal questions share: status, sentences, JSON and tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import pandas as pd

from ratherthan import exports
from ratherthan.causal import phrases
from ratherthan.causal.questions.question import (
    CausalQuestion,
    CausalStatus,
    false_premise,
    in_words,
)
from ratherthan.causal.solvers.witnesses import Flip
from ratherthan.causal.structure import World
from ratherthan.wording import as_sentence, counted

# Findings past this number are only counted in text and HTML.
MOST_SHOWN = 10

_EMPTY_HEADLINES = {
    "no_cause": "Nothing is a cause: no change to the other variables would undo it.",
    "no_difference": "No cause that the two situations share differs, and no equation behind them.",
    "nothing_new": "There is nothing new to say: the listener can work out every cause.",
    "undecided": "Nothing was found in the time allowed.",
}


class CausalFinding(Protocol):
    """One item of an answer, such as a cause. `str` gives it as a sentence."""

    @property
    def names(self) -> tuple[str, ...]:
        """The variables that it cites."""

    def columns(self) -> dict[str, World]:
        """Return, for each heading of the answer's table, the cited variables' cells."""

    def sentence(self, question: CausalQuestion) -> str:
        """Word the finding, with whatever shows it to be true."""

    def to_dict(self) -> dict[str, Any]:
        """Return the finding in JSON's own types."""


Item = TypeVar("Item", bound=CausalFinding, covariant=True)


@dataclass(frozen=True, kw_only=True, repr=False)
class CausalAnswer(Generic[Item]):
    """The answer to a question about a causal model. Printing it gives sentences.

    Attributes
    ----------
    status : str
        "ok", or why there are no findings; docs/causal-models.md lists the values.
    answers : tuple
        The findings, smallest first. Responsibilities come greatest first.
    exact : bool
        Whether the findings are all there and all proved.
    proved_to : int
        If they are not: none with this many variables, or fewer, is missing.
    out_of_time : bool
        Whether the budget, rather than the limit, ended the search.
    """

    question: CausalQuestion
    status: CausalStatus
    answers: tuple[Item, ...] = ()
    exact: bool = True
    proved_to: int = 0
    out_of_time: bool = False

    @property
    def world(self) -> Mapping[str, Any]:
        """Every variable's actual value."""
        return self.question.situation.world

    @property
    def other_world(self) -> Mapping[str, Any] | None:
        """The same in the second situation of a bi-factual question."""
        return self.question.other.world if self.question.other else None

    @property
    def labels(self) -> dict[str, str]:
        other = self.question.other
        return {**(other.model.labels if other else {}), **self.question.situation.model.labels}

    @property
    def was_searched(self) -> bool:
        """False when the question's premise is false."""
        return self.status not in ("fact_false", "foil_true", "surrogate_false", "knows_false")

    def headline(self) -> str:
        """Answer in one sentence: the first finding, or why there is none."""
        question = self.question
        if self.status == "ok":
            return str(self.answers[0]) if self.answers else self.notes()[0]
        if premise := false_premise(question):
            return premise.sentence()
        if self.status == "foil_infeasible" and question.foil:
            foil = in_words(question.foil, question.situation)
            return f"No change to the other variables would make it so that {foil} instead."
        return _EMPTY_HEADLINES[self.status]

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        if not self.was_searched:
            return "The question's premise is false, so nothing was searched."
        is_scored = self.question.kind == "responsibility"
        if self.exact and self.status == "nothing_new":
            return "Proved: each cause has the same value in every case that the listener allows."
        if self.exact:
            claim = "every degree is exact" if is_scored else "no answer is missing"
            return f"Proved: {claim if self.status == 'ok' else 'every possibility was ruled out'}."
        ruled_out = f"up to {counted(self.proved_to, 'variable')}"
        if self.status == "undecided":
            proved = f"no answer has {ruled_out}" if self.proved_to else "nothing is ruled out"
            return f"Undecided: {proved}."
        start = "The time ran out." if self.out_of_time else "The limit was reached."
        if is_scored:
            return f"{start} A degree shown as a range is proved to lie within it."
        if self.question.other or self.question.knows:
            caveat = "a longer search could add to them or change them"
            return f"{start} These are the best found: {caveat}."
        if self.proved_to + 1 < len(self.answers[0].names):
            return f"{start} Each answer is proved, but there may be others, and smaller ones."
        reach = f", and none of {ruled_out} is missing" if self.proved_to else ""
        return f"{start} Each answer is proved{reach}, but there may be others."

    def sentence(self, item: CausalFinding) -> str:
        """Word one finding, followed by what its witness shows."""
        return item.sentence(self.question)

    def variables_text(self, names: Iterable[str]) -> str:
        """List variables of either situation in words."""
        labels, world = self.labels, {**(self.other_world or {}), **self.world}
        return phrases.some([phrases.variable(name, labels, world[name]) for name in names])

    def finding_lines(self) -> list[str]:
        """Return the first findings as a bulleted list."""
        lines = [f"- {self.sentence(item)}" for item in self.answers[:MOST_SHOWN]]
        if len(self.answers) > MOST_SHOWN:
            lines.append(f"- ... and {len(self.answers) - MOST_SHOWN} more.")
        return lines

    def notes(self) -> list[str]:
        """Return sentences on what the answer holds besides its findings."""
        return []

    def lines(self) -> list[str]:
        """Return the lines that `print` shows."""
        body = self.finding_lines() if self.status == "ok" else [self.headline()]
        return [str(self.question), *body, *self.notes(), self.assurance()]

    def to_dict(self) -> dict[str, Any]:
        """Return the whole answer in JSON's own types."""
        described = {
            "kind": self.question.kind,
            "question": str(self.question),
            **attributes_dict(self, "status", "exact", "proved_to", "out_of_time"),
            "headline": self.headline(),
            "assurance": self.assurance(),
            **attributes_dict(self, "answers", "world"),
        }
        if self.other_world:
            described["other_world"] = dict(self.other_world)
        return described

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each cited variable. Rows with one `answer` number belong together."""
        labels, rows = self.labels, []
        headings = [*self.answers[0].columns()] if self.answers else ["actual"]
        for number, item in enumerate(self.answers):
            columns = item.columns().values()
            rows += [
                [number, name, labels[name], *(each.get(name) for each in columns)]
                for name in item.names
            ]
        return exports.frame(rows, ["answer", "variable", "label", *headings])

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        found = counted(len(self.answers), "answer") + ("" if self.exact else ", not exact")
        return f"<{type(self).__name__} {self.headline()} ({found})>"

    def _repr_html_(self) -> str:
        frame = self.to_frame()
        shown = frame[frame["answer"] < MOST_SHOWN].drop(columns="variable")
        cells = [["" if cell is None else str(cell) for cell in row] for row in shown.values]
        headings = [name.capitalize() for name in shown.columns]
        table = exports.table_html(headings, cells) if cells else ""
        texts = dict.fromkeys(
            [str(self.question), self.headline(), *self.notes(), self.assurance()]
        )
        hidden = len(self.answers) - MOST_SHOWN
        more = exports.paragraph_html(f"{hidden} more in to_frame().") if hidden > 0 else ""
        return "".join(map(exports.paragraph_html, texts)) + table + more


def status_of(is_found: bool, is_exact: bool, if_none: CausalStatus) -> CausalStatus:
    """Return an answer's status. Finding nothing earns `if_none` only where that is proved."""
    if is_found:
        return "ok"
    return if_none if is_exact else "undecided"


def witness_sentence(witness: Flip, question: CausalQuestion) -> str:
    """Say what a witness shows, as in "If ST were false, it would not be so."."""
    result = "it would not be so"
    if question.foil:
        result = f"it would be that {in_words(question.foil, question.situation)}"
    return as_sentence(f"{witness}, {result}")


def attributes_dict(source: object, *names: str) -> dict[str, Any]:
    """Return the named attributes in JSON's own types."""
    return {name: _as_json(getattr(source, name)) for name in names}


def _as_json(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, Mapping):
        return dict(value)
    return value.to_dict() if hasattr(value, "to_dict") else value

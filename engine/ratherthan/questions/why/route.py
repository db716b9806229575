"""Say whether a change works directly, or only through what follows from it.

A *mediator* is a caused column that the change moves. It is tested as in Halpern and Pearl's
witnesses, by holding it at its actual value.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ratherthan.errors import QuestionError
from ratherthan.questions.question import Question
from ratherthan.rules.row import RowRules
from ratherthan.rules.types import near
from ratherthan.wording import column_text, listed


@dataclass(frozen=True, slots=True)
class Route:
    """How a change gets its outcome. `mediators` has the label of each column that follows it.

    It `is_direct` if it works with all of them held. Otherwise `through` names each one that undoes
    it when held alone; none does, where several paths would each be enough.
    """

    is_direct: bool
    through: tuple[str, ...]
    mediators: Mapping[str, str]

    def sentence(self) -> str:
        """Say how the change works."""
        names = self.through or tuple(self.mediators)
        texts = [column_text(name, self.mediators[name]) for name in names]
        if self.is_direct:
            held = listed(texts) if len(texts) < 3 else "the other columns"
            return (
                f"It works directly, even if {held} cannot move." if texts else "It works directly."
            )
        if not self.through:
            return f"It works only through what follows, but needs no one of {listed(texts)}."
        held = "that" if len(names) == 1 else "either" if len(names) == 2 else "any one"
        return f"It works only through {listed(texts)}: it fails if {held} cannot move."

    def to_dict(self) -> dict[str, Any]:
        return {"direct": self.is_direct, "through": self.through, "sentence": self.sentence()}

    def __str__(self) -> str:
        return self.sentence()


def route_of(question: Question, changes: Mapping[str, Any]) -> Route:
    """Put the change to the model as it is, with all that can follow held, and with each held.

    Raises
    ------
    QuestionError
        If it names an unknown column, or does not get the foil.
    """
    model, table, row = question.model, question.model.table, question.row
    own = dict(zip(model.columns, row.values, strict=True))
    if unknown := [name for name in changes if name not in own]:
        raise QuestionError(f"{unknown[0]!r} is not one of the columns.{near(unknown[0], own)}")
    rules, changed = RowRules(model.rulebook, row), table.row({**own, **changes})
    caused = [effect.name for effect in model.rulebook.effects]
    versions = np.arange(len(caused) + 2)
    held = {name: (versions == 1) | (versions == at) for at, name in enumerate(caused, 2)}
    frame = rules.follow(table.frame(table.unchanged(len(versions)), changed), held)[0]
    works, is_direct, *without = map(
        question.target.includes, model.classifier.labels(frame).tolist()
    )
    if not works:
        raise QuestionError("This change does not get that outcome, so it has no route to it.")
    columns = model.columns
    typed = dict(zip(own, changed.values, strict=True))
    moved = [n for n in caused if columns[n].read(frame[columns[n].key].iloc[0]) != typed[n]]
    needed = [name for name, hits in zip(caused, without, strict=True) if not hits]
    return Route(is_direct, () if is_direct else tuple(needed), {n: model.labels[n] for n in moved})

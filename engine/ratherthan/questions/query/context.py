"""What every query starts from, and how what it finds is checked and described."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd

from ratherthan.errors import QuestionError
from ratherthan.questions.query.labels import columns_by_label
from ratherthan.questions.query.result import Among, Scope, Version
from ratherthan.questions.question import Question
from ratherthan.questions.recheck import recheck
from ratherthan.questions.why.contrast import Contrast
from ratherthan.questions.why.describe import Describer
from ratherthan.rules.row import RowRules
from ratherthan.rules.types import near
from ratherthan.search.interface import Box, Change
from ratherthan.search.runs import run
from ratherthan.tables.columns import plain


class QueryContext:
    """One row, one target, and which of the counterfactuals count. `fixed` adds to the rules."""

    def __init__(self, question: Question, among: Among, fixed: Sequence[str]) -> None:
        check_choice("among", among, get_args(Among))
        model = question.model
        self.row, self.target, self.among = question.row, question.target, among
        self.table, self.labels = model.table, model.labels
        self._index = model.rulebook.reader.index
        if not isinstance(fixed, list | tuple):
            raise QuestionError(f"fixed is a list of columns, not {fixed!r}.")
        held = tuple(dict.fromkeys(self.table.columns[self.column(name)].name for name in fixed))
        self.model = model.fixing(held) if held else model
        self.question = replace(question, model=self.model)
        self.scope = Scope(
            fact=question.outcome,
            foil=question.foil,
            among=among,
            fixed={name: self.labels[name] for name in held},
            under_rules=bool(model.rules.limiting),
            given_graph=bool(model.rules.causes),
            broken=question.broken,
            method=model.method,
            outcomes=model.outcomes,
            special=model.special,
        )

    def column(self, name: Any) -> int:
        """Return the place of one of the model's columns, given by its name or its label."""
        if str(name) in self._index:
            return self._index[str(name)]
        if labelled := columns_by_label(self.labels).get(str(name).lower()):
            return self._index[labelled]
        hint = near(str(name), self._index)
        raise QuestionError(f"{name!r} is not one of the model's columns.{hint}")

    def versions(self, changes: Sequence[Change], rules: RowRules | None) -> tuple[Version, ...]:
        """Put the row and these changes to the user's model, and describe them, smallest first.

        Raises
        ------
        DisagreementError
            If the model or the `rules` contradict the search.
        """
        boxes = [Box(change, tuple(run(at, at) for at in change.positions)) for change in changes]
        outcomes = recheck(self.question, boxes, rules=rules)
        # A query's own words say what is minimal, so no contrast is to carry a caveat.
        contrasts = Describer(self.model, self.row).contrasts(boxes, outcomes, len(self.labels))
        return tuple(map(Version, self._whole_rows(contrasts), contrasts))

    def _whole_rows(self, contrasts: Sequence[Contrast]) -> list[dict[str, Any]]:
        own = dict(zip(self._index, self.row.values, strict=True))
        rows = [own | contrast.applied for contrast in contrasts]
        if (grouping := self.model.grouping) is None or not rows:
            return rows
        grouped = pd.DataFrame(rows, dtype=object).set_axis(self.table.data.columns, axis=1)
        unread = grouped.drop(columns=grouping.keys)
        records = pd.concat([grouping.expand(grouped), unread], axis=1).to_dict("records")
        return [{str(key): plain(value) for key, value in each.items()} for each in records]


def check_choice(name: str, given: Any, choices: Sequence[str]) -> None:
    """Refuse a word that is not among the choices."""
    if not isinstance(given, str) or given not in choices:
        raise QuestionError(f"{name} is one of {', '.join(map(repr, choices))}, not {given!r}.")

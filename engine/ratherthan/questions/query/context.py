"""What every query starts from, and how what it finds is checked and described."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd

from ratherthan.errors import QuestionError
from ratherthan.questions.prepare import under
from ratherthan.questions.query.result import Among, Scope, Version
from ratherthan.questions.recheck import recheck
from ratherthan.questions.why.answer import Contrast
from ratherthan.questions.why.explain import Subject
from ratherthan.rules.row import RowRules
from ratherthan.rules.types import near
from ratherthan.search.interface import Box, Change, Target
from ratherthan.search.runs import run
from ratherthan.tables.columns import plain
from ratherthan.tables.grouping import Grouping
from ratherthan.tables.table import Row


class QueryContext:
    """One row, one target, and which of the counterfactuals count. `fixed` adds to the rules."""

    def __init__(
        self,
        subject: Subject,
        row: Row,
        foil: Any,
        among: Among,
        fixed: Sequence[str],
        grouping: Grouping | None,
    ) -> None:
        check_choice("among", among, get_args(Among))
        self.table, self.row, self.among, self._grouping = subject.table, row, among, grouping
        book, classes = subject.rulebook, subject.classifier.classes or []
        self._index, self.labels = book.reader.index, book.labels
        if not isinstance(fixed, list | tuple):
            raise QuestionError(f"fixed is a list of columns, not {fixed!r}.")
        held = tuple(dict.fromkeys(self.table.columns[self.column(name)].name for name in fixed))
        rules = replace(book.rules, fixed=tuple(dict.fromkeys([*book.rules.fixed, *held])))
        self.subject = under(subject, rules) if held else subject

        fact = subject.plain.label(row)
        if foil is None and len(classes) == 2:
            foil = classes[1 - classes.index(fact)]
        self.target = Target(fact, negated=True) if foil is None else Target(foil)
        self.scope = Scope(
            fact=fact,
            foil=foil,
            among=among,
            fixed={name: self.labels[name] for name in held},
            under_rules=bool(book.rules.limiting),
            broken=book.broken(row),
            method=subject.method,
        )

    def column(self, name: Any) -> int:
        """Return the place of one of the model's columns."""
        if str(name) not in self._index:
            hint = near(str(name), self._index)
            raise QuestionError(f"{name!r} is not one of the model's columns.{hint}")
        return self._index[str(name)]

    def versions(self, changes: Sequence[Change], rules: RowRules | None) -> tuple[Version, ...]:
        """Put the row and these changes to the user's model, and describe them, smallest first.

        Raises
        ------
        DisagreementError
            If the model or the `rules` contradict the search.
        """
        subject, fact = self.subject, self.scope.fact
        boxes = [Box(change, tuple(run(at, at) for at in change.positions)) for change in changes]
        asked = subject.classifier, self.table, self.row, fact, self.target
        outcomes = recheck(*asked, boxes, [], rules)
        # A query's own words say what is minimal, so no contrast is to carry a caveat.
        contrasts = subject.describer.contrasts(self.row, boxes, outcomes, len(self.labels))
        return tuple(map(Version, self._whole_rows(contrasts), contrasts))

    def _whole_rows(self, contrasts: Sequence[Contrast]) -> list[dict[str, Any]]:
        own = dict(zip(self._index, self.row.values, strict=True))
        rows = [own | contrast.applied for contrast in contrasts]
        if self._grouping is None or not rows:
            return rows
        grouped = pd.DataFrame(rows, dtype=object).set_axis(self._grouping.keys, axis=1)
        records = self._grouping.expand(grouped).to_dict("records")
        return [{str(key): plain(value) for key, value in each.items()} for each in records]


def check_choice(name: str, given: Any, choices: Sequence[str]) -> None:
    """Refuse a word that is not among the choices."""
    if not isinstance(given, str) or given not in choices:
        raise QuestionError(f"{name} is one of {', '.join(map(repr, choices))}, not {given!r}.")

"""Answer "why this label rather than that one?" within a budget."""

import time
from contextlib import closing
from dataclasses import dataclass
from itertools import compress
from typing import Any

from ratherthan.models.classifier import Classifier
from ratherthan.models.table_labels import TableLabels
from ratherthan.questions.recheck import recheck
from ratherthan.questions.reserve import ReservingDeadline
from ratherthan.questions.why.absence import AbsenceCheck
from ratherthan.questions.why.answer import Answer, Method, Score, Status
from ratherthan.questions.why.contrasts import Contrasts
from ratherthan.questions.why.describe import Describer
from ratherthan.questions.why.scores import Scores
from ratherthan.rules.book import RuleBook
from ratherthan.search.constrained import ConstrainedSearcher
from ratherthan.search.deadline import OutOfTimeError
from ratherthan.search.interface import Searcher, Target
from ratherthan.tables.table import Row, Table

# Shares of the budget by which the contrasts, and then everything else, must stop. What remains
# is for the re-check and for writing the answer.
CONTRASTS_END, SEARCH_END = 0.8, 0.93


@dataclass(frozen=True, slots=True)
class Subject:
    """A model, its table and its rules, ready for questions. `plain` searches the model alone."""

    classifier: Classifier
    table: Table
    describer: Describer
    plain: Searcher
    method: Method
    rulebook: RuleBook
    table_labels: TableLabels

    @property
    def searcher(self) -> Searcher:
        """The search under the rules."""
        rules = self.rulebook.rules
        acts = rules.limiting or rules.costs
        return ConstrainedSearcher(self.plain, self.rulebook) if acts else self.plain

    def absence_check(self, row: Row, target: Target, ends_at: float) -> AbsenceCheck:
        """Prepare to check a claim that no change to a row hits a target."""
        return AbsenceCheck(self.classifier, self.table_labels, self.rulebook, row, target, ends_at)


def aim(subject: Subject, fact: Any, foil: Any) -> tuple[Any, Target]:
    """Return the foil, which with two classes need not be named, and the labels sought."""
    classes = subject.classifier.classes or []
    if foil is None and len(classes) == 2:
        foil = classes[1 - classes.index(fact)]
    return foil, Target(fact, negated=True) if foil is None else Target(foil)


def explain(
    subject: Subject, row: Row, foil: Any, *, max_changes: int | None, ends_at: float
) -> Answer:
    """Find contrasts and scores; with no `max_changes`, just one contrast of the fewest columns.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    searcher, table = subject.searcher, subject.table
    began = time.monotonic()
    fact = searcher.label(row)
    foil, target = aim(subject, fact, foil)
    only_one = max_changes is None
    if (broken := subject.rulebook.broken(row)) or target.includes(fact):
        recheck(subject.classifier, table, row, fact, target, [], [])
        no_scores: dict[str, Score] | None = None if only_one else {}
        premise: Status = "entity_forbidden" if broken else "foil_true"
        parts = max_changes or 0, 0, False, (), no_scores, subject.method
        return Answer(premise, fact, foil, True, *parts, broken=broken)

    out_of_time, scores = False, None
    with closing(ReservingDeadline(began + CONTRASTS_END * (ends_at - began), table)) as deadline:
        search = searcher.start(row, target, deadline)
        contrasts = Contrasts(search, searcher.columns, table, row)
        deadline.found = lambda: len(contrasts.found)
        try:
            contrasts.search(max_changes or 0, only_one=only_one)
        except OutOfTimeError:
            out_of_time = True
        if out_of_time or not only_one:
            deadline.postpone(began + SEARCH_END * (ends_at - began))
        if out_of_time:
            contrasts.salvage(only_one=only_one)
        if not only_one:
            scores = Scores(search, searcher.columns, table, contrasts)
            try:
                scores.search()
            except OutOfTimeError:
                out_of_time = True

    boxes = [found.box for found in contrasts.found.values()]
    evidence = scores.evidence if scores else {}
    tips = {
        (c, tip) for c, each in evidence.items() for tip in (each.smallest, each.heaviest) if tip
    }
    not_alone = [c for c in searcher.columns if contrasts.proved_to and (c,) not in contrasts.found]
    asked = subject.classifier, table, row, fact, target
    outcomes = recheck(*asked, boxes, tips, search.rules, not_alone)

    largest = len(searcher.columns)
    depth = max(contrasts.depth, max_changes or 0)
    smallest = min(map(len, contrasts.found), default=largest + 1)
    to_prove = smallest - 1 if only_one else min(depth, largest)
    exact = (
        contrasts.proved_to >= to_prove and not out_of_time and not (scores and scores.unsettled)
    )
    status: Status = "ok"
    if not boxes:
        status = "no_counterfactual" if contrasts.proved_to == largest else "undecided"
    needed = {column for columns in contrasts.found for column in columns}
    if subject.describer.is_brief:
        shown = [len(box.runs) == smallest for box in boxes]
        boxes, outcomes = list(compress(boxes, shown)), list(compress(outcomes, shown))
    answer = Answer(
        status=status,
        fact=fact,
        foil=foil,
        exact=exact,
        max_changes=smallest if only_one and boxes else depth,
        proved_to=depth if contrasts.proved_to == largest else contrasts.proved_to,
        out_of_time=out_of_time,
        contrasts=subject.describer.contrasts(row, boxes, outcomes, contrasts.proved_to),
        scores=None
        if only_one
        else {
            column.name: subject.describer.score(
                row, index, evidence.get(index), largest, index in needed
            )
            for index, column in enumerate(table.columns)
        },
        method=subject.method,
        under_rules=bool(subject.rulebook.rules.limiting),
    )
    return answer if boxes else subject.absence_check(row, target, ends_at).applied_to(answer)

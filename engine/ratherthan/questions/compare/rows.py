"""Answer "why this label here, but that one there?" for two rows, within a budget."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.models.classifier import Classifier
from ratherthan.questions.compare.causes import LARGEST_CAUSE, Causes, bifactual, find_causes
from ratherthan.questions.compare.decisive_sets import DecisiveSets
from ratherthan.questions.compare.rows_result import (
    Bounds,
    CausePair,
    Comparison,
    ComparisonStatus,
    Responsibility,
    Side,
)
from ratherthan.questions.recheck import DisagreementError
from ratherthan.questions.why.answer import Verdict
from ratherthan.questions.why.explain import Subject
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Change, Target
from ratherthan.search.points import as_points
from ratherthan.search.row_pairs import RowPair, mixed_points, start_mixer
from ratherthan.tables.columns import plain
from ratherthan.tables.table import Row

# Shares of the budget by which the decisive sets, then the causes, must be found. What remains is
# for the re-check and for writing the answer.
SETS_END, CAUSES_END = 0.6, 0.85


def compare_rows(
    subject: Subject, labels: Mapping[str, str], rows: Sequence[Row], ends_at: float
) -> Comparison:
    """Find what accounts for two rows' labels.

    Raises
    ------
    DisagreementError
        If the user's model contradicts the search.
    """
    began, table = time.monotonic(), subject.table
    names = [column.name for column in table.columns]
    ways = [RowPair(subject.rulebook, *rows), RowPair(subject.rulebook, *rows[::-1])]
    # Compiled trees spare a call to the model, which is most of a small comparison's time.
    known = map(subject.searcher.label, rows) if subject.method.name == "trees" else None
    verdicts = verdicts_on(subject.classifier, ways[0].ends(), known)
    facts = [verdict.label for verdict in verdicts]

    searches: list[DecisiveSets] = []
    is_forbidden = any(map(subject.rulebook.broken, rows))
    if facts[0] != facts[1] and not is_forbidden:
        searches = _find_decisive(subject, ways, facts, ends_at - began, began)
    found = []
    for row, fact, sharers in zip(rows, facts, (2, 1), strict=True):
        stops_at = _share(began + CAUSES_END * (ends_at - began), sharers)
        found.append(find_causes(subject, row, fact, stops_at))
    causes, changes, late = zip(*found, strict=True)
    _recheck(subject, ways, facts, searches, changes)

    this, other = (side_of(subject, *parts) for parts in zip(rows, verdicts, causes, strict=True))
    listed = [
        tuple(tuple(names[c] for c in columns) for columns in sorted(each.sets, key=_by_size))
        for each in searches
    ] or [(), ()]
    differing = ways[0].differing
    proved_to = [len(differing) if s.is_complete else s.proved_to for s in searches]
    exact = all(search.is_complete for search in searches)
    if not searches and not is_forbidden:  # the causes are then the whole answer
        exact = all(each.proved_to == LARGEST_CAUSE for each in causes)
    status: ComparisonStatus = "ok" if differing else "no_difference"
    if searches and not any(listed):
        status = "no_counterfactual" if exact else "undecided"
    elif is_forbidden:
        status = "entity_forbidden"
    needed = {column for search in searches for columns in search.sets for column in columns}
    return Comparison(
        status=status,
        exact=exact,
        out_of_time=any(late) or any(search.out_of_time for search in searches),
        labels=labels,
        **in_common(this, other, *causes),
        to_surrogate=listed[0],
        to_fact=listed[1],
        to_surrogate_proved_to=proved_to[0] if searches else 0,
        to_fact_proved_to=proved_to[1] if searches else 0,
        held=tuple(names[c] for c in differing if not any(c in way.copyable for way in ways)),
        responsibility={
            names[c]: Responsibility(
                names[c],
                labels[names[c]],
                rows[0].values[c],
                rows[1].values[c],
                c in needed,
                *(Bounds(*search.x_resp(c)) for search in searches),
            )
            for c in (differing if searches else ())
        },
    )


def verdicts_on(
    classifier: Classifier, frame: pd.DataFrame, known: Iterable[Any] | None = None
) -> list[Verdict]:
    """Return the model's own label for each row, and its probabilities if it has any."""
    labels = list(map(plain, classifier.labels(frame) if known is None else known))
    if not classifier.has_probabilities:
        return [Verdict(label, None, None) for label in labels]
    return [
        Verdict(label, dict(zip(classifier.classes or (), line, strict=True)), classifier.cut_off)
        for label, line in zip(labels, classifier.probabilities(frame).tolist(), strict=True)
    ]


def side_of(subject: Subject, row: Row, verdict: Verdict, causes: Causes) -> Side:
    """Describe one model's decision on one row."""
    names = (column.name for column in subject.table.columns)
    values = dict(zip(names, row.values, strict=True))
    broken = subject.rulebook.broken(row)
    return Side(values, verdict, causes.listed, causes.proved_to, subject.method, broken)


def in_common(this: Side, other: Side, causes: Causes, others: Causes) -> dict[str, Any]:
    """Return the fields that set two decisions side by side, whether of two rows or two models."""
    differences = {
        name: (value, other.values[name])
        for name, value in this.values.items()
        if other.values.get(name, value) != value
    }
    unshared = frozenset(this.values.keys() ^ other.values.keys())
    cited, exact = bifactual(causes, others, frozenset(differences), unshared)
    place = {name: index for index, name in enumerate({**this.values, **other.values})}
    ordered = sorted((sorted(map(place.__getitem__, pair)) for pair in cited), key=_by_size)
    columns = list(place)
    pairs = (
        CausePair(*(_picked(side, [columns[at] for at in pair]) for side in (this, other)))
        for pair in ordered
    )
    theirs = set(map(frozenset, others.listed))
    return {
        "this": this,
        "other": other,
        "differences": differences,
        "causes": tuple(pairs),
        "causes_exact": exact,
        "shared_causes": tuple(cause for cause in causes.listed if frozenset(cause) in theirs),
        "only_this": others.lacks(causes.listed),
        "only_other": causes.lacks(others.listed),
    }


def _picked(side: Side, names: list[str]) -> dict[str, Any]:
    return {name: side.values[name] for name in names if name in side.values}


def _by_size(columns: Sequence[int]) -> tuple[int, Sequence[int]]:
    return len(columns), columns


def _share(ends_at: float, sharers: int) -> float:
    """Return when the first of several searches must stop, if they share the time left."""
    now = time.monotonic()
    return now + (ends_at - now) / sharers


def _find_decisive(
    subject: Subject, ways: list[RowPair], facts: list[Any], budget: float, began: float
) -> list[DecisiveSets]:
    # With two labels and no rules, a mixture hits one way just when it misses the other.
    mirrored = len(subject.classifier.classes or ()) == 2 and not subject.rulebook.rules.limiting
    searches: list[DecisiveSets] = []
    for pair, goal, sharers in zip(ways, facts[::-1], (2, 1), strict=True):
        stops_at = _share(began + SETS_END * budget, sharers)
        with closing(Deadline(stops_at)) as deadline:
            model = subject.method.name, subject.plain, subject.classifier
            search = DecisiveSets(start_mixer(*model, pair, Target(goal), deadline), budget)
            search.search(stops_at, searches[0] if searches and mirrored else None)
        searches.append(search)
    return searches


def _recheck(
    subject: Subject,
    ways: list[RowPair],
    facts: list[Any],
    searches: list[DecisiveSets],
    changes: Sequence[list[Change]],
) -> None:
    """Put both rows, and every cause, set and tip, to the user's own model."""
    table, frames, claims = subject.table, [], []
    for pair, fact, shown in zip(ways, facts, changes, strict=True):
        points, rules = as_points(table, [Change((), ()), *shown]), pair.rules
        frames.append(rules.frame(points) if rules else table.frame(points, pair.own))
        claims.append((fact, np.arange(1 + len(shown)) == 0))
    for pair, goal, search in zip(ways, facts[::-1], searches, strict=False):
        hitting = [*search.sets, *search.tips.values()]
        missing = [[c for c in tip if c != column] for column, tip in search.tips.items()]
        copied = pair.copying([*hitting, *missing])
        frames.append(pair.frame(mixed_points(copied)))
        claims.append((goal, np.arange(len(copied)) < len(hitting)))
    frames = [frame for frame in frames if len(frame)]
    labels = subject.classifier.labels(pd.concat(frames, ignore_index=True))
    parts = np.split(labels, np.cumsum([len(expected) for _, expected in claims])[:-1])
    for part, (label, expected) in zip(parts, claims, strict=True):
        if [plain(each) == label for each in part.tolist()] != expected.tolist():
            raise DisagreementError

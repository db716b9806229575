"""Answer "why this label here, but that one there?" for two rows, within a budget."""

import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.compare.causes import LARGEST_CAUSE, Causes, bifactual, find_causes
from ratherthan.questions.compare.decisive_sets import DecisiveSets
from ratherthan.questions.compare.origins import origins_of
from ratherthan.questions.compare.rows_result import Bounds, Comparison, Responsibility
from ratherthan.questions.compare.side_by_side import CausePair, ComparisonStatus, Side
from ratherthan.questions.question import (
    DisagreementError,
    share_until,
)
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Change, Target
from ratherthan.search.points import as_points
from ratherthan.search.row_pair import RowPair, mixed_points
from ratherthan.tables.columns import plain
from ratherthan.tables.table import Row
from ratherthan.verdict import Verdict, verdicts_on

# Shares of the budget by which the decisive sets, then the causes, must be found. What remains is
# for the re-check and for writing the answer.
SETS_END, CAUSES_END = 0.6, 0.85


def compare_rows(model: LoadedModel, rows: Sequence[Row], ends_at: float) -> Comparison:
    """Find what accounts for two rows' labels."""
    began, table, labels = time.monotonic(), model.table, model.labels
    names = [column.name for column in table.columns]
    ways = [RowPair(model.rulebook, *rows), RowPair(model.rulebook, *rows[::-1])]
    # A call to the model is most of a small comparison's time.
    known = model.searcher.labels_without_model(rows)
    verdicts = verdicts_on(model.classifier, ways[0].ends(), model.outcomes, known)
    facts = [verdict.label for verdict in verdicts]

    searches: list[DecisiveSets] = []
    is_forbidden = any(map(model.rulebook.broken, rows))
    if facts[0] != facts[1] and not is_forbidden:
        # Compiling is no part of the budget.
        paused_at = time.monotonic()
        model.searcher.warm_up_row_pair(ways[0], Target(facts[1]))
        pause = time.monotonic() - paused_at
        began, ends_at = began + pause, ends_at + pause
        searches = _find_decisive(model, ways, facts, ends_at - began, began)
    found = []
    for row, fact, share in zip(rows, facts, (0.5, 1), strict=True):
        stops_at = share_until(began + CAUSES_END * (ends_at - began), share)
        found.append(find_causes(model, row, fact, stops_at))
    causes, changes, late = zip(*found, strict=True)
    _recheck(model, ways, facts, searches, changes)

    this, other = (side_of(model, *parts) for parts in zip(rows, verdicts, causes, strict=True))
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
        under_rules=bool(model.rules.limiting),
        given_graph=bool(model.rules.causes),
        origins=origins_of(model, rows),
        special=model.special,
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


def side_of(model: LoadedModel, row: Row, verdict: Verdict, causes: Causes) -> Side:
    """Describe one model's decision on one row."""
    names = (column.name for column in model.table.columns)
    values = dict(zip(names, row.values, strict=True))
    broken = model.rulebook.broken(row)
    return Side(
        values, verdict, causes.listed, causes.proved_to, model.method, broken, model.unread
    )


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


def _find_decisive(
    model: LoadedModel, ways: list[RowPair], facts: list[Any], budget: float, began: float
) -> list[DecisiveSets]:
    # With two labels and no rules, a mixture hits one way just when it misses the other.
    is_plain = not (model.rules.limiting or model.rules.causes)
    mirrored = len(model.classifier.classes or ()) == 2 and is_plain
    searches: list[DecisiveSets] = []
    for pair, goal, share in zip(ways, facts[::-1], (0.5, 1), strict=True):
        stops_at = share_until(began + SETS_END * budget, share)
        with closing(Deadline(stops_at)) as deadline:
            mixtures = model.searcher.start_row_pair(pair, Target(goal), deadline)
            search = DecisiveSets(mixtures, budget)
            search.search(stops_at, searches[0] if searches and mirrored else None)
        searches.append(search)
    return searches


def _recheck(
    model: LoadedModel,
    ways: list[RowPair],
    facts: list[Any],
    searches: list[DecisiveSets],
    changes: Sequence[list[Change]],
) -> None:
    """Put both rows, and every cause, set and witness, to the user's own model."""
    table, frames, claims = model.table, [], []
    for pair, fact, shown in zip(ways, facts, changes, strict=True):
        points, rules = as_points(table, [Change((), ()), *shown]), pair.rules
        frames.append(rules.frame(points) if rules else table.frame(points, pair.own))
        claims.append((fact, np.arange(1 + len(shown)) == 0))
    for pair, goal, search in zip(ways, facts[::-1], searches, strict=False):
        hitting = [*search.sets, *search.witnesses.values()]
        missing = [
            [c for c in witness if c != column] for column, witness in search.witnesses.items()
        ]
        copied = pair.copying([*hitting, *missing])
        frames.append(pair.frame(mixed_points(copied)))
        claims.append((goal, np.arange(len(copied)) < len(hitting)))
    frames = [frame for frame in frames if len(frame)]
    labels = model.classifier.labels(pd.concat(frames, ignore_index=True))
    parts = np.split(labels, np.cumsum([len(expected) for _, expected in claims])[:-1])
    for part, (label, expected) in zip(parts, claims, strict=True):
        if [plain(each) == label for each in part.tolist()] != expected.tolist():
            raise DisagreementError

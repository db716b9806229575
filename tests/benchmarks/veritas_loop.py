"""The smallest change by Veritas, which has no such objective: try column sets by size.

The loop gets what a careful user would give it. Trees are converted once. Unused columns are
skipped and important ones tried first. Sets of categories alone are scored in one batch. For any
other set the trees are pruned first, since starting a search costs time in proportion to the
trees it is handed: on deep forests that makes the loop about ten times as fast.
"""

import itertools
import time
from dataclasses import dataclass

import numpy as np
import veritas
from sklearn.ensemble import RandomForestClassifier

# Moves a score of exactly 0 to the side that scikit-learn gives it.
TIE = 1e-9
STEPS_BETWEEN_CLOCK_READS = 100
ANY = veritas.Interval()
FLAG = (veritas.Interval.constant(0.0), veritas.Interval.constant(1.0))


@dataclass(frozen=True)
class Column:
    """A number is one feature, its position among `values`. A category has a flag a value."""

    name: str
    values: np.ndarray
    features: range
    is_numeric: bool


class VeritasLoop:
    """A fitted pipeline of `recipes.encoder` and a two-class forest or gradient boosting."""

    def __init__(self, model, domains):
        self._encoder, classifier = model[0], model[-1]
        columns = list(_columns(self._encoder, domains))
        self._numbers = [column for column in columns if column.is_numeric]
        self._for_second_class = _convert(classifier, self._numbers)
        self._for_first_class = self._for_second_class.negate_leaf_values()
        used = self._for_second_class.get_splits()
        importances = classifier.feature_importances_
        self._columns = sorted(
            (column for column in columns if any(feature in used for feature in column.features)),
            key=lambda column: -importances[column.features].sum(),
        )
        self._config = veritas.Config(veritas.HeuristicType.MAX_OUTPUT)
        self._config.ignore_state_when_worse_than = 0.0
        self._config.stop_when_num_solutions_exceeds = 1

    def encode(self, frame):
        """Return a one-row frame as the converted trees read it."""
        point = self._encoder.transform(frame)[0].astype(float)
        for column in self._numbers:
            [feature] = column.features
            point[feature] = np.abs(column.values - point[feature]).argmin()
        return point

    def smallest_change(self, point, deadline):
        """Return new values for the fewest columns that alter the label, or None if none do.

        Raises
        ------
        TimeoutError
            Once the monotonic clock passes `deadline`.
        """
        is_second = self._for_second_class.eval(point)[0, 0] > 0
        trees = self._for_first_class if is_second else self._for_second_class
        held = dict(enumerate(map(veritas.Interval.constant, point)))
        for size in range(1, len(self._columns) + 1):
            for chosen in itertools.combinations(self._columns, size):
                _check(deadline)
                numbers = [column for column in chosen if column.is_numeric]
                categories = [column for column in chosen if not column.is_numeric]
                if numbers:
                    found = self._search_set(trees, point, held, numbers, categories, deadline)
                else:
                    found = _score_set(trees, point, categories)
                if found:
                    return found
        return None

    def _search_set(self, trees, point, held, numbers, categories, deadline):
        box = {c.features.start: veritas.Interval(0, len(c.values)) for c in numbers}
        box |= {feature: ANY for column in categories for feature in column.features}
        trees = trees.prune(held | box)
        for flags in _other_flags(point, categories):
            for column, flag in zip(categories, flags, strict=True):
                for feature in column.features:
                    box[feature] = FLAG[feature == flag]
            if (solution := self._solve(trees, box, deadline)) is not None:
                found = _named(categories, flags)
                for column in numbers:
                    lowest = solution.get(column.features.start, ANY).lo
                    found[column.name] = column.values[int(max(lowest, 0))].item()
                return found
        return None

    def _solve(self, trees, box, deadline):
        """Return a part of the box that scores above 0, or None once it is proved to have none."""
        search = self._config.get_search(trees, box)
        while True:
            _check(deadline)
            reason = search.steps(STEPS_BETWEEN_CLOCK_READS)
            if search.num_solutions() and (best := search.get_solution(0)).output > 0:
                return best.box()
            if reason in (veritas.StopReason.NO_MORE_OPEN, veritas.StopReason.OPTIMAL):
                return None
            if reason == veritas.StopReason.OUT_OF_MEMORY:
                raise MemoryError("Veritas reached its memory limit.")


def _check(deadline):
    if time.monotonic() > deadline:
        raise TimeoutError


def _other_flags(point, categories):
    """Combine new values only, as the smaller sets have already failed."""
    return itertools.product(
        *([flag for flag in column.features if not point[flag]] for column in categories)
    )


def _named(categories, flags):
    return {
        column.name: column.values[flag - column.features.start]
        for column, flag in zip(categories, flags, strict=True)
    }


def _score_set(trees, point, categories):
    flags = np.array(list(_other_flags(point, categories)), dtype=int).reshape(-1, len(categories))
    points = np.tile(point, (len(flags), 1))
    for column in categories:
        points[:, column.features] = 0
    np.put_along_axis(points, flags, 1, axis=1)
    hits = np.flatnonzero(trees.eval(points)[:, 0] > 0)
    return _named(categories, flags[hits[0]]) if len(hits) else None


def _columns(encoder, domains):
    names = {branch: columns for branch, _, columns in encoder.transformers_}
    start = 0
    for name in [*names["numbers"], *names["categories"]]:
        domain = domains[name]
        is_numeric = "values" not in domain
        if is_numeric:
            steps = np.arange(domain["size"]) / 10.0 ** domain["decimals"]
            values = np.round(domain["least"] + steps, domain["decimals"])
        else:
            values = np.array(sorted(domain["values"]), dtype=object)
        features = range(start, start + (1 if is_numeric else len(values)))
        yield Column(name, values, features, is_numeric)
        start = features.stop
    if start != len(encoder.get_feature_names_out()):
        raise ValueError("The domains do not match the model's encoded features.")


def _convert(classifier, numbers):
    """Build trees whose sum is above 0 just where the model gives its second class.

    Veritas's own converter splits on real numbers, so it would find answers between two of a
    column's values. These trees split on positions, which gives it ratherthan's domain.
    """
    if isinstance(classifier, RandomForestClassifier):
        sources = [estimator.tree_ for estimator in classifier.estimators_]
        scores = [source.value[:, 0, 1] - 0.5 for source in sources]
        base = -TIE
    else:
        sources = [estimator.tree_ for estimator in classifier.estimators_[:, 0]]
        scores = [source.value[:, 0, 0] * classifier.learning_rate for source in sources]
        first, second = classifier.init_.class_prior_
        base = np.log(second / first) + TIE

    # scikit-learn goes left when float32(x) <= threshold; Veritas when x < split.
    as_seen = {c.features.start: c.values.astype(np.float32).astype(float) for c in numbers}
    trees = veritas.AddTree(1, veritas.AddTreeType.REGR)
    trees.set_base_score(0, base)
    for source, leaf_scores in zip(sources, scores, strict=True):
        splits = source.threshold.copy()
        for feature, values in as_seen.items():
            nodes = source.feature == feature
            splits[nodes] = values.searchsorted(splits[nodes], side="right")
        _copy_tree(source, splits, leaf_scores, trees.add_tree())
    return trees


def _copy_tree(source, splits, scores, tree):
    lefts, rights, features = source.children_left, source.children_right, source.feature
    pending = [(0, tree.root())]
    while pending:
        node, copy = pending.pop()
        if lefts[node] < 0:
            tree.set_leaf_value(copy, 0, scores[node])
        else:
            tree.split(copy, features[node], splits[node])
            pending += [(rights[node], tree.right(copy)), (lefts[node], tree.left(copy))]

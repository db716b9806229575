"""Hold an answer against the brute-force truth."""

import numpy as np
import pandas as pd
from pytest import approx  # noqa: PT013

from engine.oracles.reference import Grid, Truth
from ratherthan import Explainer

# So long that no search in these tests is cut short, however busy the machine.
AMPLE = 600.0
NOISE = 1e-9


def columns_of(contrast):
    return tuple(pair.column for pair in contrast.pairs)


def changes_of(contrast):
    return {pair.column: pair.instead for pair in contrast.pairs}


def check_row(model, data, row, method, categorical=(), **options):
    """Compare `why` and `smallest_change` with brute force, and return the former's answer."""
    return check_explainer(Explainer(model, data, **options), data, row, method, categorical)


def check_explainer(explainer, data, row, method, categorical=()):
    model = explainer.arguments["model"]
    values = row if isinstance(row, dict) else {key: data[key][row] for key in data}
    truth = Truth(Grid(getattr(model, "predict", model), data, values, categorical))
    assert explainer.method.name == method, explainer.method.reason
    answer = explainer.why(row, budget=AMPLE)
    check_why(answer, truth, 3, method)
    check_smallest(explainer.smallest_change(row, budget=AMPLE), truth, method)
    return answer


def check_why(answer, truth, max_changes, method):
    if not _check_premise(answer, truth, method):
        return
    depth = max(max_changes, len(truth.minimal_sets[0])) if truth.minimal_sets else max_changes
    width = len(truth.grid.names)
    if truth.minimal_sets:
        assert min(answer.max_changes, width) == min(depth, width)
    assert answer.proved_to >= min(depth, width)

    expected = [columns for columns in truth.minimal_sets if len(columns) <= depth]
    assert sorted(map(columns_of, answer.contrasts)) == sorted(expected)
    for contrast in answer.contrasts:
        check_contrast(contrast, truth)
    _check_order(answer.contrasts, truth.grid.names)

    assert list(answer.scores) == truth.grid.names
    for name, score in answer.scores.items():
        assert score.needed == any(name in columns for columns in expected), name
        _check_score(score, truth, depth)


def check_smallest(answer, truth, method):
    assert answer.scores is None
    if _check_premise(answer, truth, method) and truth.minimal_sets:
        (contrast,) = answer.contrasts
        assert len(contrast.pairs) == len(truth.minimal_sets[0])
        check_contrast(contrast, truth)


def _check_premise(answer, truth, method):
    """Check what every answer has, and say whether there was anything to search for."""
    assert answer.method.name == method, answer.method.reason
    assert answer.label == truth.grid.fact
    assert truth.foil is None or answer.foil == truth.foil
    assert not answer.out_of_time
    if not truth.grid.allowed[truth.grid.own]:
        assert (answer.status, answer.contrasts) == ("entity_forbidden", ())
        assert answer.broken
        return False
    if truth.grid.fact in truth.foils:
        assert (answer.status, answer.contrasts) == ("foil_true", ())
        return False
    assert answer.status == ("ok" if truth.minimal_sets else "no_counterfactual")
    assert bool(answer.contrasts) == bool(truth.minimal_sets)
    assert answer.exact
    return True


def check_contrast(contrast, truth):
    grid, changes = truth.grid, changes_of(contrast)
    assert contrast.minimal
    assert columns_of(contrast) in truth.minimal_sets
    assert truth.hits[grid.point(changes)], changes
    assert contrast.label == grid.label(changes)
    box = [[axis.own] for axis in grid.axes]
    for pair in contrast.pairs:
        axis = grid.axis(pair.column)
        assert pair.actual == axis.actual
        also = _values_in_range(pair, axis)
        assert pair.instead in also
        box[grid.names.index(pair.column)] = [axis.domain.index(value) for value in also]
        if not axis.categorical and axis.actual not in (None, *axis.codes):
            works = np.array(axis.values)[truth.line(changes, pair.column)]
            step = abs(pair.instead - axis.actual)
            assert step <= np.abs(works - axis.actual).min() + NOISE, f"not tight: {pair}"
    assert truth.hits[np.ix_(*box)].all(), f"the ranges do not all work: {contrast}"
    if len(changes) == 1:
        _check_range_is_whole(contrast.pairs[0], truth)
    efforts = [_effort_range(pair, grid.axis(pair.column)) for pair in contrast.pairs]
    least, most = np.array([grid.laws.costs.get(name, 1) for name in changes]) @ efforts
    # A range leaves rows out, and effort is then a share of the others.
    is_ranged = any(name in grid.laws.domains for name in changes)
    assert is_ranged or least - NOISE <= contrast.effort <= most + NOISE
    for name, _, _ in grid.laws.links:
        value = grid.frame[name][np.ravel_multi_index(grid.point(changes), grid.codes.shape)]
        shown = contrast.applied.get(name, grid.axis(name).actual)
        assert shown == (None if pd.isna(value) else value)


def _values_in_range(pair, axis):
    if axis.categorical:
        assert len(set(pair.also)) == len(pair.also)
        return list(pair.also)
    also = pair.also
    assert also.from_least == (also.low == min([axis.domain[0], *axis.codes]))
    assert also.to_greatest == (also.high == max([axis.domain[-1], *axis.codes]))
    return axis.domain[axis.domain.index(also.low) : axis.domain.index(also.high) + 1]


def _check_range_is_whole(pair, truth):
    """A lone column has just one widest range."""
    axis = truth.grid.axis(pair.column)
    works = truth.line({}, pair.column)[: len(axis.domain)]
    places = [axis.domain.index(value) for value in _values_in_range(pair, axis)]
    if axis.categorical:
        assert len(places) == works.sum()
    else:
        assert not any(works[i] for i in (places[0] - 1, places[-1] + 1) if 0 <= i < len(works))


def _effort_range(pair, axis):
    """Bound a change's effort: the rows at its two ends may or may not count as between them."""
    if axis.categorical:
        return [1 - axis.shares[axis.domain.index(pair.instead)]] * 2
    if pair.actual in (None, *axis.codes):
        return [0, 1]
    low, high = sorted([pair.actual, pair.instead])
    values = np.array(axis.values)
    # An own value between two steps may count as either.
    slack = 0 if pair.actual in axis.domain else np.diff(axis.domain).max(initial=1)
    return [
        axis.shares[(low + slack < values) & (values < high - slack)].sum(),
        axis.shares[(low - slack <= values) & (values <= high + slack)].sum(),
    ]


def _check_order(contrasts, names):
    keys = [
        (len(c.pairs), round(c.effort, 9), [*map(names.index, columns_of(c))]) for c in contrasts
    ]
    assert keys == sorted(keys)


def _check_score(score, truth, depth):
    name = score.column
    true, axis = truth.scores[name], truth.grid.axis(name)
    everything = depth >= len(truth.grid.names)
    assert score.actual == axis.actual
    assert score.counter == approx(true.counter, abs=NOISE), name
    for shown, at_most, value, changes in (
        (score.x_resp, score.x_resp_at_most, true.x_resp, true.x_resp_changes),
        (score.resp, score.resp_at_most, true.resp, true.resp_changes),
    ):
        if everything or (changes and changes <= depth):
            assert (shown, at_most) == approx((value, value), abs=NOISE), (score, true)
        else:
            assert shown - NOISE <= value <= at_most + NOISE, (score, true)
            assert at_most <= 1 / (depth + 1) + NOISE, score

    assert (score.witness is None) == (score.x_resp == 0), score
    assert (score.resp_witness is None) == (score.resp == 0), score
    if score.witness:
        _check_witness(score.witness, name, truth)
        assert score.x_resp == approx(1 / (1 + len(score.witness.contingency)))
    if score.resp_witness:
        _check_witness(score.resp_witness, name, truth)
        contingency = score.resp_witness.contingency
        share = truth.share(contingency, name)
        assert score.resp == approx(share / (1 + len(contingency)), abs=NOISE)


def _check_witness(witness, name, truth):
    grid = truth.grid
    assert name not in witness.contingency
    assert all(value != grid.axis(other).actual for other, value in witness.contingency.items())
    assert grid.allowed[grid.point(witness.contingency)], (name, witness)
    assert not truth.hits[grid.point(witness.contingency)], (name, witness)
    assert truth.hits[grid.point({**witness.contingency, name: witness.value})], (name, witness)

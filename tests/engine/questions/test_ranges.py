"""A range replaces a column's domain."""

import itertools

import numpy as np
import pandas as pd
import pytest

from ratherthan import Explainer, RatherThanError, Rules
from ratherthan.training import train

RANGES = {"age": [30, 40], "job": ["clerk", "nurse"]}


@pytest.fixture(scope="module")
def people():
    generator = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "age": generator.integers(18, 70, 500),
            "job": generator.choice(["clerk", "judge", "nurse"], 500),
        }
    )
    data["rich"] = data.age + 15 * (data.job == "judge") + 9 * (data.job == "nurse") > 44
    return data


@pytest.mark.parametrize("kind", ["forest", "logistic"])
@pytest.mark.parametrize("own", list(itertools.product([22, 35, 65], ["clerk", "judge"])))
def test_changes_stay_in_range_and_none_is_missed(people, kind, own):
    model = train(people, "rich", kind).model
    answer = Explainer(model, people, Rules(ranges=RANGES)).why({"age": own[0], "job": own[1]})
    grid = itertools.product({own[0], *range(30, 41)}, {own[1], *RANGES["job"]})
    rows = pd.DataFrame(grid, columns=["age", "job"])
    changed = (rows != list(own))[model.predict(rows) != answer.fact]
    working = {frozenset(rows.columns[line]) for line in changed.to_numpy()}
    minimal = {one for one in working if not any(other < one for other in working)}
    assert answer.exact
    assert {frozenset(contrast.instead) for contrast in answer.contrasts} == minimal
    assert answer.status == ("ok" if minimal else "no_counterfactual")
    for contrast in answer.contrasts:
        assert 30 <= contrast.instead.get("age", 30) <= 40
        assert contrast.instead.get("job", "clerk") in RANGES["job"]


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"age": [40, 30]}, r"'age' must be \[least, greatest\]"),
        ({"age": [30.2, 30.8]}, "'age' holds none"),
        ({"age": 30}, "'age' must be a list"),
        ({"job": ["pilot"]}, "'pilot', which it never takes"),
        ({"height": [1, 2]}, "'height', which is not a column"),
    ],
)
def test_a_bad_range_is_named(people, ranges, message):
    model = train(people, "rich", "tree").model
    with pytest.raises(RatherThanError, match=message):
        Explainer(model, people, Rules(ranges=ranges))

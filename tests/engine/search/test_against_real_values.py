"""No proof is false on the table's own values. `--seeds 100:200` tries other tables and models."""

import pytest

from engine.oracles import hostile, real_values
from engine.oracles.checks import AMPLE
from engine.oracles.random_models import generator
from ratherthan import Explainer, Rules
from ratherthan.files import read_table

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


def without_codes(table):
    """Have every value searched, a far sentinel too."""
    return Rules(special={name: [] for name in table if name == "sentinel"})


def check(explainer, model, table, rows, kind, seed):
    method = (
        "trees" if kind in hostile.TREES else "additive" if kind in hostile.ADDITIVE else "opaque"
    )
    if kind == "Bernoulli Bayes" and "too many to list" in (explainer.method.reason or ""):
        method = "opaque"  # a stated limit
    assert explainer.method.name == method, explainer.method.reason
    for row in rows:
        rng = generator(kind, seed, row)
        answers, faults = real_values.faults(explainer, model.predict, table, row, rng, AMPLE)
        assert faults == []
        assert [answer.method.name for answer in answers] == [method] * 3


@pytest.mark.seeds(2)
@pytest.mark.parametrize("kind", hostile.MODELS)
def test_in_memory(kind, seed):
    model, table, rows = hostile.scenario(kind, seed)
    check(
        Explainer(model, table, without_codes(table)),
        model,
        table,
        rows[: 1 if kind == "neighbours" else 3],
        kind,
        seed,
    )


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", hostile.TREES | hostile.ADDITIVE)
def test_through_a_saved_file(kind, seed):
    model, table, rows = hostile.scenario(kind, seed + 1000)
    content, table = hostile.saved(table, generator(kind, seed))
    read = read_table(content, model=model)
    explainer = Explainer(model, read.data, without_codes(table), features=read.features)
    assert explainer.predictions().tolist() == model.predict(table).ravel().tolist()
    check(explainer, model, table, rows, kind, seed)

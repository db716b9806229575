import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from engine.audit.reviewed import RULES, biased, blind, explaining, population
from ratherthan import Explainer, QuestionError


def fitted(data, labels, *columns, **options):
    model = LogisticRegression().fit(data[["income", "postcode", *columns]], labels)
    return Explainer(model, data, RULES, **options)


def test_planted_mistakes_are_found_by_their_column_and_their_contrast():
    data = population(count=1500)
    explainer = fitted(data, blind(data))
    says = explainer.predictions()
    # Approvals that lean on the postcode go wrong.
    is_wrong = (says == "approved") & (data["postcode"] > 0.6) & (data["income"] < 0.1)
    found = explainer.mistakes(says.mask(is_wrong, "declined"), budget=600)
    (cases,) = found.cases
    assert cases.rows.equals(data.index[is_wrong])
    assert cases.share.total == (says == "approved").sum()
    assert {mark.column for mark in cases.marks[:2]} == {"income", "postcode"}
    for mark in cases.marks:
        assert len(cases.rows_with(mark)) == mark.inside.count
    clear = {(t.kind, t.name): t.wrong.value > t.right.value for t in cases.traits if t.is_clear}
    assert clear == {("contrast", "postcode: lower"): True, ("contrast", "income: lower"): False}
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["wrong"] == is_wrong.sum()


@pytest.mark.parametrize("seed", range(4))
def test_random_mistakes_have_no_marks(seed):
    data = population(seed)
    truth = blind(data) == "approved"
    data["truth"] = truth ^ (np.random.default_rng(seed + 100).random(len(data)) < 0.2)
    found = explaining(lambda rows: blind(rows) == "approved", data, None).mistakes("truth")
    assert {c.label: c.term for c in found.cases} == {1: "false positives", 0: "false negatives"}
    assert [mark for cases in found.cases for mark in cases.marks] == []


def test_the_nearest_right_row_is_the_first_near_row_with_that_recorded_outcome():
    data = population(count=300)
    explainer = explaining(blind, data)
    for row in data.index[blind(data) != data["truth"]][:5]:
        true = data["truth"][row]
        near = [each.row for each in explainer.nearest(row, true, 60)]
        right = [each.row for each in explainer.nearest(row, true, 3, target="truth")]
        assert right == [each for each in near if data["truth"][each] == true][:3]


def test_flips_say_which_for_whom_and_through_which_column():
    data = population()
    found = explaining(blind, data).flips(explaining(biased, data.iloc[::-1]), "truth")
    lost, gained = found.cases
    assert lost.rows.equals(data.index[(blind(data) == "approved") & (biased(data) == "declined")])
    assert [(mark.column, mark.group) for mark in lost.marks if mark.is_protected] == [
        ("group", "b")
    ]
    assert lost.findings()[1:] == ["Only the second model reads group."]
    assert lost.right[0] == (data["truth"][lost.rows] == "approved").sum()
    assert "age" in gained.through
    assert found.changed == (blind(data) != biased(data)).sum()


def test_a_moved_cut_off_is_carried_by_no_column():
    data = population(count=500)
    first, second = (fitted(data, data["truth"], threshold=each) for each in (0.5, 0.7))
    (cases,) = first.flips(second).cases
    assert cases.through == {}
    assert first.flips(first).headline() == "The two models agree on all 500 rows."
    with pytest.raises(QuestionError, match="None of the rows has a recorded outcome"):
        first.mistakes(data["truth"].iloc[:0])

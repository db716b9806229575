"""Columns that were one-hot encoded beforehand change as one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

from ratherthan import Explainer, RatherThanError
from ratherthan.tables.grouping import REFERENCE, group_dummies

COLOURS = ["amber", "blue", "green"]


def shop(drop_first, dtype=bool):
    generator = np.random.default_rng(0)
    raw = pd.DataFrame(
        {"colour": generator.choice(COLOURS, 500), "size": generator.integers(0, 10, 500)}
    )
    sold = 2 * (raw.colour != "amber") + raw["size"] + generator.normal(size=500) > 7.5
    return raw, pd.get_dummies(raw, drop_first=drop_first, dtype=dtype), sold


@pytest.mark.parametrize("drop_first", [True, False])
@pytest.mark.parametrize("dtype", [bool, int, float])
@pytest.mark.parametrize("kind", ["additive", "trees", "opaque"])
def test_a_switch_is_one_change_and_every_row_is_possible(drop_first, dtype, kind):
    raw, data, sold = shop(drop_first, dtype)
    forest = RandomForestClassifier(5, max_depth=4, random_state=0)
    model = (forest if kind == "trees" else LogisticRegression()).fit(data, sold)
    explainer = Explainer(model.predict if kind == "opaque" else model, data)
    assert explainer.method.name == kind

    def label(colour, size):
        row = {key: key == f"colour_{colour}" for key in data} | {"size": size}
        return model.predict(pd.DataFrame([row]).astype(data.dtypes))[0]

    for row in raw.drop_duplicates().index[:10]:
        colour, size = raw.loc[row]
        answer = explainer.why(row)
        assert set(answer.scores) == {"colour", "size"}
        switches = any(label(other, size) != answer.fact for other in COLOURS)
        assert (answer.scores["colour"].x_resp == 1) == switches
        for contrast in answer.contrasts:
            changed = {"colour": colour, "size": size} | contrast.instead
            assert label(changed["colour"], changed["size"]) != answer.fact


def test_a_row_may_name_flags_or_the_group():
    _, data, sold = shop(drop_first=True)
    explainer = Explainer(LogisticRegression().fit(data, sold), data)
    flags = {"size": 6, "colour_blue": False, "colour_green": False}
    assert explainer.why(flags) == explainer.why({"size": 6, "colour": REFERENCE})
    with pytest.raises(RatherThanError, match="'colour_blue' and 'colour_green' are both 1"):
        explainer.why(flags | {"colour_blue": True, "colour_green": True})
    with pytest.raises(RatherThanError, match="not 'pink'"):
        explainer.why({"size": 6, "colour": "pink"})


def test_groups_can_be_declared_or_turned_off():
    _, data, sold = shop(drop_first=True)
    data = data.rename(columns={"colour_blue": "B", "colour_green": "G"})
    model = LogisticRegression().fit(data, sold)
    assert list(Explainer(model, data, one_hot={"hue": ["B", "G"]}).labels) == ["size", "hue"]
    assert list(Explainer(model, data, one_hot={}).labels) == ["size", "B", "G"]
    with pytest.raises(RatherThanError, match="'size' belongs to the group 'hue'"):
        Explainer(model, data, one_hot={"hue": ["B", "size"]})


def test_names_with_separators_are_split_at_the_right_place():
    generator = np.random.default_rng(0)
    raw = pd.DataFrame(
        {
            "credit_history": generator.choice(["paid_duly", "late", "no credit"], 200),
            "credit_purpose": generator.choice(["car_new", "car_used", "tv"], 200),
        }
    )
    encoder = OneHotEncoder(sparse_output=False).set_output(transform="pandas")
    data = encoder.fit_transform(raw)
    assert group_dummies(data, None).collapse(data).to_dict() == raw.to_dict()


def test_flags_that_meet_or_are_too_rare_to_tell_stay_apart():
    generator = np.random.default_rng(0)
    data = pd.DataFrame(generator.random((200, 2)) < 0.5, columns=["has_car", "has_dog"])
    data["was_sued"], data["was_fined"] = data.index == 3, data.index == 4
    assert group_dummies(data, None) is None

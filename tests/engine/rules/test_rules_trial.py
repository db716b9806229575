"""One typed change, judged by the rules."""

import pandas as pd
import pytest

from ratherthan import Explainer, Rules
from ratherthan.rules.trial import try_change

DATA = pd.DataFrame({"amount": [60, 90], "term": [6, 9], "monthly": [11, 10], "use": ["a", "b"]})
RULES = Rules(
    fixed=["use"],
    only_down=["amount"],
    forbid=["monthly > 20"],
    ranges={"term": [0, 12]},
    links={"monthly": "amount / term"},
)


@pytest.mark.parametrize(
    ("changes", "follows", "broken"),
    [
        ({}, {}, []),
        ({"monthly": 50}, {}, []),
        ({"term": 8}, {"monthly": 7.5}, []),
        ({"term": 2}, {"monthly": 30}, ["forbid"]),
        ({"term": 0}, {}, ["links"]),
        (
            {"term": 20, "amount": 70, "use": "b"},
            {"monthly": 3.5},
            ["fixed", "only_down", "ranges"],
        ),
    ],
)
def test_links_are_followed_and_broken_rules_named(changes, follows, broken):
    book = Explainer(lambda rows: rows["monthly"] < 9, DATA, RULES).rulebook
    trial = try_change(book, DATA.iloc[0].to_dict(), changes)
    assert (trial.follows, [rule.kind for rule in trial.broken]) == (follows, broken)

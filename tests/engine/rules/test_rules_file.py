"""Rules are read, checked, saved and read again."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from ratherthan.rules import Rule, Rules, RulesError

# Files of version 1 must open in every later release: never edit this one.
VERSION_1 = """\
version = 1
fixed = ["purpose"]
only_up = ["employed_years"]
only_down = ["amount"]
protected = ["age", "sex"]
forbid = ["outlook == 'rain' and wind == 'strong'"]
[ranges]
duration = [6, 48]
[orders]
savings = ["none", "some", "viel größer"]
[links]
instalment = "amount / duration"
[costs]
savings = 3
[groups]
finances = ["savings", "checking"]
[labels]
duration = "Loan term (months)"
"""


def test_every_key_is_read_and_survives_saving_and_pickling(tmp_path):
    rules = Rules.from_toml(VERSION_1)
    assert rules == Rules(
        fixed="purpose",
        only_up=["employed_years"],
        only_down={"amount"},
        protected=("age", "sex"),
        forbid=["outlook == 'rain' and wind == 'strong'"],
        ranges={"duration": np.array([6, 48])},
        orders={"savings": ["none", "some", "viel größer"]},
        links={"instalment": "amount / duration"},
        costs={"savings": 3},
        groups={"finances": ["savings", "checking"]},
        labels={"duration": "Loan term (months)"},
    )
    rules.save(tmp_path / "rules.toml")
    copies = {rules, Rules.load(tmp_path / "rules.toml"), pickle.loads(pickle.dumps(rules))}
    assert copies == {rules}
    assert replace(rules, fixed=[]) == rules.without(Rule("fixed", "purpose")) != rules
    assert Rules().to_toml() == "version = 1\n"


def test_a_file_saved_on_windows_gives_the_same_rules():
    saved = VERSION_1.replace("\n", "\r\n").encode("utf-8-sig")
    assert Rules.from_toml(saved) == Rules.from_toml(VERSION_1)


def test_rules_read_as_sentences():
    rules = Rules.from_toml(VERSION_1)
    assert [str(rule) for rule in rules.limiting] == [
        "purpose never changes",
        "employed_years only goes up",
        "amount only goes down",
        "never outlook == 'rain' and wind == 'strong'",
        "Loan term stays from 6 to 48 months",
        "instalment follows amount / duration",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Fixed = ['a']", "unknown key, 'Fixed'. Did you mean 'fixed'"),
        ("version = 2\nnovel = 1", "version 1, not 2"),
        ("fixed = [a]", "not valid TOML.*line 1"),
        ("fixed = 3", "fixed must be a list"),
        ("costs = 3", "costs must map each name"),
        ("[costs]\na = -1", "cost of 'a' must be a number from 0"),
        ("[orders]\na = [1, 1]", "order of 'a' must list each category once"),
        ("[groups]\ng = []", "columns of 'g' must be a list"),
        ("[groups]\ng = ['a']\nfixed = ['b']", r"fixed stands under \[groups\]"),
        ("forbid = ['a = 1']", "never a = 1.*write == to compare"),
        ("[links]\na = 'b + 1'\nb = 'a * 2'", "cycle: a -> b -> a"),
        (VERSION_1.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_slip_is_named(content, message):
    with pytest.raises(RulesError, match=message):
        Rules.from_toml(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RulesError, match=r"Cannot read .*absent"):
        Rules.load(tmp_path / "absent")

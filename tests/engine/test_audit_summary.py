import json

import pandas as pd

from engine.audited import above_seven, audited, explainer, grid, people
from ratherthan import Explainer, Rules
from ratherthan.audit import Summary
from ratherthan.audit.sentences import PROXIES
from ratherthan.audit.tallies import NOT_PROVED, TIERS


def rows_of(tally):
    filled = tally[tally["count"] > 0]
    assert filled["count"].tolist() == [len(rows) for rows in filled["rows"]]
    return {(line.name, line.part): set(line.rows) for line in filled.itertuples()}


def test_tallies_hold_the_rows_that_why_gives():
    summary = Summary(explainer(), audited())
    columns, groups, distances, contrasts = {}, {}, {}, {}
    for row in audited().index:
        answer = explainer().why(row)
        for score in answer.needed:
            columns.setdefault((score.column, score.tier_text), set()).add(row)
        for name, members in {"age": ["age"], "group:circumstances": ["city", "debt"]}.items():
            if needed := [score for score in answer.needed if score.column in members]:
                groups.setdefault((name, needed[0].tier_text), set()).add(row)
        distances.setdefault((str(len(answer.contrasts[0].pairs)), answer.fact), set()).add(row)
        best = answer.contrasts[answer.best]
        if list(best.instead) == ["age"] and best.instead["age"] > best.actual["age"]:
            contrasts.setdefault(("Age: higher", answer.fact), set()).add(row)
    assert rows_of(summary.columns) == columns
    assert rows_of(summary.groups) == groups
    assert rows_of(summary.distances) == distances
    assert contrasts
    assert contrasts.items() <= rows_of(summary.contrasts).items()
    assert summary.contrasts["count"].sum() == summary.proved == 60
    assert json.loads(json.dumps(summary.to_dict()))["headline"] in str(summary)


def test_protected_columns_are_flagged_alone_first_with_witnesses_that_work():
    (data, model), summary = people(), Summary(explainer(), audited())
    flagged = summary.flagged
    assert set(flagged.index) == set(audited().index[audited()["needed:age"]])
    assert flagged["tier"].is_monotonic_increasing
    alone = flagged[flagged["tier"] == TIERS[0]]
    assert 0 < len(alone) < len(flagged)
    ages = alone["witness"].str.extract(r"^Age: \d+ years -> (\d+) years$")[0].astype(int)
    assert (model.predict(data.loc[alone.index].assign(age=ages)) != alone["fact"]).all()
    assert flagged["witness"].iloc[len(alone) :].str.contains(", after ").all()
    assert summary.fairness()[:2] == [
        f"Age is needed in {len(flagged)} decisions, and decides {len(alone)} of them alone.",
        "The model does not read sex.",
    ]
    assert summary.fairness()[-1] == PROXIES


def test_unproved_and_failed_rows_are_counted_apart():
    frame = audited().copy()
    doubtful, failed = frame.index[:10], frame.index[10:12]
    frame.loc[doubtful, "exact"] = False
    frame.loc[failed, ["status", "exact"]] = "error", False
    summary, rest = Summary(explainer(), frame), Summary(explainer(), frame.iloc[12:])
    assert (summary.proved, summary.unproved) == (48, 10)
    for name in ("columns", "distances", "contrasts"):
        found = rows_of(getattr(summary, name))
        proved = {key: rows for key, rows in found.items() if key[1] != NOT_PROVED}
        assert proved == rows_of(getattr(rest, name))
    assert rows_of(summary.distances)["not_proved", NOT_PROVED] == set(doubtful)
    assert summary.assurance().endswith("10 not proved and 2 that could not be explained.")
    assert "cannot be ruled out in the 10 decisions" in summary.fairness()[-2]
    assert str(Summary(explainer(), frame.loc[failed])).startswith("No decision has a proved")
    assert str(Summary(explainer(), frame.iloc[:0])).startswith("No decision has a proved")


def test_who_has_no_way_out_and_where_two_models_differ():
    data = grid().iloc[::3]
    capped = Explainer(above_seven, data, Rules(ranges={"a": [0, 2], "b": [0, 2]}))
    summary = Summary(capped, capped.audit())
    stuck = (data["a"] + data["b"] <= 7) & (data.clip(lower=2).sum(axis=1) <= 7)
    assert summary.no_way_out.equals(data.index[stuck])
    assert summary.proved == len(data)
    assert f". {stuck.sum()} have no way out." in summary.headline()

    other = Explainer(lambda rows: pd.Series("no", rows.index).mask(rows["a"] > 3, "yes"), data)
    differing = summary.differing(Summary(other, other.audit()))
    assert differing.equals(data.index[(data["a"] > 3) != (data.sum(axis=1) > 7)])

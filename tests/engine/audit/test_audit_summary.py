import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.audit.audited import RULES, above_seven, audited, explainer, grid, people
from ratherthan import DataError, Explainer, Rules
from ratherthan.audit import Summary
from ratherthan.audit.costs import compare_costs, cost_gap
from ratherthan.audit.groups import groups_of
from ratherthan.audit.summary import PROXIES
from ratherthan.audit.tallies import NOT_PROVED, TIERS


def rows_of(tally):
    filled = tally[tally["count"] > 0]
    assert filled["count"].tolist() == [len(rows) for rows in filled["rows"]]
    return {(line.name, line.part): set(line.rows) for line in filled.itertuples()}


def test_tallies_hold_the_rows_that_why_gives():
    summary = Summary(explainer(), audited())
    columns, groups, distances, contrasts, reasons = {}, {}, {}, {}, {}
    for row in audited().index:
        answer = explainer().why(row)
        words = audited().loc[row, ["reason_1", "reason_2", "reason_3", "reason_4"]].dropna()
        assert words.tolist() == [score.reason for score in answer.reasons]
        assert audited()["flag"].fillna("")[row] == answer.protected_sentence()
        for score in answer.reasons:
            reasons.setdefault((score.column, score.direction), set()).add(row)
        for score in answer.needed:
            columns.setdefault((score.column, score.tier_text), set()).add(row)
        for name, members in {"age": ["age"], "group:circumstances": ["city", "debt"]}.items():
            if needed := [score for score in answer.needed if score.column in members]:
                groups.setdefault((name, needed[0].tier_text), set()).add(row)
        distances.setdefault((str(len(answer.contrasts[0].pairs)), answer.fact), set()).add(row)
        best = answer.contrasts[answer.best]
        if list(best.instead) == ["age"] and best.instead["age"] > best.actual["age"]:
            contrasts.setdefault(("Age: higher", answer.fact), set()).add(row)
    assert rows_of(summary.reasons) == reasons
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
    assert set(flagged.index) == set(audited()["flag"].dropna().index)
    assert len(flagged) == summary.protected["count"].sum() < audited()["needed:age"].sum()
    assert flagged["tier"].is_monotonic_increasing
    alone = flagged[flagged["tier"] == TIERS[0]]
    assert 0 < len(alone) < len(flagged)
    ages = alone["witness"].str.extract(r"^Age: \d+ years -> (\d+) years$")[0].astype(int)
    assert (model.predict(data.loc[alone.index].assign(age=ages)) != alone["fact"]).all()
    assert flagged["witness"].iloc[len(alone) :].str.contains(", after ").all()


def test_the_summary_tells_the_whole_tables_rates_and_costs_only_towards_the_favourable():
    summary = Summary(explainer(), audited().head(5))
    review = explainer().fairness("sex")
    assert summary.fairness()[0] == review.assumption()
    assert summary.fairness()[-2:] == [review.headline(), PROXIES]
    assert "way out harder" not in str(summary)
    wanted = explainer().with_rules(replace(RULES, favourable="approved"))
    told = str(Summary(wanted, wanted.audit(audited().index[:12], n_jobs=1)))
    assert "By sex, where the model says declined" in told
    assert "where the model says approved" not in told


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


def test_the_cost_of_advice_is_advises_own_with_students_interval():
    data, summary = people()[0], Summary(explainer(), audited())
    line = summary.costs.query("name == 'sex' and fact == 'declined' and group == 'f'").iloc[0]
    rows = data.index[(data["sex"] == "f") & (audited()["fact"] == "declined")]
    costs = [explainer().advise(row).contrasts[0].effort for row in rows]
    assert line["rows"].equals(rows)
    assert line["count"] == line["costed"] == len(rows)
    low, high = stats.ttest_1samp(costs, 0).confidence_interval()
    assert line[["mean", "low", "high"]].tolist() == pytest.approx([np.mean(costs), low, high])
    assert "advice" not in explainer().audit([100], advice=False)


@pytest.mark.parametrize("foil", [None, "low"])
def test_advice_leads_only_to_the_favourable_outcome(foil):
    def grade(rows):
        return np.array(["low", "middle", "high"])[np.digitize(rows["a"] + rows["b"], [4, 9])]

    rules = Rules(protected=["b"], favourable="high")
    graded = Explainer(grade, grid(), rules)
    frame = graded.audit([3, 20, 63], foil, n_jobs=1)
    assert frame["fact"].tolist() == ["low", "middle", "high"]
    assert frame["advice_status"].tolist() == ["ok", "ok", "foil_true"]
    plans = [graded.advise(row).contrasts[0] for row in (3, 20)]
    assert frame["advice"][:2].tolist() == [str(plan.pairs[0]) for plan in plans]
    assert all(63 not in rows for rows in Summary(graded, frame).reasons["rows"])


def test_what_an_earlier_release_stored_is_refused_by_name(tmp_path):
    with pytest.raises(DataError, match="Run the audit again"):
        Summary(explainer(), audited().filter(regex="^(?!reason)"))
    with closing(sqlite3.connect(tmp_path / "old.partial")) as base, base:
        base.execute("PRAGMA user_version = 1")
        base.execute("CREATE TABLE identity (part TEXT PRIMARY KEY, digest TEXT)")
        base.execute("CREATE TABLE lines (place INTEGER PRIMARY KEY, line TEXT, scores)")
    before = (tmp_path / "old.partial").read_bytes()
    with pytest.raises(DataError, match="another version of ratherthan"):
        explainer().start_audit().keep_in(tmp_path / "old.partial")
    assert (tmp_path / "old.partial").read_bytes() == before


def test_unproved_and_impossible_advice_is_no_cost_of_zero():
    frame = audited().assign(fact="declined", advice_status="ok", advice_exact=True)
    frame["advice_cost"] = np.where(frame["group:sex"] == "f", 2, 1) + np.linspace(0, 0.01, 60)
    frame.loc[[100, 102], "advice_exact"] = False
    frame.loc[104, ["advice_status", "advice_cost"]] = "no_counterfactual", np.nan
    summary = Summary(explainer(), frame)
    women = summary.costs.set_index("group").loc["f"]
    assert women[["count", "costed", "no_way_out", "not_proved"]].tolist() == [30, 27, 1, 2]
    assert women["low"] > 2
    assert "more for “f” (2.01) than for “m” (1.01)" in summary.cost_gap("sex", "declined")
    assert "no group's advice clearly" in summary.cost_gap("age", "declined")
    assert "fewer than two" in Summary(explainer(), frame.head(15)).cost_gap("sex", "declined")


def test_many_groups_that_cost_the_same_seldom_show_a_gap():
    random, groups = np.random.default_rng(0), np.repeat(range(12), 40)
    alike = pd.DataFrame(
        {"group:g": groups, "fact": 0, "advice_status": "ok", "advice_exact": True}
    )

    def shows_gap(extra):
        frame = alike.assign(advice_cost=random.normal(5, 1, len(groups)) + extra)
        return cost_gap(compare_costs(frame, {"g": "g"})).startswith("advice costs more")

    assert sum(shows_gap(0) for _ in range(200)) < 15
    assert shows_gap(groups == 3)


def test_groups_are_quarters_of_numbers_and_the_commonest_categories():
    numbers = groups_of(pd.Series([None, *range(12, 0, -1)]))
    assert list(numbers.categories) == ["1 to 3", "4 to 6", "7 to 9", "10 to 12", "empty"]
    assert list(numbers[:3]) == ["empty", "10 to 12", "10 to 12"]
    assert list(groups_of(pd.Series([1, 0, 1]))) == ["1", "0", "1"]
    words = groups_of(pd.Series([*"abcdefghijj"]))
    assert (list(words.categories), list(words[6:])) == (
        [*"jabcdef", "others"],
        ["others"] * 3 + ["j"] * 2,
    )

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from engine.audit.reviewed import RULES, biased, blind, explaining, population
from ratherthan import Explainer, QuestionError, Rules
from ratherthan.audit import Share


def review(model=blind, data=None, column="group", *arguments, **options):
    explainer = explaining(model, population() if data is None else data)
    return explainer.fairness(column, *arguments, advice=False, **options)


@pytest.mark.parametrize("crossed_with", [None, "hobby"])
def test_rates_equal_fairlearns(crossed_with):
    metrics = pytest.importorskip("fairlearn.metrics")
    data = population()
    groups = data["group"] + (", " + data[crossed_with] if crossed_with else "")
    measures = {
        "rows": metrics.count,
        "favourable": metrics.selection_rate,
        "wrongly_unfavourable": metrics.false_negative_rate,
        "wrongly_favourable": metrics.false_positive_rate,
    }
    theirs = metrics.MetricFrame(
        metrics=measures,
        y_true=data["truth"] == "approved",
        y_pred=biased(data) == "approved",
        sensitive_features=groups,
    )
    ours = review(biased, data, "group", "truth", crossed_with=crossed_with)
    described = ours.to_dict()["groups"]
    assert described.keys() == set(theirs.by_group.index)
    for group, expected in theirs.by_group.to_dict("index").items():
        assert {name: described[group][name] for name in measures} == pytest.approx(expected)
    ratios = ours.to_frame()["favourable_ratio"]
    assert ratios.min() / ratios.max() == pytest.approx(theirs.ratio()["favourable"])


@pytest.mark.parametrize(("count", "total"), [(0, 60), (17, 60), (60, 60), (1500, 3175)])
def test_intervals_are_wilsons(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    assert Share(count, total).interval() == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("column", "crossed_with"), [("group", None), ("age", "group")])
def test_swaps_equal_brute_force_and_their_witnesses_work(column, crossed_with):
    data = population(count=600).set_axis(np.arange(600) * 2)
    bands = [40, 73] if column == "age" else None
    found = review(biased, data, column, crossed_with=crossed_with, bands=bands)
    swaps, before = list(found.swaps), pd.Series(biased(data), data.index)
    assert len(swaps) == (12 if crossed_with else 2)
    for swap in swaps:
        rows = data[found.subject.marks(swap.start)]
        after, was = biased(rows.assign(**{column: swap.value})), before[rows.index]
        helped, hurt = (rows.index[(was != after) & (after == x)] for x in ("approved", "declined"))
        assert (swap.helped, swap.hurt) == (len(helped), len(hurt))
        witnesses = found.swaps.witnesses(swap.start, swap.end)
        assert witnesses.index[witnesses["effect"] == "helped"].equals(helped)
        assert witnesses.index[witnesses["effect"] == "hurt"].equals(hurt)
        assert (witnesses["outcome"] != witnesses["fact"]).all()
    assert any(swap.helped and swap.hurt for swap in swaps) == (column == "group")


def test_the_column_is_said_to_count_against_a_group_only_if_it_does():
    assert review(biased).swaps.sentences()[0].startswith("By itself, group counts against “b”")
    unread = review(blind)
    assert unread.swaps.sentences()[0].startswith("The model does not read group")
    assert [(s["helped"], s["hurt"]) for s in unread.to_dict()["swaps"]] == [(0, 0), (0, 0)]

    def hurts_whoever_moves(rows):
        is_usual = (rows["group"] == "b") == (rows["hobby"] == "golf")
        return np.where(is_usual, "approved", "declined")

    mixed = Explainer(hurts_whoever_moves, population(), RULES).fairness("group")
    assert "cuts both ways" in mixed.swaps.sentences()[0]


def test_a_small_group_drives_no_headline():
    data = population(shift=0)
    data.loc[:10, ["group", "income"]] = "tiny", -3.0

    def against_tiny(rows):
        return np.where(rows["group"] == "tiny", "declined", blind(rows))

    found = Explainer(against_tiny, data, RULES).fairness("group", advice=False)
    assert "tiny" not in found.headline()
    assert not found.rates.has_gap
    assert found.to_dict()["groups"]["tiny"]["too_small"]
    assert "Too small to judge, with under 50 rows: “tiny” (11)." in found.rates.sentences()
    first, second = found.swaps.sentences()
    assert "no swap between large groups alters a decision" in first
    assert second.endswith("change only to or from a group too small to judge.")


@pytest.mark.parametrize("seed", range(12))
def test_the_planted_proxy_is_named_and_none_without_a_gap(seed):
    found = review(blind, population(seed))
    assert found.to_dict()["proxies"] == ["postcode"]
    assert found.rates.pair == ("b", "a")
    assert review(blind, population(seed, shift=0)).proxies.names == []
    direct = review(biased, population(seed, shift=0)).proxies
    assert [(each.column, each.role) for each in direct.carriers] == [("group", "itself")]


def test_a_columns_part_is_its_exact_shapley_value_within_its_interval():
    data = population(count=6000)
    worse, better = (data[data["group"] == name] for name in "ba")
    mixed = worse.assign(postcode=better["postcode"].sample(len(worse), random_state=0).array)
    (carrier,) = review(blind, data).proxies.carriers
    gained = (blind(mixed) == "approved").mean() - (blind(worse) == "approved").mean()
    assert carrier.low < gained < carrier.high
    assert carrier.difference.startswith("it averages -0.")


@pytest.mark.parametrize("model", [blind, biased])
def test_under_a_graph_swaps_flow_and_are_split_by_route(model):
    data = population(count=1500)
    causes = {"postcode": ["group"], "hobby": ["group"]}
    explainer = explaining(model, data, RULES.merged(Rules(causes=causes)))
    found = explainer.fairness("group", advice=False)
    described, alone = found.to_dict(), review(model, data).to_dict()
    assert (described["swaps"], described["proxies"]) == (alone["swaps"], ["postcode"])
    assert found.swaps.is_read == (model is biased)
    (swap,) = (each for each in described["swaps_through_causes"] if each["from"] == "b")
    own = data[data["group"] == "b"]
    # The planted shift, as the table shows it.
    shift = round(data.groupby("group")["postcode"].mean().diff(-1)["a"], 1)
    moved = (own["postcode"] + shift).round(1).clip(upper=data["postcode"].max())
    before, direct = model(own), model(own.assign(group="a"))
    after = model(own.assign(group="a", postcode=moved))
    helped = (before != after) & (after == "approved")
    assert swap["helped_rows"] == own.index[helped].tolist() != []
    assert swap["direct"]["helped"] == (helped & (direct == after)).sum()
    assert swap["through"].keys() == {"postcode"}
    assert swap["through"]["postcode"]["helped"] == (helped & (direct != after)).sum()
    witnesses = found.proxies.effects.witnesses("b", "a")
    assert witnesses["route"].isin(["direct", "postcode"]).all()
    assert witnesses["follows"].str.contains("postcode: ").all()
    assert any(
        "Given the graph" in told and "against “b”" in told for told in found.proxies.sentences()
    )


def test_a_linked_column_follows_a_swap():
    data = population(count=600).assign(decade=lambda rows: rows["age"] / 10)
    rules = Rules(favourable=True, links={"decade": "age / 10"})
    explainer = Explainer(lambda rows: rows["decade"] >= 4, data, rules, features=["age", "decade"])
    swap = explainer.fairness("age", bands=[40]).swaps.by_groups["18 to 39", "40 to 79"]
    assert swap.helped == swap.rows


def linear(data, rules):
    model = LogisticRegression().fit(data[["income", "postcode"]], blind(data))
    return Explainer(model, data, rules)


def test_the_way_out_is_advices_own_and_leads_only_to_the_favourable_outcome(monkeypatch):
    monkeypatch.setattr("ratherthan.audit.sampling.SAMPLE_ROWS", 50)
    explainer = linear(population(count=400, shift=3), RULES)
    way_out = explainer.fairness("group", budget=600).way_out
    assert set(way_out.frame["fact"]) == {"declined"}
    assert way_out.costs["costed"].tolist() == [50, 50]
    for row, cost in way_out.frame["advice_cost"].head(4).items():
        assert cost == pytest.approx(explainer.advise(row).contrasts[0].effort)
    assert "advice costs more for “b”" in way_out.sentences()[0]

    capped = explainer.with_rules(
        RULES.merged(Rules(fixed=["postcode"], ranges={"income": [-4, 1]}))
    )
    told = capped.fairness("group", budget=600).way_out.sentences()[0]
    assert re.fullmatch(
        r"No advice leads to “approved” for \d+ of 50 in “b”, against .*“a”\.", told
    )


def test_the_favourable_outcome_is_never_assumed_in_silence():
    data = population()
    assumed = explaining(blind, data, None).fairness("group", advice=False)
    assert str(assumed).startswith("No favourable outcome is set, so “approved” is assumed.")
    assert assumed.to_dict()["assumption"]
    coded = explaining(lambda rows: (blind(rows) == "approved") * 1, data, None)
    with pytest.raises(QuestionError, match="Say which outcome people want, 0 or 1"):
        coded.fairness("group")
    rates = [coded.fairness("group", favourable=x).to_frame()["favourable"] for x in (0, 1)]
    assert (rates[0] + rates[1]).tolist() == pytest.approx([1, 1])


def test_every_part_has_its_limits_and_no_verdict():
    found = explaining(blind, population(count=300, shift=0)).fairness("group", budget=0.2)
    described = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert described["groups"]["a"]["wrongly_favourable"] is None
    assert described["swaps_through_causes"] == []
    assert [bool(part["limits"]) for part in described["parts"]] == [True] * 4
    assert not re.search(r"\b(un)?fair\b|\bunbiased", str(found))


def test_blanks_refused_rows_new_rows_and_other_spellings():
    data = population(count=400)
    model = linear(data, None).arguments["model"]
    data.loc[:4, "income"], data.loc[5:9, "group"], data.loc[10:19, "truth"] = None, None, None
    data["truth"] = data["truth"].str.upper()
    found = Explainer(model, data, RULES).fairness("group", "truth")
    assert found.subject.sizes["empty"] == 5
    assert "errors on the 385 with a true outcome. 5 rows are left out" in found.assurance()
    new = population(1, 300)
    expected = linear(population(count=400), RULES).fairness("group", "truth", rows=new).to_frame()
    assert expected["rows"].to_dict() == new["group"].value_counts().to_dict()


def test_one_hot_flags_are_one_column_and_dates_fall_into_bands():
    data = population(count=400)
    flags = pd.get_dummies(data[["group", "income"]], dtype=int)
    model = LogisticRegression().fit(flags, biased(data))
    born = pd.Timestamp("1950-01-01") + pd.to_timedelta(np.arange(400), "D")
    explainer = Explainer(model, flags.assign(born=born), Rules(favourable="approved"))
    swap = explainer.fairness("group").swaps.by_groups["b", "a"]
    own = flags[flags["group_b"] == 1]
    after = model.predict(own.assign(group_a=1, group_b=0))
    assert swap.helped == (after != model.predict(own)).sum() > 0
    assert len(explainer.fairness("group", rows=flags.head(200)).to_frame()) == 2
    with pytest.raises(QuestionError, match="one of the values of 'group'"):
        explainer.fairness("group_b")
    assert explainer.fairness("born").to_frame().index[0] == "1950-01-01 to 1950-04-10"
    days = Explainer(model, flags.assign(born=born.date), explainer.rules)
    rates = days.fairness("born", model.predict(flags)).to_frame()
    assert rates["wrongly_favourable"].tolist() == [0] * 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"column": "gruop"}, "Did you mean 'group'"),
        ({"target": "hobby"}, "hold '(golf|chess)', and the model says only"),
        ({"target": ["approved"]}, "200 outcomes, one a row"),
        ({"bands": [1]}, "takes no bands"),
        ({"column": "age", "bands": ["old"]}, "numbers at which one begins"),
        ({"crossed_with": "group"}, "not with itself"),
        ({"between": ["a", "c"]}, "There is no group 'c'"),
        ({"between": "ab"}, "two different groups"),
        ({"favourable": "yes"}, "never gives 'yes'"),
        ({"rows": []}, "no row"),
    ],
)
def test_refusals_name_their_cause(options, cause):
    with pytest.raises(QuestionError, match=cause):
        explaining(blind, population(count=200)).fairness(**{"column": "group"} | options)

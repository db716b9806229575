import pytest
from sklearn.linear_model import LogisticRegression

from dashboard.pages import downloaded, listed_rows, open_page, part, press, run, texts, value_of
from engine.audit.reviewed import RULES, biased, population
from ratherthan import Explainer
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.work.table_and_model import TableAndModel


@pytest.fixture
def load(monkeypatch):
    """Put a table of 400 rows, of which half were held out, in place of the examples."""
    monkeypatch.setattr("ratherthan.audit.sampling.SAMPLE_ROWS", 3)

    def loaded(rules=RULES, labels=("approved", "declined")):
        data = population(count=400)
        named = dict(zip(("approved", "declined"), labels, strict=True))
        says, truth = [*map(named.get, biased(data))], data.pop("truth").map(named)
        data = data.rename(columns={"age": "score"})
        data["group"] = (data["group"] == "b").astype(int)
        explainer = Explainer(
            LogisticRegression().fit(data.drop(columns="hobby"), says), data, rules
        )
        table = TableAndModel(explainer, "T", "M", recorded=truth, held_out=data.index[200:])
        monkeypatch.setattr(loading, "shared_example", lambda *_: table)
        return explainer, truth

    return loaded


def view(name, **link):
    page = open_page(example="tennis")
    page.switch_page("app_pages/audit.py").query_params.update({"view": name, **link})
    return run(page)


def link_to(page, card, title):
    nodes = part(page, card).walk()
    return next(
        n.attributes["data-key"] for n in nodes if title in n.attributes.get("aria-label", "")
    )


def test_the_review_needs_no_audit_and_each_swap_leads_to_its_witnesses(load):
    explainer, truth = load()
    review, page = explainer.fairness("group", truth.iloc[200:]), view("fairness")
    assert texts(page, "headline") == [review.headline()]
    assert [title[:2] for title in texts(page, "title")] == ["1.", "2.", "3.", "4."]
    assert set(review.rates.sentences() + review.swaps.sentences()) <= set(texts(page, "sentence"))
    assert len(texts(page, "limits")) == 4
    listed = listed_rows(press(page, link_to(page, "card_swaps", "From “1” to “0” · helped")))
    assert listed.index.tolist() == review.swaps.witnesses("1", "0").index.tolist()
    assert set(listed["It would say"]) == {"approved"}
    assert b"Is the way out harder" in downloaded(
        press(press(page, "close_listing"), "download_report")
    )

    press(press(page, "by", "score"), "bands", "40")
    assert "“18 to 39”" in texts(page, "headline")[0]
    assert "as in 25, 45" in texts(press(page, "bands", "old"), "problem")[0]
    assert texts(press(page, "by", "hobby"), "headline")[0].startswith("By hobby")


def test_the_page_asks_for_the_column_and_the_outcome_that_it_cannot_know(load):
    explainer, _ = load(None, labels="xy")
    page = view("fairness")
    assert texts(page, "title") == ["Choose the column whose groups to compare"]
    assert texts(press(page, "by", "group"), "title") == ["Choose the outcome that people want"]
    expected = explainer.fairness("group", favourable="y").headline()
    assert texts(press(page, "favourable", "y"), "headline") == [expected]
    assert value_of(page, "favourable") == "y"


def test_mistakes_are_of_the_held_out_rows_and_lead_to_the_nearest_right_row(load):
    explainer, truth = load()
    found, page = explainer.mistakes(truth.iloc[200:]), view("mistakes")
    assert texts(page, "headline") == [found.headline()]
    rows = listed_rows(press(page, link_to(page, "card_cases_0", found.cases[0].title))).index
    assert rows.tolist() == found.cases[0].rows.tolist()[:50]

    row = int(rows[0])
    page = open_page(example="tennis", row=row)
    assert texts(page, "recorded")[0].startswith(
        f"Recorded outcome: {truth[row]}. The model is wrong"
    )
    (nearest,) = explainer.nearest(row, truth[row], 1, target=truth)
    assert press(page, "nearest_right").query_params["other_row"] == str(nearest.row)


def test_a_wrong_row_of_three_classes_offers_the_true_one():
    loaded = loading.shared_example("penguins", "tree")
    row = int(loaded.finder.find(wrong=True)[0])
    true, fact = loaded.outcomes[row], loaded.verdict(row, ()).label
    (third,) = set(loaded.explainer.classes) - {true, fact}
    page = press(open_page(example="penguins", model="tree", row=row, foil=third), "why_not_true")
    assert true in texts(page, "headline")[0]
    assert part(page, "why_not_true") is None


def test_a_second_model_that_agrees_changes_nothing():
    assert texts(view("flips"), "headline") == ["The two models agree on all 12 rows."]

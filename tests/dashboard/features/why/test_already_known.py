"""The "already known" control trims the Why and Compare pages."""

from dashboard.pages import open_page, part, press, run, texts
from ratherthan.causal.trimming import News, news
from ratherthan_dashboard.work.known import NOTHING_NEW, TRIMMED


def test_trimming_drops_what_is_empty_repeated_or_a_superset():
    causes = ["k", "bc", "ak", "abk", "aj", "cd"]
    assert news(causes, {"j", "k"}) == [News(2, ("a",)), News(1, ("b", "c")), News(5, ("c", "d"))]
    assert news(causes, set("abcdjk")) == []


def tick(page, label):
    (box,) = (n for n in part(page, "known").walk() if n.tag == "label" and n.text == label)
    return press(page, box.children[0].attributes["data-key"], True)


def listed(page):
    """The columns in each list of ways."""
    lists = (part(page, key) for key in ("pairs", "to_surrogate", "to_fact"))
    return [each.texts("column") for each in lists if each]


def test_ticks_shrink_the_why_page_and_carry_over_to_compare():
    page = open_page(example="tennis")
    assert listed(page) == [["Humidity", "Outlook", "Wind"]]
    assert listed(tick(page, "Wind")) == [["Humidity", "Outlook"]]
    assert texts(page, "loaded") == [TRIMMED]
    assert listed(tick(page, "Humidity")) == [["Outlook"]]
    assert listed(tick(page, "Outlook")) == [["Humidity", "Outlook", "Wind"]]
    assert texts(page, "loaded") == [NOTHING_NEW]
    run(page.switch_page("app_pages/compare.py"))
    assert set(texts(page, "loaded")) == {NOTHING_NEW}
    assert all("checked" in n.attributes for n in part(page, "known").walk() if n.tag == "input")


def test_the_compare_page_leaves_a_known_difference_out():
    page = open_page(example="tennis")
    page.switch_page("app_pages/compare.py").query_params.update(row="0", other_row="11")
    assert listed(run(page))[0] == ["Humidity", "Outlook", "Wind"]
    assert listed(tick(page, "Outlook"))[0] == ["Humidity", "Wind"]

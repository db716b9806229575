from functools import cache
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from browser.test_why_in_chromium import overlap
from dashboard.odd_examples import NAMES, OTHER, OWN
from ratherthan_dashboard.charts.base import LIT
from ratherthan_datasets import EXAMPLES

pytestmark = pytest.mark.slow

MODELS = ("Decision tree", "Logistic regression")


@cache
def penguins(model):
    return EXAMPLES["penguins"].explainer(EXAMPLES["penguins"].train(model))


def open_compare(screen, **link):
    screen.visit(f"{screen.address}/compare?{urlencode(link)}")


def reopen_by_link(screen):
    screen.press("copy_link")
    expect(screen.keyed("copy_link")).to_have_text("Copied")
    screen.visit(screen.page.evaluate("navigator.clipboard.readText()"))


def test_two_rows_and_then_two_models_are_compared(screen):
    tree, logistic = penguins("tree"), penguins("logistic")
    open_compare(screen, example="penguins", model="tree", row=0)
    nearest = tree.nearest(0)[0].row
    rows = tree.compare(0, nearest)
    expect(screen.part("headline")).to_have_text(rows.headline(("penguin 0", f"penguin {nearest}")))

    screen.settle()
    screen.part("contrast", "to_surrogate").first.click()
    expect(screen.part("chip", "draft")).to_have_text(rows.surrogate)
    lit = [each.column for each in rows.decisive if each.column in rows.to_surrogate[0]]
    screen.expect_drawn("bars_chart", "rows", lit, lit=LIT)
    screen.page.get_by_role("switch", checked=True).first.click()
    expect(screen.part("chip", "draft")).to_have_text(rows.fact)

    screen.press("try_best")
    assert "penguin 0" in screen.download("download_report").read_text(encoding="utf-8")

    screen.press("type_in")
    length = screen.keyed("field_1")
    length.fill("55")
    length.press("Tab")
    expect(screen.page.get_by_role("dialog")).to_contain_text("With 1 change")
    screen.press("typed")
    typed = tree.compare(0, {**rows.this.values, tree.table.columns[1].name: 55})
    headline = typed.headline(("penguin 0", "edited penguin 0"))
    expect(screen.part("headline")).to_have_text(headline)
    reopen_by_link(screen)
    expect(screen.part("headline")).to_have_text(headline)

    screen.keyed("mode").get_by_text("Two models").click()
    screen.select("second_model", MODELS[1])
    expect(screen.part("headline")).to_have_text(tree.compare(0, other=logistic).headline(MODELS))
    screen.settle()
    screen.keyed("rows").get_by_role("row").first.click()
    models = tree.compare(tree.disagreements(logistic).index[0], other=logistic)
    expect(screen.part("headline")).to_have_text(models.headline(MODELS))
    expect(screen.part("headline")).to_be_in_viewport()
    reopen_by_link(screen)
    expect(screen.part("headline")).to_have_text(models.headline(MODELS))
    expect(screen.keyed("curves").locator(".js-plotly-plot")).to_have_count(len(models.curves))


def test_awkward_names_stay_text_and_fit_a_tablet(screen):
    screen.page.set_viewport_size({"width": 768, "height": 1024})
    open_compare(screen, example="awkward", model="rule", row=0, other_row=127)
    expect(screen.part("column", "differences")).to_have_text(NAMES)
    expect(screen.part("value", "differences")).to_have_text([OWN, OTHER] * len(NAMES))
    expect(screen.chart_text("bars_chart")).to_contain_text(NAMES)
    expect(screen.chart_text("graph_chart").filter(has_text=OWN)).to_contain_text(NAMES)
    main = screen.page.get_by_test_id("stMain")
    expect(main.locator("a:not(.st-key-pages a), img, .katex")).to_have_count(0)
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
    for key in ("bars_chart", "graph_chart"):
        boxes = screen.chart_text(key).evaluate_all(
            "all => all.map(text => text.getBoundingClientRect().toJSON())"
        )
        assert not any(overlap(box, other) for at, box in enumerate(boxes) for other in boxes[:at])

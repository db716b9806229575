import re
from functools import cache

import pytest
from playwright.sync_api import expect

from dashboard.odd_examples import NAMES, OTHER, OWN
from ratherthan_dashboard.charts.base import DEEP_FOIL, LIT
from ratherthan_dashboard.text import JOINER
from ratherthan_datasets import EXAMPLES

pytestmark = pytest.mark.slow

CREDIT = EXAMPLES["german-credit"]


@cache
def explainer(name):
    return EXAMPLES[name].explainer(EXAMPLES[name].train())


def test_sentence_pairs_and_bars_follow_the_row_and_the_foil(screen):
    why = explainer("penguins").why
    screen.open(example="penguins", row=0)
    screen.expect_answer(why(0))

    screen.select("foil", "Gentoo")
    screen.expect_answer(why(0, "Gentoo"))

    screen.press("row")
    screen.page.get_by_role("textbox", name="Search").fill("300")
    expect(screen.page.get_by_role("dialog")).to_contain_text("1 of 344 rows")
    screen.settle()
    screen.page.get_by_test_id("stDataFrame").click(position={"x": 300, "y": 50})
    expect(screen.keyed("row")).to_contain_text("penguin 300")
    screen.expect_answer(why(300, "Gentoo"))

    screen.select("foil", "Adelie")
    screen.expect_answer(why(300, "Adelie"))
    screen.press("next")
    screen.expect_answer(why(301, "Adelie"))

    # A choice redraws only part of the page, which must not fall back to an earlier row.
    reason = why(301, "Adelie").needed[0]
    screen.click_in_chart("bars_chart", reason.name)
    expect(screen.part("sentence", "witness")).to_have_text(
        reason.sentence(explainer("penguins").labels)
    )
    screen.expect_answer(why(301, "Adelie"))

    screen.page.go_back()
    screen.expect_answer(why(300, "Adelie"))


def test_a_choice_in_pairs_bars_or_graph_lights_the_others(screen):
    screen.open(example="tennis")
    lit_pairs = screen.page.locator(".rt-lit .rt-number")

    screen.part("contrast").nth(1).click()
    screen.expect_drawn("bars_chart", "rows", ["Wind", "Outlook"], lit=LIT)
    screen.expect_drawn("graph_chart", "contrasts", [1], lit=DEEP_FOIL)
    expect(screen.part("instead", "witness")).to_have_text(["rain", "strong"])

    screen.click_in_chart("bars_chart", "Humidity")
    expect(lit_pairs).to_have_text(["1"])
    screen.expect_drawn("graph_chart", "contrasts", [0], lit=DEEP_FOIL)
    expect(screen.part("subtitle", "witness")).to_have_text("Humidity: decides alone")

    screen.click_in_chart("graph_chart", re.compile("^2$"))
    expect(lit_pairs).to_have_text(["2"])
    screen.expect_drawn("bars_chart", "rows", ["Wind", "Outlook"], lit=LIT)

    screen.click_in_chart("bars_chart", "Wind")
    expect(screen.part("chip", "witness")).to_have_text(["Yes", "Yes", "No"])

    for key, column in (("bars_chart", "Outlook"), ("graph_chart", "Humidity")):
        screen.page.touchscreen.tap(*screen.spot_in_chart(key, column))
        expect(screen.part("subtitle", "witness")).to_contain_text(column)


def test_a_contrast_is_tried_and_explained_and_its_link_reopens_it(screen):
    credit = explainer("german-credit")
    answer = credit.why(CREDIT.first_row)
    screen.open()
    screen.expect_answer(answer)
    expect(screen.keyed("witness")).to_be_in_viewport(ratio=1)

    screen.press("try_best")
    expect(screen.part("chip", "draft")).to_have_text("approved")
    expect(screen.keyed("explain")).to_be_in_viewport()

    screen.press("explain")
    best = answer.contrasts[answer.best]
    edited = credit.why({**CREDIT.table().loc[CREDIT.first_row], **best.instead})
    screen.expect_answer(edited)
    expect(screen.part("headline")).to_be_in_viewport()

    screen.press("copy_link")
    expect(screen.keyed("copy_link")).to_have_text("Copied")
    link = screen.page.evaluate("navigator.clipboard.readText()")
    assert link == screen.page.url
    screen.visit(link)
    screen.expect_answer(edited)
    expect(screen.keyed("row")).to_contain_text("edited applicant")


def test_typing_a_value_rescores_and_reset_undoes_it(screen):
    screen.open(example="loan", model="rule")
    age = screen.keyed("field_0_loan").locator("input")
    age.fill("40")
    age.press("Enter")
    expect(screen.part("chip", "draft")).to_have_text("approved")
    screen.press("reset")
    expect(screen.part("chip", "draft")).to_have_text("declined")
    expect(age).to_have_value("18")


def test_awkward_names_are_drawn_as_they_are_written(screen):
    screen.open(example="awkward")
    expect(screen.part("column", "pairs")).to_have_text(NAMES[:6])
    expect(screen.part("instead", "pairs").first).to_have_text(OTHER)
    bars = screen.chart_text("bars_chart").filter(has_text=" = ")
    expect(bars).to_have_text([f"{name} = {OWN}" for name in NAMES])
    expect(screen.chart_text("graph_chart").filter(has_text=OWN)).to_contain_text(NAMES)
    expect(screen.keyed("row")).to_contain_text("*row* 0")

    fields = screen.keyed("fields").get_by_test_id("stWidgetLabel")
    expect(fields).to_have_count(len(NAMES))
    assert [label.replace(JOINER, "") for label in fields.all_text_contents()] == NAMES
    rendered = "a:not(.st-key-pages a), img, .katex"
    expect(screen.page.get_by_test_id("stMain").locator(rendered)).to_have_count(0)


def test_sixty_columns_fit_a_tablet(screen):
    screen.page.set_viewport_size({"width": 768, "height": 1024})
    screen.page.emulate_media(color_scheme="dark")
    screen.open(example="wide", model="logistic")
    main = screen.page.get_by_test_id("stMain")
    expect(main).to_have_css("color-scheme", "dark")
    # A chart takes its width a moment after it is drawn.
    fits = "main => main.scrollWidth <= main.clientWidth"
    screen.page.wait_for_function(fits, arg=main.element_handle())
    for key in ("bars_chart", "graph_chart"):
        expect(screen.chart_text(key).first).to_be_visible()
        frame = screen.keyed(key).bounding_box()
        boxes = screen.chart_text(key).evaluate_all(
            "all => all.map(text => text.getBoundingClientRect().toJSON())"
        )
        for place, box in enumerate(boxes):
            assert frame["x"] <= box["left"] < box["right"] <= frame["x"] + frame["width"]
            assert not any(overlap(box, other) for other in boxes[:place])


def overlap(box, other):
    across = box["left"] < other["right"] and other["left"] < box["right"]
    return across and box["top"] < other["bottom"] and other["top"] < box["bottom"]

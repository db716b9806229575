import re
from functools import cache
from html import unescape

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.odd_examples import NAMES, OTHER, OWN
from ratherthan import Explainer
from ratherthan_dashboard.charts.base import DEEP_FOIL, LIT
from ratherthan_dashboard.ui.components import ASSETS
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

    screen.keyed("foil").select_option(label="Gentoo")
    screen.expect_answer(why(0, "Gentoo"))

    screen.press("row")
    keys, rows = screen.page.keyboard, screen.keyed("rows").get_by_role("row")
    expect(screen.keyed("search")).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        keys.press(key)
    expect(rows.nth(1)).to_be_focused()
    keys.press("Enter")
    expect(screen.keyed("row")).to_have_text("penguin 1")
    screen.press("row")
    expect(screen.keyed("search")).to_be_focused()
    keys.type("penguin 300\n")
    expect(screen.keyed("row")).to_contain_text("penguin 300")
    screen.expect_answer(why(300, "Gentoo"))

    screen.keyed("foil").select_option(label="Adelie")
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


def test_a_choice_lights_the_other_cards_and_next_answers_without_the_server(screen):
    screen.open(example="tennis", row=4)
    screen.press("previous")  # so the next row is known, however slow the machine
    screen.expect_answer(explainer("tennis").why(3))
    lit_pairs = screen.page.locator(".rt-lit .rt-number")
    # From here on the server hears nothing.
    screen.page.evaluate("WebSocket.prototype.send = () => {}")
    screen.settle = lambda: None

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

    screen.press("next")
    expect(screen.part("headline")).to_have_text(explainer("tennis").why(4).headline())


def test_a_contrast_is_tried_and_explained_and_its_link_reopens_it(screen):
    credit = explainer("german-credit")
    answer = credit.why(CREDIT.first_row)
    screen.open(example="german-credit")
    screen.expect_answer(answer)

    screen.press("try_best")
    expect(screen.part("chip", "draft")).to_have_text("approved")
    expect(screen.keyed("explain")).to_be_in_viewport()
    assert answer.headline() in unescape(screen.download("download_report").read_text("utf-8"))
    screen.press("tables")
    for table, heading in (("ways", "contrast"), ("scores", "column")):
        assert heading in pd.read_csv(screen.download(f"download_{table}"))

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


def test_typed_values_are_rescored_and_an_emptied_one_returns(screen):
    screen.open(example="loan", model="rule")
    age, verdict = screen.keyed("field_0"), screen.part("chip", "draft")
    expect(age).to_be_hidden()
    screen.press("open_what_if")
    age.fill("40")
    age.press("Enter")
    expect(verdict).to_have_text("approved")
    for _ in range(2):  # the second time, the page has nothing new to draw
        age.fill("")
        age.press("Enter")
        expect(age).to_have_value("18")
    expect(verdict).to_have_text("declined")
    age.fill("-3")
    screen.press("explain")
    expect(screen.keyed("row")).to_have_text("edited applicant 0")
    expect(screen.part("caution").first).to_contain_text("Age is -3 years, outside the table")
    expect(age).to_be_visible()


def test_a_click_straight_after_a_choice_never_brings_the_old_answer_back(screen):
    page, trained = screen.page, CREDIT.train("logistic")
    screen.open(example="penguins")
    screen.select("example", CREDIT.title)
    screen.select("model", "Decision tree")
    expect(page).to_have_url(re.compile("example=german-credit&model=tree"))

    screen.select("model", "Logistic regression")
    screen.press("try_best")
    explainer = CREDIT.explainer(trained).with_rules(CREDIT.rules.with_arrows(CREDIT.arrows))
    expect(screen.part("headline")).to_have_text(explainer.why(CREDIT.first_row).headline())

    screen.press("cut_off")
    cut_off = page.get_by_role("spinbutton", name="Cut-off")
    cut_off.fill("40")
    cut_off.press("Enter")
    expect(screen.keyed("cut_off")).to_contain_text("Cut-off 40%")
    screen.settle()
    cut_off.fill("30")  # the popover is still open
    screen.keyed("try_best").click(delay=80)
    arguments = explainer.arguments | {"threshold": 0.3}
    answer = Explainer(**arguments).why(CREDIT.first_row)
    expect(screen.part("headline")).to_have_text(answer.headline())


def test_awkward_names_are_drawn_as_they_are_written(screen):
    screen.open(example="awkward")
    expect(screen.part("column", "pairs")).to_have_text(NAMES[:5])
    expect(screen.part("instead", "pairs").first).to_have_text(OTHER)
    bars = screen.chart_text("bars_chart").filter(has_text=" = ")
    expect(bars).to_have_text([f"{name} = {OWN}" for name in NAMES])
    expect(screen.chart_text("graph_chart").filter(has_text=OWN)).to_contain_text(NAMES)
    expect(screen.keyed("row")).to_contain_text("*row* 0")

    assert set(screen.keyed("fields").locator("label > span").all_text_contents()) == set(NAMES)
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


def test_the_newest_drawing_is_shown_in_whatever_order_streamlit_delivers_them(screen):
    deliver = """async (script) => {
      const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
      const { default: receive } = await import(url);
      const drawing = (words, sent) => ({
        mount: "page", sent, handled: 0, pieces: [`<div data-key="page">${words}</div>`],
        drawings: [{ markup: [0], figures: {} }],
      });
      receive({ data: drawing("The answer", 2) });
      receive({ data: { ...drawing("Searching", 1), library: [] }, parentElement: document.body });
    }"""
    screen.page.goto(f"{screen.address}/_stcore/health")
    screen.page.evaluate(deliver, (ASSETS / "live.js").read_text(encoding="utf-8"))
    expect(screen.keyed("page")).to_have_text("The answer")

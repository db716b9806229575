"""A table's causal graph, drawn on the Rules page and then followed on Why and Compare."""

import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD
from ratherthan import Rules

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 740}


def tags(screen, key="graph_chart"):
    return screen.chart_text(key).filter(has_text="FOLLOWS")


def test_an_arrow_is_added_refused_saved_and_removed(screen):
    page = screen.page
    page.goto(f"{screen.address}/rules?example=tennis")
    screen.keyed("card_link").wait_for(timeout=FIRST_LOAD)
    for cause, effect in (("Outlook", "Humidity"), ("Humidity", "Outlook")):
        screen.select("arrow_cause", cause)
        screen.select("arrow_effect", effect)
        screen.press("add_arrow")
        expect(screen.chart_text("arrows_chart")).to_have_text(["Outlook", "Humidity"])
    expect(screen.part("problem")).to_contain_text("Humidity → Outlook was not added")
    expect(screen.part("caution")).to_contain_text("Too few rows")
    saved = Rules().with_graph(screen.download("save_dot").read_bytes())
    assert saved.arrows == (("Outlook", "Humidity"),)

    screen.press("drop_arrow_0_1")
    expect(screen.keyed("arrows_chart")).to_have_count(0)
    expect(screen.keyed("changes")).to_have_count(0)


def test_a_choice_lights_the_graph_and_the_switch_sets_it_aside(screen):
    page, route = screen.page, screen.part("route")
    screen.open()
    expect(screen.keyed("card_graph")).to_contain_text("illustration")
    expect(tags(screen)).to_have_count(1)
    expect(route).to_contain_text("only through")
    screen.click_in_chart("graph_chart", "Checking account")
    expect(screen.part("subtitle", "witness")).to_contain_text("Checking account")
    expect(route).to_contain_text("directly")
    expect(tags(screen)).to_have_count(0)

    screen.keyed("changes").get_by_text("Columns change alone").click()
    expect(route).to_have_count(0)
    page.go_back()
    expect(route).to_have_count(1)

    page.set_viewport_size(PHONE)
    expect(screen.keyed("graph_lit_chart")).to_contain_text("CHANGED")
    expect(screen.keyed("graph_chart")).to_be_hidden()
    page.get_by_text("The whole graph").click()
    expect(screen.keyed("graph_chart")).to_be_visible()


def test_a_copied_difference_is_lit_where_the_sources_were_marked(screen):
    screen.visit(f"{screen.address}/compare?example=german-credit&changes=flow")
    expect(screen.keyed("graph_chart")).to_contain_text("SOURCE")
    screen.part("contrast", "to_surrogate").first.click()
    expect(screen.keyed("graph_chart")).to_contain_text("CHANGED")
    expect(screen.keyed("graph_chart")).not_to_contain_text("SOURCE")
    screen.press("edit_arrows")
    expect(screen.keyed("card_arrows")).to_contain_text("illustration")

import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD
from ratherthan import Rules

pytestmark = pytest.mark.slow


def test_rules_are_edited_saved_carried_by_a_link_and_relaxed(screen):
    page = screen.page
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto(f"{screen.address}/rules?example=tennis")
    screen.keyed("card_link").wait_for(timeout=FIRST_LOAD)
    for count, key in enumerate(("direction_1_tennis", "direction_2_tennis"), 1):
        screen.select(key, "Never")
        expect(screen.keyed("pages")).to_contain_text(f"Rules {count}")
    screen.press("values_0_tennis")
    screen.select("ranges_0_tennis", "rain")
    expect(screen.keyed("rule_lines")).to_contain_text("Outlook only becomes rain")
    expect(screen.keyed("ranges_0_tennis")).to_be_visible()
    screen.part("question").click()
    expect(screen.keyed("values_0_tennis")).to_contain_text("1 of 3")
    screen.press("undo_rules")
    expect(screen.keyed("rule_lines")).not_to_contain_text("Outlook")
    expect(screen.keyed("rule_lines")).to_contain_text("Wind never changes")
    page.get_by_label("Cost of Outlook").fill("7")
    with page.expect_download() as download:
        # A real click lasts long enough for the field to start a run of its own.
        screen.keyed("save_rules").get_by_role("button").click(delay=80)
    saved = Rules.load(download.value.path())
    assert (saved.fixed, saved.costs) == (("Humidity", "Wind"), {"Outlook": 7})

    page.goto(page.url.replace("/rules?", "/?"))
    expect(screen.part("headline", "card_answer")).to_contain_text("Humidity never changes")
    screen.press("relax_0")
    expect(screen.part("headline", "card_answer")).to_contain_text("Had Humidity been “high”")

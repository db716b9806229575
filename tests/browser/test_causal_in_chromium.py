import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD
from ratherthan import CausalModel

pytestmark = pytest.mark.slow


def test_a_cause_is_chosen_and_an_edited_model_is_saved_and_loaded(screen):
    page, headline = screen.page, screen.part("headline")
    page.goto(f"{screen.address}/causal?gallery=rocks")
    screen.part("footer").wait_for(timeout=FIRST_LOAD)
    screen.part("contrast").nth(1).click()
    expect(screen.keyed("card_worlds")).to_contain_text("If “Suzy hits” were false, with")
    expect(screen.chart_text("world_chart_1").filter(has_text="HELD")).to_have_count(1)

    screen.press("case")
    screen.select("context_0-0", "false")
    expect(headline).to_have_text("Because “Billy throws” is true.")
    page.keyboard.press("Escape")

    def write(equation):
        """Type over the last row's equation."""
        page.locator("[data-test-script-state=notRunning]").wait_for()
        page.get_by_test_id("stDataFrame").click(position={"x": 600, "y": 185})
        page.keyboard.press("Enter")
        page.locator("#portal textarea").fill(equation)
        page.keyboard.press("Enter")

    write("SH or wind")
    expect(screen.part("problem")).to_contain_text("Row 5: The equation of 'BS'")
    write("not SH")
    expect(headline).to_have_text("Because “Suzy throws” is false.")
    expect(screen.part("problem")).to_have_count(0)
    with page.expect_download() as download:
        screen.press("save")
    saved = download.value.path().read_bytes()
    assert CausalModel.from_json(saved).variables["BS"].equation == "not SH"

    screen.press("example_5-3")
    expect(headline).to_contain_text("the number of wings is 4 rather than 2")
    file = {"name": "mine.json", "mimeType": "application/json", "buffer": saved}
    page.locator("input[type=file]").set_input_files(file)
    expect(screen.part("story")).to_contain_text("mine")
    expect(headline).to_have_text("Because “Suzy throws” is false.")

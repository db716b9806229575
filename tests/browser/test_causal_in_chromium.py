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

    equation = page.get_by_label("Equation of variable 5")
    equation.fill("SH or wind")
    equation.press("Enter")
    expect(screen.part("problem")).to_contain_text("The equation of 'BS'")
    # Neither entry is ended by Enter.
    page.get_by_label("Name of the model").fill("Near miss")
    equation.fill("not SH")
    with page.expect_download() as download:
        screen.keyed("save").get_by_role("button").click(delay=80)
    saved = download.value.path().read_bytes()
    model = CausalModel.from_json(saved)
    assert (model.name, model.variables["BS"].equation) == ("Near miss", "not SH")
    expect(headline).to_have_text("Because “Suzy throws” is false.")

    screen.press("example_5-3")
    expect(headline).to_contain_text("the number of wings is 4 rather than 2")
    file = {"name": "mine.json", "mimeType": "application/json", "buffer": saved}
    page.locator("input[type=file]").set_input_files(file)
    expect(screen.part("story")).to_contain_text("Near miss (2)")
    expect(headline).to_have_text("Because “Suzy throws” is false.")

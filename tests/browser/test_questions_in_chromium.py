import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD

pytestmark = pytest.mark.slow


def test_a_question_is_filled_in_reopened_and_followed_to_the_why_page(screen):
    page, headline = screen.page, screen.part("headline")
    page.goto(f"{screen.address}/questions?example=tennis")
    screen.part("footer").wait_for(timeout=FIRST_LOAD)
    page.get_by_text("Does this never change?").click()
    expect(headline).to_contain_text("not every one leaves Humidity as it is")
    screen.select("column", "Wind")
    expect(headline).to_contain_text("Yes.")
    page.get_by_text("all ways", exact=True).click()
    expect(screen.part("instead").last).to_have_text("strong")
    page.reload()
    expect(headline).to_contain_text("not every one leaves Wind as it is")
    screen.press("open_0")
    expect(screen.keyed("row")).to_contain_text("edited day 3")
    expect(screen.part("question").first).to_contain_text("Why No rather than")

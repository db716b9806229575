"""Every page can be read: in both themes, and on a phone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD

pytestmark = pytest.mark.slow

FAINT_TEXT = Path(__file__).with_name("faint_text.js").read_text(encoding="utf-8")
PHONE = {"width": 360, "height": 740}
FITS = """() => [document.documentElement, document.querySelector("[data-testid=stMain]")]
  .every((each) => each.scrollWidth <= each.clientWidth)"""


def settle(page):
    page.locator(".rt-title").first.wait_for(timeout=FIRST_LOAD)
    page.locator("[data-test-script-state=notRunning]").wait_for(timeout=FIRST_LOAD)
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)


def test_text_stands_out_and_a_phone_need_not_scroll_sideways(screen):
    page, faint, themes = screen.page, {}, ["light", "dark"]
    page.goto(screen.address)
    settle(page)
    desktop, links = page.viewport_size, screen.keyed("pages").get_by_role("link")
    assert links.count() >= 7
    for link in links.all():
        name = link.inner_text().split()[0]
        link.click()
        expect(screen.keyed("page_here")).to_contain_text(name)
        for theme in themes:
            page.emulate_media(color_scheme=theme)
            expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", theme)
            settle(page)
            found = page.evaluate(FAINT_TEXT)
            assert found["judged"] > 15, name
            faint[name, theme] = found["faint"]
        themes.reverse()  # the next page starts in this theme, which saves a redrawing
        page.set_viewport_size(PHONE)
        page.wait_for_function(FITS)
        page.set_viewport_size(desktop)
    assert {where: texts for where, texts in faint.items() if texts} == {}


def test_the_checks_notice_faint_and_wide_text(screen):
    page = screen.page
    page.goto(f"{screen.address}/_stcore/health")
    page.set_viewport_size(PHONE)
    page.set_content(
        '<main data-testid="stMain" style="width: 500px; background: #333">'
        '<p style="color: white">clear</p><p style="color: #777">faint</p></main>'
    )
    assert page.evaluate(FAINT_TEXT) == {"faint": ["2.82: faint"], "judged": 2}
    assert not page.evaluate(FITS)

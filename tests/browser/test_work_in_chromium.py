"""Work outlasts a reload and Back, in one browser alone."""

from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD
from browser.test_own_files_in_chromium import upload
from dashboard.own_files import csv, people
from ratherthan import Rules
from ratherthan_dashboard.work.question import opening

pytestmark = pytest.mark.slow

KEEP_SOCKET = """WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); window.lastSocket = this; }
};"""


def link_of(page):
    return {key: value for key, (value,) in parse_qs(urlsplit(page.url).query).items()}


def test_uploads_and_an_audit_outlast_a_reload_for_this_browser_alone(screen):
    page = screen.page
    page.goto(f"{screen.address}/data")
    upload(screen, "card_table", "people.csv", csv(people(40)))
    screen.select("model_kind", "Decision tree")
    screen.press("train")
    expect(screen.keyed("go").get_by_role("button")).to_be_enabled(timeout=FIRST_LOAD)
    page.get_by_role("link", name="Audit").click()
    screen.press("run_audit")
    expect(screen.part("headline")).to_contain_text("of 40 decisions", timeout=FIRST_LOAD)
    page.add_init_script(KEEP_SOCKET)
    page.reload()
    expect(screen.part("headline")).to_contain_text("of 40 decisions")

    cookies = page.context.cookies()
    (key,) = [cookie for cookie in cookies if cookie["name"].startswith("ratherthan_work")]
    assert key["httpOnly"]
    assert key["value"] not in page.url + page.content()

    # To a server that has restarted, the browser's key is as unknown as a new one.
    page.context.clear_cookies(name=key["name"])
    page.evaluate("window.lastSocket.close()")
    expect(page.get_by_role("alert")).to_contain_text("the dashboard was restarted")
    expect(screen.keyed("card_missing_files")).to_be_visible()
    expect(screen.part("headline")).to_have_count(0)

    page.context.add_cookies(cookies)
    page.goto(f"{screen.address}/data")
    screen.press("forget")
    screen.press("drop")
    expect(screen.part("loaded")).to_have_count(0)


def test_each_back_leads_to_the_view_before_under_the_latest_rules(screen):
    page, first = screen.page, opening()
    page.goto(f"{screen.address}/?{urlencode(first.link())}")
    page.get_by_role("button", name="Next").click(timeout=FIRST_LOAD)
    page.wait_for_url(f"**row={first.row + 1}*")
    page.go_back()
    expect(screen.keyed("row")).to_contain_text(str(first.row))

    page.get_by_role("link", name="Rules").first.click()
    rules = Rules(fixed=["age"])
    file = {"name": "rules.toml", "mimeType": "text/plain", "buffer": rules.to_toml().encode()}
    screen.keyed("card_in_force").wait_for()
    screen.press("load_rules")
    page.locator("input[type=file]").set_input_files(file)
    page.wait_for_url("**rules=*")
    for path in ("/rules", "/"):
        page.go_back()
        page.wait_for_url(f"{screen.address}{path}?*rules=*")
        assert link_of(page) == first.under(rules).link()
    expect(page.get_by_text("Your latest rules hold here")).to_be_visible()


def test_saved_work_opens_in_another_browser(screen):
    page, asked = screen.page, opening("tennis").under(Rules(fixed=["Wind"]))
    screen.open(**asked.link() | {"row": 5})
    link, headline = page.url, screen.part("headline").inner_text()
    screen.press("saved_work")
    saved = screen.download("save_work")

    page.goto(f"{screen.address}/_stcore/health")
    page.context.clear_cookies()
    screen.open(example="loan")
    screen.press("saved_work")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(saved)
    expect(screen.part("headline")).to_have_text(headline)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page).to_have_url(link)

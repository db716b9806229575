import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.odd_examples import NAMES

pytestmark = pytest.mark.slow


def test_a_downloaded_report_opens_offline_and_saved_work_comes_back(screen, chromium, tmp_path):
    page = screen.page

    def download(button, name, within=page):
        with page.expect_download() as started:
            within.get_by_role("button", name=button).click()
        started.value.save_as(tmp_path / name)
        return tmp_path / name

    screen.open(example="awkward", row=0)
    headline = screen.part("headline").inner_text()
    labels = screen.chart_text("bars_chart").filter(has_text=" = ").all_text_contents()
    report, notice = download("Report", "report.html"), download("Notice", "notice.html")
    screen.press("tables")
    assert pd.read_csv(screen.download("download_ways"))["column"].nunique() == len(labels)
    page.keyboard.press("Escape")

    screen.press("row")
    rows = pd.read_csv(download("CSV", "rows.csv", page.get_by_role("dialog")))
    assert (len(rows), rows.columns[-len(NAMES) :].tolist()) == (2 ** len(NAMES), NAMES)
    screen.press("close_picker")

    offline, asked, problems = chromium.browser.new_context(offline=True).new_page(), [], []
    offline.on("request", lambda request: asked.append(request.url))
    offline.on("pageerror", lambda error: problems.append(error))
    offline.on("console", lambda message: problems.append(message.text))
    offline.goto(report.as_uri())
    expect(offline.locator(".rt-headline")).to_have_text(headline)
    bars = offline.locator("figure").first.locator(".textpoint text")
    expect(bars.filter(has_text=" = ")).to_have_text(labels)
    expect(offline.locator("figure .main-svg .scatterlayer")).to_have_count(2)
    assert offline.pdf().startswith(b"%PDF")
    offline.goto(notice.as_uri())
    expect(offline.get_by_role("listitem").first).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", offline.pdf(format="A4"))) == 1
    offline.context.close()
    assert (asked, problems) == ([report.as_uri(), notice.as_uri()], [])

    screen.press("saved_work")
    saved = download("Save my work", "work.json")
    screen.open(example="tennis")
    screen.press("saved_work")
    page.get_by_role("dialog").locator("input[type=file]").set_input_files(saved)
    expect(screen.part("headline")).to_have_text(headline)
    expect(page.get_by_role("dialog")).to_have_count(0)

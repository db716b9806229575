import re
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

from browser.screen import FIRST_LOAD
from ratherthan.audit import Summary
from ratherthan.audit.tallies import TIERS
from ratherthan_datasets import EXAMPLES

pytestmark = pytest.mark.slow


def test_an_audit_runs_downloads_and_leads_from_a_bar_to_a_rows_answer(screen):
    tennis, page = EXAMPLES["tennis"], screen.page
    explainer = tennis.explainer(tennis.train())
    frame = explainer.audit()
    page.goto(f"{screen.address}/audit?{urlencode({'example': 'tennis'})}")
    screen.part("footer").wait_for(timeout=FIRST_LOAD)
    screen.keyed("where").get_by_role("textbox").fill("Wind in ('weak', 'strong')")
    # As slow as a hand, so that leaving the field and the click are two runs.
    screen.keyed("run_audit").get_by_role("button").click(delay=80)
    expect(screen.part("headline")).to_have_text(Summary(explainer, frame).headline())
    expect(screen.keyed("audit_progress")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert pd.read_csv(download.value.path())["contrast"].tolist() == frame["contrast"].tolist()

    page.get_by_text("All that are needed").click()
    # The first two traces lie behind the labels and the bars. The third is the first tier.
    chart = screen.keyed("columns_chart_0")
    x, y = screen.centre(chart.locator(".barlayer .trace").nth(2).locator(".point").first)
    page.mouse.move(x - 1, y)
    chart.locator(".hovertext").wait_for()
    page.mouse.click(x, y)
    rows = frame.index[frame["x_resp:Outlook"] == 1]
    expect(page.get_by_role("dialog")).to_contain_text(f"Outlook · {TIERS[0]}")
    expect(page.get_by_role("dialog")).to_contain_text(f"{len(rows)} rows.")
    screen.keyed("rows").get_by_role("row").nth(1).click()
    expect(screen.keyed("row")).to_contain_text(f"day {rows[1]}")
    screen.expect_answer(explainer.why(rows[1]))

    page.go_back()
    expect(screen.keyed("where").get_by_role("textbox")).to_have_value("Wind in ('weak', 'strong')")
    expect(screen.part("headline")).to_have_text(Summary(explainer, frame).headline())
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_running_audit_is_found_again_and_cancelled(screen):
    page, progress = screen.page, screen.keyed("audit_progress")
    page.goto(f"{screen.address}/audit?example=slow&model=rule&sample=all")
    screen.part("footer").wait_for(timeout=FIRST_LOAD)
    screen.press("run_audit")
    expect(progress).to_contain_text("Cancel")

    page.goto(f"{screen.address}/audit?example=tennis")
    expect(screen.keyed("card_audit_waiting")).to_contain_text("is still running")
    screen.press("show_audit")
    expect(page).to_have_url(re.compile("example=slow&model=rule.*sample=all"))
    progress.get_by_role("button", name="Cancel").click()
    expect(progress).to_contain_text(re.compile(r"Stopped at \d+ of 2,187"))
    expect(screen.keyed("continue_audit")).to_be_visible()

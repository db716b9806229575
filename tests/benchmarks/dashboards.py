"""Start-up and clicks in headless Chromium: ours, a bare Streamlit page and two peers."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from parts import Section, Target
from playwright.sync_api import sync_playwright
from report import table

OTHERS = str(Path(__file__).with_name("dashboards_others.py"))
OURS, FLOOR, SHAPASH, EXPLAINER = "ratherthan", "Floor", "shapash", "explainerdashboard"
# The slow ones run less often, to keep the whole within three minutes.
TURNS = [OURS, FLOOR, SHAPASH, FLOOR, OURS, EXPLAINER, OURS, FLOOR, SHAPASH, FLOOR, OURS]
CLICKS, PATIENCE = 3, 120
VIEWPORT = {"width": 1440, "height": 900}
BROWSER = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    "--disable-software-rasterizer",
]
# As ours has them, so that the floor is not slowed by work that ours leaves out.
STREAMLIT = [
    "streamlit",
    "run",
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
    "--runner.postScriptGC=false",
]
BUSY = (
    "[data-test-script-state]:not([data-test-script-state=notRunning]), [data-dash-is-loading=true]"
)
CHART = ".js-plotly-plot .trace"
NEXT, HEADLINE, ANSWER = "[data-key=next]", ".rt-headline", "[data-key=card_answer]"
# Why and Compare are whole while their run goes on to work out other rows.
OUR_PAGE, AWAITED = "[data-key=page]", ".rt-live[aria-busy=true], .rt-awaited"

# Runs in the page, after `action`: when the answer first changes, and when the charts and the
# whole page last do. It ends once nothing has happened for a while.
WATCH = """async ([answer, charts, whole, busy, running]) => {
  const all = (part) => [...document.querySelectorAll(part)];
  const words = (part) => all(part).map((each) => each.textContent).join();
  // Streamlit keeps a replaced chart, unseen, until its run ends. Ours are drawn in place.
  const fresh = (each) => each.closest(whole) || !each.closest("[data-stale=true]");
  const plotted = () => all(charts).filter(fresh).map((each) => each.textContent).join();
  const at = {};
  let [before, drawn, start, now] = [words(answer), plotted(), Date.now(), Date.now()];
  let shown = words(whole);
  const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
  const rest = async () => {
    do await sleep(300); while (all(running).length);
  };
  const press = async (part) => {
    let button;
    await rest();
    while (!(button = all(part).find((each) => each.offsetParent))) {
      if (Date.now() - start > 30000) throw Error(`No ${part}`);
      await sleep(300);
    }
    [before, drawn, shown, start] = [words(answer), plotted(), words(whole), Date.now()];
    button.click();
  };
  ACTION;
  while (!at.answer || now - at.page < 300) {
    await sleep(10);
    now = Date.now();
    if (now - start > 30000) throw Error(`No answer in ${answer}`);
    if (!at.answer && words(answer) !== before) at.answer = at.page = now;
    if (drawn !== (drawn = plotted())) at.charts = at.page = now;
    if (shown !== (shown = words(whole)) || all(busy).length) at.page = now;
  }
  await rest();
  return [at.answer, at.charts ?? at.answer, at.page].map((time) => (time - start) / 1000);
}"""
# Dash notices a typed value only through the input's own setter.
TYPE_ROW = """
  const box = document.querySelector("#index_id");
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")
    .set.call(box, (window.row = (window.row ?? 0) + 1));
  box.dispatchEvent(new Event("input", {bubbles: true}));
  await new Promise((wake) => setTimeout(wake));
  box.dispatchEvent(new KeyboardEvent("keyup", {key: "Enter", bubbles: true}))"""


class Click(NamedTuple):
    """A script that asks something new, and the parts of the page that then change."""

    action: str
    answer: str = ANSWER
    charts: str = ".js-plotly-plot"
    busy: str = BUSY

    def seconds(self, page):
        parts = [self.answer, self.charts, OUR_PAGE, self.busy, BUSY]
        return page.evaluate(WATCH.replace("ACTION", self.action), parts)


def press(button):
    return f"await press({button!r})"


def ours(action, answer=ANSWER):
    return Click(action, answer, busy=AWAITED)


# Each time a row that is beside none of those before, so that nothing was worked out ahead.
PICK_ROW = f"""
  {press("[data-key=row]")};
  window.line = (window.line ?? 0) + 5;
  await press(`dialog [data-pick="${{window.line}}"]`)"""
SWITCH_ROW = {
    OURS: ours(press(NEXT)),
    FLOOR: Click(press("[data-testid=stButton] button"), "h1"),
    SHAPASH: Click(TYPE_ROW, "#detail_feature", "#detail_feature"),
    EXPLAINER: Click(press("[id^=random-index-clas-button]"), "[id^=contributions-graph]"),
}
NEXT_ROW = "Compare, next row"
ANY_ROW = {page: f"{page}, any other row" for page in ("Why", "Compare")}
# Each page's link, and the clicks to time there.
PAGES = {
    "": {
        ANY_ROW["Why"]: ours(PICK_ROW),
        "Why, another way": ours(
            press("[data-key=pairs] [aria-pressed=false]"), "[data-key=witness]"
        ),
    },
    "compare": {
        NEXT_ROW: ours(press(NEXT)),
        ANY_ROW["Compare"]: ours(PICK_ROW),
        "Compare, a switch": ours(press("[role=switch]"), "[data-key=draft]"),
    },
    "?example=german-credit": {
        "Why without the graph, next row": ours(press(NEXT)),
        "Why without the graph, any other row": ours(PICK_ROW),
    },
    "?example=german-credit&model=network": {"Why, a network, any other row": ours(PICK_ROW)},
    "?example=credit-score": {"Why, a score, any other row": ours(PICK_ROW)},
    "compare?compare=models": {"Compare two models, next row": ours(press(NEXT))},
    "questions": {"Questions, next row": Click(press(NEXT), "[data-testid=stMain]")},
    "causal?gallery=rocks": {
        "Causal models, another cause": Click(
            press(".rt-contrast:not([aria-pressed=true])"), ".st-key-card_worlds"
        )
    },
}


def measure(options):
    names = [OURS, FLOOR, *([SHAPASH, EXPLAINER] if options.dashboard_peers else [])]
    turns = [name for name in (names if options.quick else TURNS) if name in names]
    clicks = 1 if options.quick else CLICKS
    starts, switches = defaultdict(list), defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER)
        for turn, name in enumerate(turns):
            with opened(browser, name, options.dashboard_peers) as (page, address, began):
                starts[name].append(arrival(page, began, HEADLINE if name == OURS else CHART))
                if name == EXPLAINER:
                    page.locator(".tab", has_text="Individual Predictions").click()
                SWITCH_ROW[name].seconds(page)  # the first click may load more scripts
                switches[name] += [SWITCH_ROW[name].seconds(page) for _ in range(clicks)]
                print(name, starts[name][-1], switches[name][-clicks:], flush=True)
                if turn == 0:
                    pages = other_pages(page, address, clicks)
    return section(medians(starts), medians(switches), medians(pages))


@contextmanager
def opened(browser, name, peers):
    """Run a dashboard, and open it in a tab with an empty cache as soon as it listens."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = {
        OURS: ["-m", "ratherthan_dashboard", "--no-browser", f"--port={port}"],
        FLOOR: ["-m", *STREAMLIT, f"--server.port={port}", OTHERS, "floor", "0"],
    }.get(name, [OTHERS, name, str(port)])
    python = sys.executable if name in (OURS, FLOOR) else peers
    # Installs are byte-compiled.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with browser.new_page(viewport=VIEWPORT) as page:
        page.set_default_timeout(1000 * PATIENCE)
        began = time.monotonic()
        with subprocess.Popen([python, *command], env=environment, **quiet) as server:
            try:
                while not is_listening(port):
                    if server.poll() is not None or time.monotonic() > began + PATIENCE:
                        raise RuntimeError(f"This did not start: {' '.join(server.args)}")
                    time.sleep(0.02)
                page.goto(address := f"http://127.0.0.1:{port}", wait_until="commit")
                yield page, address, began
            finally:
                server.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def arrival(page, began, answer, chart=CHART):
    """Return the seconds to the answer, to the first chart and to the whole page."""
    seconds = []
    busy = AWAITED if answer == HEADLINE else BUSY
    for part, count in ((answer, "> 0"), (chart, "> 0"), (busy, "== 0")):
        page.wait_for_function(f"document.querySelectorAll({part!r}).length {count}", polling=20)
        seconds.append(time.monotonic() - began)
    return seconds


def other_pages(page, address, count):
    times = {}
    for link, clicks in PAGES.items():
        page.goto(f"{address}/{link}")
        arrival(page, 0, HEADLINE, ".rt-footer")
        for title, click in clicks.items():
            times[title] = [click.seconds(page) for _ in range(count + 1)][1:]
    page.goto(f"{address}/audit?example=penguins")
    arrival(page, 0, ".st-key-run_audit", ".rt-footer")
    run = Click(press(".st-key-run_audit button"), HEADLINE)
    return times | {"Audit, all 344 penguins": [run.seconds(page)]}


def medians(times):
    return {name: [*map(median, zip(*runs, strict=True))] for name, runs in times.items()}


def section(starts, switches, pages):
    def tabled(first, times, headings):
        cells = {name: (f"{each:.2f}" for each in seconds) for name, seconds in times.items()}
        return table({n: dict(zip(headings, c, strict=True)) for n, c in cells.items()}, first)

    def against(times, ours, name=FLOOR):
        return times[OURS][ours] / times[name][1]

    start, chart = against(starts, 0), against(starts, 1)
    lead = against(starts, 0, SHAPASH) if SHAPASH in starts else None
    markdown = [
        "German credit and its 100-tree forest, under the opening screen's causal graph, "
        "in headless Chromium with an empty cache; the "
        "dashboards take turns. The floor is a bare Streamlit page that trains the forest and "
        "draws two charts. Median seconds. Our answer is its sentence. Our whole page includes the "
        "advice, but not the rows that are then worked out ahead. Every click waits for a page at "
        "rest. The others' answer at the start is their first chart.",
        tabled("From the command", starts, ("Answer", "First chart", "Whole page")),
        tabled("Switch row", switches, ("Answer", "Charts", "Whole page")),
        tabled("Other clicks", pages, ("Answer", "Charts", "Whole page")),
    ]
    targets = (
        Target(
            "Command to first answer",
            "within 1.2x the floor",
            f"{start:.2f}x; {chart:.2f}x to the first chart",
            start <= 1.2,
        ),
        Target(
            "Command to first answer",
            "ahead of shapash",
            f"{lead:.2f}x its time" if lead else "not measured",
            lead and lead < 1,
        ),
        *click_targets(switches, pages),
    )
    return Section("\n\n".join(markdown), targets)


def click_targets(switches, pages):
    floor, shapash = switches[FLOOR][1], switches.get(SHAPASH)
    for page, seconds in (("Why", switches[OURS]), ("Compare", pages[NEXT_ROW])):
        ratio = seconds[1] / floor
        found = f"{ratio:.2f}x to both charts"
        yield Target(f"Next row, on {page}", "within 1.5x the floor", found, ratio <= 1.5)
    for page, title in ANY_ROW.items():
        ratio = shapash and pages[title][2] / shapash[2]
        found = f"{ratio:.2f}x its time to the whole page" if ratio else "not measured"
        yield Target(
            f"Any other row, on {page}", "half of shapash's time", found, ratio and ratio <= 0.5
        )

"""Time a first run ever, with nothing compiled, against a later one."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from unittest.mock import patch

from dashboards import BROWSER, HEADLINE, OURS, PATIENCE, opened
from parts import Section, Target
from playwright.sync_api import sync_playwright
from report import Ratio, number, table

COMMAND = [sys.executable, "-m", "ratherthan_dashboard"]
WHY = [*COMMAND, "why", "--example", "german-credit", "--row", "528"]
WHOLE_ANSWER = "[data-key=card_answer]"
WAY, PROOF = "Dashboard, to a way that the model confirms", "`ratherthan why`, to a proved answer"
GOALS = {WAY: 2, PROOF: 8}


def measure(options):
    if options.quick:
        return Section("Not run, as it cannot be made quick.")
    with nothing_compiled():
        times = {PROOF: (seconds_of(WHY), seconds_of(WHY))}
    with nothing_compiled():
        times["`ratherthan prepare`"] = [seconds_of([*COMMAND, "prepare"]) for _ in range(2)]
        later = dashboard_seconds()
    with nothing_compiled():
        first = dashboard_seconds()
    times[WAY], times["Dashboard, to the proved answer"] = zip(first, later, strict=True)

    lines, targets = {}, []
    for name, (first, later) in times.items():
        ratio = Ratio(first / later)
        lines[name] = {"First, s": number(first), "Later, s": number(later), "Ratio": ratio}
        if most := GOALS.get(name):
            goal = f"a first run within {most}x a later one"
            targets.append(Target(name, goal, str(ratio), ratio.value <= most))
    method = "One run of each, on German credit and its forest, from an empty `NUMBA_CACHE_DIR`."
    return Section(f"{method}\n\n{table(lines, 'From the command')}", tuple(targets))


@contextmanager
def nothing_compiled():
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache,
        patch.dict(os.environ, NUMBA_CACHE_DIR=cache),
    ):
        yield


def seconds_of(command):
    began = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - began


def dashboard_seconds():
    """Return the seconds to the first sentence, and to the whole answer."""
    seconds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER)
        with opened(browser, OURS, None) as (page, _, began):
            for part in (HEADLINE, WHOLE_ANSWER):
                page.wait_for_selector(part, timeout=3000 * PATIENCE)
                seconds.append(time.monotonic() - began)
    return seconds

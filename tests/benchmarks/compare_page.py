"""Time clicks in a running dashboard: `python tests/benchmarks/compare_page.py ADDRESS`."""

import shutil
import sys
from statistics import median

from playwright.sync_api import sync_playwright

CLICKS = 8
NEXT, SWITCH = ".st-key-next button", "[role=switch]"
# The link, what is clicked, and the part of the page whose text then changes.
CASES = {
    "Why, next row": ("?example=german-credit", NEXT, ".st-key-card_answer"),
    "Two rows, next row": ("compare?example=german-credit", NEXT, ".st-key-card_answer"),
    "Two rows, a switch": ("compare?example=german-credit", SWITCH, ".st-key-draft"),
    "Two models, next row": ("compare?compare=models", NEXT, ".st-key-card_answer"),
}
# Runs in the page: milliseconds until the part changes, and until the whole page is drawn.
CLICK = """async ([button, part]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const words = () => document.querySelector(part)?.textContent;
  const [before, start] = [words(), performance.now()];
  [...document.querySelectorAll(button)].find((each) => each.offsetParent).click();
  while (words() === before) await frame();
  const answered = performance.now() - start;
  while (!document.querySelector("[data-test-script-state=notRunning]")) await frame();
  await frame();
  return [answered, performance.now() - start];
}"""


def main(address):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1440, "height": 900})
        for name, (link, *selectors) in CASES.items():
            page.goto(f"{address}/{link}")
            page.locator(".js-plotly-plot").first.wait_for(timeout=300_000)
            times = []
            for _ in range(CLICKS):
                page.wait_for_timeout(500)
                times.append(page.evaluate(CLICK, selectors))
            answered, drawn = map(median, zip(*times, strict=True))
            print(f"{name}: answer in {answered:.0f} ms, whole page in {drawn:.0f} ms", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])

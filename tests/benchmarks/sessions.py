"""Browser sessions at once on one server: no error, no wrong answer, and memory that levels off."""

import asyncio
import random
import shutil
import socket
import sys
import tempfile
import time
from functools import cache
from statistics import median, quantiles
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
from dashboards import BROWSER, VIEWPORT, is_listening
from parts import Section, Target
from playwright.async_api import Error, async_playwright
from report import table

from ratherthan import Explainer
from ratherthan.training import KINDS, train
from ratherthan_datasets import EXAMPLES

SESSIONS, SECONDS, PATIENCE = 10, 240, 120
# One a session, in turn. A number stands for a table of that session's own.
SUBJECTS = ["german-credit", 1, "german-credit", 2, "penguins", 3, "german-credit", 4, "penguins"]
MODELS = ["forest", "logistic"]
ROWS = 300
# Of the steps: the share that change the model, and that move on before the page is whole.
NEW_MODEL, HURRIED = 0.15, 0.3
# Memory has levelled off if the last third's peak is within this of the middle third's.
LEVEL = 1.05
IDLE = "[data-test-script-state=notRunning]"
PROBLEMS = "[data-testid=stException], [data-testid=stAlert], .rt-problem"
# The server writes the address, so once it has changed the run that answers is under way.
IS_ASKED = """([key, value]) => new URLSearchParams(location.search).get(key) === value"""
IS_NAMED = """(name) => document.querySelector("[data-key=row]")?.textContent === name"""
READ = """(problems) => {
  const words = (part) => [...document.querySelectorAll(part)].map((each) => each.textContent);
  const [headline, sure] = [".rt-headline", "[data-key=card_answer] .rt-how-sure"].map(words);
  return [headline.join(), sure.join(), document.body.textContent, words(problems)];
}"""


class Shown(NamedTuple):
    """What a session asked, and what its page then said."""

    subject: str | int
    model: str
    row: int
    headline: str
    assurance: str
    seconds: float


def own_table(number):
    """Tables of one shape and file name. Their values differ, and one column's name."""
    draw = np.random.default_rng(number)
    hours, age = draw.integers(10, 60, ROWS), draw.integers(18, 70, ROWS)
    job = draw.choice(["clerk", "nurse", "driver"], ROWS)
    earns = hours + age / 2 + 15 * (job == "nurse") > 55 + number
    columns = {mark(number): hours, "age": age, "job": job}
    return pd.DataFrame(columns).assign(income=np.where(earns, "high", "low"))


def mark(number):
    return f"hours at firm {number}"


@cache
def explainer(subject, model):
    if isinstance(subject, int):
        return Explainer(train(own_table(subject), "income", model).model, own_table(subject))
    example = EXAMPLES[subject]
    return Explainer(example.train(model).model, example.table(), example.rules)


class Visitor:
    """One browser, which keeps its own account of what it has asked."""

    def __init__(self, page, number):
        self.page, self.draw = page, random.Random(number)
        self.subject = SUBJECTS[number % len(SUBJECTS)]
        self.is_own = isinstance(self.subject, int)
        # Sessions on one example start close together, so that they share answers.
        self.model, self.row = MODELS[0], 0 if self.is_own else number // 2
        self.shown, self.faults, self.hurried = [], [], 0
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: self.fault(f"the browser raised {error}"))

    async def visit(self, address, ends_at):
        try:
            await self.arrive(address)
            while time.monotonic() < ends_at or len(self.shown) < 2:
                began = time.monotonic()
                await (self.change_model() if self.draw.random() < NEW_MODEL else self.step())
                if self.draw.random() < HURRIED:
                    self.hurried += 1
                    await self.step()
                await self.read(began)
        except Error as error:
            self.fault(f"the page did not go on: {error.message.splitlines()[0]}")

    async def arrive(self, address):
        if self.is_own:
            await self.page.goto(f"{address}/data")
            content = own_table(self.subject).to_csv(index=False).encode()
            file = {"name": "staff.csv", "mimeType": "text/csv", "buffer": content}
            await self.page.set_input_files(".st-key-card_table input[type=file]", file)
            await self.train()
        else:
            await self.page.goto(
                f"{address}/?example={self.subject}&model={self.model}&row={self.row}"
            )
        await self.until_named()

    async def step(self):
        step = -1 if self.row and self.draw.random() < 0.2 else 1
        self.row += step
        await self.press("next" if step > 0 else "previous")
        await self.until_named()

    async def change_model(self):
        self.model = MODELS[1 - MODELS.index(self.model)]
        if self.is_own:
            self.row = 0
            await self.page.get_by_role("link", name="Data and model").click()
            await self.train()
        else:
            await self.select("model", EXAMPLES[self.subject].models[self.model])
            await self.page.wait_for_function(IS_ASKED, arg=["model", self.model], polling=50)
        await self.until_named()

    async def train(self):
        await self.select("model_kind", KINDS[self.model])
        await self.press("train")
        trained = self.page.locator(".st-key-card_model .rt-loaded", has_text=KINDS[self.model])
        await trained.wait_for()
        await self.page.wait_for_selector(IDLE)
        await self.press("go")

    async def select(self, key, option):
        await self.page.locator(f".st-key-{key}").get_by_role("combobox").click()
        await self.page.get_by_role("option", name=option, exact=True).click()

    async def press(self, key):
        buttons = f"button[data-key={key}], .st-key-{key} button:visible"
        await self.page.locator(buttons).first.dispatch_event("click")

    async def until_named(self):
        noun = "row" if self.is_own else EXAMPLES[self.subject].row_noun
        await self.page.wait_for_function(IS_NAMED, arg=f"{noun} {self.row}", polling=50)

    async def read(self, began):
        # Next shows a row that was drawn ahead before the server has begun its run.
        await self.page.wait_for_function(IS_ASKED, arg=["row", str(self.row)], polling=50)
        await self.page.wait_for_selector(IDLE)
        headline, assurance, words, problems = await self.page.evaluate(READ, PROBLEMS)
        asked = self.subject, self.model, self.row
        self.shown.append(Shown(*asked, headline, assurance, time.monotonic() - began))
        for problem in problems:
            self.fault(f"the page said {problem!r}")
        for other in SUBJECTS:
            if isinstance(other, int) and other != self.subject and mark(other) in words:
                self.fault(f"the page showed another session's column, {mark(other)!r}")

    def fault(self, words):
        self.faults.append(f"Sessions, {self.subject}/{self.model}, row {self.row}: {words}")


def measure(options):
    count, seconds = (2, 10) if options.quick else (SESSIONS, SECONDS)
    return held(count, seconds)


def held(count, seconds):
    """Run the server and its visitors, then check what they were shown."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "ratherthan_dashboard", "--no-browser", f"--port={port}"]
    with tempfile.TemporaryFile("w+") as log:
        with psutil.Popen(command, stdout=log, stderr=log) as server:
            try:
                give_up = time.monotonic() + PATIENCE
                while not is_listening(port):
                    if server.poll() is not None or time.monotonic() > give_up:
                        raise RuntimeError("The dashboard did not start.")
                    time.sleep(0.1)
                visitors, memory = asyncio.run(crowd(server, port, count, seconds))
            finally:
                server.kill()
        log.seek(0)
        complaints = [line.strip() for line in log if line.strip() and f":{port}" not in line]
    shown = [each for visitor in visitors for each in visitor.shown]
    faults = [fault for visitor in visitors for fault in visitor.faults]
    faults += [f"Sessions: the server logged {line!r}" for line in complaints[-3:]]
    faults += filter(None, map(fault_in, shown))
    return section(visitors, shown, memory, seconds, faults)


async def crowd(server, port, count, seconds):
    """Return the visitors, and the server's megabytes once a second."""
    async with async_playwright() as playwright:
        path = shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=path, args=BROWSER)
        # Each has its own cookies, as tabs of one browser share their work.
        pages = [await browser.new_page(viewport=VIEWPORT) for _ in range(count)]
        visitors = [Visitor(page, number) for number, page in enumerate(pages)]
        address, ends_at = f"http://127.0.0.1:{port}", time.monotonic() + seconds
        visits = asyncio.gather(*(visitor.visit(address, ends_at) for visitor in visitors))
        memory = []
        while not visits.done():
            memory.append(server.memory_info().rss / 1e6)
            await asyncio.wait([visits], timeout=1)
        await visits
        await browser.close()
    return visitors, memory


@cache
def answer_to(subject, model, row):
    return explainer(subject, model).why(row, budget=PATIENCE)


def fault_in(shown):
    """Ask the same here. The page must have said the same, or that its time ran out."""
    answer = answer_to(*shown[:3])
    said = shown.headline, shown.assurance
    if said == (answer.headline(), answer.assurance()) or "Time ran out" in shown.assurance:
        return None
    return f"Sessions, {shown[:3]}: {shown.headline!r} in place of {answer.headline()!r}"


def section(visitors, shown, memory, seconds, faults):
    first, middle, last = (third.max() for third in np.array_split(np.array(memory), 3))
    waits = [each.seconds for each in shown]
    figures = {
        "Answers shown": len(shown),
        "Of those, proved": sum(each.assurance.startswith("Proved") for each in shown),
        "Pages left before they were whole": sum(visitor.hurried for visitor in visitors),
        "Errors and wrong answers": len(faults),
        "Seconds to a whole page, median": f"{median(waits):.1f}" if waits else "",
        "95th percentile": f"{quantiles(waits, n=20)[-1]:.1f}" if len(waits) > 1 else "",
        "Server's peak MB in each third of the run": f"{first:.0f}, {middle:.0f}, {last:.0f}",
    }
    method = (
        f"{len(visitors)} visitors in headless Chromium change rows and models without a pause for "
        f"{seconds} seconds, on the cores that the server has too. Of them, "
        f"{sum(visitor.is_own for visitor in visitors)} upload a table of their own and train on "
        "it, and the rest share examples. Each answer that had time to finish is then checked "
        "through Python."
    )
    lines = {name: {"Figure": figure} for name, figure in figures.items()}
    what = f"{len(visitors)} sessions at once"
    targets = (
        Target(
            what,
            "no error, and no answer from another's data",
            f"{len(faults)} in {len(shown)} answers",
            not faults,
        ),
        Target(
            what,
            "memory levels off",
            f"{last / middle - 1:+.1%} from the middle third to the last",
            bool(last <= LEVEL * middle),
        ),
    )
    return Section(f"{method}\n\n{table(lines, 'Measure')}", targets, tuple(faults))

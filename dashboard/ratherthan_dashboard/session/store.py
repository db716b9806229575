"""Every browser's work, in the server's memory alone, and the limits that bound it."""

import gc
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum

from ratherthan_dashboard.server import allocator
from ratherthan_dashboard.work.browser_work import BrowserWork

IDLE_HOURS = 8
MOST_BROWSERS = 1000
# Browsers that hold tables, models or an audit, and the bytes of those.
MOST_LARGE = 50
MOST_BYTES = 4 * 10**9
# The latest tabs of a browser, which are told at once when its work goes.
MOST_TABS = 20
KEPT_LOSSES = 10_000
SWEEP_SECONDS = 10


class Loss(Enum):
    """Why a browser's work is gone."""

    IDLE = "idle"
    NO_ROOM = "no room"
    RESTART = "restart"


@dataclass(eq=False)
class Browser:
    """A browser's work. `tabs` has, for each tab, a function that draws its page again."""

    work: BrowserWork = field(default_factory=BrowserWork)
    loss: Loss | None = None  # of earlier work, until the visitor has seen that
    last_used: float = 0.0
    tabs: dict[str, Callable[[], None]] = field(default_factory=dict)

    def add_tab(self, tab: str, redraw: Callable[[], None]) -> None:
        self.tabs = dict([*(self.tabs | {tab: redraw}).items()][-MOST_TABS:])

    def replace_work(self, work: BrowserWork) -> None:
        """Let go of the present work. Pages hold parts of it, until they are drawn again."""
        old, self.work = self.work, work
        if old.audit is not None and old.audit is not work.audit:
            old.audit.cancel()
        if old.is_large:
            for redraw in self.tabs.values():
                redraw()


class WorkStore:
    """The browsers by their keys. Several threads may use it at once."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        # Wall time, since a monotonic clock stands still while a laptop sleeps.
        self._clock = clock
        self._browsers: dict[str, Browser] = {}
        self._losses: dict[str, Loss] = {}
        self._lock = threading.RLock()

    def open(self, key: str, *, had_work: bool = False) -> Browser:
        """Return a browser, and count that as a use. `had_work` is what it says of itself."""
        with self._lock:
            if (browser := self._browsers.get(key)) is None:
                loss = self._losses.pop(key, Loss.RESTART if had_work else None)
                browser = self._browsers[key] = Browser(loss=loss)
            browser.last_used = self._clock()
            return browser

    def sweep(self) -> bool:
        """Drop idle work, then the least recent until the rest fits. Say whether any was large."""
        with self._lock:
            now, browsers = self._clock(), self._browsers
            for browser in browsers.values():
                if browser.work.audit and browser.work.audit.is_running:
                    browser.last_used = now
            large = {key: each.work.size() for key, each in browsers.items() if each.work.is_large}
            count = len(large)
            for key in sorted(browsers, key=lambda key: browsers[key].last_used):
                # The latest large one stays, whatever its size.
                is_full = len(large) > MOST_LARGE or sum(large.values()) > MOST_BYTES
                if now - browsers[key].last_used > IDLE_HOURS * 3600:
                    self._drop(key, Loss.IDLE)
                elif key in large and len(large) > 1 and is_full:
                    self._drop(key, Loss.NO_ROOM)
                else:
                    continue
                large.pop(key, None)
            by_worth = sorted(browsers, key=lambda key: _worth(browsers[key]))
            for key in by_worth[:-MOST_BROWSERS]:
                self._drop(key, Loss.NO_ROOM)
            return len(large) < count

    def keep_sweeping(self) -> None:
        """Sweep for as long as the process lives, so that work goes even if nobody calls."""
        while True:
            has_freed = self.sweep()
            time.sleep(SWEEP_SECONDS)
            if has_freed:
                gc.collect()  # models are full of cycles, and an idle server collects none
            allocator.return_freed_memory()

    def _drop(self, key: str, why: Loss) -> None:
        browser = self._browsers.pop(key)
        if loss := browser.loss if browser.work.is_empty else why:
            self._losses = dict([*self._losses.items(), (key, loss)][-KEPT_LOSSES:])
        browser.replace_work(BrowserWork())


def _worth(browser: Browser) -> tuple[bool, float]:
    return not browser.work.is_empty, browser.last_used

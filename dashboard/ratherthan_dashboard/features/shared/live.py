"""Shows drawings in one component that updates in place, and carries out the clicks on them.

The page has no partial reruns, so nothing on it can belong to an older question than the rest.
The browser numbers its events and repeats them until a drawing confirms them, so none is lost or
done twice. A drawing that was sent ahead is shown at the click, before the server hears of it.
"""

import base64
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.streamlit_internals import callbacks, runtime
from ratherthan_dashboard.ui import components, tab
from ratherthan_dashboard.ui.canvas import Action, Drawing
from ratherthan_dashboard.ui.searching import BackgroundSearch
from ratherthan_dashboard.work.recent import Recent
from ratherthan_dashboard.work.searches import Search

# The key of the component that holds a page's question and answer.
PAGE = "page"
KEPT_SUBJECTS = 12
# Seconds that may be spent on a row that the visitor has not asked for.
AHEAD = 1.5
# Where markup and figures are cut, so that what several drawings share is sent once.
_CUTS = re.compile(r'(?=<(?:div|button|details) [^>]*data-(?:key|pick)=|"(?:marker|x|y|\w*text)":)')


class Ahead(NamedTuple):
    """What the page will show after an action with this value."""

    action: str
    value: int | str | None
    drawing: Drawing


@dataclass(slots=True)
class LiveState:
    """What one tab's drawings do, and what their actions have left for the run to do."""

    actions: Recent[dict[str, Action]] = field(default_factory=lambda: Recent(KEPT_SUBJECTS))
    handled: Counter[str] = field(default_factory=Counter)  # the last event, by component
    files: list[tuple[str, str, Callable[[], bytes]]] = field(default_factory=list)
    destination: tuple[str, Mapping[str, str] | None] | None = None


class Component:
    """One component during one run. Its first drawing fixes its place on the page."""

    def __init__(self, key: str = PAGE) -> None:
        self._key, self._mounted, self._subject = key, 0, ""

    def show(self, drawing: Drawing) -> None:
        """Show a drawing, in place of any before."""
        data = _packed([Ahead("", None, drawing)]) | {"handled": _state().handled[self._key]}
        data["sent"] = time.time()
        if self._mounted:
            self._send(data, str(self._mounted))
        else:
            data |= {"mount": self._key, "library": runtime.chart_library_urls()}
            components.mount("live", key=self._key, data=data, on_events_change=lambda: None)
        self._mounted, self._subject = self._mounted + 1, drawing.subject

    def show_when_found(self, searches: Iterable[Search[Any]], draw: Callable[[], Drawing]) -> None:
        """Run the searches in turn, and draw at the end and before each that keeps us waiting."""
        for search in searches:
            if not search.is_done:
                with BackgroundSearch(search.run) as running:
                    if running.is_slow(search.patience):
                        self.show(draw())
                    running.result()
        self.show(draw())

    def send_ahead(self, group: str, drawings: Sequence[Ahead]) -> None:
        """Give the browser what some actions on the drawing that it shows will lead to."""
        if drawings:
            self._send(_packed(drawings) | {"group": group, "of": self._subject}, group)

    def _send(self, data: dict[str, Any], name: str) -> None:
        # A key can be mounted once a run, so later data goes through unseen components.
        components.mount("live", key=f"script_{self._key}_{name}", data=data | {"mount": self._key})


def find_ahead(searches: Iterable[Search[Any]]) -> bool:
    """Run searches that nobody waits for yet, and say whether all ended within `AHEAD`."""
    give_up = time.monotonic() + AHEAD
    for search in searches:
        if not (search.is_done or search.is_long) and time.monotonic() < give_up:
            with BackgroundSearch(search.run) as running:
                search.is_long = running.is_slow(give_up - time.monotonic())
        if not search.is_done:
            return False
    return True


def take_events(key: str = PAGE) -> None:
    """Carry out, in order, what the visitor has done in a component. Call this before drawing."""
    state, events = _state(), (tab.widget_value(key) or {}).get("events") or []
    with callbacks.uninterrupted():
        if fresh := [event for event in events if event["id"] > state.handled[key]]:
            _catch_up_address()
        for event in fresh:
            state.handled[key] = event["id"]
            if action := state.actions.get(event["subject"], dict).get(event["action"]):
                action(event["value"])
    while state.files:
        _hand_over(*state.files[0])
        del state.files[0]
    if state.destination is not None:
        (page, link), state.destination = state.destination, None
        st.switch_page(page, query_params=link)


def download(name: str, mime: str, build: Callable[[], bytes]) -> None:
    """From an action, have a file built and downloaded."""
    _state().files.append((name, mime, build))


def go_to(page: str, link: Mapping[str, str] | None = None) -> None:
    """From an action, open another page."""
    _state().destination = page, link


def _catch_up_address() -> None:
    """A quick click comes with the address from before the last change, which would undo that."""
    session = current_session()
    if (
        session.question
        and st.query_params.to_dict() != session.question.link() | session.parameters()
    ):
        address.ask(session.question)


def _hand_over(name: str, mime: str, build: Callable[[], bytes]) -> None:
    try:
        content = base64.b64encode(build()).decode()
    except RatherThanError as error:
        st.toast(text.markdown(error))
        return
    data = {"id": str(time.time_ns()), "name": name, "mime": mime, "content": content}
    components.mount("hand_over", key=f"script_file_{data['id']}", data=data)


def _packed(drawings: Iterable[Ahead]) -> dict[str, Any]:
    """Register the drawings' actions, and write their texts as places in one list of pieces."""
    pieces: dict[str, int] = {}

    def places(whole: str) -> list[int]:
        return [pieces.setdefault(piece, len(pieces)) for piece in _CUTS.split(whole)]

    packed = []
    for action, value, drawing in drawings:
        _state().actions.get(drawing.subject, dict).update(drawing.actions)
        figures = {key: places(figure) for key, figure in drawing.figures.items()}
        shown = {"subject": drawing.subject, "markup": places(drawing.markup), "figures": figures}
        packed.append({"action": action, "value": value, **shown})
    return {"pieces": [*pieces], "drawings": packed}


def _state() -> LiveState:
    return current_session().view(LiveState)

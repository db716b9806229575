"""Work belongs to a browser, within limits."""

import gc
import weakref

import pytest

from dashboard.own_files import csv, people
from dashboard.pages import open_page, run, session_of, texts
from ratherthan import Rules
from ratherthan_dashboard.server import browser_key
from ratherthan_dashboard.session import store, visit
from ratherthan_dashboard.session.store import Loss, WorkStore
from ratherthan_dashboard.work.question import OWN, opening

HOUR = 3600


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    """Every page is a tab of one browser, in a store that keeps this time."""
    clock = Clock()
    monkeypatch.setattr(visit, "STORE", WorkStore(clock))
    monkeypatch.setattr(browser_key, "key_in", lambda *_: "key")
    return clock


def trained(page):
    uploads = session_of(page).uploads
    uploads.take_table("people.csv", csv(people()))
    uploads.refresh()
    uploads.train("tree", [])
    uploads.refresh()
    page.query_params.update(uploads.first_question().link())
    return run(page)


def test_idle_work_is_freed_and_its_visitor_is_told(clock):
    page = trained(open_page(example="tennis"))
    link, held = session_of(page).question.link(), weakref.ref(session_of(page).uploads.loaded)
    clock.now += HOUR
    assert not visit.STORE.sweep()
    assert session_of(open_page(**link)).uploads is session_of(page).uploads

    clock.now += store.IDLE_HOURS * HOUR + 1
    assert visit.STORE.sweep()
    assert "not used for 8 hours" in run(page).warning[0].value
    assert texts(page, "title") == ["This link is about files that are not loaded here"]
    gc.collect()
    assert held() is None
    assert not run(page.button(key="loss_seen").click()).warning


@pytest.mark.parametrize(("limit", "value"), [("MOST_LARGE", 2), ("MOST_BYTES", 2500)])
def test_the_least_recent_uploads_make_room(clock, monkeypatch, limit, value):
    monkeypatch.setattr(store, limit, value)
    for key in ("looking", "a", "b", "c", "a"):
        clock.now += 1
        uploads = visit.STORE.open(key).work.uploads
        if key != "looking":
            uploads.take_table("table.csv", bytes(1000))
    visit.STORE.sweep()
    found = [visit.STORE.open(key) for key in ("looking", "a", "b", "c")]
    assert [each.loss for each in found] == [None, None, Loss.NO_ROOM, None]
    assert [each.work.has_uploads for each in found] == [False, True, False, True]


def test_visitors_who_only_look_push_out_no_work(clock, monkeypatch):
    monkeypatch.setattr(store, "MOST_BROWSERS", 2)
    visit.STORE.open("worker").work.uploads.take_table("table.csv", b"a")
    lookers = []
    for key in "abc":
        clock.now += 1
        lookers.append(visit.STORE.open(key))
    visit.STORE.sweep()
    assert visit.STORE.open("worker").work.has_uploads
    assert visit.STORE.open("c") is lookers[2]
    assert visit.STORE.open("a") is not lookers[0]


@pytest.mark.usefixtures("clock")
def test_tabs_share_the_rules_and_keep_their_own_rows():
    plain, changed = opening("tennis"), opening("tennis").under(Rules(fixed=["Wind"]))
    first, second = open_page(**plain.about(1).link()), open_page(**changed.about(2).link())
    assert session_of(run(first)).question == changed.about(1)
    assert session_of(run(second)).question == changed.about(2)
    assert session_of(open_page()).question == changed.about(2)


def test_an_old_link_keeps_the_latest_rules_and_offers_its_own():
    older, newer = (opening("tennis").under(Rules(fixed=[name])) for name in ("Wind", "Outlook"))
    page = open_page(**older.link())
    for question in (newer, older):
        page.query_params.update(question.link())
        assert session_of(run(page)).question == newer
    assert session_of(run(page.button(key="use_linked_rules").click())).question == older


@pytest.mark.usefixtures("clock")
def test_starting_over_asks_and_drops_only_what_came_of_the_uploads():
    changed = opening("tennis").under(Rules(fixed=["Wind"]))
    page = open_page(**changed.link())
    page.query_params.clear()
    session = session_of(trained(page))
    own = session.question.table_key
    assert session.question.example == OWN
    for table in (own, "tennis"):
        session.kept(list, table).append("work")
    run(page.switch_page("app_pages/data.py"))
    run(page.button(key="forget").click())
    assert session_of(page).uploads.loaded
    run(page.button(key="drop").click())
    after = session_of(page)
    assert after is not session
    assert after.uploads.setup.table is None
    assert (after.kept(list, own), after.kept(list, "tennis")) == ([], ["work"])
    assert after.example_question("tennis") == changed

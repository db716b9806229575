"""A slow answer shows its first contrast meanwhile, and one that is not wanted is abandoned."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import replace

import pytest
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.pages import (
    open_page,
    part,
    press,
    run,
    sent,
    session_of,
    texts,
    texts_in,
)
from ratherthan import Explainer, ModelError
from ratherthan.causal.model import CausalModel
from ratherthan.search.cancelling import CancelledError, CancelToken, Timer
from ratherthan_dashboard.features.shared import live
from ratherthan_dashboard.features.why import summary, why_view
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.ui import searching
from ratherthan_dashboard.work import answers
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel

# Seconds after which a test gives up. None waits this long unless it fails.
LONG = 60


@pytest.fixture
def drawn(monkeypatch):
    """Hold `why` back until the interim card is drawn, and return what such cards held."""
    cards, is_drawn = [], threading.Event()
    show, why = live.Component.show, Explainer.why

    def record(self, drawing):
        show(self, drawing)
        if "rt-first" in drawing.markup:
            cards.append(drawing.markup)
            is_drawn.set()

    def held(self, *question, **options):
        assert is_drawn.wait(LONG)
        return why(self, *question, **options)

    monkeypatch.setattr(live.Component, "show", record)
    monkeypatch.setattr(Explainer, "why", held)
    monkeypatch.setattr(why_view, "FOR_AN_ANSWER", 0)
    monkeypatch.setattr(answers, "FIRST_BUDGET", LONG)
    loading.shared_example("loan", "rule").forget_answers()
    return cards


def test_the_first_contrast_stands_in_until_the_whole_answer_is_there(drawn):
    page, explainer = open_page(example="loan", model="rule"), explainer_of_loan()
    first = explainer.smallest_change(0, "approved")
    assert [texts_in(card, "headline") for card in drawn] == [[first.headline()]]
    assert texts_in(drawn[0], "how-sure") == [first.assurance(), summary.STILL_COMING]
    assert not texts(page, "first")
    assert texts(page, "how-sure")[0] == explainer.why(0, "approved").assurance()


def test_a_first_contrast_that_is_not_proved_says_so(drawn, monkeypatch):
    found = replace(explainer_of_loan().smallest_change(0), exact=False, out_of_time=True)
    monkeypatch.setattr(Explainer, "smallest_change", lambda *_: found)
    open_page(example="loan", model="rule")
    assert texts_in(drawn[0], "how-sure")[0] == summary.UNPROVED
    assert not texts_in(drawn[0], "proved")


def test_a_model_that_stalled_can_be_asked_again(monkeypatch):
    def stalled(*_):
        raise ModelError("The model has not answered for 8 s.")

    with monkeypatch.context() as patch:
        patch.setattr(answers, "answer_question", stalled)
        page = open_page(example="loan", model="rule")
    assert not texts(page, "headline")
    press(page, "ask_again")
    assert texts(page, "headline") == [explainer_of_loan().why(0, "approved").headline()]


def explainer_of_loan():
    return loading.shared_example("loan", "rule").explainer


def test_abandoning_keeps_nothing_and_leaves_another_visitor_alone():
    given, leaves = explainer_of_loan().arguments, CancelToken()
    both = threading.Barrier(2, action=leaves.cancel, timeout=LONG)
    barriers = ContextVar("barriers")

    def model(rows):
        # Each visitor's first call of more than one row is in the middle of a search.
        if len(rows) > 1 and barriers.get(None):
            barriers.get().pop().wait()
        return given["model"](rows)

    def ask():
        barriers.set([both])
        return loaded.answer(0, (), None, LONG)

    loaded = TableAndModel(Explainer(**given | {"model": model}))
    with ThreadPoolExecutor(2) as pool:
        left = pool.submit(leaves.run, ask)
        stayed = pool.submit(CancelToken().run, ask)
    with pytest.raises(CancelledError):
        left.result()
    assert stayed.result().exact
    assert stayed.result().to_dict() == explainer_of_loan().why(0).to_dict()
    assert loaded.answer(0, (), None, LONG) is stayed.result()


def test_an_answer_that_was_cut_short_by_abandoning_is_not_kept(monkeypatch):
    loaded, token = TableAndModel(explainer_of_loan()), CancelToken()
    monkeypatch.setattr(Explainer, "why", lambda *_, **__: token.cancel())
    with pytest.raises(CancelledError):
        token.run(lambda: loaded.answer(0, (), None, LONG))
    assert loaded._answers.values() == []


@pytest.mark.parametrize(
    ("page_name", "owner", "search"),
    [
        ("why", Explainer, "why"),
        ("why", Explainer, "advise"),
        ("compare", Explainer, "compare"),
        ("questions", Explainer, "query"),
        ("causal", CausalModel, "responsibility"),
    ],
)
def test_a_run_that_is_replaced_abandons_its_search(monkeypatch, page_name, owner, search):
    page, stopped, runs = open_page(example="loan", model="rule"), threading.Event(), []
    enter = searching.BackgroundSearch.__init__

    def note_run(self, ask):
        runs.append(get_script_run_ctx().script_requests)
        enter(self, ask)

    def endless(*_, **__):
        Timer(time.monotonic() + 2 * LONG, stopped.set)
        # This is what Streamlit does to a run when its visitor clicks again.
        runs[-1].request_stop()
        stopped.wait(LONG)
        raise CancelledError

    loading.shared_example("loan", "rule").forget_answers()
    session_of(page)._views.clear()
    monkeypatch.setattr(searching.BackgroundSearch, "__init__", note_run)
    monkeypatch.setattr(owner, search, endless)
    run(page.switch_page(f"app_pages/{page_name}.py"))
    assert stopped.wait(LONG)


@pytest.mark.parametrize(("row", "edits"), [(0, ()), (3, ()), (200, (("sex", "male"),))])
def test_the_verdicts_that_come_with_an_answer_are_the_models_own(row, edits):
    loaded = loading.shared_example("penguins", "forest")
    loaded.forget_answers()
    case = answers.answer_question(
        PageQuestion("penguins", "forest", row, edits=edits), loaded, LONG
    )
    best = case.answer.contrasts[case.answer.best].instead
    assert len(loaded._verdicts.values()) == 2
    assert case.verdict == loaded.explainer.verdict(case.values)
    assert case.verdict_after(best) == loaded.explainer.verdict({**case.values, **best})
    assert len(loaded._verdicts.values()) == 2


def test_alarms_ring_in_their_order_unless_cancelled():
    rung, last, now = [], threading.Event(), time.monotonic()
    distant = Timer(now + 2 * LONG, lambda: rung.append("distant"))
    Timer(now + LONG / 1000, last.set)
    Timer(now, lambda: rung.append("due"))
    assert last.wait(LONG)
    distant.cancel()
    distant.fire()
    assert rung == ["due"]


def test_clicks_that_overtake_a_run_are_each_done_once_and_in_order():
    page = open_page(example="tennis", model="tree", row=2)
    subject = sent(page)[0]["drawings"][0]["subject"]
    events = [{"id": at, "subject": subject, "action": "next", "value": None} for at in (1, 2, 3)]
    # The browser repeats what is unconfirmed, from a drawing and an address that are out of date.
    for count in (1, 3):
        page.query_params["row"] = "2"
        page.session_state[live.PAGE] = {"events": events[:count]}
        assert part(run(page), "row").text == f"day {2 + count}"
    page.query_params["row"] = "2"
    page.session_state[live.PAGE] = {"events": [*events, {**events[0], "id": 4, "action": "reset"}]}
    assert part(run(page), "row").text == "day 5"

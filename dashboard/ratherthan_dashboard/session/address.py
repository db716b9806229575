"""Keeps the page's URL and the session's question in step. Every function here writes.

A link holds the question about a table, and beside it the page's own parameters, such as the
Compare page's second row. Those stay with their table and outlast a visit to another page.
"""

from collections.abc import Mapping
from contextlib import suppress

import streamlit as st

from ratherthan import QuestionError, RatherThanError, Rules
from ratherthan_dashboard import text
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import tab
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.former_words import current_link
from ratherthan_dashboard.work.question import (
    OWN,
    PageQuestion,
    follow,
    opening,
    page_part,
    settings_in,
)
from ratherthan_dashboard.work.table_and_model import TableAndModel


def open_question() -> tuple[PageQuestion, TableAndModel]:
    """Make the URL's question the session's, and prepare its model. A page does this once, first.

    Without a link, the last question is resumed. One that does not fit draws a warning, and opens
    what it can.
    """
    session, link = current_session(), current_link(st.query_params.to_dict())
    question = resume_question()
    if not link and (question != opening() or session.parameters(question)):
        link = question.link() | session.parameters(question)
        st.query_params.from_dict(link)
    try:
        # `question` moves one step at a time, so that a failure keeps the steps before it.
        if link.get("example") != OWN:
            question = session.example_question(link.get("example"))
            question = session.example_question(question.example, link.get("model"))
        elif session.uploads.loaded is not None and link.get("model") == session.uploads.name:
            question = session.uploads.first_question()
        else:
            session.awaited_link = link
            session.set_parameters(link.get("model", ""), page_part(link))
            raise QuestionError(loading.NOT_HERE)
        with_settings = settings_in(link, question)
        explainer = loading.prepare(with_settings).explainer
        question = with_settings
        question = follow(link, question, explainer)
        session.set_parameters(question.table_key, page_part(link))
    except RatherThanError as error:
        warn_of_link(error)
        session.set_parameters(question.table_key, {})
    session.open_question(question)
    return question, loading.prepare(question)


def resume_question() -> PageQuestion:
    """Take up the question to open without a link: one about new uploads, or else the last."""
    session, given = current_session(), launched.preloaded()
    last = session.question or session.example_question(given.example if given else None)
    are_new = session.seen_uploads != session.uploads.name
    if session.uploads.loaded and (are_new or last.example == OWN):
        return resume_own_question()
    return last


def resume_own_question() -> PageQuestion:
    """Take up a link that was waiting for the visitor's files, or the last question about them."""
    session = current_session()
    link = session.awaited_link
    if session.uploads.loaded is not None and link.get("model") == session.uploads.name:
        session.awaited_link = {}
        with suppress(RatherThanError):
            linked = settings_in(link, session.uploads.first_question())
            return follow(link, linked, loading.prepare(linked).explainer)
    return session.last_own_question()


def open_causal_work() -> CausalWork:
    """Make the URL's question about a causal model the session's, with the editor's changes."""
    session, link = current_session(), st.query_params.to_dict()
    if session.causal is None:
        session.causal = CausalWork.on_first_question()
    work = session.causal
    if "gallery" in link and link != work.link() and not work.is_newer_than_url:
        try:
            work.follow(link)
        except RatherThanError as error:
            warn_of_link(error)
    work.open_draft()
    work.take_edits(tab.widget_value(work.draft().key))
    if link != work.link():
        st.query_params.from_dict(work.link())
    work.is_newer_than_url = False
    return work


def send_newcomer_to_data(data_page: str) -> None:
    """Switch pages, once, if the launch gave files that still need a model or a correction."""
    session, given = current_session(), launched.preloaded()
    if given is None or given.example or st.query_params or session.has_arrived:
        return
    session.has_arrived = True
    if session.uploads.loaded is None:
        st.switch_page(data_page)


def warn_of_link(error: RatherThanError) -> None:
    """Say why the URL's question is not the one on the page."""
    st.warning(text.markdown(f"This link could not be followed. {error}"))


def ask(question: PageQuestion, changes: Mapping[str, str | None] | None = None) -> None:
    """Make this the page's question from the next run on.

    `changes` sets some of the page's own parameters, and None drops one.
    """
    session = current_session()
    session.set_parameters(question.table_key, {**session.parameters(question), **(changes or {})})
    st.query_params.from_dict(question.link() | session.parameters(question))
    session.question = question


def search_longer(question: PageQuestion) -> None:
    """Ask again, with the long budget."""
    ask(question)
    current_session().allow_long_search(question)


def set_rules(question: PageQuestion, rules: Rules | None) -> None:
    """Put rules in force for the question's table, from the next run on. None restores its own.

    Raises
    ------
    RatherThanError
        If they do not fit the table. Nothing changes then.
    """
    changed = question.under(rules)
    loading.prepare(changed)
    ask(changed)


def undo_rules(question: PageQuestion) -> None:
    """Go back to the rules that were in force before the present ones."""
    session = current_session()
    if rules := session.earlier_rules(question):
        set_rules(question, rules)
        session.rules_history[question.table_key].pop()

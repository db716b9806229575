"""Keeps the page's URL and the session's question in step. Every function here writes.

A link holds the question about a table, and beside it the page's own parameters, such as the
Compare page's second row. Those stay with their table and outlast a visit to another page.
Rules belong to the table too: a link brings new ones, but going Back never restores old ones.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from ratherthan import QuestionError, RatherThanError, Rules
from ratherthan_dashboard import text
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session import loading
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.causal.causal_work import CausalView, CausalWork
from ratherthan_dashboard.work.former_words import current_link
from ratherthan_dashboard.work.question import (
    OWN,
    PageQuestion,
    page_part,
    settings_in,
    with_rules_of,
)
from ratherthan_dashboard.work.table_and_model import TableAndModel

KEPT_LINKS = 8
OTHER_FILES = (
    "It is about another table or model than those on the Data and model page, so this is the "
    "answer for those."
)


def open_question() -> tuple[PageQuestion, TableAndModel]:
    """Make the URL's question the session's, and prepare its model. A page does this once, first.

    Without a link, the last question is resumed. One that does not fit draws a warning, and opens
    what it can.

    Raises
    ------
    MissingFilesError
        If it is about uploads, and there are none. No example stands in for those.
    """
    session, link = current_session(), current_link(st.query_params.to_dict())
    if not link:
        loading.finish_uploads()
    question = resume_question()
    if not link or link in session.replaced_links:
        link = question.link() | session.parameters(question)
        st.query_params.from_dict(link)
    if link.get("example") == OWN and link.get("model") != session.uploads.name:
        session.place.awaited_link = link
        session.set_parameters(link.get("model", ""), page_part(link))
    if link.get("example") == OWN and session.uploads.loaded is None:
        raise loading.MissingFilesError
    try:
        # `question` moves one step at a time, so that a failure keeps the steps before it.
        if link.get("example") != OWN:
            question = session.example_question(link.get("example"))
            question = session.example_question(question.example, link.get("model"))
        else:
            question = session.last_own_question()
            if link.get("model") != session.uploads.name:
                raise QuestionError(OTHER_FILES)
            question = session.uploads.first_question()
        if outdated := session.work.outdated_rules(question, link.get("rules")):
            link = with_rules_of(question, link)
            st.query_params.from_dict(link)
        with_settings = settings_in(link, question)
        loaded = loading.prepare(with_settings)
        question = with_settings
        question = loaded.follow(link, question)
        session.set_parameters(question.table_key, page_part(link))
        if outdated:
            _offer_rules(question, outdated)
    except RatherThanError as error:
        warn_of_link(error)
        session.set_parameters(question.table_key, {})
    session.open_question(question)
    return question, loading.prepare(question)


def _offer_rules(question: PageQuestion, outdated: Rules) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="outdated_rules"):
        st.info("Your latest rules hold here. This view was first opened under other rules.")
        st.button(
            "Use those", key="use_linked_rules", on_click=set_rules, args=(question, outdated)
        )


def resume_question() -> PageQuestion:
    """Take up the question to open without a link: one about new uploads, or else the last."""
    session, given = current_session(), launched.preloaded()
    last = session.question or session.example_question(given.example if given else None)
    are_new = session.place.seen_uploads != session.uploads.name
    if session.uploads.loaded and (are_new or last.example == OWN):
        return resume_own_question()
    if last.example == OWN:
        return last
    # Another tab may have changed the rules.
    return last.under(session.example_question(last.example).rules)


def resume_own_question() -> PageQuestion:
    """Take up a link that was waiting for the visitor's files, or the last question about them."""
    session = current_session()
    link = session.place.awaited_link
    if session.uploads.loaded is not None and link.get("model") == session.uploads.name:
        session.place.awaited_link = {}
        with suppress(RatherThanError):
            linked = settings_in(link, session.uploads.first_question())
            return loading.prepare(linked).follow(link, linked)
    return session.last_own_question()


def open_causal_work() -> CausalWork:
    """Make the URL's question about a causal model the session's."""
    session, link = current_session(), st.query_params.to_dict()
    work = session.causal = session.work.causal = session.causal or _latest_causal_work()
    is_replaced = work.is_newer_than_url or link in session.replaced_links
    if "gallery" in link and link != work.link() and not is_replaced:
        try:
            work.follow(link)
        except RatherThanError as error:
            warn_of_link(error)
    if link != work.link():
        _replace_link(work.link())
    work.is_newer_than_url = False
    return work


def _latest_causal_work() -> CausalWork:
    """Start from the latest tab's question, and share its own models."""
    if (latest := current_session().work.causal) is None:
        return CausalWork.on_first_question()
    return replace(latest, view=CausalView(), pinned=[*latest.pinned], is_newer_than_url=False)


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
    if question.rules != session.latest(question).rules:
        _put_in_force(question)
    session.set_parameters(question.table_key, {**session.parameters(question), **(changes or {})})
    _replace_link(question.link() | session.parameters(question))
    session.place.question = question
    if question.example == OWN:
        session.place.own_question = question


def _replace_link(link: dict[str, str]) -> None:
    """Write the URL, and remember the old one, which a quick second click still carries."""
    session = current_session()
    replaced = [*session.replaced_links[-KEPT_LINKS:], st.query_params.to_dict()]
    session.replaced_links = [each for each in replaced if each != link]
    st.query_params.from_dict(link)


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
    _put_in_force(changed)
    ask(changed)


def _put_in_force(question: PageQuestion) -> None:
    loading.prepare(question)
    current_session().work.remember_rules(question)


def undo_rules(question: PageQuestion) -> None:
    """Go back to the rules that were in force before the present ones."""
    session = current_session()
    if rules := session.earlier_rules(question):
        history = session.work.rules_history[question.table_key]
        set_rules(question, rules)
        session.work.rules_history[question.table_key] = history[:-1]

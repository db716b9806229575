"""Why this outcome rather than that one?"""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import header, top_bar
from ratherthan_dashboard.features.why import advice, extras, reasons, summary, what_if
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components, searching
from ratherthan_dashboard.work import answers

components.style("advice")

address.send_newcomer_to_data(top_bar.DATA)

# A new question never stands over an old answer: it waits for its own, or for a first contrast.
notices = st.container(key="notices")
with notices:
    question, loaded = address.open_question()
budget = current_session().budget(question)
with searching.BackgroundSearch(
    lambda: answers.answer_question(question, loaded, budget)
) as search:
    try:
        with notices, st.spinner("Searching for the changes that matter"):
            interim = search.meanwhile(lambda: answers.first_answer(question, loaded))
            case = interim or search.result()
    except RatherThanError as error:
        # The model may refuse one row, say for an empty cell, and take the next.
        header.source(question, loaded, loaded.explainer.method)
        header.unanswered(question, loaded)
        st.error(text.markdown(error))
        st.stop()
    header.source(case.question, loaded, case.answer.method)
    header.question(case)
    # The card takes the place of the whole old answer. A quick answer only rewrites what differs.
    container = st.empty() if interim else None
    if container:
        container.html(summary.first(case))
        try:
            case = search.result()
        except RatherThanError as error:
            container.error(text.markdown(error))
            st.stop()

current_session().open_answer(case.question)
with (container or st).container(key="answer"):
    summary.show(case)
    if case.answer.contrasts:
        reasons.pairs_and_bars(case)
    advice_card = st.container(key="card_advice") if advice.is_due(case) else None
    with st.container(key="lower"):
        if case.answer.contrasts:
            left, right = st.columns(2)
            with left:
                reasons.graph(case)
        else:
            right = st.container()
        with right:
            what_if.show(case)
    rule_card = extras.rule_card()
    if case.answer.scores:
        with st.container(key="card_scores"):
            extras.show_scores(case)
    summary.footer(case)
components.tap_charts()
components.scroll_if_requested()
# Last, as these have searches of their own that nothing else should wait for.
if advice_card is not None:
    with advice_card:
        advice.show(case)
with rule_card:
    extras.show_rule(case)

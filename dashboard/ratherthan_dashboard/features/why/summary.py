"""The answer as a sentence, how sure it is, and where it came from."""

from dataclasses import replace

import streamlit as st

from ratherthan import Answer
from ratherthan.wording import counted
from ratherthan_dashboard.features.shared import downloads, header, rules_notice, top_bar
from ratherthan_dashboard.features.why import what_if
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections.section import Conclusion
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import components
from ratherthan_dashboard.work.answers import AnsweredQuestion

UNPROVED = "Checked on the model, but not yet proved to be the smallest."
STILL_COMING = "Still searching for the other ways, and for how responsible each value is."


def show(case: AnsweredQuestion) -> None:
    """Draw the sentence beside the verdict."""
    answer = case.answer
    with st.container(key="card_answer"):
        words, verdict = st.columns([2.1, 1], gap="medium", vertical_alignment="center")
        conclusion = Conclusion.about(answer, [answer.reasons_sentence()])
        if answer.broken:
            # The notice below names them, and without their syntax.
            breaks = f"This row itself breaks {counted(len(answer.broken), 'rule')}."
            conclusion = replace(conclusion, headline=breaks)
        words.html(conclusion.page_markup())
        with words:
            rules_notice.show(case.question, [answer.broken, *answer.relax])
        with words.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if answer.contrasts:
                what_if.try_button(
                    case, answer.contrasts[answer.best].instead, "try_best", primary=True
                )
            if st.button("Compare", key="compare", icon=":material/compare_arrows:"):
                st.switch_page(top_bar.COMPARE, query_params=case.question.link())
            components.copy_link(case.question.link())
            downloads.why(case)
            if answer.out_of_time:
                header.search_longer(case.question)
        verdict.html(markup.gauge(case.verdict, answer, "The model says") + _protected(answer))


def first(case: AnsweredQuestion) -> str:
    """Return a card for the contrast that is known before the rest. It claims no more than that."""
    answer = case.answer
    words = markup.headline("Searching for a change that would make the difference.")
    awaited = f"This can take {current_session().budget(case.question):.0f} seconds."
    if answer.contrasts:
        title = markup.element("stage", "First way found")
        tags = markup.tags(answer.contrasts[answer.best], answer)
        words = f"<header>{title}{tags}</header>{markup.headline(answer.headline())}"
        words += markup.assurance(answer.assurance() if answer.exact else UNPROVED, answer.exact)
        awaited = STILL_COMING
    return (
        f'<div class="rt-first" role="status"><div>{words}<div class="rt-assurance">'
        f'<span class="rt-working"></span>{markup.element("how-sure", awaited, "span")}</div></div>'
        f"{markup.gauge(case.verdict, answer, 'The model says')}</div>"
    )


def _protected(answer: Answer) -> str:
    """Flag a protected column that decides alone. Any other is tagged in its ways."""
    decides = any(score.x_resp == 1 for score in answer.protected)
    return markup.element("caution", answer.protected_sentence()) if decides else ""


def footer(case: AnsweredQuestion) -> None:
    """Say what the answer is not, which search gave it, and whose the data is."""
    st.html(markup.table_footer(case.answer.method.describe(), case.loaded))

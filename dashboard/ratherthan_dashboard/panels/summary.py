"""The answer as a sentence, how sure it is, and where it came from."""

import streamlit as st

from ratherthan import Answer
from ratherthan.answers.sentences import reasons_sentence
from ratherthan_dashboard import components, markup, state
from ratherthan_dashboard.cached import Case
from ratherthan_dashboard.panels import decision, what_if

# A headline of more characters than this is set smaller.
LONG = 170


def show(case: Case) -> None:
    """Draw the sentence beside the verdict."""
    answer = case.answer
    with st.container(key="card_answer"):
        words, verdict = st.columns([2.1, 1], gap="medium", vertical_alignment="center")
        headline = answer.headline()
        words.html(
            markup.element("headline" + " rt-long" * (len(headline) > LONG), headline, "h1")
            + markup.element("sentence", reasons_sentence(answer))
            + f'<div class="rt-assurance">{_standing(answer)}'
            + f"{markup.element('how-sure', answer.assurance(), 'span')}</div>"
        )
        with words.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if answer.contrasts:
                what_if.try_button(
                    case, answer.contrasts[answer.best].instead, "try_best", primary=True
                )
            components.copy_link(case.question.link())
            if answer.out_of_time and state.budget(case.question) < state.LONG_BUDGET:
                st.button(
                    f"Search for {state.LONG_BUDGET:.0f} seconds",
                    key="longer",
                    on_click=state.search_longer,
                    args=(case.question,),
                )
        verdict.html(markup.gauge(case.verdict, answer, "The model says"))


def footer(case: Case) -> None:
    """Say what the answer is not, which search gave it, and whose the data is."""
    notes = {
        "Reading this": "These are causes of the model's output, not of what happens in the "
        f"world. {decision.search(case.answer.method)}.",
        **case.bench.source.notes,
    }
    cells = "".join(
        f"<div>{markup.element('stage', title)}{markup.element('note', note)}</div>"
        for title, note in notes.items()
    )
    st.html(f'<footer class="rt-footer">{cells}</footer>')


def _standing(answer: Answer) -> str:
    """Mark by shape and colour whether the answer is proved, best found or undecided."""
    if answer.certainty == "proved":
        return markup.element("proved", "✓", "span")
    return markup.element("unproved", "!" if answer.contrasts else "?", "span")

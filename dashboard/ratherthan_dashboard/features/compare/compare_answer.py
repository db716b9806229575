"""A comparison as a sentence, how sure it is, and both verdicts."""

from dataclasses import replace

import streamlit as st

from ratherthan import Comparison, ModelComparison
from ratherthan.wording import as_sentence, counted, listed
from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare import compare_rows
from ratherthan_dashboard.features.shared import downloads, header, rules_notice
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.ui import components
from ratherthan_dashboard.work.pairing import AnsweredPairing


def show(compared: AnsweredPairing[Comparison | ModelComparison]) -> None:
    """Draw the sentence beside the verdicts."""
    pairing, both = compared.pairing, compared.result
    with st.container(key="card_answer"):
        words, *verdicts = st.columns([2.1, 1, 1], gap="medium", vertical_alignment="center")
        conclusion = sections.conclusion(both, pairing.names)
        if breaches := _breaches(compared):
            proved = conclusion.proved and both.status != "entity_forbidden"
            conclusion = replace(conclusion, headline=breaches, proved=proved)
        words.html(conclusion.page_markup())
        answers = (both.answer, both.other_answer) if isinstance(both, ModelComparison) else ()
        relax = (way for answer in answers for way in answer.relax)
        with words:
            rules_notice.show(pairing.this.question, [both.this.broken, both.other.broken, *relax])
        with words.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if isinstance(both, Comparison) and both.best:
                compare_rows.try_button(pairing, *both.best)
            components.copy_link(pairing.link())
            downloads.compare(compared)
            if both.out_of_time or (isinstance(both, Comparison) and not both.exact):
                header.search_longer(pairing.this.question)
        first, second = (text.shorten(name, 28) for name in pairing.names)
        for column, gauge in zip(verdicts, sections.gauges(both, (first, second)), strict=True):
            column.html(str(gauge))


def _breaches(compared: AnsweredPairing[Comparison | ModelComparison]) -> str:
    """Say which rows break the rules. The notice below names those, and without their syntax."""
    pairing, both = compared.pairing, compared.result
    names = (pairing.this.row_name,) * 2 if pairing.one_row else pairing.row_names
    breaches = [
        f"{name} breaks {counted(len(side.broken), 'rule')}"
        for name, side in zip(names, (both.this, both.other), strict=True)
        if side.broken
    ]
    return as_sentence(listed([*dict.fromkeys(breaches)])) if breaches else ""


def footer(compared: AnsweredPairing[Comparison | ModelComparison]) -> None:
    """Say what the answer is not, which searches gave it, and whose the data is."""
    both = compared.result
    searches = dict.fromkeys(side.method.describe() for side in (both.this, both.other))
    st.html(markup.table_footer(". ".join(searches), compared.pairing.this.loaded))

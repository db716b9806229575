"""The way out when the rules stop an answer: drop the one that does, or edit them all."""

from collections.abc import Iterable, Sequence

import streamlit as st

from ratherthan import Rule
from ratherthan.wording import listed
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import top_bar
from ratherthan_dashboard.rendering import markup, rule_words
from ratherthan_dashboard.session import address
from ratherthan_dashboard.work.question import PageQuestion

MOST_WAYS = 5


def show(asked: PageQuestion, ways: Iterable[Sequence[Rule]]) -> None:
    """Offer each set of rules whose removal would let the question be answered."""
    if not (offered := list(dict.fromkeys(map(tuple, filter(None, ways))))):
        return
    with st.container(key="relax", gap="xsmall"):
        for index, way in enumerate(offered[:MOST_WAYS]):
            words = listed([rule_words.sentence(rule, asked.rules) for rule in way])
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.html(markup.element("sentence", words))
                st.button(
                    "Drop this rule" if len(way) == 1 else "Drop these rules",
                    key=f"relax_{index}",
                    icon=":material/lock_open:",
                    on_click=_drop,
                    args=(asked, way),
                )
        hidden = len(offered) - MOST_WAYS
        more = f"Dropping any of {text.count(hidden, 'other')} would do too. " if hidden > 0 else ""
        st.page_link(
            top_bar.RULES, label=f"{more}Edit the rules, or undo a change, on the Rules page"
        )


def _drop(asked: PageQuestion, way: Sequence[Rule]) -> None:
    address.ask(asked.under(asked.rules.without(*way)))

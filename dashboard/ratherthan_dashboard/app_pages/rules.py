"""Which changes make sense?"""

import streamlit as st

from ratherthan_dashboard.features.rules import (
    rules_builders,
    rules_columns,
    rules_graph,
    rules_list,
    rules_outcomes,
    rules_suggested,
)
from ratherthan_dashboard.features.rules.editor import RulesEditor
from ratherthan_dashboard.features.shared import header
from ratherthan_dashboard.session import address
from ratherthan_dashboard.ui import components

components.style("rules")
with st.container(key="notices"):
    editor = RulesEditor(*address.open_question())

header.source(editor.question, editor.loaded)
rules_list.title(editor)
with st.container(key="card_outcomes"):
    rules_outcomes.show(editor)
with st.container(key="suggested", gap="xxsmall"):
    rules_suggested.show(editor)
with st.container(key="card_arrows"):
    rules_graph.show(editor)
with st.container(key="rules_cards"):
    left, right = st.columns([1.7, 1])
with left.container(key="card_rule_columns"):
    rules_columns.show(editor)
with right:
    with st.container(key="card_in_force"):
        rules_list.show(editor)
    with st.container(key="card_forbid"):
        rules_builders.combination(editor)
    with st.container(key="card_link"):
        rules_builders.link(editor)
if card := editor.view.scroll_to:
    editor.view.scroll_to = None
    components.scroll_to(card)

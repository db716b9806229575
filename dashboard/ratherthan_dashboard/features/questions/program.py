"""The row's question as an answer-set program, to take away."""

import streamlit as st

from ratherthan import RatherThanError
from ratherthan_dashboard.features.questions.query_state import AnsweredQuery
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.ui import controls

SHOWN_CHARACTERS = 20_000


@st.fragment
def show(asked: AnsweredQuery) -> None:
    """Draw the card. The program is written only when it is asked for."""
    with st.container(key="card_program"):
        with st.container(horizontal=True, vertical_alignment="center"):
            note = (
                "The row, the rules and the model as a logic program. It leaves out the question "
                "above: add that, or any other, as a constraint."
            )
            if flows := bool(asked.loaded.rules.causes):
                note = "A program cannot hold the causal graph. Choose “Columns change alone”."
            st.html(markup.heading("Take it to clingo", note))
            if not st.button("Write the program", key="write_program", disabled=flows):
                return
        question, loaded = asked.question, asked.loaded
        try:
            with st.spinner("Writing the program"):
                row = loaded.whole_row(question.row, question.edits)
                program = loaded.explainer.program(row, asked.foil)
        except RatherThanError as error:
            controls.problem(str(error))
            return
        st.code(program.text[:SHOWN_CHARACTERS], language=None, height=320)
        if len(program.text) > SHOWN_CHARACTERS:
            controls.note("This is its start. The file holds all of it.")
        controls.download(
            "Download it",
            program.text,
            "question.lp",
            "text/plain",
            key="save_program",
            type="primary",
        )

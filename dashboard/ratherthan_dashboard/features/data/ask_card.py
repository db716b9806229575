"""Step three: how the model decides, which search it gets, and the way to the answer."""

from functools import partial

import streamlit as st

from ratherthan import Rules
from ratherthan_dashboard.features.data import new_rows, one_hot_groups
from ratherthan_dashboard.features.shared import decision, kept_work, suggested, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address, visit
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.table_and_model import TableAndModel

PROMISES = {
    "trees": "Answers are proved, unless time runs out.",
    "additive": "Answers are proved, unless time runs out.",
    "bounds": "Answers are proved, unless time runs out. Some scores may be ranges.",
    "opaque": "Answers are proved where every value can be tried, and otherwise the best found.",
}


def show(uploads: UploadState) -> None:
    """Draw the card."""
    loaded = uploads.loaded if uploads.is_ready else None
    note = "Why did the model say this rather than that?"
    controls.step(3, "Ask", note if loaded else "Opens once a table and a model fit.", False)
    asked = st.button(
        "Explain a new row" if loaded and loaded.added else "Explain a row",
        key="go",
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
        disabled=loaded is None,
        width="stretch",
    )
    if asked and loaded is not None:
        st.switch_page(top_bar.WHY, query_params=address.resume_own_question().link())
    if loaded is not None or uploads.setup.new_rows is not None:
        new_rows.show(uploads)
    controls.problem(uploads.problems.get("search"))
    if loaded is not None:
        suggested.pointer(loaded, current_session().last_own_question())
        _decision(uploads, loaded)
    elif "search" in uploads.problems:
        _ways_out(uploads)
    elif "new rows" not in uploads.problems:
        controls.note(
            "You get the fewest changes that would alter the model's decision on a row, and how "
            "responsible each value is. Every change is checked on the model itself."
        )
    regrouped = "search" in uploads.problems and uploads.setup.one_hot is not None
    if uploads.table is not None and (loaded is not None or regrouped):
        one_hot_groups.show(uploads, uploads.table)


def way_back(uploads: UploadState) -> None:
    """After a failure, say that the earlier work stands, and offer to return to it."""
    last_working = uploads.last_working
    if last_working is None or last_working.table is None or last_working == uploads.setup:
        return
    kept = last_working.table.name + (
        f" with {last_working.model.name}" if last_working.model else ""
    )
    with st.container(horizontal=True, vertical_alignment="center", key="way_back"):
        still = " The Why page still uses it." if last_working.model else ""
        st.html(markup.element("sentence", f"Your earlier work is kept: {kept}.{still}"))
        st.button("Go back to it", key="go_back", icon=":material/undo:", on_click=uploads.go_back)


def title(uploads: UploadState) -> None:
    """Head the page, with a way to drop everything."""
    top_bar.in_force(uploads.setup.rules)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(
            markup.element("question", "Explain your own model", "h1")
            + markup.element("note", kept_work.KEPT)
        )
        if (uploads.setup.table or uploads.setup.model) and st.button(
            "Start over", key="forget", type="tertiary", icon=":material/delete:"
        ):
            _confirm_start_over()


@st.dialog("Start over?")
def _confirm_start_over() -> None:
    words = (
        "This drops the files that you uploaded, any model trained on them, their rules, and every "
        "result from them. Your rules for the examples and your causal models stay."
    )
    st.html(markup.element("sentence", words))
    with st.container(horizontal=True, horizontal_alignment="right"):
        is_kept = st.button("Keep my work", key="keep")
        is_dropped = st.button("Drop it", key="drop", type="primary", on_click=visit.start_over)
    if is_kept or is_dropped:
        st.rerun()


def _ways_out(uploads: UploadState) -> None:
    """Offer to drop the settings that a new table or model may not take."""
    if uploads.threshold is not None:
        st.button("Clear the cut-off", on_click=setattr, args=(uploads, "threshold", None))
    if uploads.setup.rules != Rules():
        with st.container(horizontal=True, gap="xsmall"):
            st.button(
                "Go on without rules",
                key="drop_rules",
                on_click=partial(uploads.change, rules=Rules()),
            )
            controls.save_rules(uploads.setup.rules, "Save them first")


def _decision(uploads: UploadState, loaded: TableAndModel) -> None:
    method = loaded.explainer.method
    st.html(markup.element("sentence", f"{method.describe()}. {PROMISES[method.name]}"))
    if band := loaded.explainer.line:
        decision.line(loaded, band, lambda new: setattr(uploads, "threshold", new))
    elif loaded.takes_threshold:
        decision.threshold(loaded, lambda new: setattr(uploads, "threshold", new))
    if loaded.confusion is not None:
        st.html(markup.element("subtitle", decision.accuracy(loaded)))
        decision.confusion(loaded.confusion, loaded.explainer.outcomes)
    elif loaded.recorded is not None and loaded.outcomes is None and loaded.explainer.line:
        controls.note("No accuracy: the model gives a score, and the target holds no numbers.")
    elif loaded.recorded is not None and loaded.outcomes is None:
        classes = ", ".join(map(str, loaded.explainer.classes[:8]))
        controls.note(f"No accuracy: the target holds other values than the model's {classes}.")

"""Step three: how the model decides, which search it gets, and the way to the answer."""

from functools import partial

import streamlit as st

from ratherthan import Rules
from ratherthan_dashboard.features.data import one_hot_groups
from ratherthan_dashboard.features.shared import decision, top_bar
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.table_and_model import TableAndModel

PROMISES = {
    "trees": "Answers are proved, unless time runs out.",
    "additive": "Answers are proved, unless time runs out.",
    "opaque": "Answers are proved where every value can be tried, and otherwise the best found.",
}


def show(desk: UploadState) -> None:
    """Draw the card."""
    bench = desk.bench if desk.is_ready else None
    note = "Why did the model say this rather than that?"
    controls.step(3, "Ask", note if bench else "Opens once a table and a model fit.", False)
    asked = st.button(
        "Explain a row",
        key="go",
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
        disabled=bench is None,
        width="stretch",
    )
    if asked and bench is not None:
        st.switch_page(top_bar.WHY, query_params=address.resume_own_question().link())
    controls.problem(desk.problems.get("search"))
    if bench is not None:
        _decision(desk, bench)
    elif "search" in desk.problems:
        _ways_out(desk)
    else:
        controls.note(
            "You get the fewest changes that would alter the model's decision on a row, and how "
            "responsible each value is. Every change is checked on the model itself."
        )
    regrouped = "search" in desk.problems and desk.setup.one_hot is not None
    if desk.table is not None and (bench is not None or regrouped):
        one_hot_groups.show(desk, desk.table)


def way_back(desk: UploadState) -> None:
    """After a failure, say that the earlier work stands, and offer to return to it."""
    sound = desk.sound
    if sound is None or sound.table is None or sound == desk.setup:
        return
    kept = sound.table.name + (f" with {sound.model.name}" if sound.model else "")
    with st.container(horizontal=True, vertical_alignment="center", key="way_back"):
        still = " The Why page still uses it." * (sound.model is not None)
        st.html(markup.element("sentence", f"Your earlier work is kept: {kept}.{still}"))
        st.button("Go back to it", key="go_back", icon=":material/undo:", on_click=desk.go_back)


def title(desk: UploadState) -> None:
    """Head the page, with a way to drop everything."""
    top_bar.in_force(desk.setup.rules)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(
            markup.element("question", "Explain your own model", "h1")
            + markup.element("note", "Uploads stay in this tab's session. Reloading drops them.")
        )
        if desk.setup.table or desk.setup.model:
            st.button(
                "Start over",
                key="forget",
                type="tertiary",
                icon=":material/delete:",
                on_click=current_session().start_over,
            )


def _ways_out(desk: UploadState) -> None:
    """Offer to drop the settings that a new table or model may not take."""
    if desk.threshold is not None:
        st.button("Clear the cut-off", on_click=setattr, args=(desk, "threshold", None))
    if desk.setup.rules != Rules():
        with st.container(horizontal=True, gap="xsmall"):
            st.button(
                "Go on without rules",
                key="drop_rules",
                on_click=partial(desk.change, rules=Rules()),
            )
            controls.save_rules(desk.setup.rules, "Save them first")


def _decision(desk: UploadState, bench: TableAndModel) -> None:
    method = bench.explainer.method
    st.html(markup.element("sentence", f"{method.describe()}. {PROMISES[method.name]}"))
    if bench.takes_threshold:
        decision.threshold(bench, lambda new: setattr(desk, "threshold", new))
    if bench.confusion is not None:
        st.html(markup.element("subtitle", decision.accuracy(bench)))
        decision.confusion(bench.confusion)
    elif bench.recorded is not None and bench.outcomes is None:
        classes = ", ".join(map(str, bench.explainer.classes[:8]))
        controls.note(f"No accuracy: the target holds other values than the model's {classes}.")

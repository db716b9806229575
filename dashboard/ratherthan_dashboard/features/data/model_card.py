"""Step two: a model, uploaded or trained here, and the columns that it reads."""

from functools import partial

import streamlit as st

from ratherthan.files import TableFile
from ratherthan.training import KINDS, to_skops
from ratherthan_dashboard import text
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.data import reading
from ratherthan_dashboard.work.data.choices import GivenModel
from ratherthan_dashboard.work.data.upload_state import UploadState


def show(desk: UploadState, title: str = "Model") -> None:
    """Draw the card."""
    given, table = desk.setup.model, desk.table
    fits = given is not None and table is not None and "model" not in desk.problems
    if launched.model_uploads_allowed():
        controls.step(2, title, "skops, XGBoost, LightGBM, CatBoost or ONNX.", fits)
        controls.upload("Model file", "model_file", "Checking the model", desk.take_model)
    else:
        controls.step(2, title, "Model uploads are off on a shared server.", fits)
    controls.problem(desk.problems.get("load"))
    if given is not None:
        _current(desk, given)
    elif launched.model_uploads_allowed():
        controls.note('From scikit-learn, save with skops.io.dump(model, "model.skops").')
    _trainer(desk)


def _current(desk: UploadState, given: GivenModel) -> None:
    lesson, table = given.lesson, desk.table
    if lesson is None:
        steps = getattr(given.model, "steps", None)
        detail = type(steps[-1][1] if steps else given.model).__name__
    else:
        used = text.count(len(lesson.trained.features), "column")
        detail = f"Trained here to predict {lesson.target} from {used}"
    controls.loaded(given.name, detail)
    if misfit := desk.problems.get("model"):
        controls.problem(f"This model does not fit the table. {misfit}")
    elif lesson is not None and table is not None and desk.setup.lesson is None:
        controls.note("The table has changed since. Train again to learn from it as it is now.")
    if lesson is not None:
        controls.notes(lesson.trained.notes)
        st.download_button(
            "Download as skops",
            partial(to_skops, given.model),
            "model.skops",
            "application/zip",
            key="download",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
        return
    _steps(desk)
    if table is not None and desk.model is not None:
        _columns(desk, desk.model, table)


def _steps(desk: UploadState) -> None:
    """List the scalers and encoders that were saved apart from the model, and take another."""
    steps = desk.setup.steps
    for place, step in enumerate(steps):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            when = f"after {steps[place - 1].name}" if place else "first"
            controls.loaded(step.name, f"{type(step.model).__name__}, applied {when}")
            others = (*steps[:place], *steps[place + 1 :])
            controls.icon("Remove it", f"step_{place}", "close", partial(desk.use_steps, others))
    if launched.model_uploads_allowed():
        with st.expander("Add a scaler or encoder", key=f"add_step_{len(steps)}"):
            controls.note(
                "If one was saved apart from the model, as skops. Add several in the order in "
                "which they were applied."
            )
            controls.upload("Step file", "step_file", "Checking the step", desk.take_step)


def _columns(desk: UploadState, given: GivenModel, table: TableFile) -> None:
    """Let the visitor list the columns of a model that names none."""
    if (count := reading.unnamed_inputs(given, table)) is None:
        return
    key, chosen = reading.keys(table), desk.setup.features
    shown = reading.features(desk.setup, table) if chosen is None else map(str, chosen)
    st.multiselect(
        f"The model's {text.count(count, 'column') if count else 'columns'}, in its order",
        list(key),
        **controls.bound(
            "features",
            [name for name in shown if name in key],
            lambda names: desk.change(features=tuple(key[name] for name in names), one_hot=None),
        ),
    )
    controls.note("It names none, so check these: wrong ones give wrong answers.")


def _trainer(desk: UploadState) -> None:
    table = desk.table
    with st.container(key="trainer", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            kind = st.selectbox(
                "Or train one on the table",
                list(KINDS),
                format_func=KINDS.__getitem__,
                key="model_kind",
                disabled=table is None,
                filter_mode=None,
                persist_state="session",
            )
            asked = st.button(
                "Train",
                key="train",
                type="secondary" if desk.is_ready or table is None else "primary",
                disabled=table is None,
            )
        if table is None:
            return
        left_out = st.multiselect(
            "Columns to leave out of training",
            reading.without_roles(desk.setup, table),
            key="left_out",
            placeholder="Only ids, dates and free text",
            persist_state="session",
        )
        if asked:
            with st.spinner("Training"):
                desk.train(kind, left_out)
            st.rerun()

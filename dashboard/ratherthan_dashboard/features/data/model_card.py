"""Step two: a model, uploaded or trained here, and the columns that it reads."""

from functools import partial

import streamlit as st

from ratherthan.files import TableFile
from ratherthan.training import KINDS, SCORE_KINDS, holds_scores, to_skops
from ratherthan_dashboard import text
from ratherthan_dashboard.features.data import class_names
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.ui import controls
from ratherthan_dashboard.work.data import reading
from ratherthan_dashboard.work.data.choices import GivenModel
from ratherthan_dashboard.work.data.upload_state import UploadState


def show(uploads: UploadState, title: str = "Model") -> None:
    """Draw the card."""
    given, table = uploads.setup.model, uploads.table
    fits = given is not None and table is not None and "model" not in uploads.problems
    if launched.model_uploads_allowed():
        controls.step(2, title, "skops, XGBoost, LightGBM, CatBoost or ONNX.", fits)
        controls.upload("Model file", "model_file", "Checking the model", uploads.take_model)
    else:
        controls.step(2, title, "Model uploads are off on a shared server.", fits)
    controls.problem(uploads.problems.get("load"))
    if given is not None:
        _current(uploads, given)
    elif launched.model_uploads_allowed():
        controls.note('From scikit-learn, save with skops.io.dump(model, "model.skops").')
    _trainer(uploads)


def _current(uploads: UploadState, given: GivenModel) -> None:
    training, table = given.training, uploads.table
    if training is None:
        steps = getattr(given.model, "steps", None)
        detail = type(steps[-1][1] if steps else given.model).__name__
    else:
        used = text.count(len(training.trained.features), "column")
        detail = f"Trained here to predict {training.recipe.target} from {used}"
    controls.file_label(given.name, detail)
    if misfit := uploads.problems.get("model"):
        controls.problem(f"This model does not fit the table. {misfit}")
    elif training is not None and table is not None and uploads.setup.training is None:
        controls.note("The table has changed since. Train again to learn from it as it is now.")
    if training is not None:
        controls.notes(training.trained.notes)
        controls.download(
            "Download as skops",
            partial(to_skops, given.model),
            "model.skops",
            "application/zip",
            key="download",
            type="tertiary",
        )
        return
    if uploads.class_match is not None:
        class_names.show(uploads, uploads.class_match)
    _steps(uploads)
    if table is not None and uploads.model is not None:
        _columns(uploads, uploads.model, table)


def _steps(uploads: UploadState) -> None:
    """List the scalers and encoders that were saved apart from the model, and take another."""
    steps = uploads.setup.steps
    for index, step in enumerate(steps):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            when = f"after {steps[index - 1].name}" if index else "first"
            controls.file_label(step.name, f"{type(step.model).__name__}, applied {when}")
            others = (*steps[:index], *steps[index + 1 :])
            controls.icon("Remove it", f"step_{index}", "close", partial(uploads.use_steps, others))
    if launched.model_uploads_allowed():
        with st.expander("Add a scaler or encoder", key=f"add_step_{len(steps)}"):
            controls.note(
                "If one was saved apart from the model, as skops. Add several in the order in "
                "which they were applied."
            )
            controls.upload("Step file", "step_file", "Checking the step", uploads.take_step)


def _columns(uploads: UploadState, given: GivenModel, table: TableFile) -> None:
    """Let the visitor list the columns of a model that names none."""
    if (count := reading.unnamed_inputs(given, table)) is None:
        return
    key, chosen = reading.keys(table), uploads.setup.features
    shown = reading.features(uploads.setup, table) if chosen is None else map(str, chosen)
    st.multiselect(
        f"The model's {text.count(count, 'column') if count else 'columns'}, in its order",
        list(key),
        **controls.bound(
            "features",
            [name for name in shown if name in key],
            lambda names: uploads.change(features=tuple(key[name] for name in names), one_hot=None),
        ),
    )
    controls.note("It names none, so check these: wrong ones give wrong answers.")


def _trainer(uploads: UploadState) -> None:
    table, kinds = uploads.table, KINDS
    if table is not None and (target := reading.roles(uploads.setup, table)[0]):
        kinds = SCORE_KINDS if holds_scores(table.data[reading.keys(table)[target]]) else KINDS
    chosen = uploads.kind_to_train if uploads.kind_to_train in kinds else next(iter(kinds))
    with st.container(key="trainer", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            kind = st.selectbox(
                "Or train one on the table",
                list(kinds),
                format_func={**KINDS, **SCORE_KINDS}.__getitem__,
                disabled=table is None,
                filter_mode=None,
                **controls.bound("model_kind", chosen, partial(setattr, uploads, "kind_to_train")),
            )
            asked = st.button(
                "Train",
                key="train",
                type="secondary" if uploads.is_ready or table is None else "primary",
                disabled=table is None,
            )
        if table is None:
            return
        offered = reading.without_roles(uploads.setup, table)
        left_out = st.multiselect(
            "Columns to leave out of training",
            offered,
            placeholder="Only ids, dates and free text",
            **controls.bound(
                "left_out",
                [name for name in uploads.left_out if name in offered],
                partial(setattr, uploads, "left_out"),
            ),
        )
        if asked:
            with st.spinner("Training"):
                uploads.train(kind, left_out)
            st.rerun()

"""Prepares tables and models for questions.

Visitors share the examples and the launch's files. Their uploads never enter a cache.
"""

import copy
from typing import Any

import pandas as pd
import streamlit as st

from ratherthan import Band, Explainer, QuestionError, Rules
from ratherthan_dashboard.server import launched
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.question import ALONE, OWN, PageQuestion, Threshold
from ratherthan_dashboard.work.table_and_model import TableAndModel
from ratherthan_datasets import EXAMPLES


class MissingFilesError(QuestionError):
    """A question is about uploads that this browser does not hold."""

    def __init__(self) -> None:
        super().__init__("It is about uploaded files, which stay with the browser that gave them.")


def prepare(question: PageQuestion, uploads: UploadState | None = None) -> TableAndModel:
    """Prepare a question's table and model. The visitor's own take on its cut-off and rules.

    `uploads` stand in for the session's, to try saved work without changing anything.
    """
    if question.example != OWN:
        return prepare_example(question)
    session = current_session()
    uploads = uploads or session.uploads
    session.work.remember_rules(uploads.first_question())  # the Data page may have changed them
    with st.spinner("Preparing the search"):
        loaded = uploads.under(question.rules, question.threshold)
    if loaded is None:
        raise MissingFilesError
    return switched(loaded, question)


def switched(loaded: TableAndModel, question: PageQuestion) -> TableAndModel:
    """Leave the arrows of the visitor's own table aside, if the question does."""
    return loaded.without_graph() if question.changes == ALONE else loaded


def prepare_example(question: PageQuestion) -> TableAndModel:
    """Prepare the example that a question names. Under changed rules it is this visitor's alone."""
    shared = shared_example(
        question.example, question.model, question.threshold, question.is_illustrated
    )
    if question.changed_rules is None:
        return shared
    kept, rules = current_session().examples_under_rules, question.rules_in_force

    def apply_rules() -> TableAndModel:
        # The latest of this model is the likeliest to have the same domains compiled.
        alike = [e for e in kept.values() if e.explainer.shares_model_with(shared.explainer)]
        with st.spinner("Applying the rules"):
            return (alike[-1] if alike else shared).under(rules)

    return kept.get((question.example, question.model, question.threshold, rules), apply_rules)


def shared_example(
    name: str, model: str, threshold: Threshold = None, is_illustrated: bool = False
) -> TableAndModel:
    """Return an example with one of its models, prepared once for all visitors."""
    # The cache would tell a default from the same value given.
    return _example(name, model, threshold, is_illustrated)


def take_launch_files() -> None:
    """Start the visitor's uploads, once, from whatever the launch was given."""
    work, given = current_session().work, launched.preloaded()
    if given and not given.example and work.launch is None:
        launch = _launch_uploads(id(given), given)
        work.uploads, work.launch = copy.copy(launch), launch


def finish_uploads() -> None:
    """Act on what was chosen on the Data page, which the visitor may have left while it worked."""
    with st.spinner("Reading the table and preparing the search"):
        current_session().uploads.refresh()


def opaque_example(question: PageQuestion) -> TableAndModel:
    """Prepare an example for a search through `predict`, for which nothing has to be compiled."""
    rules = question.rules_in_force
    return _built(question.example, question.model, rules, opaque=True).at(question.threshold)


@st.cache_resource(max_entries=12, show_spinner="Preparing the search")
def _example(name: str, model: str, threshold: Threshold, is_illustrated: bool) -> TableAndModel:
    if isinstance(threshold, Band):
        return _example(name, model, None, is_illustrated).at(threshold)
    example = EXAMPLES[name]
    rules = example.rules.with_arrows(example.arrows) if is_illustrated else example.rules
    return _built(name, model, rules, threshold=threshold)


def _built(name: str, model: str, rules: Rules, **settings: Any) -> TableAndModel:
    example = EXAMPLES[name]
    fitted, held_out = _trained(name, model)
    inputs = example.table()
    recorded = inputs.pop(example.target)
    features = list(inputs.columns)
    explainer = Explainer(fitted, inputs, rules, features=features, shared_rules=True, **settings)
    return TableAndModel(
        explainer,
        table=example.title,
        model=example.models[model],
        notes={example.title: example.description, "Credit": example.credit},
        recorded=recorded,
        held_out=held_out,
        row_noun=example.row_noun,
        illustration=example.arrows,
    )


@st.cache_resource(max_entries=8, show_spinner="Training the model")
def _trained(name: str, model: str) -> tuple[Any, "pd.Index[Any]"]:
    """Return an example's fitted model, and the rows that were held out from it."""
    trained = EXAMPLES[name].train(model)
    return trained.model, trained.held_out


@st.cache_resource(max_entries=1, show_spinner="Reading the table and the model")
def _launch_uploads(identity: int, _given: launched.Preloaded) -> UploadState:
    """Build the launch's work once, for every visitor to start from."""
    start = UploadState(_given.choices, _given.threshold)
    start.refresh()
    return start

"""The Data page's choices in a file of saved work, and their return to a visitor's files."""

import copy
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ratherthan import QuestionError, RatherThanError, Rules
from ratherthan.fingerprints import SHOWN_DIGITS, Fingerprints
from ratherthan_dashboard.work.data.choices import Auto, Recipe, UploadChoices
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.saved_file import FileSettings, Link, Named, SavedTableWork
from ratherthan_dashboard.work.table_and_model import TableAndModel

ROLES = ("target", "id_column")
# The parameters of a link that name an outcome.
OUTCOME_KEYS = ("foil", "outcome", "rather_than")


def named(loaded: TableAndModel) -> tuple[Named, Named]:
    """Name a table and its model."""
    prints = Fingerprints.of(loaded.explainer)
    return Named(loaded.table, prints.table), Named(loaded.model, prints.model)


def settings_of(uploads: UploadState) -> FileSettings:
    """Return the settings of uploads that are loaded."""
    setup, loaded = _in_use(uploads), uploads.loaded
    assert loaded is not None
    chosen = {role: getattr(setup, role) for role in ROLES}
    groups, classes = setup.one_hot, loaded.explainer.arguments["classes"]
    one_hot: Any = None if groups is None else {name: [*flags] for name, flags in groups.items()}
    features: Any = None if setup.features is None else [*setup.features]
    new_rows = loaded.added.file if loaded.added else None
    return FileSettings(
        reading=setup.reading,
        roles={role: column for role, column in chosen.items() if column is not Auto.AUTO},
        features=features,
        one_hot=one_hot,
        steps=[step.name for step in setup.steps],
        training=_recipe(uploads),
        other_training=_recipe(uploads.second()),
        content=_content(uploads),
        classes=None if classes is None else [*classes],
        new_rows=None if new_rows is None else Named(new_rows.name, new_rows.digest[:SHOWN_DIGITS]),
        new_reading=setup.new_reading,
    )


def missing_files(uploads: UploadState, saved: SavedTableWork) -> list[str]:
    """Name the files that the work needs, and that are yet to be given."""
    setup, files = uploads.setup, saved.files or FileSettings()
    missing = [] if setup.table else [saved.table.title]
    if not (setup.model or files.training):
        missing.append(saved.model.title)
    if files.new_rows and not setup.new_rows:
        missing.append(files.new_rows.title)
    return missing + files.steps[len(setup.steps) :]


def set_up(uploads: UploadState, saved: SavedTableWork, rules: Rules) -> UploadState:
    """Return a copy of the uploads, with the saved settings if those give the saved table.

    Another table keeps its own settings, as these could misread its numbers or dates.

    Raises
    ------
    RatherThanError
        If the table and the model do not fit together either way.
    """
    files, settled = saved.files or FileSettings(), copy.copy(uploads)
    roles = {role: files.roles.get(role, Auto.AUTO) for role in ROLES}
    features = None if files.features is None else tuple(files.features)
    settled.change(reading=files.reading, features=features, one_hot=files.one_hot, **roles)
    settled.change(rules=rules)
    if files.new_rows and files.new_rows.title == getattr(settled.setup.new_rows, "name", None):
        settled.change(new_reading=files.new_reading)
    if files.training:
        _train(settled, files.training, saved.model)
        settled.change(one_hot=files.one_hot, **roles)
    settled.refresh()
    if saved.table.fingerprint not in _fingerprints(settled):
        settled = copy.copy(uploads)
        if files.training and settled.setup.model is None:
            settled.train_as(files.training)
    elif files.classes and saved.model.fingerprint in _fingerprints(settled):
        settled.change(classes=tuple(files.classes))
    settled.refresh()
    if not settled.is_ready:
        problems = " ".join(map(str, settled.problems.values()))
        raise QuestionError(f"The table and model here are not ready for questions. {problems}")
    if files.other_training and saved.other_model:
        _train(settled.second(), files.other_training, saved.other_model)
    return settled


def is_same_file(uploads: UploadState, saved: SavedTableWork) -> bool:
    """Say whether the table's file is the saved one, whichever of its columns a model reads."""
    content = saved.files.content if saved.files else None
    return content is not None and content == _content(uploads)


def has_same_new_rows(loaded: TableAndModel, saved: SavedTableWork) -> bool:
    """Say whether any new rows that the work was about are the ones that are loaded."""
    then = saved.files.new_rows if saved.files else None
    now = loaded.added.file.digest if loaded.added else ""
    return then is None or now.startswith(then.fingerprint)


def with_class_names(saved: SavedTableWork, loaded: TableAndModel) -> SavedTableWork:
    """Migrate version 1, which called an XGBoost or LightGBM model's outcomes by their codes."""
    classes = loaded.explainer.arguments["classes"]
    if classes is None or (saved.files and saved.files.classes):
        return saved
    names = {str(code): str(label) for code, label in enumerate(classes)}

    def renamed(link: Link) -> Link:
        return {k: names.get(v, v) if k in OUTCOME_KEYS else v for k, v in link.items()}

    pages = {page: renamed(link) for page, link in saved.pages.items()}
    return replace(saved, question=renamed(saved.question), pages=pages)


def _train(uploads: UploadState, recipe: Recipe, saved: Named) -> None:
    """Train the saved model, unless it is here. A table that it does not suit is left as it is."""
    uploads.refresh()
    if saved.fingerprint not in _fingerprints(uploads):
        with suppress(RatherThanError):
            uploads.train_as(recipe)


def _fingerprints(uploads: UploadState) -> list[str]:
    """Return those of the table and the model, if they fit together."""
    loaded = uploads.loaded if uploads.is_ready else None
    return [] if loaded is None else [each.fingerprint for each in named(loaded)]


def _in_use(uploads: UploadState) -> UploadChoices:
    return uploads.last_working or uploads.setup


def _content(uploads: UploadState) -> str | None:
    """Return the digest of an uploaded table's file. A launch's is known only by its name."""
    table = _in_use(uploads).table
    return table.digest[:SHOWN_DIGITS] if table and isinstance(table.content, bytes) else None


def _recipe(uploads: UploadState) -> Recipe | None:
    training = _in_use(uploads).training
    return training.recipe if training else None

"""Saving and restoring the work on a table and a classifier."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ratherthan import QuestionError, RatherThanError, Rules
from ratherthan.fingerprints import SHOWN_DIGITS, Fingerprints
from ratherthan_dashboard.session import address, loading
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work import former_words
from ratherthan_dashboard.work.data.choices import Auto, Recipe
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.pairing import MODEL
from ratherthan_dashboard.work.question import OWN, PageQuestion, is_example, opening, threshold_in
from ratherthan_dashboard.work.saved_file import FileSettings, Link, Named, SavedTableWork
from ratherthan_dashboard.work.table_and_model import TableAndModel

ROLES = ("target", "id_column")


@dataclass(frozen=True, slots=True)
class CheckedWork:
    """Saved work that was checked on a copy of the uploads, and has changed nothing yet."""

    question: PageQuestion
    uploads: UploadState | None  # None for an example
    pages: dict[str, Link]
    known: tuple[str, ...]
    cautions: list[str]

    def restore(self) -> None:
        session = current_session()
        session.work.uploads = self.uploads or session.uploads
        session.restore(self.question, self.pages)
        session.known_columns[self.question.table_key] = self.known


def capture() -> list[SavedTableWork]:
    """Return the work on each table that has any. The last question's comes first."""
    session = current_session()
    questions = []
    if session.question is not None or session.uploads.loaded is not None:
        questions.append(address.resume_question())
    if session.uploads.loaded is not None:
        questions.append(session.last_own_question())
    examples = map(session.example_question, filter(is_example, session.work.rules_history))
    questions += [question for question in examples if question.changed_rules is not None]
    firsts: dict[str, PageQuestion] = {}
    for question in questions:
        firsts.setdefault(question.table_key, question)
    tables = [_captured(question) for question in firsts.values()]
    if (awaited := session.work.awaited_file) and session.uploads.loaded is None:
        tables += awaited[1].tables
    return tables


def _captured(question: PageQuestion) -> SavedTableWork:
    uploads = current_session().uploads
    loaded = loading.prepare(question)
    pages = current_session().parameters_by_page(question)
    second = _second(question, uploads, pages)
    if second is not None and question.example != OWN:
        key = _second_key(question, pages)
        pages = {p: {MODEL: key} | link if _is_of_two(link) else link for p, link in pages.items()}
    table, model = _named(loaded)
    return SavedTableWork(
        question=replace(question, changed_rules=None).link(),
        rules=question.rules.to_toml(),
        table=table,
        model=model,
        other_model=None if second is None else _named(second)[1],
        pages=pages,
        known=[*current_session().known_columns.get(question.table_key, ())],
        files=_settings(uploads) if question.example == OWN else None,
    )


def awaits_files(saved: SavedTableWork) -> bool:
    """Say whether the work is about the visitor's own files, and they are yet to be loaded."""
    setup = current_session().uploads.setup
    files = saved.files or FileSettings()
    has_model = files.training or (setup.model and len(setup.steps) >= len(files.steps))
    return saved.question.get("example") == OWN and not (setup.table and has_model)


def awaited_files(saved: SavedTableWork) -> list[str]:
    """Name the files that the work needs."""
    files = saved.files or FileSettings()
    return [saved.table.title] if files.training else [saved.table.title, saved.model.title]


def fit(saved: SavedTableWork) -> CheckedWork:
    """Check the work against the table and model that are here.

    Raises
    ------
    RatherThanError
        If its question or rules do not fit them.
    """
    saved, is_reworded = former_words.current_work(saved)
    link, rules, uploads = saved.question, Rules.from_toml(saved.rules), current_session().uploads
    if link.get("example") == OWN:
        uploads = _set_up(uploads, saved, rules)
        start = PageQuestion(OWN, uploads.name, 0)
    else:
        start = opening(link.get("example", ""), link.get("model"))
    start = replace(start, threshold=threshold_in(link)).under(rules)
    loaded = loading.prepare(start, uploads)
    files = saved.files or FileSettings()
    if files.other_training and start.example == OWN:
        _train_second(uploads.second(), files.other_training, saved.other_model)
    pages, second = dict(saved.pages), _second(start, uploads, saved.pages)
    found = [*zip(("table", "model"), (saved.table, saved.model), _named(loaded), strict=True)]
    if start.example == OWN and files.content and files.content == _content(uploads):
        del found[0]  # a table's fingerprint would also tell that the model reads other columns
    if saved.other_model and second is not None:
        found.append(("second model", saved.other_model, _named(second)[1]))
        if start.example == OWN:
            here = {MODEL: uploads.second().name}
            pages = {p: {**link, **here} if MODEL in link else link for p, link in pages.items()}
    cautions = [
        f"This is a different {noun}: the work was saved with {then.title} ({then.fingerprint}), "
        f"and this is {now.title} ({now.fingerprint})."
        for noun, then, now in found
        if then.fingerprint != now.fingerprint
    ]
    if is_reworded:
        cautions = [former_words.NOTE]
    if saved.other_model and second is None:
        cautions.append(f"Its second model, {saved.other_model.title}, is not loaded.")
    try:
        question = loaded.follow(link, start)
    except QuestionError as error:
        raise QuestionError(" ".join([str(error), *cautions])) from None
    return CheckedWork(
        question, uploads if start.example == OWN else None, pages, tuple(saved.known), cautions
    )


def _set_up(uploads: UploadState, saved: SavedTableWork, rules: Rules) -> UploadState:
    """Return a copy of the uploads, with the saved settings if those give the saved table.

    Another table keeps its own settings, as these could misread its numbers or dates.
    """
    files, settled = saved.files or FileSettings(), copy.copy(uploads)
    roles = {role: files.roles.get(role, Auto.AUTO) for role in ROLES}
    features = None if files.features is None else tuple(files.features)
    settled.change(reading=files.reading, features=features, one_hot=files.one_hot, **roles)
    settled.change(rules=rules)
    settled.refresh()
    if files.training and not _has_model(settled, saved.model):
        with suppress(RatherThanError):
            settled.train_as(files.training)
            settled.change(one_hot=files.one_hot, **roles)
            settled.refresh()
    loaded = settled.loaded if settled.is_ready else None
    if loaded is not None and _named(loaded)[0].fingerprint == saved.table.fingerprint:
        return settled
    kept = copy.copy(uploads)
    if files.training and kept.setup.model is None:
        kept.train_as(files.training)
    kept.refresh()
    if not kept.is_ready:
        problems = " ".join(map(str, kept.problems.values()))
        raise QuestionError(f"The table and model here are not ready for questions. {problems}")
    return kept


def _train_second(second: UploadState, recipe: Recipe, saved: Named | None) -> None:
    second.refresh()
    if saved and not _has_model(second, saved):
        with suppress(RatherThanError):  # a caution then says that it is not loaded
            second.train_as(recipe)


def _has_model(uploads: UploadState, saved: Named) -> bool:
    loaded = uploads.loaded if uploads.is_ready else None
    return loaded is not None and _named(loaded)[1].fingerprint == saved.fingerprint


def _content(uploads: UploadState) -> str | None:
    """Return the digest of an uploaded table's file. A launch's is known only by its name."""
    table = (uploads.last_working or uploads.setup).table
    return table.digest[:SHOWN_DIGITS] if table and isinstance(table.content, bytes) else None


def _recipe(uploads: UploadState) -> Recipe | None:
    training = (uploads.last_working or uploads.setup).training
    return training.recipe if training else None


def _settings(uploads: UploadState) -> FileSettings:
    setup = uploads.last_working or uploads.setup
    chosen = {role: getattr(setup, role) for role in ROLES}
    groups = setup.one_hot
    one_hot: Any = None if groups is None else {name: [*flags] for name, flags in groups.items()}
    features: Any = None if setup.features is None else [*setup.features]
    roles = {role: column for role, column in chosen.items() if column is not Auto.AUTO}
    return FileSettings(
        setup.reading,
        roles,
        features,
        one_hot,
        [step.name for step in setup.steps],
        _recipe(uploads),
        _recipe(uploads.second()),
        _content(uploads),
    )


def _named(loaded: TableAndModel) -> tuple[Named, Named]:
    prints = Fingerprints.of(loaded.explainer)
    return Named(loaded.table, prints.table), Named(loaded.model, prints.model)


def _is_of_two(link: Link) -> bool:
    return link.get("compare") == "models" or link.get("models") == "2"


def _second_key(question: PageQuestion, pages: Mapping[str, Link]) -> str:
    """Name an example's second model, which a link leaves out until it is changed."""
    linked = (link[MODEL] for link in pages.values() if MODEL in link and _is_of_two(link))
    return next(linked, current_session().second_models.get(question.example, question.model))


def _second(
    question: PageQuestion, uploads: UploadState, pages: Mapping[str, Link]
) -> TableAndModel | None:
    """Return the second model, if one was loaded or some page asks about an example's."""
    if question.example == OWN:
        uploads.second().refresh()
        return uploads.second().loaded
    if not any(map(_is_of_two, pages.values())):
        return None
    return loading.prepare_example(opening(question.example, _second_key(question, pages)))

"""Saving and restoring the work on a table and a classifier."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ratherthan import QuestionError, Rules
from ratherthan_dashboard.session import address, loading
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work import former_words
from ratherthan_dashboard.work.data import saved_settings
from ratherthan_dashboard.work.data.saved_settings import named
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.pairing import MODEL
from ratherthan_dashboard.work.question import (
    OWN,
    PageQuestion,
    changes_in,
    is_example,
    opening,
    threshold_in,
)
from ratherthan_dashboard.work.saved_file import Link, SavedTableWork
from ratherthan_dashboard.work.table_and_model import TableAndModel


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
    table, model = named(loaded)
    return SavedTableWork(
        question=replace(question, changed_rules=None).link(),
        rules=question.rules.to_toml(),
        table=table,
        model=model,
        other_model=None if second is None else named(second)[1],
        pages=pages,
        known=[*current_session().known_columns.get(question.table_key, ())],
        files=saved_settings.settings_of(uploads) if question.example == OWN else None,
    )


def missing_files(saved: SavedTableWork) -> list[str]:
    """Name the visitor's own files that the work is about, and that are yet to be loaded."""
    if saved.question.get("example") != OWN:
        return []
    return saved_settings.missing_files(current_session().uploads, saved)


def fit(saved: SavedTableWork) -> CheckedWork:
    """Check the work against the table and model that are here.

    Raises
    ------
    RatherThanError
        If its question or rules do not fit them.
    """
    saved, is_reworded = former_words.current_work(saved)
    link, rules, uploads = saved.question, Rules.from_toml(saved.rules), current_session().uploads
    if is_own := link.get("example") == OWN:
        uploads = saved_settings.set_up(uploads, saved, rules)
        start = uploads.first_question()
    else:
        start = opening(link.get("example", ""), link.get("model"))
    start = replace(start, threshold=threshold_in(link), changes=changes_in(link)).under(rules)
    loaded = loading.prepare(start, uploads)
    saved = saved_settings.with_class_names(saved, loaded)
    link, pages, second = saved.question, dict(saved.pages), _second(start, uploads, saved.pages)
    found = [*zip(("table", "model"), (saved.table, saved.model), named(loaded), strict=True)]
    if is_own and saved_settings.is_same_file(uploads, saved):
        del found[0]
    if saved.other_model and second is not None:
        found.append(("second model", saved.other_model, named(second)[1]))
        if is_own:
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
    if not saved_settings.has_same_new_rows(loaded, saved):
        cautions.append("These are other new rows than the saved ones, so it opens on the first.")
        link = {}
    try:
        question = loaded.follow(link, start)
    except QuestionError as error:
        raise QuestionError(" ".join([str(error), *cautions])) from None
    return CheckedWork(question, uploads if is_own else None, pages, tuple(saved.known), cautions)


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

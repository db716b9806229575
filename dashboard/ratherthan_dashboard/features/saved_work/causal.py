"""Saving and restoring the work on causal models. The visitor's own are saved whole."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ratherthan import CausalModel, QuestionError
from ratherthan.causal import brief
from ratherthan_dashboard.reports.causal import fingerprint
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.work.causal import inquiry
from ratherthan_dashboard.work.causal.causal_work import CausalView, CausalWork, OwnCausalModel
from ratherthan_dashboard.work.causal.inquiry import Inquiry, InquirySide
from ratherthan_dashboard.work.saved_file import SavedCausalModel, SavedCausalWork
from ratherthan_datasets.causal_models import MODELS
from ratherthan_datasets.gallery import GALLERY


def capture() -> SavedCausalWork | None:
    """Return the work on the Causal models page, if it was ever opened."""
    work = current_session().causal or current_session().work.causal
    if work is None:
        return None

    def stored(asked: Inquiry) -> Any:
        return json.loads(asked.fitted(work.model).to_json())

    own = {
        k: SavedCausalModel(e.title, e.model.to_dict(), stored(e.asked))
        for k, e in work.own.items()
    }
    keys = [side.model for side in (work.asked.here, work.asked.there) if side]
    gallery = {key: fingerprint(work.model(key)) for key in keys if key not in own}
    return SavedCausalWork(work.source, work.ready, stored(work.asked), own, gallery)


def restore(fitted: CausalWork) -> None:
    """Take up what `fit` gave. Its models join those that the browser's tabs share."""
    session = current_session()
    if shared := session.work.causal:
        shared.own.update(fitted.own)
        fitted.own = shared.own
    session.causal = session.work.causal = fitted


def fit(saved: SavedCausalWork) -> tuple[CausalWork, list[str]]:
    """Return a copy of the visitor's work with the saved models beside theirs, and any cautions.

    Raises
    ------
    RatherThanError
        If a model or a question cannot be read.
    """
    before = current_session().work.causal or CausalWork()
    work, keys = replace(before, own=dict(before.own), view=CausalView()), {}
    for key, each in saved.own.items():
        model = CausalModel.from_dict(each.model)
        same = (k for k, own in work.own.items() if own.model.to_dict() == model.to_dict())
        keys[key] = next(same, None) or work.adopt(each.title, model)

    def model_of(key: str) -> CausalModel:
        if key not in keys and key not in MODELS:
            raise QuestionError(f"It asks about a causal model that it lacks, {brief(key)}.")
        return work.model(keys.get(key, key))

    def moved(side: InquirySide) -> InquirySide:
        return replace(side, model=keys.get(side.model, side.model))

    def read(stored: Mapping[str, Any]) -> Inquiry:
        asked = inquiry.from_json(json.dumps(stored), model_of)
        there = moved(asked.there) if asked.there else None
        return replace(asked, here=moved(asked.here), there=there)

    for key, each in saved.own.items():
        work.own[keys[key]] = OwnCausalModel(
            work.own[keys[key]].title, model_of(key), read(each.asked)
        )
    if saved.source not in keys and saved.ready not in GALLERY.get(saved.source, ()):
        raise QuestionError(
            f"The gallery has no question {brief(f'{saved.source} {saved.ready}')}."
        )
    work.source, work.ready = keys.get(saved.source, saved.source), saved.ready
    work.asked = read(saved.asked)
    cautions = [
        f"This is a different model: “{work.titles()[keys.get(key, key)]}” has changed since."
        for key, then in saved.gallery.items()
        if fingerprint(model_of(key)) != then
    ]
    return work, cautions

"""Which rows to audit: those with an outcome, those that meet a condition, or a sample."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Ints
from ratherthan.audit.conditions import meeting
from ratherthan.audit.new_rows import inputs_of
from ratherthan.bands import Band
from ratherthan.errors import QuestionError, RatherThanError
from ratherthan.loaded_model import LoadedModel


def choose_rows(
    explainer: LoadedModel,
    *,
    rows: pd.DataFrame | None = None,
    where: str | None = None,
    outcome: Any = None,
    sample: int | None = None,
    seed: int = 0,
) -> pd.Index[Any]:
    """Return the labels, in the table's order, of the rows that pass both filters.

    `rows` are new ones to choose among, in place of the table's. `where` is a condition on any of
    their columns, and `outcome` a label or its words. `sample` keeps at most that many, at random.

    Raises
    ------
    RatherThanError
        If the condition does not fit the table.
    """
    data = explainer.arguments["data"] if rows is None else rows
    places = (
        np.arange(len(data)) if where is None else np.flatnonzero(meeting(explainer, data, where))
    )
    if outcome is not None:
        if Band.read(outcome):
            explainer, outcome = explainer.asked_for(outcome)
        found = explainer.outcomes.find(outcome, explainer.classes)
        label = outcome if found is None else found
        if rows is None:
            places = places[_may_have(explainer, places, label)]
        else:
            each_row = inputs_of(explainer, rows).iloc[places].to_dict("records")
            places = places[[_new_row_may_have(explainer, row, label) for row in each_row]]
    if sample is not None and sample < len(places):
        places = np.sort(np.random.default_rng(seed).choice(places, sample, replace=False))
    index: pd.Index[Any] = data.index[places]
    return index


def kinds_of(data: pd.DataFrame, places: Ints) -> Ints:
    """Number the distinct rows as they come, a column at a time so that the table is not copied."""
    kinds = np.zeros(len(places), dtype=np.int64)
    for _, cells in data.items():
        codes, distinct = pd.factorize(cells)
        kinds, found = pd.factorize(kinds * (len(distinct) + 1) + codes[places])
        if len(found) == len(places):
            break
    return kinds


def places_of(index: pd.Index[Any], rows: Any) -> Ints:
    """Find index labels, or the rows that a mask marks."""
    places = pd.Series(np.arange(len(index)), index=index)
    if rows is None:
        return places.to_numpy()
    if not pd.api.types.is_list_like(rows):
        raise QuestionError(
            f"rows is a frame or a list of index labels, not a {type(rows).__name__}."
        )
    wanted = rows if isinstance(rows, pd.Series | pd.Index) else list(rows)
    try:
        return np.asarray(places.loc[wanted], dtype=np.int64)
    except KeyError:
        missing = next((label for label in wanted if label not in index), wanted)
        raise QuestionError(f"The table has no row {missing!r}.") from None
    except (IndexError, TypeError, pd.errors.IndexingError):
        raise QuestionError("rows is a list of index labels, or one truth for each row.") from None


def _may_have(explainer: LoadedModel, places: Ints, outcome: Any) -> Bools:
    """Mark the rows with this label, and those that the model refuses: the audit reports them."""
    try:
        labels = explainer.classifier.labels(explainer.table.data.iloc[places]).astype(object)
    except RatherThanError:
        if len(places) < 2:
            return np.ones(len(places), dtype=bool)
        halves = np.array_split(places, 2)
        return np.concatenate([_may_have(explainer, half, outcome) for half in halves])
    return np.asarray(labels == outcome)


def _new_row_may_have(explainer: LoadedModel, row: Mapping[Any, Any], outcome: Any) -> bool:
    """As `_may_have`, for a row that is read alone, as the audit will read it."""
    try:
        return bool(explainer.searcher.label(explainer.read_row(row)) == outcome)
    except RatherThanError:
        return True

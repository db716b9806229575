"""Which rows to audit: those with an outcome, those that meet a condition, or a sample."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Ints
from ratherthan.errors import QuestionError, RatherThanError
from ratherthan.language import check, compared_values, holds_arrays, kind_of, names, parse
from ratherthan.loaded_model import LoadedModel


def choose_rows(
    explainer: LoadedModel,
    *,
    where: str | None = None,
    outcome: Any = None,
    sample: int | None = None,
    seed: int = 0,
) -> pd.Index[Any]:
    """Return the labels, in the table's order, of the rows that pass both filters.

    `where` is a condition on any of the table's columns, and `outcome` a label as the model gives
    it. `sample` keeps at most that many of the rows, at random.

    Raises
    ------
    RatherThanError
        If the condition does not fit the table.
    """
    data = explainer.arguments["data"]
    places = np.arange(len(data)) if where is None else np.flatnonzero(_meeting(data, where))
    if outcome is not None:
        places = places[_may_have(explainer, places, outcome)]
    if sample is not None and sample < len(places):
        places = np.sort(np.random.default_rng(seed).choice(places, sample, replace=False))
    index: pd.Index[Any] = data.index[places]
    return index


def _meeting(data: pd.DataFrame, where: str) -> Bools:
    condition, columns = parse(where), {str(key): cells for key, cells in data.items()}
    read = {name: set(columns[name].dropna()) for name in names(condition) if name in columns}
    check(condition, {name: kind_of(read.get(name, ())) for name in columns}, condition=True)
    for name, value in compared_values(condition):
        if isinstance(value, str) and value not in read[name]:
            raise QuestionError(f"No row has {value!r} in {name!r}.")
    values: dict[Any, Any] = {name: columns[name] for name in read}
    return np.broadcast_to(holds_arrays(condition, values), len(data))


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

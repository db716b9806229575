"""Read the columns of a model that does not list what it takes, by trying readings on it.

Such a model was most likely trained on what `pandas.read_csv` made of the file, so that reading
holds unless the model shows that it wants another.
"""

import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ratherthan.arrays import Array, Bools
from ratherthan.errors import DataError, RatherThanError
from ratherthan.files.errors import UnknownValuesError, listed
from ratherthan.files.matching.categories import hashed_categories
from ratherthan.files.matching.inputs import Input
from ratherthan.files.parsing.cells import EMPTY_IN_PANDAS, Cells, is_text, matches, stripped
from ratherthan.files.parsing.grids import Grid
from ratherthan.files.results import Kind
from ratherthan.models.classifier import Classifier

_SAMPLE_ROWS = 200
_SAMPLE_VALUES = 50
_CHECKED_ROWS = 20_000
# Unlike in length and order, so that only a model that knows neither treats them alike.
_MADE_UP = ("!0 never seen", "zq")
_PANDAS_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))"


@dataclass(frozen=True, slots=True, eq=False)
class Readings:
    """The ways to read one column: as pandas does, as this reader does, and as it is written.

    Where this reader has none, `refusal` says why.
    """

    usual: "pd.Series[Any]"
    own: "pd.Series[Any] | None"
    text: "pd.Series[Any]"
    refusal: DataError | None = None

    @property
    def is_typed(self) -> bool:
        """Whether the reader found numbers, dates or truths."""
        return self.own is not None and not is_text(self.own)

    @property
    def clearest(self) -> "pd.Series[Any]":
        """The one to use if the model cannot tell: dates and amounts, or else untouched text."""
        return self.own if self.own is not None and self.is_typed else self.text

    def distinct(self) -> list["pd.Series[Any]"]:
        """List those that differ, the likeliest first."""
        found: list[pd.Series[Any]] = []
        for column in (self.usual, self.own, self.text):
            if column is not None and not any(map(column.equals, found)):
                found.append(column)
        return found


def open_readings(
    grid: Grid,
    data: pd.DataFrame,
    unlisted: Mapping[str, Input],
    refusals: Mapping[str, DataError],
    kinds: Mapping[str, Kind],
    *,
    is_encoding_guessed: bool,
) -> dict[Hashable, Readings]:
    """Find the columns that need a trial on the model. `data` is the grid as it was typed."""
    found: dict[Hashable, Readings] = {}
    for name, wanted in unlisted.items():
        if kinds.get(name) in ("number", "date") or not is_text(grid.cells[name]):
            continue
        each = _readings_of(
            Cells(grid.cells[name], grid.place),
            data[name],
            refusals.get(name),
            is_category=wanted.is_category,
            is_stored_text=name in kinds or grid.layout.format == "parquet",
        )
        is_open = len(each.distinct()) > 1 or not each.usual.equals(data[name])
        if each.refusal or is_open or (is_encoding_guessed and not each.is_typed):
            found[name] = each
    return found


def _readings_of(
    cells: Cells,
    own: "pd.Series[Any]",
    refusal: DataError | None,
    *,
    is_category: bool,
    is_stored_text: bool,
) -> Readings:
    """List the readings of a column that this reader gave as `own`, or refused."""
    text = cells.verbatim()
    usual = text if is_stored_text else _as_pandas_reads(cells)
    if refusal is not None:
        if not is_text(usual):  # 1.234 may be a thousand, and the model would take either
            raise refusal
        return Readings(usual, None, text, refusal)
    if types.is_any_real_numeric_dtype(usual) and types.is_any_real_numeric_dtype(own):
        # This reader knows the decimal mark. Only a category may be wanted as "1.0".
        return Readings(own, own, text if is_category else own)
    if is_text(own) and own.nunique() < text.nunique():  # the model may tell " a" from "a"
        return Readings(usual, text, text)
    return Readings(usual, own, text)


def _as_pandas_reads(cells: Cells) -> "pd.Series[Any]":
    """Type a column as `pandas.read_csv` does: numbers or truths if all are, or else untouched."""
    filled = stripped(cells.written[~cells.written.isin(list(EMPTY_IN_PANDAS))])
    if matches(filled, r"[-+]?\d{1,18}").all():
        return cells.spread(filled.astype(object).map(int))
    if matches(filled, _PANDAS_NUMBER).all() and not matches(filled, r"\d+").all():
        return cells.spread(filled.astype(object).map(float))
    if matches(filled, "True|TRUE|true|False|FALSE|false").all():
        return cells.spread(pd.Series(matches(filled, "[Tt].*"), index=filled.index))
    return cells.verbatim(EMPTY_IN_PANDAS)


class Probe:
    """Runs a model on a sample of a table, with one column or another replaced."""

    def __init__(
        self,
        model: Any,
        data: pd.DataFrame,
        features: Sequence[Hashable],
        hashed: Sequence[Hashable],
        readings: Mapping[Hashable, Readings],
    ) -> None:
        self._data, self._hashed, self._readings = data, hashed, readings
        rows = set(np.linspace(0, len(data) - 1, _SAMPLE_ROWS).astype(int).tolist())
        for each in readings.values():
            rows.update(_telling_rows(each))
        self._rows = sorted(rows)
        self._classifier: Classifier | None = None
        self._chosen: dict[Hashable, pd.Series[Any]] = {}
        for start in self._starts():
            self._chosen = start
            with suppress(RatherThanError):  # the explainer reports a model that cannot be used
                # A classifier learns from the rows that it is made with, so each start has its own.
                few = self._sample({}, self._rows)
                self._classifier = Classifier(model, list(few), features or None, None, data=few)
            if self._outputs({}) is not None:
                break
            self._classifier = None

    def choose(self, key: Hashable) -> "pd.Series[Any]":
        """Return the reading of which the model recognises the most cells."""
        each = self._readings[key]
        tried = [(column, self._outputs({key: column})) for column in each.distinct()]
        working = [(column, outputs) for column, outputs in tried if outputs is not None]
        if not working:
            if each.refusal:
                raise each.refusal
            return each.usual if is_text(each.clearest) else each.clearest
        blind = self._blind(key)

        def recognised(trial: tuple["pd.Series[Any]", Array]) -> int:
            return 0 if blind is None else int(self._recognised(*trial, blind).sum())

        trial = max(working, key=recognised)
        if each.refusal and blind is not None and not recognised(trial):
            raise each.refusal
        best = trial[0]
        if key not in self._hashed and self._is_all_the_same(key, best, each.clearest):
            best = each.clearest
        self._chosen[key] = best
        return best

    def ignored(self, key: Hashable, column: "pd.Series[Any]") -> list[Any]:
        """List the values that the model treats as made-up ones, if it knows some others.

        It may have seen them all the same, so words for empty are left out.
        """
        outputs, blind = self._outputs({key: column}), self._blind(key)
        if outputs is None or blind is None:
            return []
        cells = column.iloc[self._rows]
        known = set(cells[self._recognised(column, outputs, blind)])
        return list(set(cells.dropna()) - known - EMPTY_IN_PANDAS) if known else []

    def _starts(self) -> Iterator[dict[Hashable, "pd.Series[Any]"]]:
        """Yield readings of all columns, until the model takes one."""
        usual = {key: each.usual for key, each in self._readings.items()}
        own = {
            k: each.usual if each.own is None else each.own for k, each in self._readings.items()
        }
        text = {key: each.text for key, each in self._readings.items()}
        typed = {k: own[k] if each.is_typed else usual[k] for k, each in self._readings.items()}
        yield from (usual, typed, own, text)
        for start, other in ((usual, own), (own, usual), (usual, text)):
            for key in list(self._readings)[:_SAMPLE_VALUES]:
                if not start[key].equals(other[key]):
                    yield start | {key: other[key]}

    def _is_all_the_same(
        self, key: Hashable, first: "pd.Series[Any]", second: "pd.Series[Any]"
    ) -> bool:
        """Say whether two readings give the same outputs, on far more rows than the sample."""
        if first.equals(second):
            return True
        for rows in (self._rows, range(0, len(first), 1 + len(first) // _CHECKED_ROWS)):
            one, other = (self._outputs({key: column}, rows) for column in (first, second))
            if one is None or other is None or _differ(one, other).any():
                return False
        return True

    def _blind(self, key: Hashable) -> Array | None:
        """Return the outputs for a value that the model never saw, if all such give the same."""
        first, second = (self._outputs({key: word}) for word in _MADE_UP)
        return None if first is None or second is None or _differ(first, second).any() else first

    def _recognised(self, column: "pd.Series[Any]", outputs: Array, blind: Array) -> Bools:
        return np.asarray(_differ(outputs, blind) & column.iloc[self._rows].notna().to_numpy())

    def _sample(self, changes: Mapping[Hashable, Any], places: Sequence[int]) -> pd.DataFrame:
        """Return some rows in the chosen readings. A change is another reading, or one word."""
        taken = list(places)
        rows = self._data.iloc[taken].copy()
        for key, cells in {**self._chosen, **changes}.items():
            rows[key] = cells if isinstance(cells, str) else cells.iloc[taken]
        for key in self._hashed:
            rows[key] = hashed_categories(rows[key])
        return rows

    def _outputs(
        self, changes: Mapping[Hashable, Any], places: Sequence[int] | None = None
    ) -> Array | None:
        """Return a line of probabilities, or a label, for each row; None if the model refuses."""
        if (classifier := self._classifier) is None:
            return None
        try:
            rows = self._sample(changes, self._rows if places is None else places)[classifier.keys]
            with warnings.catch_warnings(action="ignore"):  # they are about made-up values
                if classifier.has_probabilities:
                    return classifier.probabilities(rows)
                return classifier.labels(rows).reshape(-1, 1)
        except RatherThanError:
            return None


def _telling_rows(readings: Readings) -> list[int]:
    """Find a row for each of the first values, and of the first that the readings differ on."""
    text = readings.text.reset_index(drop=True).drop_duplicates()
    rows = text.index[:_SAMPLE_VALUES].tolist()
    if readings.own is not None:
        usual, own = (each.iloc[text.index].astype(str) for each in (readings.usual, readings.own))
        rows += text.index[usual.to_numpy() != own.to_numpy()][:_SAMPLE_VALUES].tolist()
    return rows


def _differ(first: Array, second: Array) -> Bools:
    if first.dtype.kind == second.dtype.kind == "f":  # threads may sum in any order
        return np.asarray(~np.isclose(first, second, rtol=0, atol=1e-9, equal_nan=True).all(axis=1))
    return np.asarray((first != second).any(axis=1))


def check_spellings(
    name: str,
    values: Sequence[str],
    unknown_among: Callable[[], Sequence[str]],
    *,
    is_encoding_guessed: bool,
) -> None:
    """Refuse a column if the model does not know the values that reading may have altered."""
    accented = sorted(value for value in values if is_encoding_guessed and not value.isascii())
    emptied = sorted(EMPTY_IN_PANDAS.intersection(values))
    unknown = set(unknown_among()) if accented or emptied else set()
    if accented and unknown.issuperset(accented):
        raise UnknownValuesError(
            f"The model does not seem to know {listed(accented)} in {name!r}. The file may have "
            "been read in the wrong encoding. Set its encoding, or map the values.",
            column=name,
            cause="encoding",
            unknown=accented,
        )
    if emptied := [value for value in emptied if value in unknown]:
        raise UnknownValuesError(
            f"The model was not trained on {listed(emptied)} in {name!r}, which pandas reads as "
            "empty. Map that to the word that stood for an empty cell in training, or keep it as "
            "unknown.",
            column=name,
            cause="empty",
            unknown=emptied,
        )

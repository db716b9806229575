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
from ratherthan.files.errors import UnknownValuesError, quoted_list
from ratherthan.files.matching.categories import hashed_categories
from ratherthan.files.matching.inputs import Input
from ratherthan.files.parsing.cells import EMPTY_IN_PANDAS, Cells, is_text, matches, stripped
from ratherthan.files.parsing.columns import ParsedTable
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
    """The ways to read one column: as pandas does, as our parser does, and as it is written.

    Where our parser refused the column, `parsed` is None and `refusal` says why.
    """

    by_pandas: "pd.Series[Any]"
    parsed: "pd.Series[Any] | None"
    text: "pd.Series[Any]"
    refusal: DataError | None = None

    @property
    def is_typed(self) -> bool:
        """Whether our parser found numbers, dates or booleans."""
        return self.parsed is not None and not is_text(self.parsed)

    @property
    def preferred(self) -> "pd.Series[Any]":
        """The one to use if the model cannot tell: dates and amounts, or else untouched text."""
        return self.parsed if self.parsed is not None and self.is_typed else self.text

    def distinct(self) -> list["pd.Series[Any]"]:
        """List those that differ, the likeliest first."""
        found: list[pd.Series[Any]] = []
        for column in (self.by_pandas, self.parsed, self.text):
            if column is not None and not any(map(column.equals, found)):
                found.append(column)
        return found


def readings_to_try(
    grid: Grid,
    parsed: ParsedTable,
    used: Mapping[Hashable, Input],
    kinds: Mapping[str, Kind],
    *,
    is_encoding_guessed: bool,
) -> dict[Hashable, Readings]:
    """Find the `used` columns that need a trial on the model. `kinds` are those the user set."""
    found: dict[Hashable, Readings] = {}
    for key, wanted in used.items():
        name = str(key)
        if wanted.is_listed or kinds.get(name) in ("number", "date"):
            continue
        if not is_text(grid.cells[name]):
            continue
        column = parsed.data[name]
        each = _readings_of(
            Cells(grid.cells[name], grid.describe_row),
            column,
            parsed.refusals.get(name),
            is_category=wanted.is_category,
            is_stored_text=name in kinds or grid.layout.format == "parquet",
        )
        is_ambiguous = len(each.distinct()) > 1 or not each.by_pandas.equals(column)
        if each.refusal or is_ambiguous or (is_encoding_guessed and not each.is_typed):
            found[name] = each
    return found


def _readings_of(
    cells: Cells,
    parsed: "pd.Series[Any]",
    refusal: DataError | None,
    *,
    is_category: bool,
    is_stored_text: bool,
) -> Readings:
    """List the readings of a column. `parsed` is plain text if the parser refused it."""
    text = cells.verbatim()
    by_pandas = text if is_stored_text else _as_pandas_reads(cells)
    if refusal is not None:
        if not is_text(by_pandas):  # 1.234 may be a thousand, and the model would take either
            raise refusal
        return Readings(by_pandas, None, text, refusal)
    if types.is_any_real_numeric_dtype(by_pandas) and types.is_any_real_numeric_dtype(parsed):
        # Our parser knows the decimal mark. Only a category may be wanted as "1.0".
        return Readings(parsed, parsed, text if is_category else parsed)
    if is_text(parsed) and parsed.nunique() < text.nunique():  # the model may tell " a" from "a"
        return Readings(by_pandas, text, text)
    return Readings(by_pandas, parsed, text)


def _as_pandas_reads(cells: Cells) -> "pd.Series[Any]":
    """Type a column as `pandas.read_csv` does: numbers or booleans if all are, or else as it is."""
    filled = stripped(cells.written[~cells.written.isin(list(EMPTY_IN_PANDAS))])
    if matches(filled, r"[-+]?\d{1,18}").all():
        return cells.to_rows(filled.astype(object).map(int))
    if matches(filled, _PANDAS_NUMBER).all() and not matches(filled, r"\d+").all():
        return cells.to_rows(filled.astype(object).map(float))
    if matches(filled, "True|TRUE|true|False|FALSE|false").all():
        return cells.to_rows(pd.Series(matches(filled, "[Tt].*"), index=filled.index))
    return cells.verbatim(EMPTY_IN_PANDAS)


class ReadingTrial:
    """Runs a model on a sample of a table, with one column or another replaced.

    `features` are the model's columns, and `hashed` those that are CatBoost's categories.
    """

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
            rows.update(_distinctive_rows(each))
        self._rows = sorted(rows)
        self._classifier: Classifier | None = None
        self._chosen: dict[Hashable, pd.Series[Any]] = {}
        for start in self._starting_readings():
            self._chosen = start
            with suppress(RatherThanError):  # the explainer reports a model that cannot be used
                # A classifier learns from the rows that it is made with, so each start has its own.
                sample = self._sample({}, self._rows)
                self._classifier = Classifier(
                    model, list(sample), features or None, None, data=sample
                )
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
            return each.by_pandas if is_text(each.preferred) else each.preferred
        unseen = self._unseen_outputs(key)

        def recognised(column: "pd.Series[Any]", outputs: Array) -> int:
            return 0 if unseen is None else int(self._recognised(column, outputs, unseen).sum())

        best, outputs = max(working, key=lambda trial: recognised(*trial))
        if each.refusal and unseen is not None and not recognised(best, outputs):
            raise each.refusal
        if key not in self._hashed and self._give_same_outputs(key, best, each.preferred):
            best = each.preferred
        self._chosen[key] = best
        return best

    def unknown_values(self, key: Hashable, column: "pd.Series[Any]") -> list[Any]:
        """List the values that the model treats as made-up ones, if it knows some others.

        It may have seen them all the same, so words for empty are left out.
        """
        outputs, unseen = self._outputs({key: column}), self._unseen_outputs(key)
        if outputs is None or unseen is None:
            return []
        cells = column.iloc[self._rows]
        known = set(cells[self._recognised(column, outputs, unseen)])
        return list(set(cells.dropna()) - known - EMPTY_IN_PANDAS) if known else []

    def _starting_readings(self) -> Iterator[dict[Hashable, "pd.Series[Any]"]]:
        """Yield a reading for every column, likeliest first, until the model takes one such set."""
        by_pandas, parsed, typed, text = {}, {}, {}, {}
        for key, each in self._readings.items():
            by_pandas[key], text[key] = each.by_pandas, each.text
            parsed[key] = each.by_pandas if each.parsed is None else each.parsed
            typed[key] = parsed[key] if each.is_typed else each.by_pandas
        yield from (by_pandas, typed, parsed, text)
        # Then with one column read in another way than the rest.
        for start, other in ((by_pandas, parsed), (parsed, by_pandas), (by_pandas, text)):
            for key in list(self._readings)[:_SAMPLE_VALUES]:
                if not start[key].equals(other[key]):
                    yield start | {key: other[key]}

    def _give_same_outputs(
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

    def _unseen_outputs(self, key: Hashable) -> Array | None:
        """Return the outputs for a value that the model never saw, if all such give the same."""
        first, second = (self._outputs({key: word}) for word in _MADE_UP)
        return None if first is None or second is None or _differ(first, second).any() else first

    def _recognised(self, column: "pd.Series[Any]", outputs: Array, unseen: Array) -> Bools:
        """Say in which sampled rows the model treats the cell otherwise than an unseen value."""
        return np.asarray(_differ(outputs, unseen) & column.iloc[self._rows].notna().to_numpy())

    def _sample(self, changes: Mapping[Hashable, Any], row_numbers: Sequence[int]) -> pd.DataFrame:
        """Return some rows in the chosen readings. A change is another reading, or one word."""
        taken = list(row_numbers)
        rows = self._data.iloc[taken].copy()
        for key, cells in {**self._chosen, **changes}.items():
            rows[key] = cells if isinstance(cells, str) else cells.iloc[taken]
        for key in self._hashed:
            rows[key] = hashed_categories(rows[key])
        return rows

    def _outputs(
        self, changes: Mapping[Hashable, Any], row_numbers: Sequence[int] | None = None
    ) -> Array | None:
        """Return each row's probabilities, or its label; None if the model refuses."""
        if (classifier := self._classifier) is None:
            return None
        try:
            rows = self._sample(changes, self._rows if row_numbers is None else row_numbers)[
                classifier.keys
            ]
            with warnings.catch_warnings(action="ignore"):  # they are about made-up values
                if classifier.has_probabilities:
                    return classifier.probabilities(rows)
                return classifier.labels(rows).reshape(-1, 1)
        except RatherThanError:
            return None


def _distinctive_rows(readings: Readings) -> list[int]:
    """Find a row for each of the first values, and of the first that the readings differ on."""
    text = readings.text.reset_index(drop=True).drop_duplicates()
    rows = text.index[:_SAMPLE_VALUES].tolist()
    if readings.parsed is not None:
        by_pandas, parsed = (
            each.iloc[text.index].astype(str) for each in (readings.by_pandas, readings.parsed)
        )
        rows += text.index[by_pandas.to_numpy() != parsed.to_numpy()][:_SAMPLE_VALUES].tolist()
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
            f"The model does not seem to know {quoted_list(accented)} in {name!r}. The file may "
            "have been read in the wrong encoding. Set its encoding, or map the values.",
            column=name,
            cause="encoding",
            unknown=accented,
        )
    if emptied := [value for value in emptied if value in unknown]:
        raise UnknownValuesError(
            f"The model was not trained on {quoted_list(emptied)} in {name!r}, which pandas reads "
            "as empty. Map that to the word that stood for an empty cell in training, or keep it "
            "as unknown.",
            column=name,
            cause="empty",
            unknown=emptied,
        )

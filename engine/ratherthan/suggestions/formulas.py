"""Find the columns that are computed from others: sums, products, ratios and bands.

A sample proposes each formula. It is kept only if nearly every row of the table obeys it to the
column's own rounding, so columns that merely go together are never linked.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.language import Literal, evaluate_arrays, names, parse, quote_name, to_text
from ratherthan.rules.reader import Reader
from ratherthan.suggestions.names import vocabulary, words_of
from ratherthan.tables.columns import KEEP, Column
from ratherthan.tables.numeric import Numbers

MIN_ROWS, MOST_COLUMNS, MOST_TERMS = 30, 200, 12
OBEYING_SHARE = 0.995
# A formula is tried if a regression leaves at most this share of the column's variance.
UNEXPLAINED = 0.01
# A term counts if its weight is this many standard errors from zero.
SIGNIFICANT = 6
# Fewer values than this fit a formula by chance.
MIN_VALUES = 10
MOST_BANDS, MIN_BAND_ROWS = 10, 10
MOST_DIGITS = 6

_DERIVED = vocabulary(
    "total sum net diff difference ratio per to rate share pct percent avg average mean margin "
    "profit bmi dti ltv utilisation utilization"
)


class Formula(NamedTuple):
    """How a column is computed, and how many of the rows that could be checked obey that."""

    column: str
    text: str
    sources: tuple[str, ...]
    obeying: int
    checked: int
    is_rounded: bool = False


def find_formulas(reader: Reader, columns: Sequence[Column]) -> list[Formula]:
    """Find formulas among some of the model's columns. Together they form no cycle."""
    numbers = [each for each in columns if isinstance(each, Numbers) and not each.codes]
    # A column is only ever computed from those before it in this order.
    numbers = sorted(numbers[:MOST_COLUMNS], key=_how_derived)
    rows = reader.table.sampled_rows
    sample = pd.DataFrame({each.name: _sampled(each, rows) for each in numbers})
    found: dict[str, Formula] = {}
    # A product is a sum of logarithms.
    logarithms = sample.where(sample > 0).apply(np.log)
    for values, drafts in ((sample, _sums), (logarithms, _products)):
        for name, sources in _dependent(_complete(values.drop(columns=list(found)))):
            if formula := _first_obeyed(reader, name, drafts(values, name, sources), sample):
                found[name] = formula
    taken = {name for formula in found.values() for name in (formula.column, *formula.sources)}
    cut = [each for each in numbers if len(each.seen) >= 2 * MOST_BANDS]
    for column in columns:
        if column.name not in taken and 2 <= column.size <= MOST_BANDS:
            banded = (_bands(column, source, rows) for source in cut)
            if formula := next(filter(None, banded), None):
                found[column.name] = formula
    return list(found.values())


def _how_derived(column: Numbers) -> tuple[bool, int]:
    """Any column of an equation can be solved for. Prefer a telling name, then more decimals."""
    decimals = column.decimals if column.has_even_steps else MOST_DIGITS + abs(column.decimals)
    return bool(_DERIVED.intersection(words_of(column.name))), decimals


def _sampled(column: Numbers, rows: Ints) -> Floats:
    positions = column.positions[rows]
    values = column.numbers(positions.clip(min=0))
    # The squares of other sizes would not fit a float.
    is_usable = (values == 0) | ((np.abs(values) > 1e-100) & (np.abs(values) < 1e100))
    return np.where((positions != KEEP) & is_usable, values, np.nan)


def _complete(values: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows without a gap, leaving out the emptiest columns until enough are left."""
    gaps = values.isna().to_numpy()
    order = np.argsort(gaps.sum(axis=0), kind="stable")
    for count in range(len(order), 1, -1):
        kept = np.sort(order[:count])
        is_whole = ~gaps[:, kept].any(axis=1)
        if is_whole.sum() >= max(MIN_ROWS, 2 * count):
            rows = values.iloc[np.flatnonzero(is_whole), kept]
            return rows.loc[:, rows.max() > rows.min()]
    return pd.DataFrame()


def _dependent(values: pd.DataFrame) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield each column that is nearly linear in earlier ones, with the weights that count."""
    if values.shape[1] < 2:
        return
    columns, spreads = list(values.columns), values.std().to_numpy()
    correlations = np.corrcoef(values.to_numpy().T)
    # The columns that no earlier ones explain, and the inverse of their correlations.
    basis, inverse = [0], np.ones((1, 1))
    for at, name in enumerate(columns[1:], start=1):
        weights = inverse @ correlations[basis, at]
        unexplained = max(1 - weights @ correlations[basis, at], 1e-12)
        errors = np.sqrt(unexplained * inverse.diagonal() / (len(values) - len(basis)))
        terms = {
            columns[source]: weight * spreads[at] / spreads[source]
            for source, weight, error in zip(basis, weights, errors, strict=True)
            if abs(weight) > SIGNIFICANT * error
        }
        is_explained = unexplained < UNEXPLAINED and 0 < len(terms) <= MOST_TERMS
        if is_explained and values[name].nunique() >= MIN_VALUES:
            yield name, terms
        elif unexplained > 1e-9:
            basis.append(at)
            residual = np.append(-weights, 1)
            inverse = np.pad(inverse, (0, 1)) + np.outer(residual, residual) / unexplained


def _sums(sample: pd.DataFrame, name: str, sources: dict[str, float]) -> Iterator[str]:
    """Write a column as a weighted sum, with ever more digits."""
    rows = sample[[*sources, name]].dropna()
    inputs, output = rows[list(sources)].to_numpy(), rows[name].to_numpy()
    exact = np.linalg.lstsq(inputs - inputs.mean(axis=0), output - output.mean(), rcond=None)[0]
    for digits, divides in product(range(1, MOST_DIGITS + 1), (False, True)):
        power = -1 if divides else 1
        numbers = [_rounded(weight**power, digits) for weight in exact]
        terms = [
            _term(number, quote_name(source), divides=divides)
            for number, source in zip(numbers, sources, strict=True)
        ]
        constant = _rounded(np.mean(output - inputs @ np.power(numbers, power)), digits)
        for parts in (terms, [*terms, _term(constant)]):
            yield " ".join(sorted(parts, key=lambda term: term[0] == "-")).removeprefix("+ ")


def _term(number: float, name: str = "", *, divides: bool = False) -> str:
    """Write a constant, or a column times or over a number, with its sign in front."""
    sign, size = "-" if number < 0 else "+", _number(abs(number))
    if not name or abs(number) == 1:
        return f"{sign} {name or size}"
    return f"{sign} {name} / {size}" if divides else f"{sign} {size} * {name}"


def _products(logarithms: pd.DataFrame, name: str, sources: dict[str, float]) -> Iterator[str]:
    """Write a column as a product of whole powers, with ever more digits in its constant."""
    powers = {source: round(power) for source, power in sources.items() if round(power)}
    if not 0 < sum(map(abs, powers.values())) <= MOST_TERMS:
        return
    above = [quote_name(source) for source, power in powers.items() for _ in range(power)]
    below = [quote_name(source) for source, power in powers.items() for _ in range(-power)]
    rest = logarithms[name] - logarithms[list(powers)] @ pd.Series(powers)
    exact = float(np.exp(np.clip(rest.median(), -100, 100)))
    for digits in range(1, MOST_DIGITS + 1):
        factor, divisor = _rounded(exact, digits), _rounded(1 / exact, digits)
        yield " / ".join(
            [" * ".join(above if above and factor == 1 else [_number(factor), *above]), *below]
        )
        if above and divisor > 1:
            yield " / ".join([" * ".join(above), *below, _number(divisor)])


def _first_obeyed(
    reader: Reader, name: str, drafts: Iterator[str], sample: pd.DataFrame
) -> Formula | None:
    """Return the first draft that the sample obeys, if the whole table does too."""
    column = reader.table.columns[reader.index[name]]
    assert isinstance(column, Numbers)
    arrays = {source: sample[source].to_numpy() for source in sample.columns}
    for text in drafts:
        if _is_obeyed(_errors(text, name, arrays), column):
            sources = names(parse(text))
            whole = {each: reader.codes(reader.cells(each)) for each in (name, *sources)}
            errors = _errors(text, name, whole)
            if not _is_obeyed(errors, column):
                return None
            obeying = int((errors <= _tolerance(column)).sum())
            is_rounded = bool(np.median(errors) > _tolerance(column) / 100)
            return Formula(name, text, sources, obeying, len(errors), is_rounded)
    return None


def _errors(text: str, name: str, arrays: Mapping[Any, Floats]) -> Floats:
    """Return how far the column is from a formula, in the rows where both have a value."""
    with np.errstate(invalid="ignore"):
        errors = np.abs(evaluate_arrays(parse(text), arrays) - arrays[name])
    return np.asarray(errors[~np.isnan(errors)])


def _tolerance(column: Numbers) -> float:
    return 0.5001 * 10.0**-column.decimals


def _is_obeyed(errors: Floats, column: Numbers) -> bool:
    obeying = int((errors <= _tolerance(column)).sum())
    return obeying >= max(MIN_ROWS, OBEYING_SHARE * len(errors))


def _bands(column: Column, source: Numbers, sampled: Ints) -> Formula | None:
    """Write a column of few values as bands of a number, if no two of them overlap."""
    for rows in (sampled, slice(None)):
        bands, positions = column.positions[rows], source.positions[rows]
        is_filled = (bands != KEEP) & (positions != KEEP)
        bands, positions = bands[is_filled], positions[is_filled]
        inside = {int(band): positions[bands == band] for band in column.seen}
        spans = sorted((each.min(), each.max(), band) for band, each in inside.items() if len(each))
        if len(spans) < 2 or any(first[1] >= second[0] for first, second in pairwise(spans)):
            return None
    values = [column.value(band) for *_, band in spans]
    is_written = all(isinstance(value, str | int | float) for value in values)
    if min(map(len, inside.values())) < MIN_BAND_ROWS or not is_written:
        return None
    *words, last = (to_text(Literal(value)) for value in values)
    cases = [
        f"{word} if {quote_name(source.name)} < {_number(source.value(start))} else "
        for word, (start, *_) in zip(words, spans[1:], strict=True)
    ]
    return Formula(column.name, "".join(cases) + last, (source.name,), len(bands), len(bands))


def _rounded(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def _number(number: float) -> str:
    return str(number).removesuffix(".0")

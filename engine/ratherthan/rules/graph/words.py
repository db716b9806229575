"""Put a fitted equation in words: for each cause, its slope or its greatest difference."""

from collections.abc import Sequence

import numpy as np

from ratherthan.rules.graph.equations import Axis, EquationKind, Term
from ratherthan.rules.reader import Reader
from ratherthan.rules.types import Rules
from ratherthan.tables.dates import Dates
from ratherthan.wording import column_text, quoted_value_text, value_text

DIGITS_SHOWN = 3
# A slope under this is given for a round number of units, so that it has few zeros.
SMALLEST_SHOWN = 0.01


def name_of(rules: Rules, axis: Axis) -> str:
    """Name a column inside a sentence."""
    return column_text(axis.column.name, _label(rules, axis))


def equation_words(
    reader: Reader, rules: Rules, kind: EquationKind, axis: Axis, terms: Sequence[Term]
) -> str:
    """Write a sentence for each cause."""
    return " ".join(_term_words(reader, rules, kind, axis, term) for term in terms)


def _term_words(reader: Reader, rules: Rules, kind: EquationKind, axis: Axis, term: Term) -> str:
    cause, effect, label = name_of(rules, term.axis), name_of(rules, axis), _label(rules, term.axis)
    if not len(term.weights) or not np.any(
        term.weights if term.levels is None else np.ptp(term.weights, axis=0)
    ):
        return f"In this table, {cause} has no effect on {effect}."
    if term.levels is None:
        units = 10 ** max(int(np.ceil(np.log10(SMALLEST_SHOWN / np.abs(term.weights).max()))), 0)
        opening, shift = (
            f"When {cause} rises by {_amount(rules, term.axis, units)}",
            term.weights[0],
        )
        shift = shift * units
    else:
        # The two categories of the cause that lie furthest apart.
        apart = term.weights[:, None] - term.weights
        sizes = np.ptp(apart, axis=2) if kind == "category" else apart[..., 0]
        new, old = np.unravel_index(sizes.argmax(), sizes.shape)
        values = reader.cells(term.axis.column.name).dropna().drop_duplicates()
        by_code = dict(zip(reader.codes(values), values.tolist(), strict=True))
        first, second = (quoted_value_text(by_code[term.levels[at]], label) for at in (new, old))
        opening, shift = f"When {cause} is {first} rather than {second}", apart[new, old]
    if kind == "category":
        towards, away = (axis.column.value(int(at)) for at in (shift.argmax(), shift.argmin()))
        texts = [quoted_value_text(value, "") for value in (towards, away)]
        return f"{opening}, {effect} leans towards {texts[0]} and away from {texts[1]}."
    size = float(f"{abs(shift[0]):.{DIGITS_SHOWN}g}")
    amount = _amount(rules, axis, int(size) if size.is_integer() else size)
    return f"{opening}, {effect} {'rises' if shift[0] > 0 else 'falls'} by {amount}."


def _amount(rules: Rules, axis: Axis, number: float) -> str:
    if isinstance(axis.column, Dates) or not axis.column.is_numeric:
        unit = "day" if axis.column.is_numeric else "step"
        return f"{value_text(number)} {unit if number == 1 else unit + 's'}"
    return value_text(number, _label(rules, axis))


def _label(rules: Rules, axis: Axis) -> str:
    return rules.labels.get(axis.column.name) or axis.column.name

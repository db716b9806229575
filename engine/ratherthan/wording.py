"""Values, labels and lists as plain text. Whoever shows the text escapes it."""

import datetime
import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

_LABEL_WITH_UNIT = re.compile(r"(.*\S)\s+\(([^()]+)\)\s*", re.DOTALL)
_CAPITALISED_WORD = re.compile(r"[^\W\d_]{2,}(?=$|[\s,'-])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CURRENCY_SIGNS = ("$", "€", "£", "¥")
_COUNTED_UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_YES_OR_NO = ("yes", "no", "true", "false")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def is_date(value: Any) -> bool:
    return isinstance(value, datetime.date)


def looks_like_date(value: Any) -> bool:
    """Say whether a value is a date, or text that a rule would read as one."""
    return is_date(value) or (isinstance(value, str) and bool(_DATE.match(value)))


def date_text(date: datetime.date) -> str:
    """Write a date as in 2024-01-31, with its time unless that is midnight."""
    day, _, time = str(date).partition(" ")
    return day if re.fullmatch(r"(00:00:00([+-].*)?)?", time) else str(date)


def split_label(label: str) -> tuple[str, str]:
    """Part a label into name and unit: "Loan term (months)" gives "Loan term" and "months"."""
    match = _LABEL_WITH_UNIT.fullmatch(label)
    return (match[1], match[2]) if match else (label, "")


def value_text(value: Any, label: str = "") -> str:
    """Write a value, with the label's unit if it is a number.

    A number is never rounded: its digits parse back to the value that was checked on the model.

    >>> value_text(21.0, "Loan term (months)")
    '21 months'
    """
    if value is None or (isinstance(value, float) and np.isnan(value)):
        return "empty"
    if not is_number(value):
        return date_text(value) if is_date(value) else str(value)
    if isinstance(value, float) and math.isinf(value):
        return "infinity" if value > 0 else "minus infinity"
    digits, unit = _digits(value), split_label(label)[1]
    if unit in _CURRENCY_SIGNS:
        return f"-{unit}{digits[1:]}" if value < 0 else unit + digits
    if unit in _COUNTED_UNITS and value == 1:
        unit = unit.removesuffix("s")
    return digits + unit if unit in ("", "%") else f"{digits} {unit}"


def rounded_text(value: Any, label: str) -> str:
    """Write a computed value, which nobody has to type in, to six significant digits."""
    if not isinstance(value, float):
        return value_text(value, label)
    short = _six_digits(value)
    text = value_text(short, label)
    return f"about {text}" if abs(short - value) > 1e-12 * abs(value) else text


def actual_value_text(value: Any, label: str, *, beside: Any = None, unit: bool = True) -> str:
    """Write a row's own value. A long fraction is rounded, unless it then seems to reach `beside`.

    >>> actual_value_text(1.203258954116498, "", beside=0.5)
    'about 1.20326'
    >>> actual_value_text(1.203258954116498, "", beside=1.20326)
    '1.203258954116498'
    """
    if not is_number(value):
        return value_text(value, label)
    write = value_text if unit else short_value_text
    if isinstance(value, float) and math.isfinite(value) and float(f"{value:.10g}") != value:
        short = _six_digits(value)
        if short != value and not (is_number(beside) and (short - beside) * (value - beside) <= 0):
            return f"about {write(short, label)}"
    return write(value, label)


def short_value_text(value: Any, label: str) -> str:
    """Write a value that stands beside another, which carries the unit. Signs are repeated."""
    return value_text(value, label if split_label(label)[1] in (*_CURRENCY_SIGNS, "%") else "")


def quoted_value_text(value: Any, label: str) -> str:
    """Write a value for a sentence, where quotation marks show how far a category's name runs."""
    text = value_text(value, label)
    return f"“{text}”" if isinstance(value, str) else text


def outcome_text(label: Any) -> str:
    """Write a label for a sentence. One of several words is quoted, to show how far it runs."""
    text = value_text(label)
    return f"“{text}”" if " " in text else text


def column_name(label: str, value: Any) -> str:
    """Drop the unit from a label. Only a number carries it, so beside a category it stays."""
    return split_label(label)[0] if value is None or is_number(value) else label


def column_text(column: str, label: str, value: Any = 0) -> str:
    """Name a column inside a sentence: "the loan term", but a bare name such as "x_1" as it is."""
    name = column_name(label, value)
    if str(value).lower() in _YES_OR_NO or name.endswith("?"):
        return f"“{name}”"
    word = _CAPITALISED_WORD.match(name)
    if label != column and word and word[0].istitle() and name[1:] == name[1:].lower():
        return f"the {name.lower()}"
    return name


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Join items as in "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def as_sentence(text: str) -> str:
    """Give a clause a capital and a full stop."""
    return f"{text[:1].upper()}{text[1:]}."


def counted(count: int, noun: str) -> str:
    """Count a regular noun, as in "one change" and "12 changes"."""
    number = _NUMBER_WORDS[count] if count < len(_NUMBER_WORDS) else str(count)
    return f"{number} {noun}{'' if count == 1 else 's'}"


def share_text(share: float) -> str:
    """Write a share in whole per cent, without rounding some to none or most to all."""
    text = f"{share:.0%}"
    if text == "0%" and share > 0:
        return "under 1%"
    return "over 99%" if text == "100%" and share < 1 - 1e-9 else text


def _six_digits(value: float) -> float:
    """Round to six significant digits, but never past the decimal point."""
    return float(f"{value:.{max(6, len(f'{abs(value):.0f}'))}g}")


def _digits(number: Any) -> str:
    if number == 0:
        return "0"
    has_fraction = isinstance(number, float | np.floating)
    if has_fraction and 1e-9 <= abs(float(number)) < 1e16:
        return np.format_float_positional(number, trim="-")
    return str(number)


def proved_text(*, under_rules: bool, given_graph: bool) -> str:
    """Open a sentence on what is proved, with what the user has assumed."""
    proved = "Proved under the rules" if under_rules else "Proved"
    return f"{proved}, given the graph" if given_graph else proved


def rules_text(rules: Sequence[object]) -> str:
    """Name some rules, as in: the rule “Purpose never changes”."""
    noun = "rules" if len(rules) > 1 else "rule"
    return f"the {noun} {listed([f'“{rule}”' for rule in rules])}"

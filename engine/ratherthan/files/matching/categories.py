"""Spell a column's values as the categories that a model is known to have."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ratherthan.errors import DataError
from ratherthan.files.errors import Cause, UnknownValuesError, listed
from ratherthan.files.matching.inputs import Input, sort_key
from ratherthan.files.parsing.cells import EMPTY_IN_PANDAS, TRUE_AND_FALSE, fold_text, tidy
from ratherthan.files.value_map import Value, key_of, look_up
from ratherthan.tables.columns import plain

_TRUTHS = {
    word.casefold(): digit
    for pair in (*TRUE_AND_FALSE, ("yes", "no"))
    for word, digit in zip(pair, "10", strict=True)
}
_ADVICE: dict[Cause, str] = {
    "encoding": "The file was probably read in the wrong encoding. Set its encoding, or map the "
    "values.",
    "words for codes": "A separate label encoder probably turned the words into codes for "
    "training. Give that encoder beside the model, or map each word to its code.",
    "codes for words": "The table was probably saved after a separate label encoder turned the "
    "words into codes. Use the table from before that, or map each code to its word.",
    "other values": "If they are the same under other names, map them. If they are new, keep them "
    "as unknown.",
}


def fold(value: Any) -> str:
    """Spell " Yes", "TRUE", True, "01" and 1.0 alike. The texts "1.10" and "1.1" stay apart."""
    text = fold_text(f"{value:.15g}" if isinstance(value, float) else str(value))
    text = text.removesuffix(" 00:00:00")
    if whole := re.fullmatch(r"(-?)0*(\d+)(?:\.0*)?", text):
        return whole[1] + whole[2]
    return _TRUTHS.get(text, text)


class _Known:
    """A model's categories, to be found by another spelling."""

    def __init__(self, name: str, wanted: Input, written: Sequence[Any]) -> None:
        self._name, self._takes_empty = name, wanted.takes_empty
        self._written = set(written)
        self._exact = {value: value for value in wanted.categories or ()}
        self._alike: dict[str, list[Any]] = {}
        for value in self._exact:
            self._alike.setdefault(fold(value), []).append(value)

    def find(self, value: Any) -> list[Any]:
        """Return the model's spelling, where None is an empty cell; or nothing if it has none."""
        if value in self._exact:
            return [self._exact[value]]
        text = tidy(str(value))
        if value is None or not text:
            return [self._exact.get("")]
        options = self._alike.get(fold(value), [])
        if re.fullmatch(r"-?\d+\.\d+", text):  # zeros at the end count only in text
            numbers = self._alike.get(fold(float(text)), [])
            options = options or [each for each in numbers if not isinstance(each, str)]
        options = [each for each in options if tidy(str(each)) == text] or options
        # Training saw pandas' empty cell here, unless this is the table's way to spell a category.
        if value in EMPTY_IN_PANDAS and (self._takes_empty or self._written.intersection(options)):
            return [None]
        if len(options) > 1:
            raise UnknownValuesError(
                f"In {self._name!r}, {value!r} could be the model's {listed(options, ' or ')}. "
                "Spell it as the model does, or map it.",
                column=self._name,
                unknown=[value],
                absent=options,
                known=self._exact,
            )
        return options or ([None] if text in EMPTY_IN_PANDAS else [])


def known_categories(
    column: "pd.Series[Any]",
    wanted: Input,
    entries: Mapping[str, Value],
    keep_unknown: bool,
    notes: list[str],
) -> "pd.Series[Any]":
    """Give a column the model's own values, after the user's `entries`.

    Raises
    ------
    UnknownValuesError
        If it holds values that the model does not know, and lacks some that it does.
    """
    name, categories = str(column.name), wanted.categories or ()
    codes, distinct = pd.factorize(column)
    values = [plain(value) for value in distinct]
    if (codes < 0).any():
        values.append(None)  # the code of an empty cell is -1
    known = _Known(name, wanted, values)
    matched, respelled, unknown, unexplained = [], [], [], []
    for value, entry in zip(values, look_up(values, entries), strict=True):
        is_itself = entry is not None and key_of(entry) == key_of(value)
        if found := known.find(value if entry is None else entry):
            matched.append(found[0])
            if tidy(key_of(found[0])) != tidy(key_of(value)):
                respelled.append(f"{_shown(value)} as {_shown(found[0])}")
            continue
        if entry is not None and not is_itself and not wanted.is_partial:
            raise DataError(
                f"In {name!r}, {_shown(value)} is mapped to {entry!r}, which the model does not "
                f"know. It knows {listed(categories)}."
            )
        unknown.append(value)
        if entry is None and not keep_unknown:
            unexplained.append(value)
        matched.append(None if wanted.is_native else value if entry is None or is_itself else entry)
    if respelled:
        more = f" and {len(respelled) - 3:,} more" if len(respelled) > 3 else ""
        notes.append(f"In {name!r}, read {', '.join(respelled[:3])}{more}.")
    if unknown and not wanted.is_partial:
        present = set(matched)
        _check_unknown(name, unexplained, [v for v in categories if v not in present], categories)
        outcome = "; read as empty" if wanted.is_native else ""
        notes.append(f"The model was not trained on {listed(unknown)} in {name!r}{outcome}.")

    spelled = pd.Series([np.nan if value is None else value for value in matched])
    cells = spelled.take(codes).set_axis(column.index)
    order = _order_of(column, dict(zip(values, matched, strict=True)), known)
    if wanted.is_native:
        is_ordered = order == list(categories)
        return cells.astype(pd.CategoricalDtype(list(categories), ordered=is_ordered))
    return cells if order is None else cells.astype(pd.CategoricalDtype(order, ordered=True))


def _shown(value: Any) -> str:
    return "empty" if value is None else repr(value)


def _order_of(
    column: "pd.Series[Any]", matched: Mapping[Any, Any], known: _Known
) -> list[Any] | None:
    """Return an ordered column's categories in the model's spelling."""
    if not getattr(column.dtype, "ordered", False):
        return None
    order = []
    for value in map(plain, column.cat.categories):
        order += [matched[value]] if value in matched else known.find(value)
    return [value for value in dict.fromkeys([*order, *matched.values()]) if value is not None]


def _check_unknown(name: str, unknown: list[Any], absent: list[Any], known: Sequence[Any]) -> None:
    takes_words = any(isinstance(value, str) for value in known)
    # An encoder cannot even compare words with its numbers.
    has_stray_words = not takes_words and any(not _is_numeral(value) for value in unknown)
    if not unknown or not (absent or has_stray_words):
        return
    unknown = sorted(unknown, key=lambda v: (0, float(v), "") if _is_numeral(v) else (1, 0, str(v)))
    cause: Cause = "other values"
    suggested = _same_but_for_accents(unknown, absent)
    is_wholly_other = len(absent) == len(known)
    if suggested is not None:
        cause = "encoding"
    elif is_wholly_other and has_stray_words:
        cause = "words for codes"
    elif is_wholly_other and all(map(_is_numeral, unknown)) and not all(map(_is_numeral, known)):
        cause = "codes for words"
    if cause in ("words for codes", "codes for words") and len(unknown) == len(known):
        suggested = dict(zip(unknown, sorted(known, key=sort_key), strict=True))  # as LabelEncoder
    finding = f"The model was not trained on {listed(unknown)} in {name!r}; it knows "
    finding += f"{listed(absent)}, which the table lacks." if absent else f"{listed(known)}."
    raise UnknownValuesError(
        f"{finding} {_ADVICE[cause]}",
        column=name,
        cause=cause,
        unknown=unknown,
        absent=absent,
        known=known,
        suggested=suggested,
    )


def _is_numeral(value: Any) -> bool:
    return re.fullmatch(r"-?\d+(\.\d+)?", key_of(value).strip()) is not None


def _same_but_for_accents(unknown: list[Any], absent: list[Any]) -> dict[Any, Any] | None:
    """Pair values that differ only outside ASCII, which is all that a wrong encoding alters.

    Return None if no two do. A value that fits several is left out.
    """

    def outline(value: Any) -> str:
        return re.sub(r"[^ -~]+|\?+", "?", str(value).strip())

    by_outline: dict[str, list[Any]] = {}
    for value in absent:
        if not str(value).isascii():
            by_outline.setdefault(outline(value), []).append(value)
    fits = {value: by_outline[outline(value)] for value in unknown if outline(value) in by_outline}
    return {value: fit[0] for value, fit in fits.items() if len(fit) == 1} if fits else None


def hashed_categories(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """CatBoost hashes each category's text, and takes neither fractions nor empty cells."""
    if column.hasnans:
        raise UnknownValuesError(
            f"{column.name!r} has {column.isna().sum():,} empty cell(s), which CatBoost cannot "
            "take as a category. Map them to the word that stood for them in training.",
            column=str(column.name),
            cause="empty",
            unknown=[""],
        )
    if types.is_float_dtype(column):
        column = column.astype("int64") if (column % 1 == 0).all() else column.astype(str)
    return column.astype("category")

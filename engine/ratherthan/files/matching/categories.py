"""Spell a column's values as the categories that a model is known to have."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ratherthan.errors import DataError
from ratherthan.files.errors import Cause, UnknownValuesError, quoted_list
from ratherthan.files.matching.inputs import Input, sort_key
from ratherthan.files.parsing.cells import EMPTY_IN_PANDAS
from ratherthan.files.spelling import fold, tidy
from ratherthan.files.value_map import Value, key_of, look_up
from ratherthan.tables.columns import plain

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


class _KnownCategories:
    """A model's categories, to be found by another spelling."""

    def __init__(self, name: str, wanted: Input, written: Sequence[Any]) -> None:
        self._name, self._takes_empty = name, wanted.takes_empty
        self._written = set(written)
        self._exact = {value: value for value in wanted.categories or ()}
        self._alike: dict[str, list[Any]] = {}
        for value in self._exact:
            self._alike.setdefault(fold(value), []).append(value)

    def find(self, value: Any) -> list[Any]:
        """Return [the model's spelling], [None] for an empty cell, or [] for an unknown value."""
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
                f"In {self._name!r}, {value!r} could be the model's "
                f"{quoted_list(options, ' or ')}. Spell it as the model does, or map it.",
                column=self._name,
                unknown=[value],
                absent=options,
                known=self._exact,
            )
        if not options and text in EMPTY_IN_PANDAS:
            return [None]
        return options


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
    known = _KnownCategories(name, wanted, values)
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
                f"know. It knows {quoted_list(categories)}."
            )
        unknown.append(value)
        if entry is None and not keep_unknown:
            unexplained.append(value)
        if wanted.is_native:
            matched.append(None)
        else:
            matched.append(value if entry is None or is_itself else entry)
    notes += _respelling_note(name, respelled)
    if unknown and not wanted.is_partial:
        present = set(matched)
        _check_unknown(name, unexplained, [v for v in categories if v not in present], categories)
        outcome = "; read as empty" if wanted.is_native else ""
        notes.append(f"The model was not trained on {quoted_list(unknown)} in {name!r}{outcome}.")

    spelled = pd.Series([np.nan if value is None else value for value in matched])
    cells = spelled.take(codes).set_axis(column.index)
    order = _order_of(column, dict(zip(values, matched, strict=True)), known)
    if wanted.is_native:
        is_ordered = order == list(categories)
        return cells.astype(pd.CategoricalDtype(list(categories), ordered=is_ordered))
    return cells if order is None else cells.astype(pd.CategoricalDtype(order, ordered=True))


def reference_categories(
    column: "pd.Series[Any]",
    like: "pd.Series[Any]",
    wanted: Input,
    notes: list[str],
    *,
    keep_unknown: bool,
) -> "pd.Series[Any]":
    """Give new rows the values of the reference's column `like`, or else the model's.

    A new row may well hold a value that neither knows, so that is kept with a note.

    Raises
    ------
    UnknownValuesError
        If such values look misread: in another encoding, or in other words altogether.
    """
    name, written = str(column.name), list(map(plain, like.dropna().unique()))
    categories = tuple(dict.fromkeys([*written, *(wanted.categories or ())]))
    takes_empty = wanted.takes_empty or like.hasnans
    known = _KnownCategories(name, Input(name, categories=categories, takes_empty=takes_empty), [])
    codes, distinct = pd.factorize(column)
    found = {value: known.find(value) for value in map(key_of, distinct)}
    unknown = [value for value, spellings in found.items() if not spellings]
    if unknown and not keep_unknown:
        is_garbled = _same_but_for_accents(unknown, list(categories)) is not None
        are_other_words = len(unknown) == len(found) > 1 and not like.is_unique
        are_codes = all(map(_is_numeral, unknown)) and not any(map(_is_numeral, categories))
        is_flag = any(isinstance(value, bool) for value in categories)
        if is_garbled or are_other_words or are_codes or is_flag:
            _check_unknown(name, unknown, list(categories), categories)
    values = [(found[value] or [value])[0] for value in map(key_of, distinct)]
    pairs = zip(map(key_of, distinct), values, strict=True)
    changed = [f"{old!r} as {_shown(new)}" for old, new in pairs if old != tidy(key_of(new))]
    notes += _respelling_note(name, changed)
    if unknown:
        notes.append(f"No row of the reference has {quoted_list(unknown)} in {name!r}.")
    return pd.Series([*values, None], dtype=object).take(codes).set_axis(column.index)


def _respelling_note(name: str, respelled: Sequence[str]) -> list[str]:
    more = f" and {len(respelled) - 3:,} more" if len(respelled) > 3 else ""
    return [f"In {name!r}, read {', '.join(respelled[:3])}{more}."] if respelled else []


def _shown(value: Any) -> str:
    return "empty" if value is None else repr(value)


def _order_of(
    column: "pd.Series[Any]", matched: Mapping[Any, Any], known: _KnownCategories
) -> list[Any] | None:
    """Return an ordered column's categories in the model's spelling."""
    if not getattr(column.dtype, "ordered", False):
        return None
    order = []
    for value in map(plain, column.cat.categories):
        order += [matched[value]] if value in matched else known.find(value)
    return [value for value in dict.fromkeys([*order, *matched.values()]) if value is not None]


def _check_unknown(name: str, unknown: list[Any], absent: list[Any], known: Sequence[Any]) -> None:
    """Refuse `unknown` values that may be the model's `absent` ones, naming the likely cause."""
    takes_words = any(isinstance(value, str) for value in known)
    # An encoder cannot even compare words with its numbers.
    has_stray_words = not takes_words and any(not _is_numeral(value) for value in unknown)
    if not unknown or not (absent or has_stray_words):
        return
    unknown = sorted(unknown, key=_numerals_first)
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
    finding = f"The model was not trained on {quoted_list(unknown)} in {name!r}; it knows "
    finding += (
        f"{quoted_list(absent)}, which the table lacks." if absent else f"{quoted_list(known)}."
    )
    raise UnknownValuesError(
        f"{finding} {_ADVICE[cause]}",
        column=name,
        cause=cause,
        unknown=unknown,
        absent=absent,
        known=known,
        suggested=suggested,
    )


def _numerals_first(value: Any) -> tuple[int, float, str]:
    return (0, float(value), "") if _is_numeral(value) else (1, 0, str(value))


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
    """Convert a column for CatBoost, whose categories can be neither fractions nor empty."""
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

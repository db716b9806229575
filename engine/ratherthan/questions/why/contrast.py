"""A contrast: some columns, their actual values, and the values that would alter the decision.

Values are built-in types in the user's own units; empty is None. All text is plain, and holds the
user's own names and values: escape it before showing it as markup.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ratherthan.exports import frame, json_ready, paragraph_html, table_html
from ratherthan.outcomes import Outcomes
from ratherthan.wording import (
    actual_value_text,
    column_name,
    column_text,
    counted,
    is_date,
    is_number,
    listed,
    quoted_value_text,
    rounded_text,
    short_value_text,
    value_text,
)

CATEGORIES_SHOWN = EFFECTS_SHOWN = 3
CONTRASTS_IN_HTML = 10
_PAIR_COLUMNS = ("contrast", "column", "label", "actual", "instead", "range")
_CONTRAST_COLUMNS = ("outcome", "changes", "effort", "unusual", "minimal")


@dataclass(frozen=True, slots=True)
class Interval:
    """The numbers or dates between two ends.

    Attributes
    ----------
    low, high
        The ends, which are included.
    from_least, to_greatest
        Whether each is the end of the column's domain, with no code beyond it.
    """

    low: Any
    high: Any
    from_least: bool
    to_greatest: bool


@dataclass(frozen=True, slots=True)
class ChangedValue:
    """A column's `actual` value, and the one that it has `instead`."""

    column: str
    label: str
    actual: Any
    instead: Any

    @property
    def name(self) -> str:
        """The label, less the unit that the texts of its values carry."""
        return column_name(self.label, self.instead)

    @property
    def actual_text(self) -> str:
        return actual_value_text(self.actual, self.label, beside=self.instead)


@dataclass(frozen=True, slots=True)
class Pair(ChangedValue):
    """One column of a contrast.

    Attributes
    ----------
    column, label
        Its name in the table, and its readable one.
    actual, instead, actual_text, instead_text
        The old and the new value, as they are and in words.
    also
        The values that work, `instead` among them: a tuple of categories, or an `Interval`.
    shown
        What sentences give where the ends of `also` are long to write. It lies just inside.
    """

    also: Interval | tuple[Any, ...]
    protected: bool = False
    shown: Interval | None = None
    is_from_code: bool = False
    is_narrow: bool = False  # a range between two values that miss, in which hardly any row lies

    @property
    def actual_text(self) -> str:
        if self.is_from_code:
            return f"the code {value_text(self.actual)}"
        return actual_value_text(self.actual, self.label, beside=self.instead)

    @property
    def instead_text(self) -> str:
        return value_text(self.instead, self.label)

    @property
    def range_text(self) -> str:
        """The values that work, as in "21 months or less" and "rent, own or two other values"."""
        return range_text(self)

    def __str__(self) -> str:
        return f"{self.name}: {self.actual_text} -> {self.range_text}"


@dataclass(frozen=True, slots=True)
class Linked(ChangedValue):
    """A column that follows, when a contrast's columns take their `instead` values.

    It `is_caused` if the causal graph moves it, and not a link.
    """

    is_caused: bool = False

    @property
    def instead_text(self) -> str:
        return (value_text if self.is_caused else rounded_text)(self.instead, self.label)

    def __str__(self) -> str:
        return f"{self.name} follows: {self.actual_text} -> {self.instead_text}"


@dataclass(frozen=True, slots=True, repr=False)
class Contrast:
    """Changes that together give `outcome`, as does every combination of their `also` values.

    Attributes
    ----------
    pairs
        A `Pair` for each changed column.
    follows
        The columns that follow by a link or a cause.
    outcome
        The label that `instead` gives.
    effort
        How far the changes move through the data's quantiles, times their columns' costs.
    minimal
        Whether it is proved that no subset of the columns works, with any values.
    breadth
        The product of the weights of each column's `also` values.
    barely_tips
        Whether even the middle of its ranges only just passes the cut-off.
    unlike
        The columns whose values after the change no real row comes near to sharing.
    away_from
        With no foil, the row's own label: the `also` values are then only proved to leave it, and
        may give labels other than `outcome`. Otherwise None.
    within
        A foil that is a band or several labels: they are only proved to give something in it.
    """

    pairs: tuple[Pair, ...]
    outcome: Any
    effort: float
    unlike: tuple[str, ...]
    minimal: bool
    breadth: float = 1.0
    away_from: Any = None
    follows: tuple[Linked, ...] = ()
    barely_tips: bool = False
    outcomes: Outcomes = field(default_factory=Outcomes)
    within: Any = None

    @property
    def label(self) -> Any:
        """The changed row's label: the `outcome`, or a score's side of the line."""
        return self.outcomes.label_of(self.outcome)

    @property
    def actual(self) -> dict[str, Any]:
        """The old values, by column. An empty cell is None."""
        return {pair.column: pair.actual for pair in self.pairs}

    @property
    def instead(self) -> dict[str, Any]:
        """The new values, by column."""
        return {pair.column: pair.instead for pair in self.pairs}

    @property
    def applied(self) -> dict[str, Any]:
        """Every value that the changed row has anew: `instead`, and what follows from it."""
        return self.instead | {linked.column: linked.instead for linked in self.follows}

    @property
    def unusual(self) -> bool:
        """Whether the changed row is unlike every real one."""
        return bool(self.unlike)

    @property
    def effort_text(self) -> str:
        return "under 0.01" if self.effort < 0.005 else f"{self.effort:.2f}"

    @property
    def caveats(self) -> str:
        """A few words of warning for a list of contrasts; empty if none is due."""
        notes = {
            "protected": any(pair.protected for pair in self.pairs),
            "unusual": self.unusual,
            "barely tips": self.barely_tips,
            "not proved minimal": not self.minimal,
        }
        return ", ".join(note for note, due in notes.items() if due)

    def sentence(self) -> str:
        """Say what the model would have said, had the values been different."""
        tells_path = any(each.is_caused for each in self.follows)
        *others, last = (pair_clause(pair, exactly=tells_path) for pair in self.pairs)
        changes = ", ".join([*others, f"and {last}" if others else last])
        outcome = self.outcomes.text(self.outcome)
        if tells_path:
            path = _path_clause(self.follows)
            return f"Had {changes}, {path}, and the model would have said {outcome}."
        has_ranges = not all(map(_has_one_value, self.pairs))
        follows = follows_sentence(self.follows, has_ranges=has_ranges)
        if (self.away_from is None and self.within is None) or not has_ranges:
            return f"Had {changes}, the model would have said {outcome}. {follows}".rstrip()
        said = f"have said {self.outcomes.text(self.within)}"
        if self.within is None:
            said = f"not have said {self.outcomes.text(self.away_from)}"
        nearest = f"The nearest such change gives {outcome}."
        return f"Had {changes}, the model would {said}. {nearest} {follows}".rstrip()

    def unlike_sentence(self, labels: Mapping[str, str] | None = None) -> str:
        """Say what is unusual; empty if nothing is. Pass `Explainer.labels` for other columns."""
        if not self.unlike:
            return ""
        labels = {**(labels or {}), **{pair.column: pair.label for pair in self.pairs}}
        names = listed([column_text(name, labels.get(name, name)) for name in self.unlike])
        values = "value" if len(self.unlike) == 1 else "combination"
        return f"Unusual: no row in the data comes near this {values} of {names}."

    def to_dict(self) -> dict[str, Any]:
        described = {
            "actual": self.actual,
            "instead": self.instead,
            "ranges": {pair.column: pair.also for pair in self.pairs},
            "outcome": self.outcome,
            "effort": self.effort,
            "breadth": self.breadth,
            "unlike": self.unlike,
            "minimal": self.minimal,
        }
        if self.barely_tips:
            described["barely_tips"] = True
        if self.follows:
            described["follows"] = {linked.column: linked.instead for linked in self.follows}
        if any(linked.is_caused for linked in self.follows):
            described["applied"] = self.applied
        return dict(json_ready(described))

    def to_frame(self) -> pd.DataFrame:
        return contrasts_frame([self])

    def __str__(self) -> str:
        return self.sentence()

    def __repr__(self) -> str:
        return f"<Contrast {' + '.join(map(str, self.pairs))}>"

    def _repr_html_(self) -> str:
        return paragraph_html(self.sentence()) + contrasts_html([self])


def contrasts_frame(contrasts: Iterable[Contrast]) -> pd.DataFrame:
    """Return one line a changed column. Lines with one `contrast` number belong together."""
    lines = [
        (
            *(number, pair.column, pair.label, pair.actual, pair.instead, pair.range_text),
            *(way.outcome, len(way.pairs), way.effort, way.unusual, way.minimal),
        )
        for number, way in enumerate(contrasts)
        for pair in way.pairs
    ]
    return frame(lines, (*_PAIR_COLUMNS, *_CONTRAST_COLUMNS))


def contrasts_html(contrasts: Sequence[Contrast]) -> str:
    lines = []
    for at, way in enumerate(contrasts[:CONTRASTS_IN_HTML]):
        lines += [(str(at), p.name, p.actual_text, p.range_text, way.caveats) for p in way.pairs]
        lines += [(str(at), p.name, p.actual_text, p.instead_text, "follows") for p in way.follows]
    table = table_html(("Contrast", "Column", "Actual", "Instead", "Note"), lines)
    hidden = len(contrasts) - CONTRASTS_IN_HTML
    return table + (paragraph_html(f"{hidden} more in to_frame().") if hidden > 0 else "")


def range_text(pair: Pair, *, in_sentence: bool = False) -> str:
    also, label = pair.shown or pair.also, pair.label
    if isinstance(also, tuple):
        return _categories(pair, also, quoted_value_text if in_sentence else value_text)
    if also.low == also.high:
        return value_text(also.low, label)
    less, more = ("earlier", "later") if is_date(also.low) else ("less", "more")
    # An open end would wrongly take in a row's own value that lies beyond the domain.
    if also.from_least != also.to_greatest:
        if also.from_least and (pair.actual is None or pair.actual > also.high):
            return f"{value_text(also.high, label)} or {less}"
        if also.to_greatest and (pair.actual is None or pair.actual < also.low):
            return f"{value_text(also.low, label)} or {more}"
    low, high = short_value_text(also.low, label), value_text(also.high, label)
    return f"between {low} and {high}" if in_sentence else f"{low} to {high}"


def _categories(pair: Pair, also: tuple[Any, ...], write: Callable[[Any, str], str]) -> str:
    values = [pair.instead, *(value for value in also if value != pair.instead)]
    # Quotation marks keep apart names such as "20 to 24%" and "35% or more".
    if len(values) > 1 and any(re.search(r",| or | to ", str(value)) for value in values):
        write = quoted_value_text
    texts = [write(value, pair.label) for value in values]
    if len(texts) > CATEGORIES_SHOWN:
        named = CATEGORIES_SHOWN - 1
        texts[named:] = [counted(len(texts) - named, "other value")]
    return listed(texts, "or")


def actual_in_sentence(pair: Pair) -> str:
    """Write the row's own value beside the new one, which carries the unit."""
    if pair.is_from_code:
        return pair.actual_text
    if not is_number(pair.actual):
        return quoted_value_text(pair.actual, pair.label)
    return actual_value_text(pair.actual, pair.label, beside=pair.instead, unit=False)


def pair_clause(pair: Pair, *, exactly: bool = False) -> str:
    """Word a pair with its range; or `exactly`, with the one value from which effects follow."""
    name, instead = column_text(pair.column, pair.label, pair.instead), pair.instead
    new = quoted_value_text(instead, pair.label) if exactly else range_text(pair, in_sentence=True)
    return f"{name} been {new} rather than {actual_in_sentence(pair)}"


def _path_clause(follows: Sequence[Linked]) -> str:
    named = follows if len(follows) <= EFFECTS_SHOWN else follows[: EFFECTS_SHOWN - 1]
    clauses = [
        f"{column_text(each.column, each.label, each.instead)} would have been "
        + (each.instead_text if is_number(each.instead) else quoted_value_text(each.instead, ""))
        for each in named
    ]
    if more := len(follows) - len(named):
        clauses.append(f"{counted(more, 'more column')} would have followed")
    return ", ".join(clauses)


def _has_one_value(pair: Pair) -> bool:
    return len(pair.also) == 1 if isinstance(pair.also, tuple) else pair.also.low == pair.also.high


def follows_sentence(follows: Sequence[Linked], *, has_ranges: bool) -> str:
    clauses = [
        f"{column_text(each.column, each.label, each.instead)} would go from "
        f"{actual_value_text(each.actual, each.label, beside=each.instead, unit=False)} "
        f"to {each.instead_text}"
        for each in follows
    ]
    opening = "With the nearest such change" if has_ranges else "With that"
    return f"{opening}, {listed(clauses)}." if clauses else ""

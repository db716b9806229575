"""Comparisons as HTML, styled by assets/compare.css. Every user's value is escaped here."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from ratherthan import Comparison, Outcomes, SideBySide
from ratherthan.wording import actual_value_text, column_name, value_text
from ratherthan_dashboard.rendering.markup import (
    change,
    classes,
    element,
    news,
    outcome,
    pick_button,
)
from ratherthan_dashboard.text import html

NOT_READ = "not read"


class ColouredOutcomes(NamedTuple):
    """The labels that take the fact's colour and the foil's."""

    fact: Any
    foil: Any
    outcomes: Outcomes


def outcomes(both: SideBySide) -> ColouredOutcomes:
    """Colour the sides' outcomes. The foil's colour is kept for another outcome."""
    return ColouredOutcomes(both.fact, None if both.same_outcome else both.surrogate, both.outcomes)


def name_of(both: SideBySide, column: str) -> str:
    """Return a column's label, less the unit that its values carry."""
    return column_name(both.labels[column], {**both.other.values, **both.this.values}[column])


def texts_of(both: SideBySide, column: str) -> tuple[str, str]:
    """Write a column's value on each side: short, unless two that differ would then read alike."""
    label, sides = both.labels[column], (both.this.values, both.other.values)
    first, second = (
        actual_value_text(values[column], label) if column in values else NOT_READ
        for values in sides
    )
    if first == second and column in both.differences:
        first, second = (value_text(values[column], label) for values in sides)
    return first, second


def side_style(both: SideBySide, second: bool) -> str:
    """Name a side's colour. The foil's blue is kept for a side that has another outcome."""
    return "rt-fact" if not second else "rt-twin" if both.same_outcome else "rt-foil"


def side_title(both: SideBySide, second: bool, words: str) -> str:
    """Head a part that is about one side."""
    return f'<div class="rt-side {side_style(both, second)}">{html(words)}</div>'


def aligned_head(both: SideBySide, names: tuple[str, str]) -> str:
    """Head the aligned columns with each side's name and verdict."""
    cells = "".join(
        f"<span>{element('row-name', name, 'span')}{outcome(label, outcomes(both))}</span>"
        for name, label in zip(names, (both.fact, both.surrogate), strict=True)
    )
    return f'<div class="rt-aligned rt-head"><span></span>{cells}</div>'


def aligned(both: SideBySide, columns: Iterable[str]) -> str:
    """Set the two sides' values next to each other."""
    return "".join(f'<div class="rt-aligned">{_cells(both, column)}</div>' for column in columns)


def switches(both: Comparison, columns: Iterable[str], on: Collection[str], reverse: bool) -> str:
    """Align differences as switches that carry their index among all the differences."""
    indices = {column: index for index, column in enumerate(both.differences)}
    into = "into-other" if reverse else "into-this"
    return "".join(
        f'<button class="{classes("contrast", "aligned", into, lit=column in on)}" role="switch" '
        f'aria-checked="{str(column in on).lower()}" data-pick="{indices[column]}">'
        f"{_cells(both, column)}</button>"
        for column in columns
    )


def _cells(both: SideBySide, column: str) -> str:
    first, second = texts_of(both, column)
    styles = [side_style(both, side) if first != second else "" for side in (False, True)]
    return element("column", name_of(both, column), "span") + "".join(
        f'<span class="rt-value {style}">{html(words)}</span>'
        for style, words in zip(styles, (first, second), strict=True)
    )


def decisive_sets(
    both: Comparison,
    reverse: bool,
    indices: Iterable[int],
    chosen: Collection[str],
    hidden: Collection[str],
) -> str:
    """List some of one direction's decisive sets, as buttons that carry their index."""
    sets = both.to_fact if reverse else both.to_surrogate
    proved_to = both.to_fact_proved_to if reverse else both.to_surrogate_proved_to
    tooltip = "The search could not prove that every one of these differences is needed."
    unproved = (
        f'<span class="rt-tags"><span class="rt-tag" title="{tooltip}">'
        "not proved minimal</span></span>"
    )
    buttons = []
    for index in indices:
        columns = sets[index]
        lit, step = set(columns) == set(chosen), -1 if reverse else 1
        changes = news(
            {c: change(name_of(both, c), *texts_of(both, c)[::step]) for c in columns}, hidden
        )
        tags = unproved if len(columns) > proved_to + 1 else ""
        buttons.append(pick_button(index, changes, tags, pressed=lit, lit=lit, reverse=reverse))
    return "".join(buttons)


def pairs(both: SideBySide, names: tuple[str, str], listed: Sequence[Sequence[str]]) -> str:
    """List Miller's pairs: each holds the values of a cause on either side that differ."""
    lines = "".join(f'<div class="rt-cause">{aligned(both, pair)}</div>' for pair in listed)
    return f'<div class="rt-causes rt-pairs">{aligned_head(both, names)}{lines}</div>'


def causes(both: SideBySide, listed: Sequence[Sequence[str]], sides: Sequence[bool]) -> str:
    """List causes, each as the values that it has on these sides; True is the second."""

    def setting(column: str) -> str:
        values = dict.fromkeys(texts_of(both, column)[side] for side in sides)
        return f"{html(name_of(both, column))} = <b>{html(' / '.join(values))}</b>"

    joint = ' <span class="rt-arrow">+</span> '
    return "".join(f'<div class="rt-cause">{joint.join(map(setting, c))}</div>' for c in listed)

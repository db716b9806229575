"""Gather the suggestions for one table and model, less what its rules say already."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.models.table_labels import TableLabels
from ratherthan.outcomes import Outcomes
from ratherthan.rules.book import RuleBook
from ratherthan.rules.types import Rules
from ratherthan.suggestions import names, outcomes
from ratherthan.suggestions.formulas import Formula, find_formulas
from ratherthan.suggestions.orders import Order, order_of
from ratherthan.suggestions.result import Suggestion, Suggestions
from ratherthan.tables.categories import Categories
from ratherthan.tables.columns import plain
from ratherthan.wording import listed, split_label

# A column is taken for the true outcomes if the model gets this much of the way from chance to it.
LEAST_AGREEMENT = 0.15


def suggest(
    book: RuleBook, classes: Sequence[Any], known: Outcomes, targets: Sequence[Hashable]
) -> Suggestions:
    """Suggest rules. `targets` are the names that what the model predicts may have."""
    rules, columns = book.rules, book.table.columns
    unlinked = [column for column in columns if column.name not in rules.links]
    formulas = [
        each
        for each in find_formulas(book.reader, unlinked)
        if not _is_limited(rules, each.column) and _fits_graph(book, each)
    ]
    orders = {
        column.name: order
        for column in columns
        if isinstance(column, Categories) and column.order is None
        if (order := order_of(_categories(book, column)))
    }
    return Suggestions(
        [
            *_about_outcomes(classes, known, targets),
            *_about_people(book),
            *_growing(book, orders, {each.column for each in formulas}),
            *(_ordering(book, *each) for each in orders.items()),
            *(_linking(book, each) for each in formulas),
        ]
    )


def likely_protected(book: RuleBook) -> dict[str, str]:
    """Give the evidence for each of the model's columns that the law commonly protects."""
    if names.is_about_animals([*book.labels, *book.reader.others]):
        return {}
    return {
        column.name: evidence
        for column in book.table.columns
        if (evidence := names.why_protected(column, (column.name, _shown(book, column.name))))
    }


def likely_targets(book: RuleBook, labels: TableLabels) -> list[Hashable]:
    """List the table's other columns that hold two outcomes, and that the model agrees with."""
    found: list[Hashable] = []
    for key, cells in book.reader.others.items():
        if cells.iloc[book.table.sampled_rows].dropna().astype(str).nunique() == 2:
            numbers, predicted = labels.of(book.table.sampled_rows)
            actual = np.array([*map(plain, cells.iloc[numbers])], dtype=object)
            chance = sum(
                np.mean(actual == each) * np.mean(predicted == each)
                for each in pd.unique(predicted)
            )
            if np.mean(actual == predicted) - chance > LEAST_AGREEMENT * (1 - chance):
                found.append(key)
    return found


def likely_favourable(
    classes: Sequence[Any], known: Outcomes, targets: Sequence[Hashable]
) -> outcomes.Guess | None:
    """Tell which of two labels people want, if their words or the target's name make it plain."""
    if len(classes) != 2:
        return None
    guess = outcomes.from_words({label: known.words(label) for label in classes})
    if guess is None and len(targets) == 1:
        guess = outcomes.from_target(str(targets[0]), classes)
    return guess


def _about_outcomes(
    classes: Sequence[Any], known: Outcomes, targets: Sequence[Hashable]
) -> Iterator[Suggestion]:
    if (guess := likely_favourable(classes, known, targets)) is None:
        return
    if known.favourable is None:
        title = f"Take “{known.words(guess.favourable)}” as the favourable outcome"
        yield Suggestion(
            "favourable", None, title, guess.evidence, Rules(favourable=guess.favourable)
        )
    if guess.words and not known.names:
        title = f"Call the outcomes {listed([f'“{words}”' for words in guess.words.values()])}"
        evidence = f"The model's own labels for {targets[0]} are only {listed([*guess.words])}."
        yield Suggestion("outcomes", None, title, evidence, Rules(outcomes=guess.words))


def _about_people(book: RuleBook) -> Iterator[Suggestion]:
    rules, protected = book.rules, likely_protected(book)
    for name, evidence in protected.items():
        if name not in rules.protected:
            title = f"Protect {_shown(book, name)}"
            yield Suggestion("protected", name, title, evidence, Rules(protected=[name]))
    settled = {*protected, *rules.protected, *rules.not_actionable, *rules.fixed}
    for name in book.labels:
        shown = _shown(book, name)
        if name not in settled and (reason := names.why_not_actionable((name, shown))):
            title = f"Never advise changing {shown}"
            yield Suggestion("not_actionable", name, title, reason, Rules(not_actionable=[name]))


def _growing(book: RuleBook, orders: dict[str, Order], linked: set[str]) -> Iterator[Suggestion]:
    for column in book.table.columns:
        name, shown = column.name, _shown(book, column.name)
        if name in linked or _is_limited(book.rules, name):
            continue
        is_ordered = name in orders or book.reader.order(name) is not None
        if evidence := names.why_growing(column, (name, shown), is_ordered=is_ordered):
            # A direction among categories needs their order, so it brings that along.
            order = {name: orders[name].values} if name in orders else {}
            rules = Rules(only_up=[name], orders=order)
            yield Suggestion("only_up", name, f"Let {shown} only go up", evidence, rules)


def _ordering(book: RuleBook, name: str, order: Order) -> Suggestion:
    title = f"Put the values of {_shown(book, name)} in order"
    return Suggestion("orders", name, title, order.evidence, Rules(orders={name: order.values}))


def _linking(book: RuleBook, formula: Formula) -> Suggestion:
    name, text, sources, obeying, checked, is_rounded = formula
    title = f"Recompute {_shown(book, name)} from {listed([_shown(book, s) for s in sources])}"
    rows = f"all {checked:,}" if obeying == checked else f"{obeying:,} of the {checked:,}"
    opening = "Up to rounding it" if is_rounded else "It"
    evidence = f"{opening} equals {text} in {rows} rows that have these values."
    return Suggestion("links", name, title, evidence, Rules(links={name: text}))


def _categories(book: RuleBook, column: Categories) -> list[Any]:
    """An order must list the categories that a range leaves out too."""
    if column.name not in book.rules.ranges:
        return column.values
    return [*book.reader.cells(column.name).dropna().unique()]


def _is_limited(rules: Rules, name: str) -> bool:
    return name in (*rules.fixed, *rules.only_up, *rules.only_down, *rules.links)


def _fits_graph(book: RuleBook, formula: Formula) -> bool:
    """A linked column can have no causes, and cannot follow its own effects."""
    index, effects = book.reader.index[formula.column], book.effects
    loops = any(index in each.sources for each in effects if each.name in formula.sources)
    return formula.column not in book.rules.causes and not loops


def _shown(book: RuleBook, name: str) -> str:
    return split_label(book.labels[name])[0]

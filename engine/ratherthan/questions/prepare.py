"""Make a model, its table and some rules ready for questions."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from ratherthan.models.classifier import Classifier
from ratherthan.models.features import Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.models.table_labels import TableLabels, accepts
from ratherthan.questions.why.describe import Describer
from ratherthan.questions.why.explain import Subject
from ratherthan.rules import Rules, RulesError
from ratherthan.rules.book import RuleBook
from ratherthan.rules.extents import make_room
from ratherthan.rules.reader import Reader
from ratherthan.search.choose import choose_search
from ratherthan.search.warm_up import exercise
from ratherthan.tables.dates import holds_dates
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.table import Table


def prepare(
    classifier: Classifier,
    inputs: pd.DataFrame,
    others: pd.DataFrame,
    weights: Mapping[Any, Mapping[Any, float]],
    rules: Rules,
) -> Subject:
    """Compile a model for its `inputs`. The rules may also read the table's `others`."""
    table = _table(classifier, inputs, weights, rules)
    book = RuleBook(rules, Reader(table, others))
    if rules.links:
        make_room(book, _bent_columns(classifier))
    labels = TableLabels(classifier, table)
    plain, method = choose_search(classifier, table, labels)
    if method.name != "opaque":
        exercise(plain, table, boxes=bool(rules.links))
    return Subject(classifier, table, Describer(book), plain, method, book, labels)


def under(subject: Subject, rules: Rules) -> Subject:
    """Return the subject under other rules, compiled anew only if they alter some domain."""
    reader, before = subject.rulebook.reader, subject.rulebook.rules
    if (rules.ranges, rules.links, rules.orders) != (before.ranges, before.links, before.orders):
        table = subject.table
        return prepare(subject.classifier, table.data, reader.others, table.weights, rules)
    book = RuleBook(rules, reader)
    return replace(subject, describer=subject.describer.under(book), rulebook=book)


def checked(rules: Rules | None, columns: list[Any], groups: Mapping[str, list[Any]]) -> Rules:
    """Refuse what is not rules for these columns, and for these groups of one-hot flags."""
    if not isinstance(rules, Rules | None):
        raise RulesError(f"rules must be a Rules object, not a {type(rules).__name__}.")
    rules = rules or Rules()
    rules.check_columns([*columns, *groups])
    named = rules.named()
    for group, flags in groups.items():
        for flag in map(str, flags):
            if named.get(flag, "labels") != "labels":
                raise RulesError(
                    f"In {named[flag]}, the rules name {flag!r}, which is one of the values of "
                    f"{group!r}. Name {group!r} instead."
                )
    return rules


def _table(
    classifier: Classifier,
    inputs: pd.DataFrame,
    weights: Mapping[Any, Mapping[Any, float]],
    rules: Rules,
) -> Table:
    """Give each column a domain of all its values but those that the model refuses."""
    # A link can only copy a date, so it chooses among the column's own.
    linked_dates = [
        index
        for index, (key, cells) in enumerate(inputs.items())
        if str(key) in rules.links and holds_dates(cells)
    ]
    build = partial(
        Table,
        inputs,
        categorical={**dict.fromkeys(linked_dates), **classifier.encoding.accepted},
        weights=weights,
        # A linked column's range is a condition on what it follows.
        ranges={name: each for name, each in rules.ranges.items() if name not in rules.links},
        orders=rules.orders,
    )
    table = build()
    refusing = [
        index
        for index, column in enumerate(table.columns)
        if isinstance(column, Numbers)
        and math.inf in (-column.value(0), column.value(column.size - 1))
        and not accepts(classifier, table, table.filled(table.extremes([index])))
    ]
    return build(finite=refusing) if refusing else table


def _bent_columns(classifier: Classifier) -> set[int]:
    try:
        features = classifier.encoding.features()
    except UnreadableError:
        return set()
    return {feature.column for feature in features if feature.shape != Shape.STRAIGHT}

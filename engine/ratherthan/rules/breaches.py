"""Find the real rows that break each rule: many suggest that the rule is wrong."""

from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats
from ratherthan.language import Lookup, evaluate_arrays, holds_arrays
from ratherthan.rules.book import RuleBook
from ratherthan.rules.types import Rule
from ratherthan.tables.numeric import Numbers
from ratherthan.tables.table import column_of


def breaches(book: RuleBook) -> dict[Rule, "pd.Index[Any]"]:
    """Return the index labels of the rows that break each condition, range and link."""
    reader, index = book.reader, book.table.data.index
    values: dict[Any, Any] = {}
    for name in book.names:
        values[name] = values[Lookup("actual", name)] = reader.codes(reader.cells(name))
        values[Lookup("changed", name)] = False
    broken = {rule: holds_arrays(test, values) for rule, test in book.conditions if rule}
    for link in book.links:
        computed = evaluate_arrays(link.formula, values) * 1.0
        broken[link.rule] = _differs_beyond_rounding(
            reader.cells(link.name), values[link.name], computed
        )
    for rule in book.rules.limiting:
        if rule.kind == "ranges":
            cells, at = reader.cells(rule.subject), reader.index.get(rule.subject)
            column = column_of(cells) if at is None else book.table.columns[at]
            is_code = np.isin(reader.codes(cells), column.codes)
            if column.is_numeric and len(rule.setting) == 2:
                low, high = (reader.code(column.read(end)) for end in rule.setting)
                inside = pd.Series(reader.codes(cells), cells.index).between(low, high)
            else:
                inside = cells.isin([column.read(value) for value in rule.setting])
            broken[rule] = ~(inside | cells.isna() | is_code).to_numpy(dtype=bool)
    kinds = ("forbid", "ranges", "links")
    rules = [rule for rule in book.rules.limiting if rule.kind in kinds]
    return {rule: index[np.broadcast_to(broken[rule], len(index))] for rule in rules}


def _differs_beyond_rounding(cells: "pd.Series[Any]", recorded: Floats, computed: Floats) -> Bools:
    """A recorded number may be rounded to its column's precision. An empty cell breaks nothing."""
    column = column_of(cells)
    step = 10.0**-column.decimals if isinstance(column, Numbers) else 0.0
    return np.asarray(np.abs(recorded - computed) > step * 0.5001)

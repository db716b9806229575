"""A scenario under random rules of every kind, with or without a causal graph."""

from engine.oracles.checks import check_why
from engine.oracles.random_graphs import random_graph
from engine.oracles.random_rules import random_rules
from engine.oracles.reference_compare import plain_row
from ratherthan import Explainer
from ratherthan.rules.extents import has_room
from ratherthan.rules.row import RowRules

MIX = ["link", "link", "forbid", "forbid", "direction", "range", "cost"]


def with_rules(rng, case, *, flows):
    """Return an explainer, and its rules as the oracle takes them."""
    if flows:
        return random_graph(rng, case, MIX[:5])
    rules, laws = random_rules(rng, case, MIX)
    return Explainer(case.model, case.data, rules), laws


def check_under_rules(answer, truth, method):
    """A row of the table that gets the foil by an empty cell rightly keeps absence unproved."""
    if answer.doubt and answer.doubt.kind == "empty_cells":
        assert not truth.minimal_sets
    else:
        check_why(answer, truth, 3, method)


def provable_rows(case, explainer):
    """Yield the rows whose followers stay within their domains, each with its values."""
    for row in case.rows:
        if has_room(RowRules(explainer.rulebook, explainer.table.row(row))):
            yield row, plain_row(case.data, row)

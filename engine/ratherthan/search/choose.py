"""Pick the kind of searcher for a model."""

from collections.abc import Callable

from ratherthan.models.classifier import Classifier
from ratherthan.models.forms import TreeEnsemble, UnreadableError
from ratherthan.models.table_labels import TableLabels
from ratherthan.search.compiled import CompiledSearcher, read_form
from ratherthan.search.searcher import Searcher
from ratherthan.tables.table import Table

# Returns a searcher for a model of its kind, and raises `UnreadableError` for any other.
Kind = Callable[[Classifier, Table, TableLabels], Searcher]


def compile_model(classifier: Classifier, table: Table, labels: TableLabels) -> Searcher:
    """Return a checked copy of a model that is made of trees, or that adds up one term a column."""
    form = read_form(classifier, table)
    compiled: CompiledSearcher
    # Imported here, so that a model loads only the kernels of its own search.
    if isinstance(form, TreeEnsemble):
        from ratherthan.search.trees.searcher import TreeSearcher

        compiled = TreeSearcher(form, classifier, table)
    else:
        from ratherthan.search.additive.searcher import AdditiveSearcher

        compiled = AdditiveSearcher(form, classifier, table)
    compiled.check(labels)
    return compiled


KINDS: list[Kind] = [compile_model]


def choose_searcher(classifier: Classifier, table: Table, labels: TableLabels) -> Searcher:
    """Take the first kind that reads the model; otherwise search it from outside, and say why."""
    reasons = []
    for kind in KINDS:
        try:
            return kind(classifier, table, labels)
        except UnreadableError as error:
            reasons.append(str(error))
    return Searcher(classifier, table, "; ".join(reasons))

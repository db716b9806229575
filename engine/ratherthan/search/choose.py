"""Pick the kind of searcher for a model."""

from collections.abc import Callable

from ratherthan.errors import RatherThanError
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


class UnreadablePartError(UnreadableError):
    """Some part of a model cannot be read. That says more than the reasons about the whole."""


def bound_parts(classifier: Classifier, table: Table, labels: TableLabels) -> Searcher:
    """Return a checked circuit of a model that is made of parts, such as a network or a vote."""
    from ratherthan.models.parts.reading import has_parts, read_parts

    if not has_parts(classifier):
        raise UnreadableError
    try:
        parts = read_parts(
            classifier, table.frame(table.filled_sample[:: len(table.sample) // 50 + 1])
        )
        from ratherthan.search.bounds.searcher import BoundsSearcher

        searcher = BoundsSearcher(parts, classifier, table)
        searcher.check(labels)
    except UnreadableError as error:
        raise UnreadablePartError(str(error)) from error
    except (RatherThanError, ValueError) as error:
        # A formula may give a blank or infinity, between the table's rows, that the model refuses.
        raise UnreadablePartError("it fails on some values within its columns' ranges") from error
    return searcher


KINDS: list[Kind] = [compile_model, bound_parts]


def choose_searcher(classifier: Classifier, table: Table, labels: TableLabels) -> Searcher:
    """Take the first kind that reads the model; otherwise search it from outside, and say why."""
    reasons = []
    for kind in KINDS:
        try:
            return kind(classifier, table, labels)
        except UnreadablePartError as error:
            reasons = [str(error)]
        except UnreadableError as error:
            reasons.append(str(error))
    return Searcher(classifier, table, "; ".join(filter(None, reasons)))

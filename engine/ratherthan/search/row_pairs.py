"""The three searches, cut down to the mixtures of two rows."""

from ratherthan.models.classifier import Classifier
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Searcher, Target
from ratherthan.search.opaque.row_pairs import RowPairSearch
from ratherthan.search.row_pair import RowPair, mixed_points

__all__ = ["RowPair", "RowPairSearch", "mixed_points", "start_mixer"]


def start_mixer(
    method: str,
    searcher: Searcher,
    classifier: Classifier,
    pair: RowPair,
    target: Target,
    deadline: Deadline,
) -> RowPairSearch:
    """Begin the search called `method` from a first row that misses the target."""
    if pair.has_links:  # a linked column takes more than two values
        return RowPairSearch(classifier, pair, target, deadline)
    # Imported here, so that a model loads only the kernels of its own search.
    if method == "trees":
        from ratherthan.search.trees.row_pairs import TreeRowPairSearch

        return TreeRowPairSearch(searcher, classifier, pair, target, deadline)
    if method == "additive":
        from ratherthan.search.additive.row_pairs import AdditiveRowPairSearch

        return AdditiveRowPairSearch(searcher, classifier, pair, target, deadline)
    return RowPairSearch(classifier, pair, target, deadline)

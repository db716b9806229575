"""The three searches, cut down to the mixtures of two rows."""

from ratherthan.models.classifier import Classifier
from ratherthan.search.deadline import Deadline
from ratherthan.search.mixtures.mixer import Mixer
from ratherthan.search.mixtures.table import Mixtures, mixed_points
from ratherthan.search.protocol import Searcher, Target

__all__ = ["Mixer", "Mixtures", "mixed_points", "start_mixer"]


def start_mixer(
    method: str,
    searcher: Searcher,
    classifier: Classifier,
    mixtures: Mixtures,
    target: Target,
    deadline: Deadline,
) -> Mixer:
    """Begin the search called `method` from a first row that misses the target."""
    if mixtures.has_links:  # a linked column takes more than two values
        return Mixer(classifier, mixtures, target, deadline)
    # Imported here, so that a model loads only the kernels of its own search.
    if method == "trees":
        from ratherthan.search.mixtures.trees import TreeMixer

        return TreeMixer(searcher, classifier, mixtures, target, deadline)
    if method == "additive":
        from ratherthan.search.mixtures.additive import AdditiveMixer

        return AdditiveMixer(searcher, classifier, mixtures, target, deadline)
    return Mixer(classifier, mixtures, target, deadline)

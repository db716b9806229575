"""What flows from one part of a model to the next: some features, and how they are computed."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.features import Feature, chosen
from ratherthan.models.forms import TreeEnsemble
from ratherthan.models.parts.circuit import Circuit
from ratherthan.models.unmixing import as_floats

# A feature that still follows one column, or else the node that computes it.
Wire = Feature | int


class Outputs(NamedTuple):
    """An estimator's nodes. Its label has the greatest of the `ranks`; a regressor has none.

    `chances` are its `predict_proba`, and `margins` its `decision_function` or a regressor's
    score. Each is None if it has no such method, or that cannot be read.
    """

    ranks: Ints | None
    chances: Ints | None = None
    margins: Ints | None = None


@dataclass(slots=True)
class Bundle:
    """The input of a step. `read` computes it from the model's input, as it did the `sample`."""

    circuit: Circuit
    wires: list[Wire]
    read: Callable[[Any], Any]
    sample: Any
    _nodes: Ints | None = field(default=None, init=False)

    def then(self, function: Callable[[Any], Any], wires: Sequence[Wire] = ()) -> "Bundle":
        """Return what a function makes of this bundle. It may write into its input."""
        sample = function(copy.deepcopy(self.sample))
        self.circuit.note_types(sample)
        return Bundle(self.circuit, list(wires), lambda rows: function(self.read(rows)), sample)

    def some(self, indices: Sequence[int]) -> list[Wire]:
        """Return some of the wires."""
        features = [each if isinstance(each, Feature) else Feature(-1) for each in self.wires]
        return [
            feature if isinstance(self.wires[index], Feature) else self.wires[index]
            for index, feature in zip(indices, chosen(features, indices), strict=True)
        ]

    def numbers(self, indices: Sequence[int]) -> Callable[[Any], Floats]:
        """Return a function from the model's input to some of these features."""

        def read(rows: Any) -> Floats:
            data = self.read(rows)
            if hasattr(data, "iloc"):
                return as_floats(data.iloc[:, list(indices)])
            data = data.tocsr() if hasattr(data, "tocsr") else np.asarray(data)
            return as_floats(data[:, list(indices)])

        return read

    def nodes(self) -> Ints:
        """Return a node for every wire."""
        if self._nodes is None:
            self._nodes = self.nodes_at(range(len(self.wires)))
        return self._nodes

    def nodes_at(self, indices: Sequence[int], trees: TreeEnsemble | None = None) -> Ints:
        """Return a node for some wires. `trees` alone read them, and number only the features."""
        wires = self.some(indices)
        places = [at for at, each in enumerate(wires) if isinstance(each, Feature)]
        features = [each for each in wires if isinstance(each, Feature)]
        nodes = np.array([0 if isinstance(each, Feature) else each for each in wires], np.int64)
        nodes[places] = self.circuit.tap(
            features, self.numbers([indices[i] for i in places]), trees
        )
        return nodes

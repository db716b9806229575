"""A model as layers of simple operations on numbered *nodes*, each with its rounding error."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.features import Feature
from ratherthan.models.forms import TreeEnsemble
from ratherthan.models.parts import operations as op

# The most by which one operation rounds its result, as a share of it.
DOUBLE, SINGLE = 2.0**-53, 2.0**-24
# Libraries compute functions such as `exp` to within so many roundings.
FUNCTION_ROUNDINGS = 16
# A softmax's exponents are cut off here, which moves no probability by as much as a rounding.
GREATEST_EXPONENT = 50.0


class Layer(NamedTuple):
    """The `count` nodes from `first` on. Each may be off by its `relative` and `absolute` error.

    A DENSE layer's `numbers` are its biases and then its weights, and its error is relative to
    its terms. A layer that acts node by node has a row of `inputs` for each operand.
    """

    operation: int
    first: int
    size: int
    inputs: Ints
    numbers: Floats
    relative: float
    absolute: float
    trees: TreeEnsemble | None = None


class Tap(NamedTuple):
    """Nodes that each follow one column. `read` computes them with the model's own steps.

    If they have `trees`, they are read only by those, which number them as `read` does.
    """

    nodes: Ints
    features: list[Feature]
    read: Callable[[Any], Floats]
    trees: TreeEnsemble | None


@dataclass(slots=True)
class Circuit:
    """Layers in the order in which they are computed. Methods add some, and return their nodes.

    `unit` is the rounding of the coarsest floats that the model has used so far. `assumed` words
    the formulas that stand for the user's functions. Each of the `checks` has some nodes, and a
    function by which the model computes them from its input.
    """

    unit: float = DOUBLE
    size: int = 0
    layers: list[Layer] = field(default_factory=list)
    taps: list[Tap] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    checks: list[tuple[Ints, Callable[[Any], Any]]] = field(default_factory=list)
    _logits: dict[tuple[int, ...], Ints] = field(default_factory=dict)

    def note_types(self, data: Any) -> None:
        """Allow for float32 from here on, if an array or a table holds any."""
        for dtype in data.dtypes if hasattr(data, "columns") else [getattr(data, "dtype", None)]:
            if str(dtype).lower() in ("float32", "float16"):
                self.unit = max(self.unit, float(np.finfo(str(dtype).lower()).eps) / 2)

    def tap(
        self,
        features: list[Feature],
        read: Callable[[Any], Floats],
        trees: TreeEnsemble | None = None,
    ) -> Ints:
        """Add features that each follow one column."""
        nodes = self._add(op.SOURCE, len(features))
        self.taps += [Tap(nodes, features, read, trees)] if features else []
        return nodes

    def constant(self, values: Any, rounding: float = 0.0) -> Ints:
        """Add numbers, which the model may hold with some `rounding`. NaN is a blank."""
        return self._add(op.CONSTANT, np.size(values), (), values, rounding * (rounding > DOUBLE))

    def dense(self, inputs: Ints, weights: Any, biases: Any = 0.0, absolute: float = 0.0) -> Ints:
        """Add weighted sums, in any order of addition. `weights` has a row for each input."""
        weights = np.asarray(weights, np.float64).reshape(len(inputs), -1)
        numbers = np.vstack([np.broadcast_to(biases, weights.shape[1]), weights])
        relative = (len(inputs) + 4) * self.unit
        return self._add(op.DENSE, weights.shape[1], inputs, numbers, relative, absolute)

    def trees(self, inputs: Ints, trees: TreeEnsemble) -> Ints:
        """Add the sum of the trees' leaves for each class."""
        largest = np.where(trees.feature[:, None] < 0, np.abs(trees.values), 0).max(axis=1)
        total = np.maximum.reduceat(largest, np.sort(trees.roots)).sum()
        total += np.abs(trees.decision.base).max()
        error = (len(trees.roots) + 4) * total * (SINGLE if trees.sums_in_float32 else 2 * DOUBLE)
        return self._add(op.TREES, trees.values.shape[1], inputs, (), 0.0, float(error), trees)

    def radial(
        self, inputs: Ints, vectors: Floats, gamma: float, weights: Any, biases: Any
    ) -> Ints:
        """Add weighted sums of a Gaussian kernel for each row of `vectors`, computed in float64."""
        parts = [gamma, len(vectors)], biases, np.transpose(weights), vectors.T
        numbers = np.concatenate([np.ravel(each) for each in parts])
        # Each sum has its own wires, to hold its slopes.
        return self._add(op.RADIAL, len(biases), np.tile(inputs, len(biases)), numbers, 0.0, DOUBLE)

    def apply(
        self, operation: int, *operands: Any, numbers: Any = (), is_exact: bool = True
    ) -> Ints:
        """Apply an operation node by node. An operand is nodes, or else floats.

        Arithmetic `is_exact` if the model does the very same, and not, say, in another order.
        """
        nodes = [self._as_nodes(each) for each in operands]
        inputs = np.array(np.broadcast_arrays(*map(np.ravel, nodes)))
        relative = absolute = 0.0
        if operation in (op.TANH, op.LOGISTIC, op.EXP, op.LOG, op.SQRT, op.POWER, op.CURVE):
            relative = FUNCTION_ROUNDINGS * self.unit
            absolute = relative * (operation in (op.TANH, op.LOGISTIC, op.LOG, op.CURVE))
        elif operation in (op.ADD, op.MULTIPLY, op.DIVIDE):
            # The bounds are computed in float64, so there they round as the model does.
            relative = 0.0 if is_exact and self.unit == DOUBLE else 4 * self.unit
        return self._add(operation, inputs.shape[1], inputs, numbers, relative, absolute)

    def minimum(self, first: Any, second: Any) -> Ints:
        """Add the lesser of two operands."""
        negated = (self.apply(op.MULTIPLY, each, -1.0) for each in (first, second))
        return self.apply(op.MULTIPLY, self.apply(op.MAXIMUM, *negated), -1.0)

    def softmax(self, logits: Ints) -> Ints:
        """Add the classes' probabilities. A lone logit is the second class's log-odds."""
        if len(logits) == 1:
            logits = np.append(self.constant(0.0), logits)
        count, same = len(logits), np.eye(len(logits))
        if count == 2:
            second = self.apply(op.LOGISTIC, self.dense(logits, [-1, 1]))
            chances = self.dense(second, [-1, 1], [1, 0])
        else:
            # As 1 / sum(exp(other - own)), each probability is monotone in every term.
            own, other = np.nonzero(same == 0)
            gaps = self.dense(logits, same[:, other] - same[:, own])
            terms = self.apply(op.EXP, self.minimum(gaps, GREATEST_EXPONENT))
            totals = self.apply(op.MAXIMUM, self.dense(terms, same[own], 1.0), 1.0)
            chances = self.dense(self.apply(op.DIVIDE, 1.0, totals), same, absolute=8 * self.unit)
        self._logits[tuple(chances.tolist())] = logits
        return chances

    def shares(self, parts: Ints) -> Ints:
        """Add each part's share of their sum. None is negative, and all zeros share evenly."""
        total = parts[:1]
        for part in parts[1:]:
            total = self.apply(op.ADD, total, part)
        is_some = self.apply(op.LESS, 0.0, total)
        shares = self.apply(op.DIVIDE, parts, self.apply(op.CHOOSE, total, 1.0, is_some))
        shares = self.minimum(self.apply(op.MAXIMUM, shares, 0.0), 1.0)
        return self.apply(op.CHOOSE, shares, 1 / len(parts), is_some)

    def weighted(self, chances: Ints, factors: Floats) -> Ints:
        """Add scores that rank the classes as their probabilities times `factors` do."""
        logits = self._logits.get(tuple(chances.tolist()))
        if logits is None or not (factors > 0).all():
            return self.dense(chances, np.diag(factors), absolute=4 * self.unit * factors.max())
        # Logits have tighter bounds. The model compares rounded probabilities.
        error = FUNCTION_ROUNDINGS * len(logits) * self.unit * factors.max() / factors.min()
        return self.dense(logits, np.eye(len(logits)), np.log(factors), float(error))

    def _as_nodes(self, operand: Any) -> Ints:
        given = np.asarray(operand)
        if given.dtype.kind == "i":
            return given
        # The model may round a constant before it meets float32 values.
        return self.constant(
            given, 0.0 if np.array_equal(given, _narrowed(given), True) else self.unit
        )

    def _add(
        self,
        operation: int,
        size: int,
        inputs: Any = (),
        numbers: Any = (),
        relative: float = 0.0,
        absolute: float = 0.0,
        trees: TreeEnsemble | None = None,
    ) -> Ints:
        arrays = np.asarray(inputs, np.int64), np.asarray(numbers, np.float64)
        self.layers.append(Layer(operation, self.size, size, *arrays, relative, absolute, trees))
        self.size += size
        return np.arange(self.size - size, self.size)


def _narrowed(numbers: Any) -> Any:
    with np.errstate(over="ignore"):
        return numbers.astype(np.float32)

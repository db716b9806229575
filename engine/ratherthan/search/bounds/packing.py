"""Lay a circuit's layers out in the arrays that the kernels take."""

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.models.forms import TreeEnsemble
from ratherthan.models.parts.circuit import Circuit, Layer
from ratherthan.models.parts.operations import SOURCE
from ratherthan.search.bounds.structures import PAST_ROOTS, ROOTS, Network

# A node of a tree costs about as much as so many weights of a dense layer, and any other node more.
WORK_PER_TREE, WORK_PER_NODE = 120, 60


def layers_for(circuit: Circuit, nodes: Ints) -> list[Layer]:
    """List the layers that some nodes are computed by, apart from the sources."""
    is_needed, layers = np.isin(np.arange(circuit.size), nodes), []
    for layer in reversed(circuit.layers):
        if layer.operation != SOURCE and is_needed[layer.first : layer.first + layer.size].any():
            is_needed[layer.inputs] = True
            layers.append(layer)
    return layers[::-1]


def network_of(layers: list[Layer]) -> Network:
    """Pack layers that hold no sources."""
    fields, wires, numbers = [], [np.zeros(0, np.int64)], [np.zeros(1)]
    splits, thresholds = [np.zeros((0, 3), np.int32)], [np.zeros((0, 2))]
    links, roots = list[Array](), [np.zeros(0, np.int64)]
    wire, number, split, root = 0, 1, 0, 0
    for layer in layers:
        trees, own, count, is_narrow = layer.trees, layer.numbers.ravel(), 0, False
        if trees is not None:
            own, listed = _leaves_and_categories(trees)
            is_leaf, count = trees.feature < 0, len(trees.roots)
            columns = (
                np.where(is_leaf, -1, wire + trees.feature),
                trees.empty_goes_left,
                np.where(listed < 0, -1, number + listed),
            )
            markers = (
                np.full(len(is_leaf), np.nan) if trees.also_empty is None else trees.also_empty
            )
            splits.append(np.column_stack(columns).astype(np.int32))
            thresholds.append(np.column_stack([trees.threshold, markers]))
            links.append((split + np.column_stack([trees.left, trees.right])).ravel())
            roots.append(split + trees.roots)
            split, is_narrow = split + len(is_leaf), trees.compared_as == np.float32
        spans = wire, layer.inputs.size, number, root, root + count
        fields.append([layer.operation, layer.first, layer.size, *spans, is_narrow])
        wires.append(layer.inputs.ravel())
        numbers.append(own)
        wire, number, root = wire + layer.inputs.size, number + len(own), root + count
    table = np.array(fields, np.int64)
    table[:, [ROOTS, PAST_ROOTS]] += 2 * split
    return Network(
        layers=table,
        errors=np.array([(layer.relative, layer.absolute) for layer in layers], np.float64),
        wires=np.concatenate(wires),
        numbers=np.concatenate(numbers),
        splits=np.concatenate(splits),
        thresholds=np.concatenate(thresholds, dtype=np.float64),
        links=np.concatenate([*links, *roots]).astype(np.int32),
    )


def work_per_box(layers: list[Layer]) -> int:
    """Estimate the work of judging one box, in weights of a dense layer."""
    trees = sum(len(layer.trees.roots) for layer in layers if layer.trees)
    weights, nodes = sum(each.numbers.size for each in layers), sum(each.size for each in layers)
    return weights + WORK_PER_TREE * trees + WORK_PER_NODE * (nodes + 20)


def _leaves_and_categories(trees: TreeEnsemble) -> tuple[Floats, Ints]:
    """Return the leaves' values and the sets of categories, and where each node's are, or -1."""
    is_leaf, (count, width) = trees.feature < 0, trees.category_sets.shape
    leaves = trees.values[is_leaf]
    sets = np.column_stack([np.full(count, float(width)), trees.category_sets])
    listed = np.where(trees.category_set < 0, -1, leaves.size + trees.category_set * (width + 1))
    listed[is_leaf] = np.arange(len(leaves)) * leaves.shape[1]
    return np.concatenate([leaves.ravel(), sets.ravel()], dtype=np.float64), listed

"""The smallest change by treecf's exact search, for two classes.

It gets categories whole and no weight on distance, so that it counts columns and proves no more.
Its warm start is off, which is quicker on most rows.
"""

import warnings

import numpy as np
import treecf
from timing import attempt
from treecf.ir.model import CategoricalFeature, EnsembleIR, Link, Node, SplitOp, Tree

# Only the cap in seconds should stop it.
NODES = 10**12


def start(job):
    warnings.simplefilter("ignore", treecf.TreecfWarning)
    ensemble = job.ensemble
    columns = ensemble.columns
    model = EnsembleIR(
        tuple(Tree(tuple(_nodes(tree, columns))) for tree in ensemble.trees),
        float(ensemble.base[1] - ensemble.base[0]),
        Link.IDENTITY,
        len(columns),
        tuple(column.name for column in columns),
        {},
        {i: CategoricalFeature(len(c.values)) for i, c in enumerate(columns) if not c.is_numeric},
    )
    last_codes = [len(column.values) - 1 for column in columns]
    weights = dict.fromkeys(model.feature_names, 0.0)
    explainer = treecf.Explainer(model, normalizers=np.ones(len(columns)), weights=weights)

    def ask(row):
        own = ensemble.encode(job.row(row))
        target = treecf.Target.raw(op=">=" if job.foils[row] else "<=", value=0.0)
        asked = np.array(own, float), target, "exact", job.cap

        def read(found):
            if isinstance(found, treecf.Infeasible):
                return None, found.proof == "certified"
            codes = dict(enumerate(found.x_cf.clip(0, last_codes).astype(int).tolist()))
            return ensemble.changes(own, codes), found.proof == "optimal"

        return attempt(
            lambda: explainer.explain(
                *asked, sparsity_weight=1.0, seed=0, warm_start=False, node_budget=NODES
            ),
            read,
        )

    return ask


def _nodes(tree, columns):
    for node, (left, right, column, test, scores) in enumerate(
        zip(*(array.tolist() for array in tree), strict=True)
    ):
        if left < 0:
            yield Node(node, None, None, None, None, None, None, scores[1] - scores[0])
        elif columns[column].is_numeric:
            yield Node(node, column, float(test), SplitOp.LT, True, left, right, None)
        else:
            # Its sets of categories go left.
            yield Node(node, column, None, None, True, right, left, None, frozenset([test]))

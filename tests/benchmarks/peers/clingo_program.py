"""The smallest change by an answer-set program in Bertossi's style, grounded once for each foil.

The row enters as assumptions, so clingo keeps what it learns from one row to the next. Numbers are
in the order encoding. So is each tree's margin, which lets the sum be bounded by the best leaves
still open, long before the trees are decided.
"""

import clingo
import numpy as np
from timing import attempt

OPTIONS = ["--opt-strategy=usc", "--heuristic=Domain", "--warn=none"]
# clingo's sums are 32-bit.
LARGEST_SUM = 2**30
PROGRAM = """
{ passes(C, K) } :- number(C, N), K = 1..N-1.
:- passes(C, K), number(C, _), K > 1, not passes(C, K-1).
{ passes(C, K) : K = 0..N-1 } = 1 :- category(C, N).

{ own(C, K) } :- number(C, N), K = 1..N-1.
{ own(C, K) } :- category(C, N), K = 0..N-1.
{ changed(C) } :- number(C, _).
{ changed(C) } :- category(C, _).
:- own(C, K), not passes(C, K), not changed(C).
:- passes(C, K), not own(C, K), not changed(C).

reached(Left) :- split(Node, C, K, Left, _), reached(Node), not passes(C, K).
reached(Right) :- split(Node, C, K, _, Right), reached(Node), passes(C, K).
rung(Rung) :- leaf(Node, Rung), reached(Node).
rung(Lower) :- below(Rung, Lower), rung(Rung).
:- needs(Rival, Sum), #sum { Gain, Rung : rung(Rung), gain(Rival, Rung, Gain) } < Sum.

#minimize { 1, C : changed(C) }.
#heuristic changed(C) : number(C, _). [1, false]
#heuristic changed(C) : category(C, _). [1, false]
#show passes/2.
#show changed/1.
"""


def start(job):
    ensemble = job.ensemble
    solvers = {foil: _ground(ensemble, foil) for foil in set(job.foils.values())}

    def ask(row):
        own, (control, owns) = ensemble.encode(job.row(row)), solvers[job.foils[row]]

        def solve():
            models = [[]]
            assumed = [
                literal if (own[c] >= k if is_numeric else own[c] == k) else -literal
                for c, k, is_numeric, literal in owns
            ]
            with control.solve(
                assumed, lambda model: models.append(model.symbols(shown=True)), async_=True
            ) as handle:
                in_time = handle.wait(job.cap)
                handle.cancel()
            return models[-1], in_time

        def read(result):
            shown, in_time = result
            atoms = [[term.number for term in atom.arguments] for atom in shown]
            passed = dict(sorted(atom for atom in atoms if len(atom) == 2))
            codes = {atom[0]: passed.get(atom[0], 0) for atom in atoms if len(atom) == 1}
            return ensemble.changes(own, codes) or None, in_time

        return attempt(solve, read)

    return ask


def _ground(ensemble, foil):
    control = clingo.Control(OPTIONS)
    control.add(PROGRAM + "\n".join(_facts(ensemble, foil)))
    control.ground([("base", [])])
    owns = []
    for atom in control.symbolic_atoms.by_signature("own", 2):
        column, code = (term.number for term in atom.symbol.arguments)
        owns.append((column, code, ensemble.columns[column].is_numeric, atom.literal))
    return control, owns


def _facts(ensemble, foil):
    for index, column in enumerate(ensemble.columns):
        yield f"{'number' if column.is_numeric else 'category'}({index},{len(column.values)})."
    roots = np.cumsum([0, *(len(tree.left) for tree in ensemble.trees)])[:-1].tolist()
    leaves = []
    for root, tree in zip(roots, ensemble.trees, strict=True):
        nodes, is_leaf = root + np.arange(len(tree.left)), tree.left < 0
        splits = np.column_stack(
            [nodes, tree.column, tree.test, root + tree.left, root + tree.right]
        )
        yield f"reached({root})."
        yield from ("split({},{},{},{},{}).".format(*split) for split in splits[~is_leaf].tolist())
        leaves.append((nodes[is_leaf], tree.scores[is_leaf]))
    for rival in set(range(len(ensemble.base))) - {foil}:
        margins = [(nodes, scores[:, foil] - scores[:, rival]) for nodes, scores in leaves]
        yield from _margin_facts(rival, margins, ensemble.base[foil] - ensemble.base[rival])


def _margin_facts(rival, margins, base):
    """A tree's distinct margins are the rungs of a ladder, which gain what lies between them."""
    # A power of two keeps the votes of pure leaves exact, and so their ties.
    scale = 2 ** np.floor(np.log2(LARGEST_SUM / sum(np.ptp(each) for _, each in margins)))
    needed, rung = int(np.floor(-base * scale)) + 1, 0
    for nodes, margin in margins:
        heights, places = np.unique(np.rint(margin * scale).astype(int), return_inverse=True)
        needed -= heights[0]
        for node, place in zip(nodes.tolist(), places.tolist(), strict=True):
            if place:
                yield f"leaf({node},({rival},{rung + place}))."
        for place, gain in enumerate(np.diff(heights).tolist()):
            rung += 1
            yield f"gain({rival},({rival},{rung}),{gain})."
            if place:
                yield f"below(({rival},{rung}),({rival},{rung - 1}))."
    yield f"needs({rival},{needed})."

"""Exact search of tree models.

`compile` pushes the pipeline through the thresholds, so that every split is on a user's column.
Numbers that no split divides merge into one *cell*. Then, for one row:

1. `greedy` scores every change of one column, which alone proves most smallest changes.
2. `walk` gathers the leaves within k changes, from which `search.sets` lists candidate sets.
3. `reach` decides each set. Once many are asked about, `terms` merges the trees for all sets of
   up to three columns; of other sets, `unreachable` rules many out at once.
4. `contingency` finds the witness for Resp.
5. `many_changes` takes over from five changes on, or three if several classes must be beaten.

The target must beat every rival class, under the library's own tie rule. Margins are summed as
integers, rounded up, so that a sum is a bound and does not depend on its order. Where rounding
leaves the sign in doubt, the library's floating-point sum is replayed.
"""

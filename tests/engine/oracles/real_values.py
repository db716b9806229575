"""A second oracle, which knows nothing of domains: it puts a table's own values to `predict`.

Each check returns its complaints, so that a long run can count them.
"""

import itertools
import re

import numpy as np
import pandas as pd

NOISE = 1e-9
NUMBER = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?")


class RealValues:
    """Which of the table's values, singly and in pairs, take one row to another label.

    With `foils`, only those labels count.
    """

    def __init__(self, predict, table, row, rng, pair_rows=6000, foils=None):
        self.foils = foils
        self.predict, self.table, self.row, self.rng = predict, table, row, rng
        self.fact = np.ravel(predict(table.loc[[row]]))[0]
        self.values = {key: distinct(table[key]) for key in table}
        hits = self.hit_all([{key: values} for key, values in self.values.items()])
        self.works = dict(zip(table, hits, strict=True))
        self.singles = {key for key, works in self.works.items() if works.any()}
        pairs = list(itertools.combinations([k for k in table if k not in self.singles], 2))
        side = max(int((pair_rows / max(len(pairs), 1)) ** 0.5), 3)
        hits = self.hit_all([self._grid(pair, side) for pair in pairs])
        self.pairs = {frozenset(pair) for pair, hit in zip(pairs, hits, strict=True) if hit.any()}

    def hit_all(self, changes):
        """For each mapping of columns to equally many values, say which versions leave the fact."""
        frames = [self.versions(change) for change in changes]
        if not frames:
            return []
        hits = self.hit(pd.concat(frames, ignore_index=True))
        return np.split(hits, np.cumsum([len(frame) for frame in frames])[:-1])

    def hit(self, frame):
        labels = np.ravel(self.predict(frame))
        return labels != self.fact if self.foils is None else np.isin(labels, self.foils)

    def versions(self, change):
        count = len(next(iter(change.values())))
        frame = self.table.loc[[self.row] * count].reset_index(drop=True)
        for key, values in change.items():
            frame[key] = pd.Series(values, dtype=self.table[key].dtype).array
        return frame

    def _grid(self, pair, side):
        first, second = (self._some(self.values[key], side) for key in pair)
        rows, columns = np.indices((len(first), len(second))).reshape(2, -1)
        return {pair[0]: first.array[rows], pair[1]: second.array[columns]}

    def _some(self, values, count):
        """Draw values, always with the least and the greatest."""
        if len(values) <= count:
            return values
        middle = self.rng.choice(np.arange(1, len(values) - 1), count - 2, replace=False)
        return values.iloc[[0, *middle, len(values) - 1]]

    def faults_of_why(self, answer):
        faults = self._faults_of_any(answer)
        listed = [frozenset(way.instead) for way in answer.contrasts]
        if answer.proved_to >= 1:
            faults += [f"{key} works alone" for key in self.singles if {key} not in listed]
            faults += self._faults_of_counters(answer)
        if answer.proved_to >= 2:
            missed = (pair for pair in self.pairs if not any(way <= pair for way in listed))
            faults += [f"{sorted(pair)} work together" for pair in missed]
        return faults

    def faults_of_smallest(self, answer):
        least = 1 if self.singles else 2 if self.pairs else np.inf
        too_many = [f"{least} changes are enough"] if answer.proved_to >= least else []
        return self._faults_of_any(answer) + too_many

    def faults_of_advice(self, advice):
        efforts = [
            self._efforts(key)[works].min() for key, works in self.works.items() if works.any()
        ]
        claimed = (
            advice.contrasts[0].effort if advice.exact and advice.contrasts else advice.at_least
        )
        dearer = min(efforts, default=np.inf) < claimed - NOISE
        return self._faults_of_any(advice) + (["one value is cheaper"] if dearer else [])

    def _faults_of_any(self, answer):
        if answer.label != self.fact:
            return [f"the model says {self.fact!r}"]
        if answer.status == "no_counterfactual":
            moves = self.singles or self.pairs or self.hit(self.table).any()
            return ["some change works"] if moves else []
        trials = [trial for way in answer.contrasts[:20] for trial in self._promises(way)]
        hits = self.hit_all([change for _, change in trials])
        return [what for (what, _), hit in zip(trials, hits, strict=True) if not hit.all()]

    def _promises(self, way):
        """Yield versions that a contrast says will work: as typed, and across its ranges."""
        inside = {pair.column: self._inside(pair) for pair in way.pairs}
        yield f"{way} fails", {pair.column: [self._typed(pair)[0]] for pair in way.pairs}
        for pair in way.pairs:
            values = [*inside[pair.column], *self._typed(pair)]
            change = {key: [value] * len(values) for key, value in way.instead.items()}
            yield f"a value in {pair} fails", change | {pair.column: values}
        picks = {key: self.rng.integers(len(values), size=20) for key, values in inside.items()}
        yield (
            f"the ranges of {way} fail",
            {k: [inside[k][i] for i in at] for k, at in picks.items()},
        )

    def _inside(self, pair):
        if isinstance(pair.also, tuple):
            return list(pair.also)
        values = self.values[pair.column]
        ends = pd.Series([pair.also.low, pair.also.high], dtype=values.dtype)
        low = values.iloc[0] if pair.also.from_least else ends.iloc[0]
        high = values.iloc[-1] if pair.also.to_greatest else ends.iloc[1]
        return [pair.instead, *values[values.between(low, high)]]

    def _typed(self, pair):
        """Read the values that a person is shown back from their text."""
        if isinstance(pair.also, tuple) or pair.instead in (np.inf, -np.inf):
            return [pair.instead]
        read = pd.Timestamp if isinstance(pair.instead, pd.Timestamp) else float
        return [*map(read, NUMBER.findall(f"{pair.instead_text} {pair.range_text}"))]

    def _faults_of_counters(self, answer):
        for key, works in self.works.items():
            share = self.table[key].dropna().isin(self.values[key][works]).mean()
            if abs(answer.scores[key].counter - share) > NOISE:
                yield f"{share} of {key} works, not {answer.scores[key].counter}"

    def _efforts(self, key):
        """Return the effort of each real value; never less than any definition of it could."""
        cells, own = self.table[key].dropna(), self.table[key][self.row]
        shares = cells.value_counts(normalize=True).reindex(self.values[key]).to_numpy()
        if cells.dtype.kind not in "iufM":
            return 1 - shares
        ranks = np.cumsum(shares) - shares / 2
        at = np.searchsorted(np.cumsum(shares), 0.5 - NOISE) if pd.isna(own) else None
        if at is not None:  # an empty cell starts at the median, which rounding may move by one
            return np.max([np.abs(ranks - rank) for rank in ranks[at : at + 2]], axis=0)
        return np.abs(ranks - ranks[self.values[key].searchsorted(own)])


def distinct(cells):
    return cells.dropna().drop_duplicates().sort_values().reset_index(drop=True)


def faults(explainer, predict, table, row, rng, budget, pair_rows=6000, foils=None):
    """Ask the three questions of one row. Return the answers, and what is false in them."""
    real = RealValues(predict, table, row, rng, pair_rows, foils)
    why = explainer.why(row, foils, max_changes=2, budget=budget)
    smallest = explainer.smallest_change(row, foils, budget=budget)
    advice = explainer.advise(row, foils, budget=budget, plans=1, sturdy=False)
    found = real.faults_of_why(why) + real.faults_of_smallest(smallest)
    return (why, smallest, advice), found + real.faults_of_advice(advice)

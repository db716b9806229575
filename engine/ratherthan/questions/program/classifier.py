"""Write the model as rules: its leaves or terms, their points, and how points become a label."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.forms import Decision
from ratherthan.questions.program.axes import LARGEST_INTEGER, Axis, body, comment, rule
from ratherthan.search.interface import ScorePart

MOST_LEAVES = 20_000
# Every number up to 16 divides this, so that the votes of small leaves still tie as points.
COMMON_MULTIPLE = 720_720

_VOTE = """
% A class beats another when its points, over all parts that apply, lead by enough.
beats(A, B) :- lead(A, B, Needed),
    #sum { P - Q, Part : applies(Part), points(Part, A, P), points(Part, B, Q) } >= Needed.
label(A) :- class(A), beats(A, B) : lead(A, B, _).
""".strip()


@dataclass(frozen=True, slots=True)
class Points:
    """A model in whole numbers. In each *group*, a tree or a column, exactly one part applies."""

    groups: dict[str, list[ScorePart]]
    decision: Decision

    def labels(self, picks: Ints) -> Ints:
        """Return the number of the class that the rules give to each line of options."""
        start, groups = self._rounded()
        totals = np.tile(start, (len(picks), 1))
        for part in itertools.chain(*groups.values()):
            applies = np.ones(len(picks), dtype=bool)
            for column, chosen in part.chosen.items():
                applies &= chosen[picks[:, column]]
            totals[applies] += part.scores
        return self.decision.labels(totals)

    def rules(self, axes: Sequence[Axis], classes: Sequence[str]) -> Iterator[str]:
        """Write the rules for `label`. A single tree names its labels outright."""
        start, groups = self._rounded()
        numbers = itertools.count(1)
        for title, parts in groups.items():
            yield comment(title)
            for chosen, points in parts:
                literals = body([axes[column] for column in chosen], list(chosen.values()))
                if len(groups) == 1:
                    winner = self.decision.labels((start + points)[None])[0]
                    yield rule(f"label({classes[winner]})", literals)
                elif points.any():
                    part, pairs = next(numbers), zip(classes, points, strict=True)
                    given = "; ".join(f"{part}, {label}, {int(each)}" for label, each in pairs)
                    yield f"{rule(f'applies({part})', literals)} points({given})."
        if len(groups) != 1:
            yield _VOTE
            for first, second in itertools.permutations(range(len(classes)), 2):
                loses_ties = (first > second) != self.decision.ties_to_last
                needed = int(start[second] - start[first]) + loses_ties
                yield f"lead({classes[first]}, {classes[second]}, {needed})."

    def _rounded(self) -> tuple[Floats, dict[str, list[ScorePart]]]:
        divisor = self.decision.divisor / self.decision.divisor.max()
        base = self.decision.base / divisor
        # clingo adds up every weight of a sum, whether it applies or not.
        parts = itertools.chain(*self.groups.values())
        total = np.ptp(base) + sum(np.ptp(part.scores / divisor) for part in parts)
        room = LARGEST_INTEGER / 2 / (total or 1)
        scale = COMMON_MULTIPLE * 2.0 ** math.floor(math.log2(room / COMMON_MULTIPLE))

        def whole(scores: Floats) -> Floats:
            return np.asarray(np.rint((scores - scores.min()) * scale))

        return whole(base), {
            title: [ScorePart(chosen, whole(scores / divisor)) for chosen, scores in group]
            for title, group in self.groups.items()
        }

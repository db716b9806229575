"""Choose what leads an answer: a few main reasons, and a few sturdy ways among all contrasts."""

from collections.abc import Mapping, Sequence

from ratherthan.questions.why.contrast import Contrast, Pair
from ratherthan.questions.why.score import Score

MOST_REASONS = 4
MOST_WAYS = 5
# A main reason does at least this share of the first one's harm.
LEAST_HARM = 0.4
# A value that does under this share of it hardly counts against the foil.
SLIGHT_HARM = 0.2
# A contrast is broad when its breadth is at least this share of the broadest one's of its size.
BROAD = 0.5


def main_reasons(needed: Sequence[Score]) -> tuple[Score, ...]:
    """Return the most harmful of the needed values."""
    harmful = sorted((score for score in needed if score.harm > 0), key=lambda score: -score.harm)
    return tuple(s for s in harmful[:MOST_REASONS] if s.harm >= LEAST_HARM * harmful[0].harm)


def leading_ways(
    contrasts: Sequence[Contrast], scores: Mapping[str, Score], reasons: Sequence[Score]
) -> tuple[int, ...]:
    """Return the places of the first few sturdy contrasts; if none is, of the next best.

    A sturdy one does more than barely tip, needs no narrow range, and only undoes numbers' harm.
    Those that change only harmful values come first; then the short, those with most main reasons,
    the broad, and those of least effort.
    """
    broadest: dict[int, float] = {}
    for way in contrasts:
        broadest[len(way.pairs)] = max(way.breadth, broadest.get(len(way.pairs), 0.0))
    main = {score.column for score in reasons}
    least = SLIGHT_HARM * reasons[0].harm if reasons else 0.0
    harmful = {column for column, score in scores.items() if score.harm > least}
    ranked = sorted(
        (
            (any(_is_quirk(pair, scores.get(pair.column)) for pair in way.pairs), way.barely_tips),
            not all(pair.column in harmful for pair in way.pairs),
            len(way.pairs),
            -sum(pair.column in main for pair in way.pairs),
            way.breadth < BROAD * broadest[len(way.pairs)],
            at,
        )
        for at, way in enumerate(contrasts)
    )
    # In a list short enough to read whole, a way may change values of little harm.
    alike = 2 if len(contrasts) > MOST_WAYS else 1
    return tuple(key[-1] for key in ranked[:MOST_WAYS] if key[:alike] == ranked[0][:alike])


def _is_quirk(pair: Pair, score: Score | None) -> bool:
    """Say whether a number needs a narrow range, does no harm, or moves the way that does more."""
    if pair.is_narrow:
        return True
    if score is None or score.direction not in ("too high", "too low"):
        return False
    return score.harm <= 0 or bool(pair.instead > pair.actual) != (score.direction == "too low")

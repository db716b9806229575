"""How the answers to `why` differ between wrong decisions and right ones."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from ratherthan.audit.mistakes.marks import FEWEST_ROWS
from ratherthan.audit.shares import Share

NEAR, ALONE, CONTRAST = "one change", "decides alone", "contrast"


class Trait(NamedTuple):
    """The shares of the proved answers, for `wrong` and `right` decisions, that have a thing.

    `kind` is `NEAR`, `ALONE` for the column that `name` labels, or `CONTRAST` for that pattern.
    """

    kind: str
    name: str
    wrong: Share
    right: Share
    is_clear: bool

    @property
    def words(self) -> str:
        """What the answers have in common, as a clause."""
        clauses = {
            NEAR: "One change is enough",
            ALONE: f"{self.name} decides alone",
            CONTRAST: f"The leading change is “{self.name}”",
        }
        return clauses[self.kind]


def compare_answers(
    wrong: pd.DataFrame, right: pd.DataFrame, labels: Mapping[str, str]
) -> list[Trait]:
    """Compare the proved rows of two audits' frames. The clear differences come first."""
    ended = ["ok", "no_counterfactual"]
    proved = [frame[frame["exact"] & frame["status"].isin(ended)] for frame in (wrong, right)]
    if not all(map(len, proved)):
        return []
    counts = [_counts(frame, labels) for frame in proved]
    found = [key for key in counts[0] | counts[1] if any(each.get(key) for each in counts)]
    traits = []
    for kind, name in found:
        first, second = map(Share, (each.get((kind, name), 0) for each in counts), map(len, proved))
        lead = max(first.least_lead(second, len(found)), second.least_lead(first, len(found)))
        is_clear = lead > 0 and min(first.total, second.total) >= FEWEST_ROWS
        traits.append(Trait(kind, labels[name] if kind == ALONE else name, first, second, is_clear))
    return sorted(traits, key=lambda t: (not t.is_clear, -abs(t.wrong.value - t.right.value)))


def _counts(frame: pd.DataFrame, labels: Mapping[str, str]) -> dict[tuple[str, str], int]:
    return {
        (NEAR, ""): int((frame["smallest"] == 1).sum()),
        **{(ALONE, name): int((frame[f"x_resp:{name}"] == 1).sum()) for name in labels},
        **{(CONTRAST, str(name)): count for name, count in frame["pattern"].value_counts().items()},
    }

"""The tables that a page offers for download. Ways and answers count from 1, as on the page."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from ratherthan import Answer, Comparison, ModelComparison
from ratherthan.causal import CausalAnswer
from ratherthan_dashboard.work.focus import ranked

Offered = dict[str, Callable[[], pd.DataFrame]]


def of_answer(answer: Answer) -> Offered:
    """Offer one decision's ways and scores."""

    def ways() -> pd.DataFrame:
        numbers = {index: number for number, index in enumerate(ranked(answer), 1)}
        frame = answer.to_frame()
        frame = frame.assign(contrast=frame["contrast"].map(numbers), exact=answer.exact)
        return frame.sort_values("contrast", kind="stable")

    return {"Ways": ways, "Scores": lambda: answer.scores_frame().reset_index()}


def of_comparison(both: Comparison | ModelComparison) -> Offered:
    """Offer a comparison's scores, causes and, for two rows, decisive sets."""
    lists = {"this": both.this.causes, "other": both.other.causes}
    depths = both.this.causes_proved_to, both.other.causes_proved_to
    causes = {"Causes": partial(_sets, both, "side", lists, depths)}
    if isinstance(both, ModelComparison):
        return {"Scores": lambda: both.to_frame().reset_index(), **causes}
    lists = {"to_surrogate": both.to_surrogate, "to_fact": both.to_fact}
    depths = both.to_surrogate_proved_to, both.to_fact_proved_to
    return {
        "Differences": lambda: both.to_frame().reset_index(),
        "Decisive sets": partial(_sets, both, "direction", lists, depths),
        **causes,
    }


def of_causes(answer: CausalAnswer[Any]) -> Offered:
    """Offer a causal answer's findings, and the value of every variable."""

    def values() -> pd.DataFrame:
        worlds = {"label": answer.labels, "value": answer.world, "other": answer.other_world}
        columns = {name: pd.Series(world, dtype=object) for name, world in worlds.items() if world}
        return pd.DataFrame(columns).reset_index(names="variable")

    return {"Answers": partial(of_findings, answer), "Variables": values}


def of_findings(answer: CausalAnswer[Any]) -> pd.DataFrame:
    """Tabulate a causal answer's findings."""
    return _from_one(answer.to_frame(), "answer").assign(exact=answer.exact)


def _sets(
    both: Comparison | ModelComparison,
    kind: str,
    lists: dict[str, tuple[tuple[str, ...], ...]],
    depths: tuple[int, int],
) -> pd.DataFrame:
    """Return a line for each column of each set. A list is complete up to its `proved_to`."""
    lines = [
        (name, number, c, both.labels[c], both.this.values.get(c), both.other.values.get(c), depth)
        for (name, sets), depth in zip(lists.items(), depths, strict=True)
        for number, columns in enumerate(sets, 1)
        for c in columns
    ]
    names = [kind, "set", "column", "label", "actual", "other", "proved_to"]
    return pd.DataFrame(lines, columns=names, dtype=object)


def _from_one(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    return frame.assign(**{column: frame[column] + 1})

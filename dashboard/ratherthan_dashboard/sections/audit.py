"""The sections about an audit: its tallies.

A *tally* is one of a `Summary`'s tables of counts, called here by its attribute's name. The audits
of two models are drawn to one scale, so each function takes `every` summary that is shown.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan.audit import Summary
from ratherthan_dashboard.charts import audit as charts
from ratherthan_dashboard.sections.section import Conclusion

QUESTION = "Does this happen to everyone?"
_COLUMNS_NOTE = (
    "The decisions in which each is needed, by how many other changes it takes to tip them."
)

# Each tally's title and note.
TALLIES = {
    "reasons": (
        "Which main reasons come up most?",
        "Each decision has up to four, as on its own page. Those with the rules' favourable "
        "outcome are left out.",
    ),
    "columns": ("Which columns carry the responsibility?", _COLUMNS_NOTE),
    "groups": ("Which groups of columns carry it?", _COLUMNS_NOTE),
    "distances": (
        "How far is the other outcome?",
        "Decisions by the fewest values that would have to change, and by their outcome.",
    ),
    "contrasts": (
        "Which changes come up most?",
        "Each decision counts once, under the change that heads its own answer.",
    ),
}


def conclusion(summary: Summary, planned: int) -> Conclusion:
    """State what the audit has found so far, of the rows that were `planned`."""
    done, assurance = len(summary.frame), summary.assurance()
    if done < planned:
        assurance = (
            f"Unfinished: only {done:,} of {planned:,} rows are done, and the rest may differ. "
            f"So far: {assurance}"
        )
    is_proved = summary.is_proved and summary.proved > 0 and done >= planned
    return Conclusion(summary.headline(), assurance, is_proved, summary.proved > 0)


def worded(summary: Summary, tally: str) -> pd.DataFrame:
    """Return a tally, with each outcome among its parts in the rules' words."""
    table: pd.DataFrame = getattr(summary, tally)
    words = {part: summary.part_words(part) for part in table["part"].unique()}
    return table.assign(part=table["part"].map(words))


def counted(summary: Summary, tally: str) -> int:
    """Count the rows that a tally's bars are shares of."""
    if tally != "reasons":
        return summary.proved
    is_wanted = summary.frame["fact"].isin([summary.explainer.outcomes.favourable])
    return Summary(summary.explainer, summary.frame[~is_wanted]).proved


def bar_count(tally: str, every: Sequence[Summary]) -> int:
    """Count the bars of the longest of these tallies."""
    return int(max(getattr(summary, tally)["name"].nunique() for summary in every))


def legend(tally: str, every: Sequence[Summary], outcome: Any = None) -> Markup:
    """Name the colours that a tally uses. `outcome` is the one that the audit is about."""
    tables = [worded(summary, tally) for summary in every]
    return Markup(charts.legend(tables, _colours(tally, every, outcome)))


def tally_figure(
    summary: Summary, tally: str, every: Sequence[Summary], most: int | None, outcome: Any = None
) -> go.Figure:
    """Draw the first `most` bars of one model's tally."""
    # A full bar stands for all rows, but among the changes for the commonest one.
    longest = 0.0 if tally == "contrasts" else 1.0
    for each in every:
        totals = getattr(each, tally).groupby("name")["count"].sum()
        longest = max([longest, *(totals / max(counted(each, tally), 1))])
    colours = _colours(tally, every, outcome)
    return charts.tally_bars(
        worded(summary, tally), counted(summary, tally), colours, most, longest
    )


def _colours(tally: str, every: Sequence[Summary], outcome: Any) -> Mapping[str, str]:
    if tally == "reasons":
        return charts.DIRECTION_COLOURS
    if tally not in ("distances", "contrasts"):
        return charts.TIER_COLOURS
    words = every[0].explainer.outcomes.words
    labels = [label for summary in every for label in summary.explainer.classes]
    # The first colour is the foil's, which is best kept for the outcome that people want.
    labels.sort(key=every[0].explainer.outcomes.is_favourable, reverse=True)
    names = dict.fromkeys(map(words, labels))
    return charts.outcome_colours(list(names), None if outcome is None else words(outcome))

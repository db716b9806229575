"""An audit in words. The text is plain, and holds the user's own names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from ratherthan.audit.row_results import ERROR
from ratherthan.audit.tallies import NOT_PROVED, TIERS
from ratherthan.wording import counted, listed, share_text, value_text

if TYPE_CHECKING:
    from ratherthan.audit.summary import Summary

PROXIES = (
    "A column with no responsibility can still act through proxies: other columns may carry the "
    "same information."
)
LINES_SHOWN = 10
# A smaller group's interval is shown, but nothing is concluded from it.
FEWEST_COMPARED = 10
_APART = {
    "not_proved": "not proved",
    "foil_true": "already with that outcome",
    "entity_forbidden": "against a rule",
    ERROR: "that could not be explained",
}


def headline(summary: Summary) -> str:
    if not summary.proved:
        return "No decision has a proved answer."
    distances = summary.distances
    near = _total(distances[distances["name"] == "1"])
    among = _decisions(summary.proved) + " with a proved answer" * bool(summary.unproved)
    told = [f"A single change would alter none of the {among}."]
    if near:
        share = share_text(near / summary.proved)
        told = [f"A single change would alter {near:,} of {among} ({share})."]
    if stuck := len(summary.no_way_out):
        told.append(f"{stuck:,} {'has' if stuck == 1 else 'have'} no way out.")
    alone = summary.columns[summary.columns["part"] == TIERS[0]]
    most = alone["count"].max()
    leaders = alone.loc[alone["count"] == most, "label"].tolist()
    if most and len(leaders) <= 3:
        verb, each = ("decides", "") if len(leaders) == 1 else ("decide", " each")
        told.append(f"{listed(leaders)} {verb} alone most often, in {most:,}{each}.")
    return " ".join(told)


def assurance(summary: Summary) -> str:
    counts = dict(zip(summary.standing["name"], summary.standing["count"], strict=True))
    apart = [f"{counts[name]:,} {words}" for name, words in _APART.items() if name in counts]
    rows = f"{summary.proved:,} of {len(summary.frame):,} rows" if apart else "every row"
    told = f"Proved for {rows}, and checked on the model."
    if depth := summary.frame.attrs.get("max_changes"):
        told += f" A way counts if it takes at most {counted(depth, 'change')}, or the fewest."
    return f"{told} Counted apart: {listed(apart)}." if apart else told


def fairness(summary: Summary) -> list[str]:
    explainer, flagged = summary.explainer, summary.flagged
    if not explainer.rules.protected:
        return ["The rules mark no column as protected.", PROXIES]
    told = []
    for name in explainer.rules.protected:
        label = summary.label(name)
        if name not in explainer.labels:
            told.append(f"The model does not read {label}.")
        elif name in explainer.rules.fixed:
            told.append(f"The rules fix {label}, so its part was not examined.")
        else:
            told.append(_part_played(label, flagged[flagged["column"] == name], summary))
    if summary.unproved:
        told.append(f"More cannot be ruled out in the {_decisions(summary.unproved)} not proved.")
    return [*told, PROXIES]


def _part_played(label: str, flagged: pd.DataFrame, summary: Summary) -> str:
    needed, alone = int(flagged["proved"].sum()), int((flagged["tier"] == TIERS[0]).sum())
    if not needed:
        return (
            f"{label} is needed in none of the {_decisions(summary.proved)} with a proved answer."
        )
    decides = f"decides {alone:,} of them alone" if alone else "decides none of them alone"
    return f"{label} is needed in {_decisions(needed)}, and {decides}."


def cost_gap(summary: Summary, column: str, fact: Any) -> str:
    costs = summary.costs
    costs = costs[(costs["name"] == column) & (costs["fact"] == fact)]
    large = costs[costs["costed"] >= FEWEST_COMPARED].sort_values("mean").to_dict("records")
    opening = f"By {summary.label(column)}, where the model says {value_text(fact)}"
    if len(large) < 2:
        return f"{opening}, fewer than two groups have {FEWEST_COMPARED} proved costs to compare."
    pairs = [(a, b) for a in reversed(large) for b in large if a["low"] > b["high"]]
    if not pairs:
        return f"{opening}, no group's advice clearly costs more: the intervals overlap."
    dear, cheap = (f"“{each['group']}” ({each['mean']:.2f})" for each in pairs[0])
    return (
        f"{opening}, advice costs more for {dear} than for {cheap}: the intervals do not overlap."
    )


def whole(summary: Summary) -> list[str]:
    """Write the lines of a summary for a terminal."""
    lines = [headline(summary), assurance(summary)]
    if not summary.proved:
        return lines
    tables = {
        "Which columns are needed, and in how many decisions?": summary.columns,
        "Which groups of columns?": summary.groups if summary.explainer.rules.groups else None,
        "How far is the other outcome?": summary.distances,
        "Which changes come up most?": summary.contrasts,
    }
    for title, tally in tables.items():
        if tally is not None and (bars := _bars(tally)):
            hidden = len(bars) - LINES_SHOWN
            lines += ["", title, *bars[:LINES_SHOWN], *["  and more"] * (hidden > 0)]
    if summary.explainer.rules.protected:
        lines += ["", "Do protected columns decide?", *(f"  {told}" for told in fairness(summary))]
    if compared := list(
        dict.fromkeys(zip(summary.costs["name"], summary.costs["fact"], strict=True))
    ):
        lines += ["", "Does advice cost some groups more?"]
        lines += [f"  {cost_gap(summary, *each)}" for each in compared]
    return lines


def _bars(tally: pd.DataFrame) -> list[str]:
    lines = []
    for _, bar in tally[tally["count"] > 0].groupby("name", sort=False):
        parts = [f"{part} {count:,}" for part, count in zip(bar["part"], bar["count"], strict=True)]
        is_apart = bar["name"].iloc[0] == "not_proved" and bar["part"].iloc[0] == NOT_PROVED
        lines.append(f"  {bar['label'].iloc[0]}: {_total(bar) if is_apart else ', '.join(parts)}")
    return lines


def _total(tally: pd.DataFrame) -> int:
    return int(tally["count"].sum())


def _decisions(count: int) -> str:
    return f"{count:,} decision{'s' * (count != 1)}"

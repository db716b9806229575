"""A report on an audit. It holds counts alone, and no row's values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import QuestionError
from ratherthan.audit import NOT_PROVED, AuditRun, Summary
from ratherthan.wording import listed, share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.reports.basis import described
from ratherthan_dashboard.reports.document import Report
from ratherthan_dashboard.reports.why import reason
from ratherthan_dashboard.sections import audit as sections
from ratherthan_dashboard.sections.section import (
    Panel,
    Part,
    Section,
    TextTable,
    styled,
)
from ratherthan_dashboard.work.table_and_model import TitledModel

# Each model's figures, by its name.
Drawn = Mapping[str, Mapping[str, go.Figure]]

MOST_BARS = 10
DIRECTIONS = {
    "too high": "too high",
    "too low": "too low",
    "category": "for its category",
    "code": "for its code",
    "empty": "empty",
}


def audit_report(
    summary: Summary,
    other: Summary | None = None,
    *,
    bases: Sequence[TitledModel] = (),
    scope: Mapping[str, str] | None = None,
    planned: int = 0,
) -> Report:
    """Report on an audit, or on two models' audits.

    Parameters
    ----------
    summary, other
        The audit's `Summary`, and any second model's.
    bases
        A `Basis` for each, to name its table and model.
    scope
        `{heading: words}` on how the rows were chosen.
    planned
        How many rows were to be audited. With fewer, the report says that it is unfinished.

    Returns
    -------
    Report
        Ready to `save`.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> tennis = EXAMPLES["tennis"]
    >>> explainer = tennis.explainer(tennis.train())
    >>> audit_report(Summary(explainer, explainer.audit(range(3), n_jobs=1)))
    <Report Does this happen to everyone?>
    """
    sums = [each for each in (summary, other) if each is not None]
    if any(each.frame.empty for each in sums):
        raise QuestionError("The audit has no rows to report on yet.")
    bases = bases or [TitledModel(each.explainer) for each in sums]
    names = [basis.model for basis in bases] if other else [""]
    if len(set(names)) < len(names):
        names = ["The first model", "The second model"]
    sides = dict(zip(names, sums, strict=True))
    drawn = {name: audit_figures(each, sums) for name, each in sides.items()}
    fields = described(bases, [each.explainer.method for each in sums])
    fields["about"] += f" · {text.count(len(summary.frame), 'row')} audited"
    return Report(
        kind="An audit",
        question=sections.QUESTION,
        findings=[
            replace(sections.conclusion(each, planned), of=name) for name, each in sides.items()
        ],
        reasons=_reasons(sides),
        sections=[_standing(sides, scope or {}), *_tallies(sides, drawn), *_costs(sides, drawn)],
        style="audit",
        **fields,
    )


def scope_of(
    run: AuditRun, where: str | None, outcome: Any, sample: int | None, seed: int = 0
) -> dict[str, str]:
    """Say which rows an audit chose, and what it asked of each."""
    words = run.explainer.outcomes.text
    tests = [] if outcome is None else [f"the model says {words(outcome)}"]
    if where:
        tests.append(where)
    is_new = run.solver.new_rows is not None
    chosen = "the new rows" if is_new else "the table's rows"
    if tests:
        chosen = f"{'new rows' if is_new else 'rows'} where {listed(tests)}"
    is_sample = sample == run.progress.total
    foil = "anything else" if run.foil is None else words(run.foil)
    return {
        "Rows": f"A random sample (seed {seed}) of {chosen}" if is_sample else f"All {chosen}",
        "Asked of each": f"Why its outcome rather than {foil}? Every way of up to "
        f"{text.count(run.max_changes, 'change')}. Where no way is that short, the shortest.",
        "Time allowed": f"{run.budget:g} seconds a row",
    }


def audit_figures(summary: Summary, beside: Sequence[Summary] = ()) -> dict[str, go.Figure]:
    """Draw each tally that has rows, and `cost:<column>:<outcome>`, to the scales of `beside`."""
    sums, drawn = [summary, *beside], {}
    for table in sections.TALLIES:
        tally = getattr(summary, table)
        is_wanted = table != "groups" or summary.explainer.rules.groups
        if is_wanted and len(tally) and (summary.proved or summary.unproved):
            drawn[table] = sections.tally_figure(summary, table, sums, MOST_BARS)
    for column, fact in _compared([summary]):
        drawn[f"cost:{column}:{fact}"] = sections.cost_figure(summary, column, fact, sums)
    return drawn


def _reasons(sides: Mapping[str, Summary]) -> list[Markup]:
    """Tell the commonest main reasons: with two models, each one's by turns."""
    tallies = {
        name: each.reasons[(each.reasons["part"] != NOT_PROVED) & (each.reasons["count"] > 0)]
        for name, each in sides.items()
    }
    ranked = [tally["name"].unique() for tally in tallies.values()]
    in_turns = sorted((index, name) for names in ranked for index, name in enumerate(names))

    def describe(side: str, column: str) -> str:
        lines = tallies[side][tallies[side]["name"] == column]
        count, among = lines["count"].sum(), sections.counted(sides[side], "reasons")
        parts = [f"{DIRECTIONS[line['part']]} in {line['count']:,}" for _, line in lines.iterrows()]
        words = "Never a main reason."
        if count:
            words = (
                f"A main reason in {count:,} of {text.count(among, 'proved decision')} "
                f"({share_text(count / among)}): {listed(parts)}."
            )
        return f"{side}: {words}" if side else words

    label = next(iter(sides.values())).label
    return [
        reason(label(column), "", Markup("<br>").join(describe(side, column) for side in sides))
        for column in dict.fromkeys(name for _, name in in_turns[:MOST_BARS])
    ]


def _standing(sides: Mapping[str, Summary], scope: Mapping[str, str]) -> Section[Part]:
    counts = [each.standing.set_index("label")["count"] for each in sides.values()]
    table = pd.concat(counts, axis="columns").fillna(0)
    lines = [(str(label), *(f"{int(n):,}" for n in line)) for label, line in table.iterrows()]
    first, *others = sides.values()
    differing = [
        f"The models disagree on {text.count(len(first.differing(o)), 'row')}." for o in others
    ]
    note = "Shares are of the rows with a proved answer. The others are never counted as zeros."
    counted = TextTable(("", *sides) if others else (), lines)
    parts: list[Part] = [TextTable((), [*scope.items()]), counted, *differing]
    return Section("Which rows were audited?", note, parts)


def _tallies(sides: Mapping[str, Summary], drawn: Drawn) -> Iterator[Section[Part]]:
    sums = [*sides.values()]
    for table, (title, note) in sections.TALLIES.items():
        legend = sections.legend(table, sums)
        panels = []
        for name, each in sides.items():
            sentences = sections.fairness_sentences(each) if table == "protected" else []
            chart = [legend, drawn[name][table]] if table in drawn[name] else []
            if sentences or chart:
                panels.append(Panel([*_title(name), *sentences, *chart]))
        if panels:
            is_cut = sections.bar_count(table, sums) > MOST_BARS
            rest = f" The first {MOST_BARS} are shown." if is_cut else ""
            yield Section(title, note + rest, panels)


def _costs(sides: Mapping[str, Summary], drawn: Drawn) -> Iterator[Section[Part]]:
    sums = [*sides.values()]
    panels = [
        Panel([*_title(name), each.cost_gap(column, fact), drawn[name][key]])
        for column, fact in _compared(sums)
        for name, each in sides.items()
        if (key := f"cost:{column}:{fact}") in drawn[name]
    ]
    if panels:
        yield Section(*sections.COSTS, panels)


def _title(name: str) -> list[Part]:
    return [styled("stage", name)] if name else []


def _compared(sums: Sequence[Summary]) -> list[tuple[str, Any]]:
    pairs = (pair for s in sums for pair in zip(s.costs["name"], s.costs["fact"], strict=True))
    return [*dict.fromkeys(pairs)]

"""A report on an audit. It holds counts alone, and no row's values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Fairness, QuestionError, RatherThanError
from ratherthan.audit import NOT_PROVED, AuditRun, Summary, WayOut
from ratherthan.wording import listed, share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.costs import cost_intervals
from ratherthan_dashboard.reports.basis import described
from ratherthan_dashboard.reports.document import Report
from ratherthan_dashboard.reports.reviews import parts_of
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
    target: "str | pd.Series[Any] | None" = None,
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
    target
        The true outcomes, for the error rates of each protected column's groups.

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
    drawn = {name: _tally_figures(each, sums) for name, each in sides.items()}
    fields = described(bases, [each.explainer.method for each in sums])
    fields["about"] += f" · {text.count(len(summary.frame), 'row')} audited"
    return Report(
        kind="An audit",
        question=sections.QUESTION,
        findings=[
            replace(sections.conclusion(each, planned), of=name) for name, each in sides.items()
        ],
        reasons=_reasons(sides),
        sections=[
            _standing(sides, scope or {}),
            *_tallies(sides, drawn),
            *_fairness(sides, target),
        ],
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


def audit_figures(summary: Summary) -> dict[str, go.Figure]:
    """Draw each tally that has rows, and each `cost:<column>:<outcome>`."""
    drawn = _tally_figures(summary, [summary], (*sections.TALLIES, "protected"))
    for (column, fact), costs in summary.costs.groupby(["name", "fact"], sort=False):
        drawn[f"cost:{column}:{fact}"] = cost_intervals(costs)
    return drawn


def _tally_figures(
    summary: Summary, every: Sequence[Summary], tallies: Iterable[str] = sections.TALLIES
) -> dict[str, go.Figure]:
    drawn = {}
    for table in tallies:
        is_wanted = table != "groups" or summary.explainer.rules.groups
        if is_wanted and len(getattr(summary, table)) and (summary.proved or summary.unproved):
            drawn[table] = sections.tally_figure(summary, table, every, MOST_BARS)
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
        panels = [
            Panel([*_title(name), legend, drawn[name][table]])
            for name in sides
            if table in drawn[name]
        ]
        if panels:
            is_cut = sections.bar_count(table, sums) > MOST_BARS
            rest = f" The first {MOST_BARS} are shown." if is_cut else ""
            yield Section(title, note + rest, panels)


def _fairness(sides: Mapping[str, Summary], target: Any) -> Iterator[Section[Part]]:
    """Review each protected column in the whole table. The way out is that of the audited rows."""
    limits: dict[str, str] = {}
    for name, summary in sides.items():
        for column in summary.explainer.rules.protected:
            title = f"Do groups fare differently by {summary.label(column)}?"
            try:
                review = Fairness(summary.explainer, column, target)
                parts = [*parts_of(review)]
            except RatherThanError as error:
                yield Section(title, "The groups were not compared.", [*_title(name), str(error)])
                continue
            told: list[Part] = [
                *_title(name),
                review.assumption(),
                styled("subtitle", review.headline()),
            ]
            for part in parts:
                limits.setdefault(part.title, part.limits)
                figures = part.figures if part is parts[0] else ()
                told.append(Panel([styled("stage", part.title), *figures, *part.sentences]))
            if gaps := summary.cost_gaps(column):
                limits[WayOut.title] = WayOut.limits()
                told.append(Panel([styled("stage", f"{WayOut.title} (audited rows)"), *gaps]))
            yield Section(title, f"In the whole table. {review.assurance()}", told)
    if limits:
        yield Section("What do these comparisons not show?", "", [TextTable((), [*limits.items()])])


def _title(name: str) -> list[Part]:
    return [styled("stage", name)] if name else []

"""A report on two rows, or on two models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import (
    MODEL_NAMES,
    ROW_NAMES,
    Comparison,
    Explainer,
    ModelComparison,
    Names,
    QuestionError,
)
from ratherthan_dashboard.charts.columns import ColumnGraph
from ratherthan_dashboard.charts.curves import curves_figure
from ratherthan_dashboard.rendering import compare_markup
from ratherthan_dashboard.rendering.compare_markup import name_of, texts_of
from ratherthan_dashboard.reports.basis import described
from ratherthan_dashboard.reports.document import Report
from ratherthan_dashboard.reports.why import MOST_BARS, halves, reason
from ratherthan_dashboard.sections import compare as sections
from ratherthan_dashboard.sections import graph as graph_sections
from ratherthan_dashboard.sections.compare import Both
from ratherthan_dashboard.sections.section import (
    Conclusion,
    Panel,
    Part,
    Section,
    TextTable,
)
from ratherthan_dashboard.work.table_and_model import Basis

MORE_SETS = 3
MOST_CAUSES = 6


def compare_report(
    explainer: Explainer | Basis,
    both: Both,
    other: Explainer | Basis | None = None,
    *,
    names: Names | None = None,
    rows: str = "",
) -> Report:
    """Report on two rows, or on two models.

    Parameters
    ----------
    explainer
        The explainer, or a `Basis` that names its table and model.
    both
        What its `compare` returned.
    other
        For two models, the second one's explainer or `Basis`.
    names
        What to call the two sides.
    rows
        For two models, what to call the rows that they saw.

    Returns
    -------
    Report
        Ready to `save`.

    Raises
    ------
    RatherThanError
        If the comparison is not from this explainer, and for two models from `other`.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> tennis = EXAMPLES["tennis"]
    >>> explainer = tennis.explainer(tennis.train())
    >>> compare_report(explainer, explainer.compare(3, 0)).kind
    'Two rows'
    """
    given = (each for each in (explainer, other) if each is not None)
    bases = [Basis.of(each).against(both.outcomes.line) for each in given]
    if len(bases) != (2 if isinstance(both, ModelComparison) else 1):
        raise QuestionError("Give the second explainer for two models, and none for two rows.")
    sides = both.this, both.other
    for basis, side in zip((bases[0], bases[-1]), sides, strict=True):
        if [*side.values] != [*basis.explainer.labels]:
            raise QuestionError("That comparison is from another model.")
    names = names or _names(both)
    if isinstance(both, Comparison):
        reasons, leading = _row_reasons(both, names), _row_sections(both, names)
    else:
        reasons, leading = _model_reasons(both, names), _model_sections(both, names)
    question = both.question(names).removesuffix("?")
    return Report(
        kind="Two rows" if isinstance(both, Comparison) else "Two models",
        question=f"{question} for {rows}?" if rows else f"{question}?",
        findings=[sections.conclusion(both, names)],
        verdicts=sections.gauges(both, names),
        reasons=reasons,
        sections=[
            *_with_graph(bases, both, names, [*leading, *_causes(both, names)]),
            *_values(both, names),
        ],
        style="compare",
        **described(bases, [side.method for side in sides[: len(bases)]]),
    )


def compare_figures(both: Both) -> dict[str, go.Figure]:
    """Draw the `bars`, the `graph`, and for two models a `curve:<column>` for each that matters."""
    names, drawn = _names(both), {}
    if isinstance(both, ModelComparison):
        if figures := sections.model_bars(both, names, MOST_BARS).parts:
            (drawn["bars"],) = figures
        for pair in both.curves:
            drawn[f"curve:{pair.column}"] = curves_figure(pair, names, both.same_outcome)
    elif both.decisive:
        (drawn["bars"],) = sections.row_bars(both, names, MOST_BARS).parts
    if both.this.causes or both.other.causes:
        (drawn["graph"],) = sections.graphs(both, names, None).parts
    return drawn


def _names(both: Both) -> Names:
    return ROW_NAMES if isinstance(both, Comparison) else MODEL_NAMES


def _row_reasons(both: Comparison, names: Names) -> list[Markup]:
    if both.same_outcome:
        return [
            Markup(compare_markup.causes(both, [c], (False, True)))
            for c in both.shared_causes[:MOST_CAUSES]
        ]
    return [
        reason(
            each.name,
            f"{each.actual_text} against {each.other_text}",
            f"Copied into {names[0]}: {each.to_surrogate.tier_text}. "
            f"Copied into {names[1]}: {each.to_fact.tier_text}.",
        )
        for each in both.decisive
    ]


def _model_reasons(both: ModelComparison, names: Names) -> list[Markup]:
    return [
        reason(name, "", f"For {names[0]}: {first}. For {names[1]}: {second}.")
        for name, first, second in both.tier_lines()
    ]


def _row_sections(both: Comparison, names: Names) -> Iterator[Section[Part]]:
    if not both.decisive:
        return
    yield sections.decisive_sets(both, names, MORE_SETS)

    others = {sections.no_part_title(both): both.no_part, sections.HELD: both.held}
    rest = [
        Panel(sections.named_columns(both, title, columns))
        for title, columns in others.items()
        if columns
    ]
    bars = sections.row_bars(both, names, MOST_BARS, printed=True)
    yield replace(bars, parts=[*bars.parts, *rest])


def _model_sections(both: ModelComparison, names: Names) -> Iterator[Section[Part]]:
    titles = sections.side_titles(both, names)
    if both.curves:
        curves = sections.curves(both, names)
        legend = Markup('<div class="rt-sides">{}{}</div>').format(*titles)
        yield Section(curves.title, curves.note, [legend, *curves.parts])
    if both.status == "entity_forbidden":
        return
    answers = [
        Panel([title, answer.headline(), Conclusion.about(answer).mark], half=True)
        for title, answer in zip(titles, (both.answer, both.other_answer), strict=True)
    ]
    yield Section("What would change each model's mind?", "", answers)
    if (bars := sections.model_bars(both, names, MOST_BARS, printed=True)).parts:
        yield bars
    if (rules := sections.deciding_rules(both, names)).parts:
        yield rules


def _causes(both: Both, names: Names) -> Iterator[Section[Part]]:
    if not (both.this.causes or both.other.causes):
        return
    if both.causes:
        yield sections.pairs(both, names, MOST_CAUSES)
    if both.same_outcome or isinstance(both, ModelComparison):
        yield sections.causes(both, names, MOST_CAUSES)


def _with_graph(
    bases: Sequence[Basis], both: Both, names: Names, shown: list[Section[Part]]
) -> list[Section[Part]]:
    """Put the table's causal graph before the sections, or else that of the causes after them."""
    first, second = (basis.explainer for basis in (bases[0], bases[-1]))
    if not (first.rules.causes and second.rules.causes):
        has_causes = both.this.causes or both.other.causes
        return (
            [*shown, sections.graphs(both, names, first.links | second.links)]
            if has_causes
            else shown
        )
    if isinstance(both, Comparison):
        pictures = [graph_sections.of_rows(ColumnGraph(first), both, names)]
    else:
        pictures = graph_sections.of_models([ColumnGraph(first), ColumnGraph(second)], both, names)
    return [*(picture.section(bases[0].is_illustrated) for picture in pictures), *shown]


def _values(both: Both, names: Names) -> Iterator[Section[Part]]:
    lines = {
        c: (name_of(both, c), *texts_of(both, c)) for c in {**both.this.values, **both.other.values}
    }
    equal = sections.equal_columns(both)
    if differing := [line for column, line in lines.items() if column not in equal]:
        yield Section("Which values differ?", "", [TextTable(("", *names), differing)])
    if equal:
        yield Section("Which values are equal?", "", halves([lines[c][:2] for c in equal]))

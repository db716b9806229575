"""A report on a question about a causal model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import language
from ratherthan.causal import CausalAnswer, CausalResponsibility, Situation, Structure, statement
from ratherthan.fingerprints import SHOWN_DIGITS, digest
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.worlds import layouts, world_figure
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.causal_markup import key
from ratherthan_dashboard.reports.document import Report
from ratherthan_dashboard.reports.why import MOST_BARS, MOST_WAYS
from ratherthan_dashboard.sections import causal as sections
from ratherthan_dashboard.sections.section import Part, Section, TextTable, left_out, styled
from ratherthan_dashboard.sections.why import BARS_TITLE, GRAPH_TITLE
from ratherthan_dashboard.work.causal.statements import name_of, value_of
from ratherthan_dashboard.work.causal.world_views import WorldView, findings, worlds_to_show
from ratherthan_dashboard.work.focus import best_few

MOST_VARIABLES = 60
# Two worlds of up to this many layers fit side by side.
NARROW_LAYERS = 2


def causal_report(
    answer: CausalAnswer[Any],
    responsibility: CausalAnswer[CausalResponsibility] | None = None,
    *,
    titles: Sequence[str] = (),
    notes: Mapping[str, str] | None = None,
) -> Report:
    """Report on the answer to a question about a causal model.

    Parameters
    ----------
    answer
        What one of `CausalModel`'s questions returned.
    responsibility
        The result of `responsibility` for the same fact, to draw as bars.
    titles
        What to call the model, and the second case's. By default, their names.
    notes
        `{heading: words}`, to close the report.

    Returns
    -------
    Report
        Ready to `save`.

    Examples
    --------
    >>> from ratherthan import CausalModel
    >>> switch = {"values": [False, True]}
    >>> variables = {"switch": switch, "lamp": switch | {"equation": "switch"}}
    >>> model = CausalModel.from_dict({"variables": variables})
    >>> causal_report(model.actual_causes({"switch": True}, "lamp")).kind
    'A causal model'
    """
    asked, conclusion = answer.question, sections.conclusion(answer, printed=True)
    situations = [each for each in (asked.situation, asked.other) if each]
    titles = titles or [each.model.name or "Causal model" for each in situations]
    wheres = [" here", " there"] if asked.other else [""]
    remarks = [*conclusion.remarks]
    for where, situation, knows in zip(
        wheres, situations, (asked.knows, asked.other_knows), strict=False
    ):
        if knows is not None and language.names(knows):
            known = statement(knows, situation.model.labels)
            remarks.append(f"The listener knows that{where} {known}.")
    columns = [_record(*each) for each in zip(titles, situations, strict=False)]
    degrees = answer if asked.kind == "responsibility" else responsibility
    return Report(
        kind="A causal model",
        question=str(asked),
        about=" against ".join(dict.fromkeys(titles[: len(situations)])),
        findings=[replace(conclusion, remarks=remarks)],
        reasons=[answer.sentence(item) for item in answer.answers[:MOST_WAYS]],
        sections=[*_findings(answer), _worlds(answer), *_degrees(degrees)],
        record=[
            TextTable(
                ("", "Here", "There") if asked.other else (),
                [(name, *(column[name] for column in columns)) for name in columns[0]],
            )
        ],
        rules=[_equations(answer, *each) for each in zip(wheres, situations, strict=True)],
        notes={"Reading this": sections.BY_THE_EQUATIONS, **(notes or {})},
        style="causal",
    )


def causal_figures(answer: CausalAnswer[Any]) -> dict[str, go.Figure]:
    """Draw the first finding's `world` and `other world`, and a responsibility's `bars`."""
    shown = _first_worlds(answer)
    drawn = dict(
        zip(("world", "other world"), map(world_figure, shown, layouts(shown)), strict=False)
    )
    if answer.question.kind == "responsibility" and (scores := sections.responsible(answer)):
        drawn["bars"] = sections.bars_figure(answer, [*scores][:MOST_BARS])
    return drawn


def fingerprint(model: Structure) -> str:
    """Name a causal model by its variables, labels, values and equations."""
    stated = [(v.name, v.label, v.values, v.equation) for v in model.variables.values()]
    return digest(stated)[:SHOWN_DIGITS]


def _first_worlds(answer: CausalAnswer[Any]) -> list[WorldView]:
    return worlds_to_show(answer, next(iter(findings(answer)), None))


def _findings(answer: CausalAnswer[Any]) -> Iterator[Section[Part]]:
    if (items := findings(answer)) and answer.question.kind != "responsibility":
        section = sections.findings_list(answer, range(min(len(items), MOST_WAYS)))
        yield replace(section, note=section.note + left_out(MOST_WAYS, len(items), "answers"))


def _worlds(answer: CausalAnswer[Any]) -> Section[Part]:
    shown = _first_worlds(answer)
    laid_out = layouts(shown)
    half = len(shown) > 1 and all(len(layout.layers) <= NARROW_LAYERS for layout in laid_out)
    note = sections.WORLDS_NOTE
    if findings(answer):
        note += " The first answer is marked."
    drawn, total = sections.variable_counts(shown, laid_out)
    note += left_out(drawn, total, "variables")
    return Section(
        GRAPH_TITLE, note, [*sections.world_panels(shown, laid_out, half), Markup(key(shown))]
    )


def _degrees(degrees: CausalAnswer[CausalResponsibility] | None) -> Iterator[Section[Part]]:
    if degrees is None or not (scores := sections.responsible(degrees)):
        return
    asked = degrees.question
    note = f"For the fact that {statement(asked.fact, degrees.labels)}. {sections.SCALE_NOTE}"
    sure = Markup(markup.assurance(degrees.assurance(), degrees.exact))
    note += left_out(MOST_BARS, len(scores), "values")
    yield Section(BARS_TITLE, note, [sections.bars_figure(degrees, [*scores][:MOST_BARS]), sure])


def _record(title: str, situation: Situation) -> dict[str, str]:
    model = situation.model
    return {
        "Model": title,
        "Model's fingerprint": styled("print", fingerprint(model)),
        "Size": f"{text.count(len(model.variables), 'variable')}, "
        f"{len(model.inputs):,} of them inputs",
    }


def _equations(answer: CausalAnswer[Any], where: str, situation: Situation) -> Section[Part]:
    """List the variables, parents first. Of a large model, those in the charts stay."""
    model = situation.model
    drawn = [name for layout in layouts(_first_worlds(answer)) for name in layout.names]
    lines = [
        (
            name_of(model, name),
            value_of(model, name, situation.world[name]),
            styled("print", f"{name} = {equation}")
            if equation
            else styled("print", f"{name} is an input"),
        )
        for name in best_few([*model.ranks], drawn, MOST_VARIABLES)
        for equation in [model.variables[name].equation]
    ]
    note = left_out(len(lines), len(model.variables), "variables").strip()
    return Section(
        f"The equations{where}", note, [TextTable(("Variable", "Value", "Equation"), lines)]
    )

"""A report on a question about a causal model."""

from collections.abc import Iterator, Mapping
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import language
from ratherthan.causal import CausalAnswer, Responsibility, Situation, Structure, statement
from ratherthan.fingerprints import SHOWN_DIGITS, digest
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.worlds import degree_bars, layouts, world_figure
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.causal_markup import finding_list, key
from ratherthan_dashboard.reports.document import (
    Conclusion,
    Panel,
    Part,
    Report,
    Section,
    Table,
    left_out,
    styled,
)
from ratherthan_dashboard.reports.why import MOST_BARS, MOST_WAYS
from ratherthan_dashboard.sections import headings
from ratherthan_dashboard.work.causal.statements import name_of, value_of
from ratherthan_dashboard.work.causal.world_views import WorldView, findings, scenes
from ratherthan_dashboard.work.focus import best_few

MOST_VARIABLES = 60
# Two worlds of up to this many layers fit side by side.
NARROW_LAYERS = 2


def causal_report(
    answer: CausalAnswer[Any],
    responsibility: CausalAnswer[Responsibility] | None = None,
    *,
    titles: tuple[str, str] = ("Causal model", "Causal model"),
    notes: Mapping[str, str] | None = None,
) -> Report:
    """Report on an answer, with any `responsibility` for its fact. `titles`: here, and there."""
    asked, headline = answer.question, answer.headline()
    situations = [each for each in (asked.situation, asked.other) if each]
    places = [" here", " there"] if asked.other else [""]
    remarks = [note for note in answer.notes() if note != headline]
    if len(answer.answers) > 1:
        remarks.insert(0, f"That is the first of {len(answer.answers):,} answers.")
    for place, situation, knows in zip(
        places, situations, (asked.knows, asked.other_knows), strict=False
    ):
        if knows is not None and language.names(knows):
            known = statement(knows, situation.model.labels)
            remarks.append(f"The listener knows that{place} {known}.")
    is_proved = answer.exact and answer.was_searched
    columns = [_record(*each) for each in zip(titles, situations, strict=False)]
    degrees = answer if asked.kind == "responsibility" else responsibility
    return Report(
        kind="A causal model",
        question=str(asked),
        about=" against ".join(dict.fromkeys(titles[: len(situations)])),
        findings=[
            Conclusion(
                headline, answer.assurance(), is_proved, answer.status != "undecided", remarks
            )
        ],
        reasons=[answer.sentence(item) for item in answer.answers[:MOST_WAYS]],
        sections=[*_findings(answer), _worlds(answer), *_degrees(degrees)],
        record=[
            Table(
                ("", "Here", "There") if asked.other else (),
                [(name, *(column[name] for column in columns)) for name in columns[0]],
            )
        ],
        rules=[_equations(answer, *each) for each in zip(places, situations, strict=True)],
        notes={"Reading this": headings.BY_THE_EQUATIONS, **(notes or {})},
        style="causal",
    )


def causal_figures(answer: CausalAnswer[Any]) -> dict[str, go.Figure]:
    """Draw the first finding's `world` and `other world`, and a responsibility's `bars`."""
    shown = _scenes(answer)
    drawn = dict(
        zip(("world", "other world"), map(world_figure, shown, layouts(shown)), strict=False)
    )
    if answer.question.kind == "responsibility" and (scores := _scores(answer)):
        drawn["bars"] = degree_bars(answer.question.situation.model, scores[:MOST_BARS], ())
    return drawn


def fingerprint(model: Structure) -> str:
    """Name a causal model by its variables, labels, values and equations."""
    stated = [(v.name, v.label, v.values, v.equation) for v in model.variables.values()]
    return digest(stated)[:SHOWN_DIGITS]


def _scenes(answer: CausalAnswer[Any]) -> list[WorldView]:
    return scenes(answer, next(iter(findings(answer)), None))


def _scores(degrees: CausalAnswer[Responsibility]) -> list[Responsibility]:
    return [score for score in degrees.answers if score.at_most]


def _findings(answer: CausalAnswer[Any]) -> Iterator[Section]:
    if (items := findings(answer)) and answer.question.kind != "responsibility":
        places = range(min(len(items), MOST_WAYS))
        note = "The values at one number belong together."
        if answer.status == "nothing_new":
            note += " The listener can work all of these out already."
        listed = Markup(finding_list(answer.question, items, places, None))
        note += left_out(MOST_WAYS, len(items), "answers")
        yield Section(headings.WAYS.title, note, [listed])


def _worlds(answer: CausalAnswer[Any]) -> Section:
    shown, drawn = _scenes(answer), causal_figures(answer).values()
    laid_out = layouts(shown)
    half = len(shown) > 1 and all(layout.layers <= NARROW_LAYERS for layout in laid_out)
    parts: list[Part] = [
        Panel([styled(f"world rt-{role}", scene.title), figure], half)
        for role, scene, figure in zip(("fact", "foil"), shown, drawn, strict=False)
    ]
    note = headings.WORLDS.note
    note += " The first answer is marked." * bool(findings(answer))
    named = {name for layout in laid_out for name in layout.names}
    note += left_out(len(named), len({name for s in shown for name in s.world}), "variables")
    return Section(headings.WORLDS.title, note, [*parts, Markup(key(shown))])


def _degrees(degrees: CausalAnswer[Responsibility] | None) -> Iterator[Section]:
    if degrees is None or not (scores := _scores(degrees)):
        return
    asked = degrees.question
    note = (
        f"For the fact that {statement(asked.fact, degrees.labels)}: 1 decides alone, and "
        "1/2 needs one more variable changed or held."
    )
    sure = Markup(markup.assurance(degrees.assurance(), degrees.exact))
    note += left_out(MOST_BARS, len(scores), "values")
    yield Section(headings.BARS.title, note, [causal_figures(degrees)["bars"], sure])


def _record(title: str, situation: Situation) -> dict[str, str]:
    model = situation.model
    return {
        "Model": title,
        "Model's fingerprint": styled("print", fingerprint(model)),
        "Size": f"{text.count(len(model.variables), 'variable')}, "
        f"{len(model.inputs):,} of them inputs",
    }


def _equations(answer: CausalAnswer[Any], place: str, situation: Situation) -> Section:
    """List the variables, parents first. Of a large model, those in the charts stay."""
    model = situation.model
    drawn = [name for layout in layouts(_scenes(answer)) for name in layout.names]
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
    return Section(f"The equations{place}", note, [Table(("Variable", "Value", "Equation"), lines)])

"""A report on one decision."""

from collections.abc import Iterator, Mapping
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Answer, Explainer, QuestionError
from ratherthan.tables import RowLike
from ratherthan.wording import column_name, value_text
from ratherthan_dashboard.charts.bars import responsibility_bars
from ratherthan_dashboard.charts.graph import (
    LINKS_NOTE,
    Links,
    causal_graph,
    graph_figure,
    layer,
    links_in,
)
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.reports.basis import described
from ratherthan_dashboard.reports.document import (
    Conclusion,
    Panel,
    Report,
    Section,
    Table,
    left_out,
)
from ratherthan_dashboard.sections import headings
from ratherthan_dashboard.work.focus import best_few, focus_on
from ratherthan_dashboard.work.table_and_model import Basis

MOST_WAYS = 12
MOST_BARS = 15
BARS = headings.BARS.note + headings.NOT_RULED_OUT


def why_report(
    explainer: Explainer | Basis, row: RowLike, answer: Answer | None = None, *, name: str = ""
) -> Report:
    """Report on a row. `answer` is what `why` said of it, and is searched for if not given.

    Raises
    ------
    RatherThanError
        If the row is refused, or the answer is not `why`'s about it.
    """
    basis = Basis.of(explainer)
    explainer, labels = basis.explainer, basis.explainer.labels
    verdict, values = explainer.verdict(row), explainer.values(row)
    answer = answer or _asked(explainer, row, verdict.label)
    if answer.scores is None:
        raise QuestionError("A report needs an answer from why, which has scores.")
    is_other = any(values.get(column) != score.actual for column, score in answer.scores.items())
    if is_other or answer.fact != verdict.label:
        raise QuestionError("That answer is about another row, or from another model.")
    name = name or ("this row" if hasattr(row, "keys") else f"row {row}")
    unlike = answer.contrasts[answer.best].unlike_sentence(labels) if answer.contrasts else ""
    is_moot = answer.status == "foil_true"
    question = f"Why {value_text(answer.fact)}?" if is_moot else answer.question()
    return Report(
        kind="One decision",
        question=f"{question.removesuffix('?')} for {name}?",
        findings=[Conclusion.about(answer, [unlike, answer.protected_sentence()])],
        verdicts=[Markup(markup.gauge(verdict, answer, "The model says"))],
        reasons=[
            reason(f"{score.name} = {score.actual_text}", score.tier_text, score.sentence(labels))
            for score in answer.reasons
        ],
        sections=[*_sections(answer, explainer.links), _values(name, values, labels)],
        **described([basis], [answer.method]),
    )


def why_figures(answer: Answer, links: Links | None = None) -> dict[str, go.Figure]:
    """Draw the responsibility `bars` and the causal `graph`, as far as the answer has them."""
    if not answer.contrasts:
        return {}
    focus = focus_on(answer, None)
    needed = {score.column: score for score in answer.needed}
    kept = best_few([*needed], [score.column for score in answer.reasons], MOST_BARS)
    shown = [needed[column] for column in kept]
    bars = {"bars": responsibility_bars(shown, focus.columns)} if shown else {}
    return bars | {"graph": graph_figure(causal_graph(answer, focus, links), answer, focus)}


def reason(lead: str, tier: str, words: str) -> Markup:
    """Set one of the principal reasons."""
    return Markup('<b>{}</b> <span class="rt-note">{}</span><br>{}').format(lead, tier, words)


def _asked(explainer: Explainer, row: RowLike, fact: Any) -> Answer:
    foils = [label for label in explainer.classes if label != fact]
    return explainer.why(row, foils[0] if len(foils) == 1 else None)


def _sections(answer: Answer, links: Links) -> Iterator[Section]:
    if not answer.contrasts:
        return
    drawn, focus, total = why_figures(answer, links), focus_on(answer, None), len(answer.contrasts)
    places = best_few(range(total), focus.contrasts, MOST_WAYS)
    note = headings.WAYS.note
    ways = Markup(markup.contrast_list(answer, places, focus))
    if any(answer.contrasts[place].unusual for place in places):
        note += " Unusual: no real row resembles the changed one."
    yield Section(headings.WAYS.title, note + left_out(len(places), total, "ways"), [ways])
    note = BARS + left_out(max(MOST_BARS, len(answer.reasons)), len(answer.needed), "needed values")
    yield Section(headings.BARS.title, note, [drawn["bars"]])
    network = causal_graph(answer, focus, links)
    note = headings.GRAPH.note + LINKS_NOTE * bool(links_in(network))
    note += left_out(len(layer(network, 1)), total, "ways")
    yield Section(headings.GRAPH.title, note, [drawn["graph"]])


def _values(name: str, values: Mapping[str, Any], labels: Mapping[str, str]) -> Section:
    lines = [(column_name(labels[c], v), value_text(v, labels[c])) for c, v in values.items()]
    return Section(
        "What did the model see?", f"Every value of {name} that it reads.", halves(lines)
    )


def halves(lines: list[tuple[str, str]]) -> list[Panel]:
    """Set names and values in two columns."""
    middle = (len(lines) + 1) // 2
    return [Panel([Table((), part)], half=True) for part in (lines[:middle], lines[middle:])]

"""A report on one decision."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import Advice, Answer, Explainer, QuestionError
from ratherthan.tables import RowLike
from ratherthan.wording import actual_value_text, column_name
from ratherthan_dashboard.charts.columns import ColumnGraph
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.reports.basis import described
from ratherthan_dashboard.reports.document import Report
from ratherthan_dashboard.sections import graph as graph_sections
from ratherthan_dashboard.sections import why as sections
from ratherthan_dashboard.sections.section import Conclusion, Panel, Part, Section, TextTable
from ratherthan_dashboard.work.answers import may_have_plans
from ratherthan_dashboard.work.focus import focus_on
from ratherthan_dashboard.work.table_and_model import Basis

MOST_WAYS = 12
MOST_BARS = 15


def why_report(
    explainer: Explainer | Basis,
    row: RowLike,
    answer: Answer | None = None,
    *,
    name: str = "",
    advice: Advice | None = None,
    budget: float = 10.0,
) -> Report:
    """Report on one decision.

    Parameters
    ----------
    explainer
        The explainer, or a `Basis` that names its table and model.
    row
        As for `Explainer.why`.
    answer
        What `why` said of the row. It is searched for if not given.
    name
        What to call the row.
    advice
        What `advise` said of the row. It is searched for if not given.
    budget
        The seconds for each of those searches.

    Returns
    -------
    Report
        Ready to `save`.

    Raises
    ------
    RatherThanError
        If the row is refused, or the answer is not `why`'s about it.

    Examples
    --------
    >>> from ratherthan_datasets import EXAMPLES
    >>> tennis = EXAMPLES["tennis"]
    >>> explainer = tennis.explainer(tennis.train())
    >>> why_report(explainer, 3, name="day 3")
    <Report Why Yes rather than No for day 3?>
    """
    basis = Basis.of(explainer).against(answer.outcomes.line if answer else None)
    explainer, labels = basis.explainer, basis.explainer.labels
    verdict, values = explainer.verdict(row), explainer.values(row)
    answer = checked_answer(explainer, row, answer, budget)
    name = name or ("this row" if hasattr(row, "keys") else f"row {row}")
    unlike = answer.contrasts[answer.best].unlike_sentence(labels) if answer.contrasts else ""
    is_moot = answer.status == "foil_true"
    question = f"Why {answer.outcomes.text(answer.fact)}?" if is_moot else answer.question()
    shown = _sections(basis, values, answer)
    if may_have_plans(answer):
        advice = advice or explainer.advise(row, answer.foil, budget)
        shown.insert(0, sections.advice(advice, explainer))
    return Report(
        kind="One decision",
        question=f"{question.removesuffix('?')} for {name}?",
        findings=[Conclusion.about(answer, [unlike, answer.protected_sentence()])],
        verdicts=[Markup(markup.gauge(verdict, answer, "The model says"))],
        reasons=[
            reason(score.reason, score.tier_text, score.sentence(labels))
            for score in answer.reasons
        ],
        sections=[*shown, _values(name, values, labels)],
        style="advice",
        **described([basis], [answer.method]),
    )


def why_figures(answer: Answer) -> dict[str, go.Figure]:
    """Draw the responsibility `bars` and the causal `graph`, as far as the answer has them."""
    if not answer.contrasts:
        return {}
    focus, drawn = focus_on(answer, None), {}
    if answer.needed:
        (drawn["bars"],) = sections.bars(answer, MOST_BARS, focus).parts
    (drawn["graph"],) = sections.graph(answer, focus, None).parts
    return drawn


def reason(lead: str, tier: str, words: str) -> Markup:
    """Set one of the principal reasons."""
    return Markup('<b>{}</b> <span class="rt-note">{}</span><br>{}').format(lead, tier, words)


def checked_answer(
    explainer: Explainer, row: RowLike, answer: Answer | None, budget: float, foil: Any = None
) -> Answer:
    """Return the answer if it is `why`'s about this row. Without one, ask about the `foil`."""
    explainer.require_labels()
    fact, values = explainer.verdict(row).label, explainer.values(row)
    if answer is None:
        foils = [label for label in explainer.classes if label != fact]
        answer = explainer.why(row, foils[0] if len(foils) == 1 else foil, budget=budget)
    if answer.scores is None:
        raise QuestionError("A report needs an answer from why, which has scores.")
    is_other = any(values.get(column) != score.actual for column, score in answer.scores.items())
    if is_other or answer.label != fact:
        raise QuestionError("That answer is about another row, or from another model.")
    return answer


def _sections(basis: Basis, values: Mapping[str, Any], answer: Answer) -> list[Section[Part]]:
    if not answer.contrasts:
        return []
    # The graph numbers only the ways that are listed.
    focus, explainer = replace(focus_on(answer, None), order=answer.leading), basis.explainer
    ways = sections.ways(answer, answer.leading, focus, printed=True)
    bars = sections.bars(answer, MOST_BARS, focus, printed=True)
    if not explainer.rules.causes:
        return [ways, bars, sections.graph(answer, focus, explainer.links)]
    best = graph_sections.best_way(answer)
    picture = graph_sections.of_answer(ColumnGraph(explainer), values, answer, best)
    return [picture.section(basis.is_illustrated), ways, bars]


def _values(name: str, values: Mapping[str, Any], labels: Mapping[str, str]) -> Section[Part]:
    lines = [
        (column_name(labels[c], v), actual_value_text(v, labels[c])) for c, v in values.items()
    ]
    return Section(
        "What did the model see?", f"Every value of {name} that it reads.", halves(lines)
    )


def halves(lines: list[tuple[str, str]]) -> list[Panel]:
    """Set names and values in two columns."""
    middle = (len(lines) + 1) // 2
    return [Panel([TextTable((), part)], half=True) for part in (lines[:middle], lines[middle:])]

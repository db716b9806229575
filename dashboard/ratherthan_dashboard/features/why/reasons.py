"""The evidence: the ways, the bars and the graph. A choice in any of them lights the other two."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ratherthan_dashboard import text
from ratherthan_dashboard.charts.bars import not_needed, responsibility_bars
from ratherthan_dashboard.charts.graph import causal_graph, layer
from ratherthan_dashboard.features.shared import cards, graph_card, known
from ratherthan_dashboard.features.shared.live import Ahead
from ratherthan_dashboard.features.why import editor
from ratherthan_dashboard.features.why.why_view import WhyView
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections import graph as graph_sections
from ratherthan_dashboard.sections import why as sections
from ratherthan_dashboard.sections.section import remark
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.answers import AnsweredQuestion
from ratherthan_dashboard.work.focus import Choice, Focus, best_few, focus_on, ranked
from ratherthan_dashboard.work.known import TrimmedCauses, trim

MORE_CONTRASTS = 25
FIRST_BARS = 10
# Any choice after these waits for the server.
MOST_AHEAD = 40
CHOOSE = "choose"


def card(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> str:
    """Set the charts over the ways, whose height changes with a choice and would move them."""
    ways, bars, graph = _lit_parts(canvas, view, case, view.choice)
    return box("card evidence", box("beside", bars, graph), ways, key="evidence")


def _lit_parts(
    canvas: Canvas, view: WhyView, case: AnsweredQuestion, choice: Choice | None
) -> tuple[str, str, str]:
    """Set the ways, the bars and the graph, as a choice lights them."""
    canvas.action(CHOOSE, partial(setattr, view, "choice"))
    trimmed = _trimmed(case)
    focus = _focus(case, trimmed, choice)
    return (
        _ways(canvas, view, case, trimmed, focus),
        _bars(canvas, view, case, focus),
        _graph(canvas, view, case, focus),
    )


def choices_ahead(view: WhyView, case: AnsweredQuestion) -> list[Ahead]:
    """Draw those three for each way and each value that they show at first."""
    answer, trimmed = case.answer, _trimmed(case)
    focus = _focus(case, trimmed, None)
    bars = sections.bar_scores(answer, _bar_count(view, case), focus.columns)
    bars += not_needed(answer) if view.other_bars else []
    listed = _listed(view, case, trimmed, focus)
    shown: list[Choice] = [*listed, *(score.column for score in bars)]
    if view.graph is None:
        graph = causal_graph(answer, focus)
        shown += layer(graph, 0) + layer(graph, 1)
    else:
        shown += view.graph.graph
    choices = [*dict.fromkeys(shown)][:MOST_AHEAD]
    case.score_together(_stages(case, choice) for choice in choices)
    drawings = []
    for choice in choices:
        runtime.stop_if_replaced()
        canvas = Canvas(view.subject)
        drawings.append(
            Ahead(CHOOSE, choice, canvas.drawing(*_lit_parts(canvas, view, case, choice)))
        )
    return drawings


def _graph(canvas: Canvas, view: WhyView, case: AnsweredQuestion, focus: Focus) -> str:
    """Set the table's causal graph with the choice lit, or without one the graph of the ways."""
    answer = case.answer
    if view.graph is None:
        section = sections.graph(answer, focus, case.loaded.explainer.links)
        return cards.section(canvas, "graph", section, action=CHOOSE)
    supposed = None
    if focus.choice == answer.best:
        supposed = graph_sections.best_way(answer)
    elif steps := case.replay(_stages(case, focus.choice)):
        changes, outcome = steps[-1].so_far, steps[-1].verdict.outcome
        supposed = graph_card.intervention(case.question, case.loaded, changes, outcome)
    picture = graph_sections.of_answer(view.graph, case.values, answer, supposed)
    return graph_card.card(canvas, picture, case.loaded, CHOOSE)


def _ways(
    canvas: Canvas, view: WhyView, case: AnsweredQuestion, trimmed: TrimmedCauses, focus: Focus
) -> str:
    answer, indices = case.answer, _listed(view, case, trimmed, focus)
    section = sections.ways(answer, indices, focus, trimmed.hidden)
    offered = {column for way in answer.contrasts for column in way.instead}
    more = canvas.more(
        len(trimmed.indices) - len(indices), "way", view, "more_ways", MORE_CONTRASTS
    )
    ticks = known.column_ticks(canvas, case.question.table_key, answer.labels, offered)
    listed = box(
        "stack",
        remark(trimmed),
        box("list", *section.parts, key="pairs", data_action=CHOOSE),
        box("line spread under", more, ticks),
    )
    beside = box("beside", listed, box("", _witness(canvas, view, case, focus)))
    return cards.card("pairs", section.title, section.note, beside)


def _listed(
    view: WhyView, case: AnsweredQuestion, trimmed: TrimmedCauses, focus: Focus
) -> list[int]:
    return best_few(trimmed.indices, focus.contrasts[:2], len(case.answer.leading) + view.more_ways)


def _witness(canvas: Canvas, view: WhyView, case: AnsweredQuestion, focus: Focus) -> str:
    """Replay the choice on the model itself, step by step."""
    answer, labels = case.answer, case.loaded.explainer.labels
    if isinstance(choice := focus.choice, int):
        contrast, title = answer.contrasts[choice], f"Way {focus.number(choice)}, run on the model"
        # The best contrast's sentence is already the headline.
        words = contrast.sentence() if choice != answer.best else ""
        sentence, key = f"{words} {contrast.unlike_sentence(labels)}".strip(), f"try_way_{choice}"
    else:
        score, key = (answer.scores or {})[choice], f"try_value_{[*labels].index(choice)}"
        title, sentence = f"{score.name}: {score.tier_text}", score.sentence(labels)
    steps = case.replay(_stages(case, choice))
    rows = [("Start", markup.element("note", "The row as it stands"), case.verdict)]
    for step in steps:
        listed = markup.changes({**step.changes, **step.follows}, case.values, labels, step.follows)
        rows.append((step.name, listed, step.verdict))
    button = editor.try_button(canvas, view, steps[-1].so_far, key) if steps else ""
    return box(
        "inset witness",
        box("line spread", markup.element("subtitle", title), button),
        markup.element("sentence", sentence),
        markup.steps(rows, answer) if steps else "",
        key="witness",
    )


def _stages(case: AnsweredQuestion, choice: Choice) -> dict[str, Mapping[str, Any]]:
    """Name the changes that prove a way, or a value's score."""
    if isinstance(choice, int):
        return {"Change": case.answer.contrasts[choice].instead}
    if (witness := (case.answer.scores or {})[choice].witness) is None:
        return {}
    if witness.contingency:
        return {"First": witness.contingency, "Then": {choice: witness.value}}
    return {"Change": {choice: witness.value}}


def _bars(canvas: Canvas, view: WhyView, case: AnsweredQuestion, focus: Focus) -> str:
    answer = case.answer
    section = sections.bars(answer, _bar_count(view, case), focus, focus.columns)
    folds = [canvas.all_or_few(len(answer.needed), FIRST_BARS, "value", view, "all_bars")]
    if others := not_needed(answer):
        label = f"{text.count(len(others), 'other value')}, in none of the ways"
        folds.append(canvas.toggle(label, view, "other_bars"))
    after = [box("line spread", *folds)]
    if others and view.other_bars:
        note = "Hatched: not ruled out."
        if answer.exact:
            note = (
                f"Within {text.count(answer.max_changes, 'change')}, these could only "
                f"tip a decision already on the edge. {note}"
            )
        figure = responsibility_bars(others, focus.columns)
        after.append(markup.element("note", note))
        after.append(canvas.chart(figure, "others_chart", "Chart: the other values", CHOOSE))
    return cards.section(canvas, "bars", section, *after, action=CHOOSE)


def _bar_count(view: WhyView, case: AnsweredQuestion) -> int:
    return len(case.answer.needed) if view.all_bars else FIRST_BARS


def _focus(case: AnsweredQuestion, trimmed: TrimmedCauses, choice: Choice | None) -> Focus:
    return focus_on(case.answer, trimmed.indices[0] if choice is None else choice)


def _trimmed(case: AnsweredQuestion) -> TrimmedCauses:
    ticked = known.columns(case.question.table_key)
    order = ranked(case.answer)
    trimmed = trim([case.answer.contrasts[index].instead for index in order], ticked)
    return trimmed._replace(indices=[order[place] for place in sorted(trimmed.indices)])

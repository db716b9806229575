"""Choosing what to compare: two rows or two models, and the second row."""

from dataclasses import replace
from functools import partial

from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare import compare_state, disagreements
from ratherthan_dashboard.features.compare.compare_view import CompareView
from ratherthan_dashboard.features.shared import question_line, what_if
from ratherthan_dashboard.features.shared.question_line import words
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.compare_markup import outcomes
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections.compare import Both
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.pairing import ComparedPair
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel

MODES = {False: "Two rows", True: "Two models"}


def answered(canvas: Canvas, view: CompareView, both: Both) -> str:
    """Set the question, and the ways to a second row."""
    pairing = view.pairing
    fact, other = (markup.outcome(label, outcomes(both)) for label in (both.fact, both.surrogate))
    if both.same_outcome:  # two scores share only their band
        fact = markup.outcome(both.this.verdict.label, outcomes(both))
    if pairing.of_models:
        first, second = (text.html(text.shorten(name, 24)) for name in pairing.names)
        joint = "and by" if both.same_outcome else f"but {other} by"
        if pairing.one_row:
            parts = f"Why {fact} by {first} {joint} {second} for", ""
        else:
            parts = f"Why {fact} by {first} for", f"{joint} {second} for"
        offers = disagreements.suggestions(canvas, view) + _second_row(canvas, pairing)
    else:
        parts = (f"Why {fact} for", f"but {other} for")
        if both.same_outcome:
            parts = (f"Why {fact} for both", "and")
        offers = _suggestions(canvas, pairing)
    opened = partial(setattr, view, "is_typing", True)
    type_in = canvas.button("Type one in", "type_in", opened, "plain", "edit")
    return "".join(
        [
            rows(canvas, pairing, *parts, words("?")),
            box("line suggested", offers, type_in, key="suggested"),
            _typed(canvas, view, both) if view.is_typing else "",
        ]
    )


def rows(canvas: Canvas, pairing: ComparedPair, opening: str, joint: str, end: str = "") -> str:
    """Set a line that names the rows between these words, which are markup, and their edits."""
    this, other, ask = pairing.this, pairing.other, _ask_other(pairing)
    parts, edits = [words(opening), question_line.row(canvas, this.question, this.loaded)], ""
    if not pairing.one_row:
        second = question_line.row(canvas, other.question, other.loaded, "other_row", ask)
        parts += [words(joint), second]
        edits = question_line.edits(canvas, other.question, other.loaded, "other_unedit", ask)
    return _line(canvas, this.question, this.loaded, *parts, end) + edits


def awaiting(canvas: Canvas, asked: PageQuestion, loaded: TableAndModel) -> str:
    """Head the page while there is no second model."""
    opening = words("Load or train a second model, to compare on")
    return _line(canvas, asked, loaded, opening, question_line.row(canvas, asked, loaded))


def _line(canvas: Canvas, asked: PageQuestion, loaded: TableAndModel, *parts: str) -> str:
    switch = partial(compare_state.ask_about_models, asked)
    modes = canvas.switcher("What to compare", "mode", MODES, compare_state.wants_models(), switch)
    return question_line.line(canvas, asked, loaded, *parts, beside=modes)


def _suggestions(canvas: Canvas, pairing: ComparedPair) -> str:
    """Offer the nearest real rows that have another outcome."""
    loaded, neighbours = pairing.this.loaded, pairing.this.nearest()
    named = {loaded.explainer.outcomes.words(neighbour.outcome) for neighbour in neighbours}
    title = f"Nearest {text.shorten(min(named), 24)}" if len(named) == 1 else "Nearest others"
    pills = [markup.element("stage", title if named else "No row with another outcome was found")]
    for index, neighbour in enumerate(neighbours):
        other = pairing.other.question.about(neighbour.number)
        name = text.shorten(loaded.row_name(neighbour.number), 24)
        pills.append(
            canvas.button(
                f"{name} · {text.count(neighbour.differences, 'difference')}",
                f"nearest_{index}",
                partial(_ask_other(pairing), other),
                "pill",
                aria_pressed=str(other == pairing.other.question).lower(),
            )
        )
    return "".join(pills)


def _second_row(canvas: Canvas, pairing: ComparedPair) -> str:
    """Let the second model have a row of its own, as for one case at two dates."""
    other, ask = pairing.other, _ask_other(pairing)
    if pairing.one_row:
        offer = "Another row for the second model"
        return question_line.row(canvas, other.question, other.loaded, "own_row", ask, offer)
    return canvas.button("The same row for both", "same_row", partial(ask, None), "plain", "undo")


def _typed(canvas: Canvas, view: CompareView, both: Both) -> str:
    """Set the dialog in which the second row is typed in, starting from either row."""
    pairing = view.pairing
    this, other, loaded = pairing.this.question, pairing.other.question, pairing.other.loaded
    starts = replace(other, row=this.row, edits=loaded.edits(this.row, this.edits, {})), other
    start, draft, choice = starts[view.start], view.drafts[view.start], ""
    if starts[0] != other:
        names = (f"Start from {text.shorten(name, 44)}" for name in pairing.row_names)
        chosen = partial(setattr, view, "start")
        choice = canvas.switcher("Start from", "start", dict(enumerate(names)), view.start, chosen)
    close = partial(setattr, view, "is_typing", False)

    def compare() -> None:
        edits = loaded.edits(start.row, start.edits, draft.values)
        _ask_other(pairing)(replace(start, edits=edits))
        close()

    verdict, is_scored = what_if.verdict(start, loaded, draft, outcomes(both))
    note = "For the same case at another date, change the values that have moved since."
    button = canvas.button(
        "Compare with this row", "typed", compare, "primary", disabled=not is_scored
    )
    return canvas.dialog(
        "Type in the second row",
        "typing",
        close,
        choice,
        markup.element("note", note),
        box("inset", verdict, key="typed_draft"),
        what_if.fields(canvas, start, loaded, draft, loaded.explainer.columns),
        box("line", button),
    )


def _ask_other(pairing: ComparedPair) -> "partial[None]":
    return partial(compare_state.ask_other, pairing.this.question)

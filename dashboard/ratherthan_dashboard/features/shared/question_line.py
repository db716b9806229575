"""The question as a sentence whose parts can be changed: its foil, its row and its edits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ratherthan import Band
from ratherthan.wording import value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.shared import live, row_picker
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui.canvas import Canvas, Drawing
from ratherthan_dashboard.work.question import LONG_BUDGET, PageQuestion, foil_of, labels_in
from ratherthan_dashboard.work.table_and_model import TableAndModel

Ask = Callable[[PageQuestion], None]
# The actions that lead to the rows beside this one, the likelier first.
STEPS = {"next": 1, "previous": -1}


def line(
    canvas: Canvas, asked: PageQuestion, loaded: TableAndModel, *parts: str, beside: str = ""
) -> str:
    """Set the parts of a question, the way to the rows around its own, and that row's edits."""

    def move(step: int) -> None:
        address.ask(neighbour(current_session().latest(asked), loaded, step))

    steps = (
        canvas.button("Previous", "previous", partial(move, -1), "move", "chevron_left"),
        canvas.button("Next", "next", partial(move, 1), "move trailing", "chevron_right"),
    )
    sentence = box("line asked", box("line", *parts), box("line", beside, *steps), key="question")
    return sentence + edits(canvas, asked, loaded)


def neighbour(asked: PageQuestion, loaded: TableAndModel, step: int) -> PageQuestion:
    """Return the question that a step leads to. New rows and the table's own each go round."""
    new = loaded.new_rows
    rows = new if asked.row in new else range(len(loaded) - len(new))
    return asked.about(rows[(asked.row - rows.start + step) % len(rows)])


def send_neighbours(
    component: live.Component,
    asked: PageQuestion,
    loaded: TableAndModel,
    ready: Callable[[PageQuestion], Drawing | None],
) -> None:
    """Send the pages that Next and Previous lead to, as far as they are `ready` in time."""
    for action, step in STEPS.items():
        if drawing := ready(neighbour(asked, loaded, step)):
            component.send_ahead(action, [live.Ahead(action, None, drawing)])


def about_row(canvas: Canvas, asked: PageQuestion, loaded: TableAndModel, opening: str) -> str:
    """Set the line for a row that has no answer to name."""
    return line(canvas, asked, loaded, words(opening), row(canvas, asked, loaded))


def show_unanswered(asked: PageQuestion, loaded: TableAndModel) -> None:
    """Draw the way to another row, on a page that has nothing else in its component."""
    canvas = Canvas(asked)
    live.Component().show(canvas.page(about_row(canvas, asked, loaded, "No answer for")))


def words(escaped: str) -> str:
    """Set a fixed part of the question."""
    return box("question", escaped)


def foil(
    canvas: Canvas, asked: PageQuestion, loaded: TableAndModel, about: markup.Contrasted
) -> str:
    """Set the one outcome that is not the fact, the choice among several, or a score's line."""
    if about.outcomes.line:
        return _line(canvas, asked, about)
    foils = [label for label in loaded.explainer.classes if label != about.fact]
    if len(foils) == 1:
        return words(markup.outcome(foils[0], about))

    named = labels_in(about.foil)

    def chosen(place: int, label: Any) -> None:
        labels = [*named[:place], label, *named[place + 1 :]] if place or label is not None else []
        address.ask(replace(current_session().latest(asked), foil=foil_of(labels)))

    def choice(place: int, none: str, key: str, description: str) -> str:
        own = named[place] if place < len(named) else None
        offered = (label for label in foils if label == own or label not in named[: place + 1])
        titles = {None: none} | {label: about.outcomes.words(label) for label in offered}
        return canvas.select(key, titles, own, partial(chosen, place), aria_label=description)

    parts = [choice(0, "anything else", "foil", "Outcome to ask about")]
    for place in range(1, len(named)):
        parts += [words("or"), choice(place, "nothing more", f"foil_{place}", "Another outcome")]
    # With every other label named, the question would be about anything else.
    if 0 < len(named) < len(foils) - 1:
        parts.append(box("more-foils", choice(len(named), "or…", "more_foils", "Add an outcome")))
    return "".join(parts)


def _line(canvas: Canvas, asked: PageQuestion, about: markup.Contrasted) -> str:
    """Set the band that is asked about, with its number as a field."""
    line, band = about.outcomes.line, about.foil

    def typed(written: str) -> None:
        if line and (moved := Band.read(f"{line.relation} {written.strip()}")):
            address.ask(replace(current_session().latest(asked), threshold=moved, foil=None))

    number = value_text(band.line)
    before, _, after = about.outcomes.words(band).rpartition(number.lstrip("-"))
    field = canvas.entry("line", number, typed, type="number", step="any", aria_label="The line")
    return box("question band", text.html(before.replace("-", "")), field, text.html(after))


def row(
    canvas: Canvas,
    asked: PageQuestion,
    loaded: TableAndModel,
    key: str = "row",
    ask: Ask | None = None,
    offer: str = "",
) -> str:
    """Set the row's name, or the words of an `offer`, which opens the table to choose another."""

    def picked(number: int) -> None:
        if ask is None:
            address.ask(current_session().latest(asked).about(number))
        else:
            ask(asked.about(number))

    name = offer or text.shorten(loaded.row_name(asked.row, asked.edits), 44)
    opened = partial(row_picker.open_for, asked.table_key, loaded, picked)
    style = "plain trailing" if offer else "row trailing"
    return canvas.button(name, key, opened, style, "expand_more", aria_haspopup="dialog")


def edits(
    canvas: Canvas,
    asked: PageQuestion,
    loaded: TableAndModel,
    key: str = "unedit",
    ask: Ask = address.ask,
) -> str:
    """Set how the row was edited, if it was, and the way back."""
    if not asked.edits:
        return ""
    labels, links = loaded.explainer.labels, loaded.explainer.rules.links
    changed = markup.changes(dict(asked.edits), loaded.values(asked.row), labels, links)
    back = partial(ask, asked.about(asked.row))
    return box(
        "line spread",
        box("edits", markup.element("stage", "Edited"), changed),
        canvas.button("Back to the real row", key, back, "plain", "undo"),
    ) + markup.outside_table(dict(asked.edits), loaded)


def search_longer(canvas: Canvas, asked: PageQuestion) -> str:
    """Offer the long budget, unless the question has had it."""
    if current_session().budget(asked) >= LONG_BUDGET:
        return ""
    label = f"Search for {LONG_BUDGET:.0f} seconds"
    return canvas.button(label, "longer", partial(address.search_longer, asked))

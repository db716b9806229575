"""The rows to which two models give different labels, each a click from its explanation."""

from functools import partial

from ratherthan.wording import share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.features.compare.compare_view import CompareView
from ratherthan_dashboard.features.shared import cards
from ratherthan_dashboard.features.shared.row_list import RowList
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.sections.reviews import in_words
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.pairing import row_part
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import SUGGESTIONS


def card(canvas: Canvas, view: CompareView) -> str:
    """Set the list of those rows, if two models are compared."""
    if (state := view.disagreements) is None:
        return ""
    pairing, loaded, found = view.pairing, view.pairing.this.loaded, state.search.result
    titled = partial(cards.card, "disagreements", "On which rows do they disagree?")
    rows = text.count(len(loaded), "row")
    if not state.is_wanted:
        find = canvas.button("Find them", "find", partial(setattr, state, "is_wanted", True))
        return titled(f"Both models have to be run on all {rows}.", box("line", find))
    if state.search.refusal is not None:
        return titled(f"This needs both answers for every row. {state.search.refusal}")
    if found is None:
        return titled("", markup.awaited("Asking both models about every row."))
    if found.empty:
        return titled(f"On none of the {rows}.")
    labels = (in_words(loaded.explainer.outcomes, found[side]) for side in ("fact", "surrogate"))
    worded = list(zip(pairing.names, labels, strict=True))
    opened = partial(_open, pairing.this.question)
    listed = RowList(loaded, found.index, state.listing, worded).draw(
        canvas, "rows", opened, data_scroll="question"
    )
    return titled(
        f"On {share_text(len(found) / len(loaded))} of the table.", box("stack rows", listed)
    )


def suggestions(canvas: Canvas, view: CompareView) -> str:
    """Offer the disagreements around the row, so that clicking the last walks through them all."""
    found = view.disagreements.search.result if view.disagreements else None
    if found is None or found.empty:
        return ""
    asked, loaded = view.pairing.this.question, view.pairing.this.loaded
    first = max(min(int(found.index.searchsorted(asked.row)) - 1, len(found) - SUGGESTIONS), 0)
    pills = (
        canvas.button(
            text.shorten(loaded.row_name(number), 24),
            f"disagreement_{index}",
            partial(_open, asked, number),
            "pill",
            aria_pressed=str(view.pairing.one_row and asked == asked.about(number)).lower(),
        )
        for index, number in enumerate(found.index[first : first + SUGGESTIONS].tolist())
    )
    return "".join([markup.element("stage", f"They disagree on {len(found):,}"), *pills])


def _open(asked: PageQuestion, number: int) -> None:
    second_row = dict.fromkeys(row_part(current_session().parameters()))
    address.ask(current_session().latest(asked).about(number), second_row)

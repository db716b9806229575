"""The sections about a model's wrong decisions, and about those that a second model changes."""

from functools import partial

from ratherthan.audit import Cases, Flip, Mark, Wrong
from ratherthan.wording import share_text
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering.markup import element
from ratherthan_dashboard.sections import reviews
from ratherthan_dashboard.sections.reviews import Answered, Link, Listed

MISTAKES = "Where is the model wrong?"
FLIPS = "What does the second model change?"
FEWEST_TRAITS, MOST_TRAITS = 2, 4


def cases(part: Cases, link: Link, *, is_whole: bool = True) -> Answered:
    """Tell one kind of wrong or changed decision. Only the whole holds its `findings`."""

    def with_mark(mark: Mark) -> Listed:
        return Listed(part.rows_with(mark))

    share, heading = part.share, "Changed" if isinstance(part, Flip) else "Wrong"
    every = link(share_text(share.value), part.title, lambda: Listed(part.rows))
    lines = [("All", reviews.counted_cell(share, every))]
    for mark in part.leading_marks:
        name = f"{mark.label}: {mark.group}"
        figure = link(share_text(mark.inside.value), name, partial(with_mark, mark))
        tag = element("note", "protected") if mark.is_protected else ""
        lines.append((text.html(name) + tag, reviews.counted_cell(mark.inside, figure)))
    figures = [reviews.table(["Decisions", heading], lines)]
    if not is_whole:
        return Answered(
            part.title, [part.opening(), *part.mark_sentences()], figures, part.limits()
        )
    if isinstance(part, Wrong):
        traits = [
            (
                text.html(trait.words) + element("note", "" if trait.is_clear else "no clear gap"),
                reviews.counted_cell(trait.wrong, faint=not trait.is_clear),
                reviews.counted_cell(trait.right, faint=not trait.is_clear),
            )
            for at, trait in enumerate(part.traits[:MOST_TRAITS])
            if trait.is_clear or at < FEWEST_TRAITS
        ]
        figures.append(reviews.table(["In a sample", "Wrong decisions", "Right ones"], traits))
    return Answered(part.title, part.sentences(), figures, part.limits())

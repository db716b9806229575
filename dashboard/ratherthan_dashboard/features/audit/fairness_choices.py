"""What a fairness review is of, as the page's link holds it, and the fields that change that."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from ratherthan import Fairness, QuestionError
from ratherthan.audit import favourable_of
from ratherthan.wording import split_label
from ratherthan_dashboard.rendering.markup import box
from ratherthan_dashboard.session import address
from ratherthan_dashboard.session.state import current_session
from ratherthan_dashboard.ui.canvas import Canvas, labelled
from ratherthan_dashboard.work.audits import REFERENCE
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.table_and_model import TableAndModel

# The link's parameters. A change to one drops those after it, which were about its groups.
COLUMN, BANDS, CROSSED, FIRST, SECOND = ORDER = ("by", "bands", "crossed", "group", "against")
FAVOURABLE, ROWS = "favourable", "rows"


@dataclass(frozen=True, slots=True)
class Choices:
    """The arguments of a review. `bands` is as it was typed."""

    column: str | None
    crossed_with: str | None
    bands: str
    between: tuple[str, str] | None
    favourable: Any
    of_reference: bool

    @classmethod
    def linked(cls, loaded: TableAndModel) -> Self:
        """Read the link. Without a column, take the first that is protected, or looks it."""
        link, explainer = current_session().parameters(), loaded.explainer
        column = link.get(COLUMN) or next(
            iter(explainer.rules.protected or explainer.likely_protected), None
        )
        favourable = None
        if explainer.outcomes.favourable is None and FAVOURABLE in link:
            favourable = explainer.outcomes.find(link[FAVOURABLE], explainer.classes)
        between = (link[FIRST], link[SECOND]) if FIRST in link and SECOND in link else None
        is_reference = link.get(ROWS) == REFERENCE
        return cls(
            column, link.get(CROSSED), link.get(BANDS, ""), between, favourable, is_reference
        )

    def band_starts(self) -> list[float] | None:
        """Read the bands, or raise `QuestionError`."""
        try:
            return [float(each) for each in self.bands.replace(",", " ").split()] or None
        except ValueError:
            raise QuestionError("Write the numbers at which bands begin, as in 25, 45.") from None

    def missing(self, loaded: TableAndModel) -> tuple[str, str] | None:
        """Ask for a choice that nothing can stand in for."""
        if self.column is None:
            why = "Any column of the table will do, whether or not the model reads it."
            return "Choose the column whose groups to compare", why
        if self.favourable is None and favourable_of(loaded.explainer, loaded.recorded) is None:
            why = "Until then nobody can be called worse off. The Rules page keeps it for good."
            return "Choose the outcome that people want", why
        return None


def draw(
    canvas: Canvas,
    question: PageQuestion,
    loaded: TableAndModel,
    choices: Choices,
    review: Fairness | None,
) -> str:
    """Set the fields that bear on this review."""
    explainer, columns = loaded.explainer, _columns(loaded)

    def change(key: str, value: Any) -> None:
        later = ORDER[ORDER.index(key) :] if key in ORDER else ORDER[-2:]
        written = None if value in (None, "") else str(value)
        address.ask(current_session().latest(question), dict.fromkeys(later) | {key: written})

    def select(label: str, key: str, titles: dict[Any, str], chosen: Any) -> str:
        return labelled(label, canvas.select(key, titles, chosen, partial(change, key)))

    unset: dict[Any, str] = {None: "Choose…"}
    offered = columns if choices.column in columns else unset | columns
    others = {name: title for name, title in columns.items() if name != choices.column}
    fields = [select("Groups of", COLUMN, offered, choices.column)]
    if choices.bands or (review and review.subject.takes_bands):
        entry = canvas.entry(BANDS, choices.bands, partial(change, BANDS), placeholder="quarters")
        fields.append(labelled("Bands begin at", entry))
    fields.append(
        select("Crossed with", CROSSED, {None: "nothing", **others}, choices.crossed_with)
    )
    if explainer.outcomes.favourable is None:
        labels = {label: explainer.outcomes.words(label) for label in explainer.classes}
        chosen = review.subject.favourable.label if review else choices.favourable
        offered = unset | labels if chosen is None else labels
        fields.append(select("Favourable outcome", FAVOURABLE, offered, chosen))
    if loaded.added:
        tables = {None: f"New: {loaded.added.file.name}", REFERENCE: loaded.table}
        fields.append(select("Table", ROWS, tables, REFERENCE if choices.of_reference else None))
    if review and review.rates.pair and len(review.subject.judged) > 2:
        fields += _pair(canvas, question, review.subject.judged, review.rates.pair)
    return box("choices", *fields, key="choices")


def _columns(loaded: TableAndModel) -> dict[Any, str]:
    """Title the columns that can make groups, the protected ones first."""
    explainer, rules = loaded.explainer, loaded.rules
    roles = (cells.name for cells in (loaded.recorded, loaded.ids) if cells is not None)
    flags = (flag for flags in explainer.one_hot.values() for flag in flags)
    unfit = {*map(str, (*roles, *flags))}
    rest = (name for name in map(str, explainer.arguments["data"]) if name not in unfit)
    names = [*rules.protected, *explainer.columns, *rest]
    return {name: split_label(rules.labels.get(name, name))[0] for name in names}


def _pair(
    canvas: Canvas, question: PageQuestion, groups: list[str], pair: tuple[str, str]
) -> list[str]:
    def change(other: str, group: str) -> None:
        address.ask(current_session().latest(question), {FIRST: group, SECOND: other})

    fields = []
    for label, key, (own, other) in (("Compare", FIRST, pair), ("With", SECOND, pair[::-1])):
        titles = {group: group for group in groups if group != other}
        fields.append(labelled(label, canvas.select(key, titles, own, partial(change, other))))
    return fields

"""A row's values, editable and rescored at once."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ratherthan import DataError, QuestionError, RatherThanError, Rule
from ratherthan.tables import Categories, Column, Numbers
from ratherthan.wording import rounded_text, value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box, tag
from ratherthan_dashboard.ui import value_fields
from ratherthan_dashboard.ui.canvas import Canvas, labelled
from ratherthan_dashboard.work.question import PageQuestion, match
from ratherthan_dashboard.work.table_and_model import TableAndModel

# A column with more categories than this has its value typed in.
MOST_OPTIONS = 500


@dataclass(slots=True)
class Draft:
    """The values that differ from a row's, and why the last one typed was refused, if it was."""

    values: dict[str, Any] = field(default_factory=dict)
    problem: str = ""

    def load(self, values: Mapping[str, Any]) -> None:
        """Hold these values, and nothing else."""
        self.values, self.problem = dict(values), ""

    def put(self, name: str, own: Any, new: Any) -> None:
        """Change one value. A filled cell is never emptied, so None restores it."""
        others = {other: value for other, value in self.values.items() if other != name}
        self.load(others if new is None or new == own else others | {name: new})


def verdict(
    asked: PageQuestion, loaded: TableAndModel, draft: Draft, about: markup.Contrasted
) -> tuple[str, bool]:
    """Set the verdict on a draft of the question's row, and say whether the model gave one."""
    links = loaded.explainer.rules.links
    changes = {name: new for name, new in draft.values.items() if name not in links}
    try:
        trial = loaded.trial(asked.row, asked.edits, changes)
        given = loaded.verdict(asked.row, loaded.edits(asked.row, asked.edits, changes))
    except RatherThanError as error:
        return markup.problem(error), False
    title = "As it stands"
    if changes:
        title = f"With {text.count(len(changes), 'change')}, the model says"
    values, labels = loaded.values(asked.row, asked.edits), loaded.explainer.labels
    return box(
        "",
        markup.gauge(given, about, title),
        markup.followed(trial.follows, values, labels),
        markup.forbidden(trial.broken, asked.rules) if changes else "",
        markup.outside_table(changes, loaded),
    ), True


def fields(
    canvas: Canvas, asked: PageQuestion, loaded: TableAndModel, draft: Draft, shown: Iterable[str]
) -> str:
    """Set a field for each column shown. An effect shows what follows, until it is typed over."""
    values, explainer = loaded.values(asked.row, asked.edits), loaded.explainer
    columns = explainer.columns
    keys = {name: f"field_{index}" for index, name in enumerate(columns)}
    links = {rule.subject: rule for rule in explainer.rules.limiting if rule.kind == "links"}
    follows = {}
    if loaded.has_followers:
        with suppress(RatherThanError):  # the verdict above says why
            follows = loaded.trial(asked.row, asked.edits, draft.values).follows
    drawn = []
    for name in shown:
        if name in links:
            entry = _linked_field(links[name], follows.get(name, values[name]))
        else:
            now = {**values, **follows, **draft.values}[name]
            entry = _field(canvas, keys[name], columns[name], values[name], now, draft)
        style = "edited" if name in draft.values else "following" if name in follows else ""
        drawn.append(labelled(explainer.labels[name], entry, style, key=f"label_{keys[name]}"))
    problem = markup.problem(draft.problem) if draft.problem else ""
    return box("fields", *drawn, key="fields") + problem


def _linked_field(link: Rule, value: Any) -> str:
    shown = rounded_text(value, "")
    return tag("input", "", value=shown, disabled=True, title=f"By your rules, {link}.")


def _field(canvas: Canvas, key: str, column: Column, own: Any, value: Any, draft: Draft) -> str:
    blank = value_text(None)

    def put(new: Any) -> None:
        draft.put(column.name, own, new)

    def typed(read: Callable[[str], Any]) -> Callable[[str], None]:
        def take(written: str) -> None:
            try:
                put(read(written.strip()) if written.strip() else None)
            except (DataError, QuestionError) as error:
                draft.problem = str(error)

        return take

    if isinstance(column, Categories):
        if column.size > MOST_OPTIONS:
            named = typed(lambda written: match(written, column.values, f"{column.name} value"))
            return canvas.entry(key, "" if value is None else str(value), named, placeholder=blank)
        options = dict.fromkeys([*([None] if own is None else []), *column.values, own, value])
        return canvas.select(key, {option: value_text(option) for option in options}, value, put)
    if isinstance(column, Numbers) and not _meets_infinity(column, own, value):
        decimals = max(column.decimals, 0)
        is_rounded = column.has_even_steps and (value is None or round(value, decimals) == value)

        def read(written: str) -> Any:
            return column.read(round(float(written), decimals) if is_rounded else float(written))

        shown = "" if value is None else f"{value:.{decimals}f}" if is_rounded else str(value)
        step = f"{10.0**-decimals:.{decimals}f}" if is_rounded else "any"
        return canvas.entry(key, shown, typed(read), type="number", step=step, placeholder=blank)
    as_text = typed(partial(value_fields.read_text, column))
    return canvas.entry(key, value_fields.written(value), as_text, placeholder=blank)


def _meets_infinity(column: Numbers, *values: Any) -> bool:
    ends = column.value(0), column.value(column.size - 1)
    return any(map(value_fields.is_infinite, (*values, *ends)))

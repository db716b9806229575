"""The question on the page, and its form in a link."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ratherthan import Band, Explainer, QuestionError, Rules
from ratherthan.tables import Categories, Column
from ratherthan_dashboard.work import rules_link
from ratherthan_datasets import EXAMPLES

PARAMETERS = ("example", "model", "row", "threshold", "foil", "rules", "changes")
EDIT_PREFIX = "set."
# Of several foils, the second is "foil.2", and so on.
FOIL_PREFIX = "foil."
# In place of an example. The model is then a digest of the visitor's files and settings.
OWN = "own"
# The switch. A link without it has the arrows that its rules state, as every released link does.
FLOW, ALONE = "flow", "alone"
# Seconds that a search may take once the visitor has asked for longer.
LONG_BUDGET = 60.0

INFINITIES = (math.inf, -math.inf)

Edits = tuple[tuple[str, Any], ...]
# Where the label turns: at a probability, at a line on a score, or where the model or rules say.
Threshold = float | Band | None


@dataclass(frozen=True, slots=True)
class PageQuestion:
    """Why does `model` give `row`, after `edits`, its label rather than `foil`?

    `example` and `model` are keys. `edits` are the visitor's own values for the row, and
    `changed_rules` is None for the rules that the table comes with. `changes` is FLOW to take up
    an example's illustration, or ALONE to leave the rules' own arrows aside.
    """

    example: str
    model: str
    row: int
    foil: Any = None
    edits: Edits = ()
    threshold: Threshold = None
    changed_rules: Rules | None = None
    changes: str | None = None

    @property
    def rule_sets(self) -> dict[str, Rules]:
        """The sets of rules that the table comes with, by title."""
        return {} if self.example == OWN else EXAMPLES[self.example].rule_sets

    @property
    def own_rules(self) -> Rules:
        """The first of those, or no rules."""
        return next(iter(self.rule_sets.values()), Rules())

    @property
    def rules(self) -> Rules:
        """The rules that are stated for the table, whatever the switch says."""
        return self.changed_rules or self.own_rules

    @property
    def illustration(self) -> tuple[tuple[str, str], ...]:
        """The example's own arrows, unless the rules say themselves what follows what."""
        if self.example == OWN or self.rules.causes or self.rules.links:
            return ()
        return EXAMPLES[self.example].arrows

    @property
    def is_illustrated(self) -> bool:
        """Whether changes flow along the `illustration`."""
        return self.changes == FLOW and bool(self.illustration)

    @property
    def drawn_rules(self) -> Rules:
        """The rules as the Rules page shows them: with the illustration, while it is on."""
        return self.rules.with_arrows(self.illustration) if self.is_illustrated else self.rules

    @property
    def rules_in_force(self) -> Rules:
        """The rules that the answer obeys."""
        return self.rules.with_arrows(()) if self.changes == ALONE else self.drawn_rules

    @property
    def table_key(self) -> str:
        """Tells apart the widgets of different tables."""
        return self.model if self.example == OWN else self.example

    def link(self) -> dict[str, str]:
        """Return the query parameters that reopen this question."""
        link = {"example": self.example, "model": self.model, "row": str(self.row)}
        if self.threshold is not None:
            link["threshold"] = str(self.threshold)
        for number, label in enumerate(labels_in(self.foil), 1):
            link[f"{FOIL_PREFIX}{number}" if number > 1 else "foil"] = str(label)
        link |= {EDIT_PREFIX + column: str(value) for column, value in self.edits}
        if self.changed_rules is not None:
            link["rules"] = rules_link.pack(self.changed_rules, self.own_rules)
        if self.changes is not None:
            link["changes"] = self.changes
        return link

    def under(self, rules: Rules | None) -> "PageQuestion":
        """Ask the same under other rules, or with None the table's own, whose labels stay."""
        own = self.own_rules
        if rules and self.example != OWN:
            rules = EXAMPLES[self.example].rewording.rules(rules)
        rules = rules_link.labelled(rules or own, own.labels)
        return replace(self, changed_rules=None if rules == own else rules)

    def redrawn(self, rules: Rules) -> "PageQuestion":
        """Ask the same under other `drawn_rules`. An illustration that is edited becomes stated."""
        if self.is_illustrated and {*rules.arrows} == {*self.illustration} and not rules.links:
            return self.under(rules.with_arrows(()))
        is_first = not self.drawn_rules.causes
        return replace(self, changes=None if is_first or not rules.causes else self.changes).under(
            rules
        )

    def flowing(self, flows: bool) -> "PageQuestion":
        """Ask the same with changes that flow along the graph, or columns that change alone."""
        if self.rules.causes:
            return replace(self, changes=None if flows else ALONE)
        return replace(self, changes=FLOW if flows and self.illustration else None)

    def about(self, row: int) -> "PageQuestion":
        """Ask the same of another row, as it stands in the table."""
        return replace(self, row=row, edits=())


def opening(example: str | None = None, model: str | None = None) -> PageQuestion:
    """Return the question that an example opens on.

    Raises
    ------
    QuestionError
        If there is no such example or model.
    """
    name = next(iter(EXAMPLES)) if example is None else match(example, EXAMPLES, "example")
    models = models_of(name)
    key = next(iter(models)) if model is None else match(model, models, "model")
    return PageQuestion(name, key, EXAMPLES[name].first_row)


def labels_in(foil: Any) -> tuple[Any, ...]:
    """List the labels that a foil names."""
    return foil if isinstance(foil, tuple) else () if foil is None else (foil,)


def foil_of(labels: Iterable[Any], less: Any = None) -> Any:
    """Make a foil of some labels, without the one that a row has already."""
    kept = tuple(dict.fromkeys(label for label in labels if label != less))
    return kept if len(kept) > 1 else next(iter(kept), None)


def is_example(table_key: str) -> bool:
    """Say whether a table is one of the examples, and not a visitor's."""
    return table_key in EXAMPLES


def models_of(example: str) -> Mapping[str, str]:
    """Return the title of each of an example's models, by its key."""
    return EXAMPLES[example].models


def page_part(link: Mapping[str, str]) -> dict[str, str]:
    """Return the parameters of a link that are a page's own, and not the question's."""
    return {
        key: value
        for key, value in link.items()
        if key not in PARAMETERS and not key.startswith((EDIT_PREFIX, FOIL_PREFIX))
    }


def with_rules_of(question: PageQuestion, link: Mapping[str, str]) -> dict[str, str]:
    """Return a link with a question's rules in place of its own."""
    rules = {key: value for key, value in question.link().items() if key == "rules"}
    return {key: value for key, value in link.items() if key != "rules"} | rules


def settings_in(link: Mapping[str, str], start: PageQuestion) -> PageQuestion:
    """Read a link's threshold, rules and switch, which are needed to make its explainer.

    Raises
    ------
    RatherThanError
        If one cannot be read.
    """
    rules = None
    if "rules" in link:
        rules = rules_link.unpack(link["rules"], start.own_rules, start.rules)
    return replace(start, threshold=threshold_in(link), changes=changes_in(link)).under(rules)


def changes_in(link: Mapping[str, str]) -> str | None:
    """Read a link's switch, or refuse it."""
    if link.get("changes") not in (None, FLOW, ALONE):
        raise QuestionError(f"Changes are {FLOW!r} or {ALONE!r}, not {link['changes']!r}.")
    return link.get("changes")


def threshold_in(link: Mapping[str, str], key: str = "threshold") -> Threshold:
    """Read one of a link's thresholds.

    Raises
    ------
    QuestionError
        If it is neither a number nor a line.
    """
    try:
        return Band.read(link[key]) or float(link[key]) if key in link else None
    except ValueError:
        raise QuestionError(f"A threshold is a number, not {link[key]!r}.") from None


def follow(
    link: Mapping[str, str],
    start: PageQuestion,
    explainer: Explainer,
    row_values: Callable[[int], Mapping[str, Any]],
) -> PageQuestion:
    """Read the row, foil and edits of a link whose example and model gave `start`.

    Raises
    ------
    RatherThanError
        If the link names something that the table or the model lacks.
    """
    try:
        row = int(link.get("row", start.row))
    except ValueError:
        raise QuestionError(f"A row is a whole number, not {link['row']!r}.") from None
    columns, own = explainer.columns, row_values(row)
    edits = {}
    for key, written in link.items():
        if key.startswith(EDIT_PREFIX):
            column = columns[match(key.removeprefix(EDIT_PREFIX), columns, "column")]
            if isinstance(column, Categories) and column.name in explainer.rules.ranges:
                # A range limits the changes to a row, and not the row itself.
                column = explainer.full_domain(column.name)
            value = _read(column, written)
            if value in INFINITIES and not explainer.inputs[column.key].isin(INFINITIES).any():
                raise QuestionError(f"{column.name!r} holds finite numbers, not {written!r}.")
            if value != own[column.name]:
                edits[column.name] = value
    named = (link[key] for key in link if key == "foil" or key.startswith(FOIL_PREFIX))
    foil = foil_of(match(written, explainer.classes, "outcome") for written in named)
    return replace(start, row=row, foil=foil, edits=tuple(sorted(edits.items())))


def _read(column: Column, written: str) -> Any:
    if isinstance(column, Categories):
        return match(written, column.values, f"{column.name} value")
    return column.read(written)


def match(written: str, options: Iterable[Any], noun: str) -> Any:
    """Return the option that a link names, or refuse it."""
    for option in options:
        if str(option) == written:
            return option
    raise QuestionError(f"There is no {noun} {written!r}.")

"""What comparing two models returns. All text is plain: escape it before showing it as markup."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ratherthan import exports
from ratherthan.outcomes import Outcomes
from ratherthan.questions.compare.side_by_side import (
    NOT_COMPARED,
    Names,
    SideBySide,
    breach_sentence,
    cause_sections,
    causes_assurance,
    named,
    paragraphs,
    section,
    setting,
)
from ratherthan.questions.why.answer import Answer
from ratherthan.questions.why.contrast import Interval
from ratherthan.tables.codes import Special
from ratherthan.wording import (
    as_sentence,
    column_name,
    column_text,
    counted,
    is_date,
    listed,
    quoted_value_text,
    short_value_text,
    value_text,
)

STRETCHES_SHOWN = 3

MODEL_NAMES: Names = ("the first model", "the second model")


@dataclass(frozen=True, slots=True)
class DecidingRule:
    """Values of a row that are proved to force `outcome`, whatever the other columns hold.

    `minimal` says that each of them is proved to be needed.
    """

    outcome: Any
    values: Mapping[str, Any]
    labels: Mapping[str, str]
    minimal: bool
    outcomes: Outcomes = field(default_factory=Outcomes, repr=False)
    special: Special = field(default_factory=Special, repr=False)

    @property
    def conditions(self) -> tuple[str, ...]:
        """Each value as in "Loan term = 36 months"."""
        return tuple(setting(self.labels, self.values))

    def sentence(self, name: str = "the model") -> str:
        outcome = self.outcomes.text(self.outcome)
        if not self.values:
            return as_sentence(f"{name} says {outcome}, whatever the values")
        settings = [
            f"{column_text(column, self.labels[column], value)} at "
            f"{quoted_value_text(value, self.labels[column])}"
            for column, value in self.values.items()
        ]
        return f"With {listed(settings)}, {name} says {outcome}, whatever the other values."

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        proof = "Proved enough. Not every value is proved needed, so a shorter rule may exist."
        proof = "Proved: these values are enough, and each is needed." if self.minimal else proof
        return f"{proof} {self.special.sentence()}".rstrip()

    def to_dict(self) -> dict[str, Any]:
        described = {"outcome": self.outcome, "values": self.values, "minimal": self.minimal}
        return dict(exports.json_ready(described))

    def to_frame(self) -> pd.DataFrame:
        """Return one line a value."""
        lines = [[column, self.labels[column], value] for column, value in self.values.items()]
        return exports.frame(lines, ["column", "label", "actual"]).set_index("column")

    def __str__(self) -> str:
        return f"{self.sentence()} {self.assurance()}"

    def _repr_html_(self) -> str:
        return exports.paragraph_html(str(self))


@dataclass(frozen=True, slots=True)
class Curve:
    """One model's view of an outcome along one column, the others keeping the row's values.

    `gives` says at which `values` it is the label, and `accepted` gathers those into intervals
    or categories. Unless `exact`, the label may also turn between two of the values. A
    model that gives `scores` has those in place of `probabilities`, and its line as `cut_off`.
    """

    actual: Any
    is_numeric: bool
    values: tuple[Any, ...]
    probabilities: tuple[float, ...] | None
    gives: tuple[bool, ...]
    cut_off: float | None
    accepted: tuple[Any, ...]
    exact: bool
    scores: tuple[float, ...] | None = None

    @property
    def crossings(self) -> tuple[float, ...]:
        """The last numbers that give the outcome, wherever the label turns."""
        ends = (end for run in self._inner_ends() for end in run if end is not None)
        return tuple(dict.fromkeys(ends))

    def agrees_with(self, other: "Curve") -> bool:
        """Say whether both give the outcome at the same values, though their domains may differ."""
        if self.is_numeric and other.is_numeric:
            return self._inner_ends() == other._inner_ends()
        theirs = dict(zip(other.values, other.gives, strict=True))
        own = zip(self.values, self.gives, strict=True)
        return all(theirs.get(value, gives) == gives for value, gives in own)

    def _inner_ends(self) -> list[tuple[float | None, float | None]]:
        return [
            (None if run.from_least else run.low, None if run.to_greatest else run.high)
            for run in (self.accepted if self.is_numeric else ())
        ]


@dataclass(frozen=True, slots=True)
class CurvePair:
    """Both models' curves for one column; None where a model does not read it."""

    column: str
    label: str
    outcome: Any
    this: Curve | None
    other: Curve | None
    outcomes: Outcomes = field(default_factory=Outcomes, repr=False)

    @property
    def name(self) -> str:
        """The label, less the unit that a number's text carries."""
        curve = self.this or self.other
        return column_name(self.label, curve.values[0] if curve else None)

    @property
    def telling(self) -> int:
        """0 if the models turn alike; else 1, and one more for each that turns along it."""
        curves = [curve for curve in (self.this, self.other) if curve]
        if len(curves) == 2 and curves[0].agrees_with(curves[1]):
            return 0
        return 1 + sum(len(set(curve.gives)) > 1 for curve in curves)

    @property
    def wordiness(self) -> int:
        """How many categories and ends of ranges the sentence has to name."""
        turning = (c for c in (self.this, self.other) if c and not all(c.gives))
        return sum(len(c.crossings if c.is_numeric else c.accepted) for c in turning)

    def sentence(self, names: Names = MODEL_NAMES) -> str:
        """Say where each model gives the outcome."""
        readers = [(n, c) for n, c in zip(names, (self.this, self.other), strict=True) if c]
        (name, curve), *others = readers
        column, outcome = (
            column_text(self.column, self.label, curve.values[0]),
            self.outcomes.text(self.outcome),
        )
        opening, where = f"Changing only {column},", _where(curve, self.label)
        if not others:
            stranger = names[1] if self.this else names[0]
            return f"{opening} {name} says {outcome} {where}; {stranger} does not read it."
        if not self.telling:
            return f"{opening} both models say {outcome} {where}."
        elsewhere = _where(others[0][1], self.label)
        return f"{opening} {name} says {outcome} {where}; {names[1]}, {elsewhere}."


@dataclass(frozen=True, slots=True, repr=False)
class ModelComparison(SideBySide):
    """Why `fact` from one model but `surrogate` from another. `exact`: both answers are."""

    answer: Answer
    other_answer: Answer
    rule: DecidingRule
    other_rule: DecidingRule
    curves: tuple[CurvePair, ...]

    @property
    def columns_only_this(self) -> tuple[str, ...]:
        return tuple(c for c in self.this.values if self.this.reads(c) and not self.other.reads(c))

    @property
    def columns_only_other(self) -> tuple[str, ...]:
        return tuple(c for c in self.other.values if self.other.reads(c) and not self.this.reads(c))

    def tier_lines(self) -> list[tuple[str, ...]]:
        return tier_lines(self)

    def question(self, names: Names = MODEL_NAMES) -> str:
        fact, surrogate = self.outcomes.text(self.fact), self.outcomes.text(self.surrogate)
        if self.same_outcome:
            label = self.outcomes.text(self.this.verdict.label)
            return f"Why do both {names[0]} and {names[1]} say {label}?"
        return f"Why does {names[0]} say {fact} but {names[1]} {surrogate}?"

    def headline(self, names: Names = MODEL_NAMES) -> str:
        """Give both verdicts, and the most telling way in which the models differ here."""
        fact, surrogate = self.outcomes.text(self.fact), self.outcomes.text(self.surrogate)
        verdicts = as_sentence(f"{names[0]} says {fact}, and {names[1]} says {surrogate}")
        if self.same_outcome and fact == surrogate:
            verdicts = f"Both models say {fact}."
        if self.status == "entity_forbidden":
            rows = f"{names[0]}'s row", f"{names[1]}'s row"
            return f"{verdicts} {breach_sentence(self, rows)}"
        if self.differences:
            verdicts += f" Their rows differ in {named(self, list(self.differences))}."
        if self.status == "no_difference":
            return f"{verdicts} They have the same causes and the same deciding rule here."
        if self.curves and self.curves[0].telling:
            return f"{verdicts} {self.curves[0].sentence(names)}"
        for name, causes in zip(names, (self.only_this, self.only_other), strict=True):
            if causes:
                return f"{verdicts} Only for {name} is there a cause in {named(self, causes[0])}."
        return verdicts

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        if self.status == "entity_forbidden":
            return NOT_COMPARED
        return (
            f"{causes_assurance(self)} Checked on both models. {self.special.sentence()}".rstrip()
        )

    def summary(self, names: Names = MODEL_NAMES) -> str:
        """Write the whole comparison, as `print` does."""
        unshared = zip(names, (self.columns_only_this, self.columns_only_other), strict=True)
        rules = zip(names, (self.rule, self.other_rule), strict=True)
        return paragraphs(
            [
                [self.question(names), self.headline(names), self.assurance()],
                [f"Only {name} reads {named(self, only)}." for name, only in unshared if only],
                section("Where does each turn?", (pair.sentence(names) for pair in self.curves)),
                section(
                    "Which values settle it?",
                    (f"{rule.sentence(name)} {rule.assurance()}" for name, rule in rules),
                ),
                section(
                    f"How responsible is each value? (for {names[0]}; for {names[1]})",
                    (f"{name}: {first}; {second}" for name, first, second in tier_lines(self)),
                ),
                *cause_sections(self, names),
            ]
        )

    def to_frame(self) -> pd.DataFrame:
        """Return one line a column, with each model's value and scores where it reads it."""
        fields = ("actual", "needed", "x_resp", "x_resp_at_most", "resp")
        both = [answer.scores or {} for answer in (self.answer, self.other_answer)]
        lines = [
            [column, self.labels[column]]
            + [getattr(scores.get(column), name, None) for scores in both for name in fields]
            for column in {**self.this.values, **self.other.values}
        ]
        others = ["other", *(f"other_{name}" for name in fields[1:])]
        return exports.frame(lines, ["column", "label", *fields, *others]).set_index("column")

    def _particulars(self) -> dict[str, Any]:
        return {
            "to_surrogate": [],
            "to_fact": [],
            "responsibility": {},
            "rule": self.rule.values,
            "other_rule": self.other_rule.values,
            "rule_minimal": self.rule.minimal,
            "other_rule_minimal": self.other_rule.minimal,
            "columns_only_this": self.columns_only_this,
            "columns_only_other": self.columns_only_other,
            "curves": [exports.json_ready(c) | {"sentence": c.sentence()} for c in self.curves],
            "answer": self.answer.to_dict(),
            "other_answer": self.other_answer.to_dict(),
        }

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        paragraphs = (self.question(), self.headline(), self.assurance())
        table = exports.table_html(("Column", "First model", "Second model"), tier_lines(self))
        rules = map(DecidingRule.sentence, (self.rule, self.other_rule), MODEL_NAMES)
        return table.join(
            "".join(map(exports.paragraph_html, part)) for part in (paragraphs, rules)
        )


def _where(curve: Curve, label: str) -> str:
    tried = "" if curve.exact else " tried"
    if all(curve.gives):
        return f"at every value{tried}"
    if not any(curve.gives):
        return f"at no value{tried}"
    if curve.is_numeric:
        texts = [_stretch(run, label) for run in curve.accepted]
    else:
        texts = [quoted_value_text(value, label) for value in curve.accepted]
        texts[0] = f"at {texts[0]}"
    if len(texts) > STRETCHES_SHOWN:
        rest = len(texts) - STRETCHES_SHOWN + 1
        more = (
            f"in {counted(rest, 'other range')}"
            if curve.is_numeric
            else counted(rest, "other value")
        )
        texts[STRETCHES_SHOWN - 1 :] = [more]
    return listed(texts, "or") + ("" if curve.exact else ", among the values tried")


def _stretch(run: Interval, label: str) -> str:
    high = value_text(run.high, label)
    if run.low == run.high:
        return f"at {high}"
    if run.from_least:
        return f"up to {high}"
    if run.to_greatest:
        return f"from {value_text(run.low, label)} {'on' if is_date(run.low) else 'up'}"
    return f"from {short_value_text(run.low, label)} to {high}"


def tier_lines(models: ModelComparison) -> list[tuple[str, ...]]:
    """Name each of either model's main reasons, and say how responsible each model finds it."""
    answers = (models.answer, models.other_answer)
    reasons = {score.column: score.name for answer in answers for score in answer.reasons}
    both = [answer.scores or {} for answer in answers]
    return [
        (name, *(scores[column].tier_text if column in scores else "not read" for scores in both))
        for column, name in reasons.items()
    ]

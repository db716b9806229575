"""What questions return. Values are built-in types in the user's own units; empty is None.

All text is plain, and holds the user's own names and values: escape it before showing it as markup.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from ratherthan import exports
from ratherthan.questions.why import rule_sentences, sentences
from ratherthan.questions.why.tiers import Tiered, tier_text
from ratherthan.rules import Rule
from ratherthan.wording import column_name, counted, rounded_text, value_text

Certainty = Literal["proved", "partly proved", "best found", "nothing found"]
Status = Literal["ok", "foil_true", "entity_forbidden", "no_counterfactual", "undecided"]

# A contrast is broad when its breadth is at least this share of the broadest one's.
BROAD = 0.5
MOST_REASONS = 4
SEARCHES = {
    "trees": "Tree search, which reads the model's own splits",
    "additive": "Additive search, which reads the model's own weights",
    "opaque": "Opaque search, which only asks the model for predictions",
}


@dataclass(frozen=True, slots=True)
class Interval:
    """Numbers or dates from `low` to `high`, and whether each is the end of the column's domain."""

    low: Any
    high: Any
    from_least: bool
    to_greatest: bool


@dataclass(frozen=True, slots=True)
class Pair:
    """One column of a contrast. `also` holds `instead` and the other values that work.

    Where the ends of `also` are long to write, sentences give `shown`, which lies just inside it.
    """

    column: str
    label: str
    actual: Any
    instead: Any
    also: Interval | tuple[Any, ...]
    protected: bool = False
    shown: Interval | None = None

    @property
    def name(self) -> str:
        """The label, less the unit that the texts of its values carry."""
        return column_name(self.label, self.instead)

    @property
    def actual_text(self) -> str:
        return value_text(self.actual, self.label)

    @property
    def instead_text(self) -> str:
        return value_text(self.instead, self.label)

    @property
    def range_text(self) -> str:
        """The values that work, as in "21 months or less" and "rent, own or two other values"."""
        return sentences.range_text(self)

    def __str__(self) -> str:
        return f"{self.name}: {self.actual_text} -> {self.range_text}"


@dataclass(frozen=True, slots=True)
class Linked:
    """A column that a link recomputes, when a contrast's columns take their `instead` values."""

    column: str
    label: str
    actual: Any
    instead: Any

    @property
    def name(self) -> str:
        return column_name(self.label, self.instead)

    @property
    def actual_text(self) -> str:
        return value_text(self.actual, self.label)

    @property
    def instead_text(self) -> str:
        return rounded_text(self.instead, self.label)

    def __str__(self) -> str:
        return f"{self.name} follows: {self.actual_text} -> {self.instead_text}"


@dataclass(frozen=True, slots=True, repr=False)
class Contrast:
    """Changes that together give `outcome`, as does every combination of their `also` values.

    `unlike` names columns whose values after the change no real row comes near to sharing.
    `minimal` says that no subset of the columns works, with any values.
    `breadth` multiplies together the weight of each column's `also` values.
    When no foil was sought, `away_from` is the row's own label: the `also` values are then only
    known to leave it, and may give labels other than `outcome`.
    """

    pairs: tuple[Pair, ...]
    outcome: Any
    effort: float
    unlike: tuple[str, ...]
    minimal: bool
    breadth: float = 1.0
    away_from: Any = None
    follows: tuple[Linked, ...] = ()

    @property
    def actual(self) -> dict[str, Any]:
        return {pair.column: pair.actual for pair in self.pairs}

    @property
    def instead(self) -> dict[str, Any]:
        return {pair.column: pair.instead for pair in self.pairs}

    @property
    def applied(self) -> dict[str, Any]:
        """Every value that the changed row has anew: `instead`, and what follows from it."""
        return self.instead | {linked.column: linked.instead for linked in self.follows}

    @property
    def unusual(self) -> bool:
        """Whether the changed row is unlike every real one."""
        return bool(self.unlike)

    @property
    def effort_text(self) -> str:
        return "under 0.01" if self.effort < 0.005 else f"{self.effort:.2f}"

    @property
    def caveats(self) -> str:
        """A few words of warning for a list of contrasts; empty if none is due."""
        notes = {
            "protected": any(pair.protected for pair in self.pairs),
            "unusual": self.unusual,
            "not proved minimal": not self.minimal,
        }
        return ", ".join(note for note, due in notes.items() if due)

    def sentence(self) -> str:
        """Say what the model would have said, had the values been different."""
        return sentences.contrast_sentence(self)

    def unlike_sentence(self, labels: Mapping[str, str] | None = None) -> str:
        """Say what is unusual; empty if nothing is. Pass `Explainer.labels` for other columns."""
        return sentences.unlike_sentence(self, labels or {})

    def to_dict(self) -> dict[str, Any]:
        return exports.contrast_dict(self)

    def to_frame(self) -> pd.DataFrame:
        return exports.contrasts_frame([self])

    def __str__(self) -> str:
        return self.sentence()

    def __repr__(self) -> str:
        return f"<Contrast {' + '.join(map(str, self.pairs))}>"

    def _repr_html_(self) -> str:
        return exports.paragraph_html(self.sentence()) + exports.contrasts_html([self])


@dataclass(frozen=True, slots=True)
class Witness:
    """After `contingency` the foil is still missed; then changing the column to `value` hits."""

    contingency: Mapping[str, Any]
    value: Any


@dataclass(frozen=True, slots=True, repr=False)
class Score(Tiered):
    """How responsible one value is: what witnesses show, and what could not be ruled out.

    `witness` shows `x_resp`, and `resp_witness` shows `resp`. They differ only where the
    smallest contingency is tipped by weightless values alone. A column that a rule fixes or
    links is `held_by` that rule, and scores 0.
    """

    column: str
    label: str
    actual: Any
    x_resp: float
    x_resp_at_most: float
    resp: float
    resp_at_most: float
    counter: float
    needed: bool
    witness: Witness | None
    resp_witness: Witness | None
    protected: bool = False
    held_by: Rule | None = None

    @property
    def name(self) -> str:
        """The label, less the unit that `actual_text` carries."""
        return column_name(self.label, self.actual)

    @property
    def actual_text(self) -> str:
        return value_text(self.actual, self.label)

    @property
    def tier_text(self) -> str:
        return "held by a rule" if self.held_by else tier_text(self)

    @property
    def resp_text(self) -> str:
        return sentences.resp_text(self)

    @property
    def standing(self) -> str:
        """A needed column's tier, or "not needed": any other's tier could only flatter it."""
        return self.tier_text if self.needed or self.held_by else "not needed"

    def sentence(self, labels: Mapping[str, str] | None = None) -> str:
        """Tell the witness, or else the bound. Pass `Explainer.labels` to name other columns."""
        return sentences.score_sentence(self, labels or {})

    def to_dict(self) -> dict[str, Any]:
        return exports.score_dict(self)

    def to_frame(self) -> pd.DataFrame:
        return exports.scores_frame([self])

    def __str__(self) -> str:
        return self.sentence()

    def __repr__(self) -> str:
        return f"<Score {self.column}: {self.tier_text}, Resp {sentences.resp_text(self)}>"

    def _repr_html_(self) -> str:
        return exports.paragraph_html(self.sentence()) + exports.scores_html([self])


@dataclass(frozen=True, slots=True)
class Method:
    """Which search runs, and for the opaque one why, as in "the inside of SVC cannot be read"."""

    name: Literal["trees", "additive", "opaque"]
    reason: str | None = None

    def describe(self) -> str:
        """Say which search runs, and why."""
        return SEARCHES[self.name] + (f": {self.reason}" if self.reason else "")


@dataclass(frozen=True, slots=True)
class Verdict:
    """The model's decision. `cut_off` applies to the second of two classes' probability."""

    label: Any
    probabilities: Mapping[Any, float] | None
    cut_off: float | None

    def to_dict(self) -> dict[str, Any]:
        return dict(exports.json_ready(self))

    def to_frame(self) -> pd.DataFrame:
        """Return one line a class: its probability, if known, and whether it is the decision."""
        known = self.probabilities or {}
        lines = [(label, known.get(label), label == self.label) for label in known or [self.label]]
        return pd.DataFrame(lines, columns=["label", "probability", "chosen"]).set_index("label")

    def __str__(self) -> str:
        return sentences.verdict_sentence(self)

    def _repr_html_(self) -> str:
        return exports.paragraph_html(str(self))


@dataclass(frozen=True, slots=True)
class Doubt:
    """What the table's own `rows` say about an answer that has no contrast.

    With "no_row", none of them gets the foil. With "empty_cells", one gets it only because the
    `columns` are empty, and no search empties a cell.
    """

    kind: Literal["no_row", "empty_cells"]
    rows: int
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, repr=False)
class Answer:
    """Why `fact` rather than `foil`; a foil of None means any other label.

    Every contrast of up to `proved_to` changes is accounted for. `contrasts` come by size,
    then effort, and `scores` in the model's column order; only `why` has scores.
    `broken` names the rules that forbid the row itself. Where the rules leave no counterfactual,
    dropping all those of any one entry of `relax` would open one.
    """

    status: Status
    fact: Any
    foil: Any
    exact: bool
    max_changes: int
    proved_to: int
    out_of_time: bool
    contrasts: tuple[Contrast, ...]
    scores: Mapping[str, Score] | None
    method: Method
    under_rules: bool = False
    broken: tuple[Rule, ...] = ()
    relax: tuple[tuple[Rule, ...], ...] = ()
    doubt: Doubt | None = None

    def __post_init__(self) -> None:
        # A contrast is worded on its own, so it must know when its ranges promise no one label.
        if self.foil is None:
            marked = tuple(replace(contrast, away_from=self.fact) for contrast in self.contrasts)
            object.__setattr__(self, "contrasts", marked)

    @property
    def best(self) -> int:
        """The place of the headline: the first contrast of the fewest changes that is broad."""
        sizes = [len(contrast.pairs) for contrast in self.contrasts]
        return next(iter(_broad(self.contrasts[: sizes.count(min(sizes, default=0))])), 0)

    @property
    def reasons(self) -> tuple[Score, ...]:
        """The headline's columns, and the most responsible others that have a broad contrast.

        Being needed is not enough: among dozens of contrasts, even noise completes a narrow one.
        """
        if not self.contrasts:
            return ()
        broad = {pair.column for at in _broad(self.contrasts) for pair in self.contrasts[at].pairs}
        chosen = set(self.contrasts[self.best].instead)
        for score in self.needed:
            if score.column in broad and len(chosen) < MOST_REASONS:
                chosen.add(score.column)
        return tuple(score for score in self.needed if score.column in chosen)

    @property
    def needed(self) -> tuple[Score, ...]:
        """The needed columns' scores, by tier and then by Resp, which only compares within one."""
        needed = (score for score in (self.scores or {}).values() if score.needed)
        return tuple(sorted(needed, key=lambda score: (-score.x_resp, -score.resp)))

    @property
    def protected(self) -> tuple[Score, ...]:
        """The scores of the protected columns that are needed; those that decide alone first."""
        return tuple(score for score in self.needed if score.protected)

    @property
    def labels(self) -> dict[str, str]:
        """The label of each column that has a score."""
        return {column: score.label for column, score in (self.scores or {}).items()}

    @property
    def certainty(self) -> Certainty:
        """How far the answer is proved. Partly means that at least no contrast is smaller."""
        if self.status == "undecided":
            return "nothing found"
        if self.exact or self.status != "ok":
            return "proved"
        smallest = len(self.contrasts[0].pairs)
        return "partly proved" if smallest <= self.proved_to + 1 else "best found"

    def question(self) -> str:
        return sentences.question(self)

    def reasons_sentence(self) -> str:
        return sentences.reasons_sentence(self)

    def headline(self) -> str:
        """Answer in one sentence: the best contrast, or why there is none."""
        return sentences.headline(self)

    def protected_sentence(self) -> str:
        """Flag the protected columns that are needed; empty if none is."""
        return rule_sentences.protected_sentence(self)

    def assurance(self) -> str:
        """Say what is proved and what is left open."""
        return sentences.assurance(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the whole answer in JSON's own types."""
        return exports.answer_dict(self)

    def to_frame(self) -> pd.DataFrame:
        """Return the contrasts, one line a changed column."""
        return exports.contrasts_frame(self.contrasts)

    def scores_frame(self) -> pd.DataFrame:
        """Return every column's scores, in the model's column order."""
        return exports.scores_frame((self.scores or {}).values())

    def __str__(self) -> str:
        return sentences.summary(self, self.labels)

    def __repr__(self) -> str:
        found = counted(len(self.contrasts), "contrast")
        return f"<Answer {self.headline()} ({self.certainty}, {found})>"

    def _repr_html_(self) -> str:
        return exports.answer_html(self)


def _broad(contrasts: Sequence[Contrast]) -> list[int]:
    broadest = max((contrast.breadth for contrast in contrasts), default=0.0)
    return [at for at, contrast in enumerate(contrasts) if contrast.breadth >= BROAD * broadest]

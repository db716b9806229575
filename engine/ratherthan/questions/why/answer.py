"""What `why` and `smallest_change` return. No sentence claims more than the search proved.

Values are built-in types in the user's own units; empty is None. All text is plain, and holds the
user's own names and values: escape it before showing it as markup.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import pandas as pd

from ratherthan.exports import json_ready, paragraph_html
from ratherthan.outcomes import Outcomes
from ratherthan.questions.question import FalsePremise, Question
from ratherthan.questions.why.contrast import Contrast, Pair, contrasts_frame, contrasts_html
from ratherthan.questions.why.route import Route
from ratherthan.questions.why.score import Score, scores_frame, scores_html
from ratherthan.questions.why.selection import leading_ways, main_reasons
from ratherthan.rules import Rule
from ratherthan.search.interface import Method
from ratherthan.search.opaque.allowance import limit_text
from ratherthan.tables.codes import Special
from ratherthan.wording import (
    counted,
    listed,
    proved_text,
    rules_text,
)

Certainty = Literal["proved", "partly proved", "best found", "nothing found"]
Status = Literal["ok", "foil_true", "entity_forbidden", "no_counterfactual", "undecided"]

WAYS_SHOWN = 3
FEW_ROWS = 30


@dataclass(frozen=True, slots=True)
class Doubt:
    """What the table's own `rows` say about an answer that has no contrast.

    With "no_row", none of them gets the foil. With "empty_cells", one gets it only because the
    `columns` are empty, and no search empties a cell. With "codes", they hold codes or are empty.
    """

    kind: Literal["no_row", "empty_cells", "codes"]
    rows: int
    columns: tuple[str, ...] = ()

    def blanks_sentence(self, sought: str) -> str:
        """Say that empty cells or codes give the outcome that is `sought`."""
        if self.kind == "empty_cells":
            return (
                f"The model says {sought} once {listed(self.columns)} "
                f"{'are' if len(self.columns) > 1 else 'is'} empty, as in a row of the table, "
                "but emptying a cell is never offered as a change."
            )
        return (
            f"The model says {sought} with what a row of the table holds in "
            f"{listed(self.columns)}, but a code is never offered as a change."
        )


@dataclass(frozen=True, slots=True, repr=False)
class Answer:
    """Why `fact` rather than `foil`, and how far that is proved.

    Attributes
    ----------
    status
        "ok"; "foil_true" (the model already gives the foil); "entity_forbidden" (the row breaks a
        rule); "no_counterfactual" (proved that no change gives the foil); or "undecided" (nothing
        found, and that not proved).
    fact, foil
        The model's label and the one sought. With two classes the foil defaults to the other;
        otherwise None means any other, and a tuple any of its labels. For a model that gives scores
        they are a number and a `Band`.
    exact
        Everything up to `max_changes` is proved over the whole domain.
    max_changes, proved_to
        How deep the search went, and the size up to which no contrast is missing.
    out_of_time, method
        Whether the budget ran out, and the `Method` that answered.
    contrasts
        Each `Contrast`, by size and then effort.
    scores
        A `Score` for each column, in the model's order. Only `why` has them; otherwise None.
    broken
        The rules that forbid the row itself.
    relax
        Where the rules leave no way, dropping all those of any one entry would open one.
    doubt
        With no contrast, what the table says against that; otherwise None.
    given_graph, route
        Whether it rests on the rules' causal graph, and the headline's `Route` if something follows
        from it.
    outcomes
        The rules' `words(label)` for each label, and the `favourable` one.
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
    outcomes: Outcomes = field(default_factory=Outcomes)
    special: Special = field(default_factory=Special)
    given_graph: bool = False
    route: Route | None = None

    def __post_init__(self) -> None:
        # A contrast is worded on its own, so it must know when its ranges promise no one label.
        if self.foil is None:
            marked = tuple(replace(contrast, away_from=self.fact) for contrast in self.contrasts)
            object.__setattr__(self, "contrasts", marked)
        elif isinstance(self.foil, tuple) or self.outcomes.are_scores:
            marked = tuple(replace(contrast, within=self.foil) for contrast in self.contrasts)
            object.__setattr__(self, "contrasts", marked)

    @classmethod
    def unsearched(cls, question: Question, status: FalsePremise, max_changes: int | None) -> Self:
        """Answer a question whose premise is false. Without `max_changes` it has no scores."""
        return cls(
            status=status,
            fact=question.outcome,
            foil=question.foil,
            exact=True,
            max_changes=max_changes or 0,
            proved_to=0,
            out_of_time=False,
            contrasts=(),
            scores=None if max_changes is None else {},
            method=question.model.method,
            broken=question.broken,
            outcomes=question.model.outcomes,
        )

    @property
    def label(self) -> Any:
        """The row's label: the `fact`, or a score's side of the line."""
        return self.outcomes.label_of(self.fact)

    @property
    def best(self) -> int:
        """The place of the headline among the `contrasts`."""
        return next(iter(self.leading), 0)

    @property
    def leading(self) -> tuple[int, ...]:
        """The places of the few contrasts to show first, the headline's before the others."""
        return leading_ways(self.contrasts, self.scores or {}, self.reasons)

    @property
    def reasons(self) -> tuple[Score, ...]:
        """The needed values that count most against the foil, the most harmful first."""
        return main_reasons(self.needed)

    @property
    def needed(self) -> tuple[Score, ...]:
        """The needed columns' scores, by tier and then by Resp, which only compares within one."""
        needed = (score for score in (self.scores or {}).values() if score.needed)
        return tuple(sorted(needed, key=lambda score: (-score.x_resp, -score.resp)))

    @property
    def protected(self) -> tuple[Score, ...]:
        """The protected columns that decide alone, and then those that are main reasons."""
        protected = [score for score in self.needed if score.protected]
        reasons = self.reasons if protected else ()
        return tuple(score for score in protected if score.x_resp == 1 or score in reasons)

    @property
    def labels(self) -> dict[str, str]:
        """The label of each column that has a score."""
        return {column: score.label for column, score in (self.scores or {}).items()}

    @property
    def certainty(self) -> Certainty:
        """How sure it is: "proved", "partly proved", "best found" or "nothing found".

        Partly means that at least no contrast is smaller.
        """
        if self.status == "undecided":
            return "nothing found"
        if self.exact or self.status != "ok":
            return "proved"
        smallest = len(self.contrasts[0].pairs)
        return "partly proved" if smallest <= self.proved_to + 1 else "best found"

    def question(self) -> str:
        foil = "anything else" if self.foil is None else self.outcomes.text(self.foil)
        return f"Why {self.outcomes.text(self.fact)} rather than {foil}?"

    def reasons_sentence(self) -> str:
        reasons = [score.reason for score in self.reasons]
        if not reasons:
            return ""
        return f"Main {'reasons' if len(reasons) > 1 else 'reason'}: {'; '.join(reasons)}."

    def headline(self) -> str:
        """Answer in one sentence: the best contrast, or why there is none."""
        if self.status == "foil_true":
            return self.outcomes.already(self.fact)
        if self.status == "entity_forbidden":
            return f"This row itself breaks {rules_text(self.broken)}."
        if self.status == "no_counterfactual":
            change = "that the rules allow" if self.under_rules else "to this row"
            none = f"No change {change} would make the model say {sought(self)}."
            return f"{doubt_sentence(self)} {none} {relax_sentence(self)}".strip()
        if self.status == "undecided":
            none = f"The search found no change that makes the model say {sought(self)}."
            return f"{doubt_sentence(self)} {none}".strip()
        return self.contrasts[self.best].sentence()

    def protected_sentence(self) -> str:
        """Flag the protected columns that decide alone or are main reasons; empty if none does."""
        flagged = _flagged(self)
        alone = [each.name for each, is_alone in flagged if is_alone]
        others = [each.name for each, is_alone in flagged if not is_alone]
        said = []
        if alone:
            each = "is protected, yet changing it" if len(alone) == 1 else "are protected, yet each"
            said.append(f"{listed(alone)} {each} alone would alter the decision.")
        if others:
            each = "is protected, and" if len(others) == 1 else "are protected, and each"
            role = "a main reason" if self.scores else "part of this change"
            said.append(f"{listed(others)} {each} is {role}.")
        return " ".join(said)

    def assurance(self) -> str:
        """Say what is proved and what is left open, what that assumes, and the codes left out."""
        said = self._proof(), self.method.assumption(), self.special.sentence()
        return " ".join(filter(None, said))

    def _proof(self) -> str:
        if self.status == "foil_true":
            return "Checked on the model. There is nothing to contrast."
        if self.status == "entity_forbidden":
            return "Nothing was searched. Correct the row, or relax the rule."
        proved = proved_text(under_rules=self.under_rules, given_graph=self.given_graph)
        if self.status == "no_counterfactual":
            return f"{proved}: every combination of values within the columns' ranges is ruled out."
        if self.doubt and self.doubt.kind == "empty_cells":
            return "Nothing found: every change that leaves the cells filled is ruled out."
        if self.doubt and self.doubt.kind == "codes":
            return "Nothing found: every change that brings in no code is ruled out."
        if self.exact:
            return f"{proved}: {_what_is_proved(self)}. Checked on the model."
        limit = limit_text(self.method, out_of_time=self.out_of_time)
        depth = f"up to {counted(self.proved_to, 'column')}" if self.proved_to > 1 else "one column"
        if self.status == "undecided":
            opening = "Nothing found in time" if self.out_of_time else "Nothing found"
            known = f"no change to {depth} works" if self.proved_to else "nothing is ruled out"
            return f"{opening}: {known}. {limit}, so a way may still exist."
        if self.certainty == "best found":
            least = counted(self.proved_to + 1, "change")
            known = f" At least {least} are needed." if self.proved_to else ""
            return (
                f"Best found, and checked on the model.{known} {limit}, "
                "so a change to fewer columns may exist."
            )
        partly = "Partly proved, given the graph" if self.given_graph else "Partly proved"
        return f"{partly}: {_what_is_partly_proved(self, depth, limit)} Checked on the model."

    def to_dict(self) -> dict[str, Any]:
        """Return the whole answer in JSON's own types."""
        described = {
            "status": self.status,
            "fact": self.fact,
            "foil": self.foil,
            "exact": self.exact,
            "max_changes": self.max_changes,
            "proved_to": self.proved_to,
            "out_of_time": self.out_of_time,
            "method": self.method,
            "headline": self.headline(),
            "assurance": self.assurance(),
            "contrasts": [contrast.to_dict() for contrast in self.contrasts],
        }
        of_rules = {
            "broken": self.broken,
            "relax": self.relax,
            "doubt": self.doubt,
            "special": dict(self.special),
            "given_graph": self.given_graph,
            "route": self.route and self.route.to_dict(),
            "protected": [each.column for each, _ in _flagged(self)],
        }
        described |= {key: value for key, value in of_rules.items() if value}
        if self.scores is not None:
            described["reasons"] = [score.column for score in self.reasons]
            described["reason_texts"] = [score.reason for score in self.reasons]
            described["leading"] = self.leading
            described["scores"] = {name: score.to_dict() for name, score in self.scores.items()}
        return dict(json_ready(described))

    def to_frame(self) -> pd.DataFrame:
        """Return the contrasts, one line a changed column."""
        return contrasts_frame(self.contrasts)

    def scores_frame(self) -> pd.DataFrame:
        """Return every column's scores, in the model's column order."""
        return scores_frame((self.scores or {}).values())

    def __str__(self) -> str:
        return summary(self, self.labels)

    def __repr__(self) -> str:
        found = counted(len(self.contrasts), "contrast")
        return f"<Answer {self.headline()} ({self.certainty}, {found})>"

    def _repr_html_(self) -> str:
        return "".join(
            [
                paragraph_html(self.headline(), strong=True),
                paragraph_html(self.route.sentence()) if self.route else "",
                *map(paragraph_html, filter(None, [self.reasons_sentence()])),
                *map(paragraph_html, filter(None, [self.protected_sentence()])),
                paragraph_html(self.assurance()),
                contrasts_html(self.contrasts) if self.contrasts else "",
                scores_html(self.needed) if self.needed else "",
            ]
        )


def _flagged(answer: Answer) -> Sequence[tuple[Score | Pair, bool]]:
    """List the protected columns to flag, each with whether it decides alone."""
    if answer.scores is not None:
        return [(score, score.x_resp == 1) for score in answer.protected]
    ways = answer.contrasts
    return [(pair, len(way.pairs) == 1) for way in ways for pair in way.pairs if pair.protected]


def relax_sentence(answer: Answer) -> str:
    ways = [rules_text(way) for way in answer.relax]
    if len(ways) > WAYS_SHOWN:
        ways[WAYS_SHOWN - 1 :] = [f"any of {counted(len(ways) - WAYS_SHOWN + 1, 'other')}"]
    return f"There is a way if you relax {listed(ways, 'or')}." if ways else ""


def sought(answer: Answer) -> str:
    if answer.foil is None:
        return f"anything but {answer.outcomes.text(answer.fact)}"
    return answer.outcomes.text(answer.foil)


def doubt_sentence(answer: Answer) -> str:
    """Say what the table holds against an answer that has no contrast; empty if nothing."""
    doubt = answer.doubt
    if doubt is None:
        return ""
    if doubt.kind != "no_row":
        return doubt.blanks_sentence(sought(answer))
    if answer.outcomes.are_scores and doubt.rows >= FEW_ROWS:
        return f"No row of the table gets {sought(answer)}."  # a line can be drawn anywhere
    left_out = "a scaler or encoder that the model was trained with"
    if doubt.rows == 1:
        cause = "It has only one row, which gives its columns no range. Load more rows."
    elif doubt.rows < FEW_ROWS:
        cause = (
            f"Its {counted(doubt.rows, 'row')} may be too few to give its columns a range, "
            f"or {left_out} may have been left out."
        )
    else:
        cause = f"Check whether {left_out} was left out."
    return f"No row of the table gets {sought(answer)}. {cause}"


def _what_is_proved(answer: Answer) -> str:
    if answer.scores is not None:
        reach = counted(answer.max_changes, "change")
        reach = f"up to {reach}" if answer.max_changes > 1 else reach
        return f"every change listed is needed, and no way with {reach} is missing"
    if len(answer.contrasts[0].pairs) == 1:
        return "one change is enough"
    return "no change to fewer columns works"


def _what_is_partly_proved(answer: Answer, depth: str, limit: str) -> str:
    if answer.scores is not None and answer.proved_to >= answer.max_changes:
        return f"{_what_is_proved(answer)}. {limit}, so some scores are only bounded."
    if answer.scores is not None and answer.proved_to >= len(answer.contrasts[0].pairs):
        return f"every way that changes {depth} is listed. {limit}, so larger ways may be missing."
    return f"no way changes fewer columns than the shortest. {limit}, so others may be missing."


def summary(answer: Answer, labels: Mapping[str, str]) -> str:
    """Write a whole answer: the question, the best contrast, the next few and the reasons."""
    opening = [] if answer.status == "foil_true" else [answer.question()]
    opening.append(answer.headline())
    if answer.route:
        opening.append(answer.route.sentence())
    if answer.contrasts and answer.contrasts[answer.best].unusual:
        opening.append(answer.contrasts[answer.best].unlike_sentence(labels))
    opening += filter(None, [answer.protected_sentence()])
    paragraphs = [[*opening, answer.assurance()]]
    others = [f"  {_contrast_line(answer.contrasts[at])}" for at in answer.leading[1:]]
    if (hidden := len(answer.contrasts) - len(others) - 1) > 0:
        others.append(
            f"  and {hidden} more" if others else f"  {hidden} that may not outlast retraining"
        )
    if others:
        paragraphs.append(["Other ways:", *others])
    if answer.reasons:
        paragraphs[0].insert(-1, answer.reasons_sentence())
    if answer.needed:
        paragraphs.append(["How responsible is each value?", *_score_lines(answer.needed)])
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _contrast_line(contrast: Contrast) -> str:
    changes = "; ".join([" + ".join(map(str, contrast.pairs)), *map(str, contrast.follows)])
    return changes + (f" ({contrast.caveats})" if contrast.caveats else "")


def _score_lines(scores: tuple[Score, ...]) -> list[str]:
    lines, tier = [], None
    for score in scores:
        if score.tier_text != tier:
            tier = score.tier_text
            lines.append(f"  {tier}")
        lines.append(f"    {score.name} = {score.actual_text} (Resp {score.resp_text})")
    return lines

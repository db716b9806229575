"""What an audit keeps of one row's answer, and the frame that such lines make."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.audit.costs import GROUP
from ratherthan.audit.groups import groups_of
from ratherthan.audit.new_rows import cells_of, inputs_of
from ratherthan.errors import RatherThanError
from ratherthan.loaded_model import LoadedModel
from ratherthan.questions.advice.advise import advise
from ratherthan.questions.limits import one_question
from ratherthan.questions.question import ask
from ratherthan.questions.recheck import collecting, refuted
from ratherthan.questions.why.answer import Answer
from ratherthan.questions.why.contrast import Interval, Pair
from ratherthan.questions.why.explain import why
from ratherthan.questions.why.score import Direction, Score
from ratherthan.questions.why.selection import MOST_REASONS
from ratherthan.wording import column_name, is_date, value_text

ERROR = "error"
# Where `fact` is a score, this column has its side of the line.
SIDE = "side"
SCORES = ("x_resp", "resp", "needed")
ADVICE_TYPES = {
    "advice_status": "str",
    "advice_exact": bool,
    "advice_cost": float,
    "advice": "str",
    "advice_concession": "str",
}
# Each main reason has a column for its words, one for its column's name, and one for its direction.
REASONS = [f"reason_{number + 1}" for number in range(MOST_REASONS)]
REASON_PARTS = ("", "_column", "_direction")
DIRECTIONS: tuple[str, ...] = get_args(Direction)


class RowResult(NamedTuple):
    """One row's result. `scores` packs a float for each of `SCORES` and each column.

    `fact` is a label. Where the model gives scores, the row's is `own_score`.
    """

    fact: Any = None
    status: str = ERROR
    exact: bool = False
    smallest: int | None = None
    scores: bytes | None = None
    contrast: str | None = None
    pattern: str | None = None
    reasons: Sequence[Sequence[str | None]] = ()  # the `REASON_PARTS` of each
    flag: str | None = None
    witnesses: Sequence[str | None] = ()
    advice_status: str | None = None
    advice_exact: bool = False
    advice_cost: float | None = None
    advice: str | None = None
    advice_concession: str | None = None
    error: str | None = None
    own_score: float | None = None


@dataclass(frozen=True, eq=False)
class RowSolver:
    """Asks one question of any row of a table. Rows go by their place in it, counted from 0.

    That table is the explainer's own, unless there are `new_rows`.
    """

    explainer: LoadedModel
    foil: Any
    max_changes: int
    budget: float
    advice: bool = True
    new_rows: pd.DataFrame | None = None

    @property
    def data(self) -> pd.DataFrame:
        """The rows, with all their columns."""
        return self.explainer.arguments["data"] if self.new_rows is None else self.new_rows

    @cached_property
    def columns(self) -> list[str]:
        return [column.name for column in self.explainer.table.columns]

    @cached_property
    def protected(self) -> list[str]:
        """The protected columns that the model reads."""
        return [name for name in self.columns if name in self.explainer.rules.protected]

    @cached_property
    def inputs(self) -> pd.DataFrame:
        """The columns on which an answer depends: the model's, and others that the rules read."""
        if self.new_rows is not None:
            return inputs_of(self.explainer, self.new_rows)
        book = self.explainer.rulebook
        others = [book.reader.cells(name) for name in book.names if name not in self.columns]
        return pd.concat([self.explainer.table.data, *others], axis=1)

    @cached_property
    def groups(self) -> dict[str, pd.Categorical[str]]:
        """Each row's group in each protected column, if advice is to be compared between them."""
        names = self.explainer.rules.protected if self.advice else ()
        reference, groups = self.explainer.rulebook.reader.cells, {}
        for name in names:
            new = None if self.new_rows is None else cells_of(self.explainer, self.new_rows, name)
            groups[name] = groups_of(reference(name), new)
        return groups

    def solve(self, places: Sequence[int], seconds: float) -> dict[int, RowResult]:
        """Solve the first row, and as many more as can be started within `seconds`.

        The model re-checks them all in one call. A row that fails this is asked again alone.
        """
        ends_at, lines, owners = time.monotonic() + seconds, {}, list[int]()
        rows = {}
        with collecting() as claims:
            for place, row in zip(places, self._rows(places), strict=True):
                rows[place], lines[place] = row, self._attempt(row)
                owners += [place] * (len(claims) - len(owners))
                if time.monotonic() >= ends_at:
                    break
        doubted = set(compress(owners, refuted(claims)))
        if self.explainer.gives_scores:
            scores = {at: claim.question.outcome for at, claim in zip(owners, claims, strict=True)}
            lines |= {at: lines[at]._replace(own_score=score) for at, score in scores.items()}
        return lines | {place: self._attempt(rows[place]) for place in doubted}

    def _rows(self, places: Sequence[int]) -> Iterator[dict[Any, Any]]:
        """Fetch rows together, which is far quicker than cell by cell."""
        first, last = min(places, default=0), max(places, default=0)
        # Sliced first, as Arrow would join all of a column's chunks to take a few cells.
        rows = self.inputs.iloc[first : last + 1].iloc[[place - first for place in places]]
        keys, arrays = list(rows), [cells.array for _, cells in rows.items()]
        return (dict(zip(keys, values, strict=True)) for values in zip(*arrays, strict=True))

    def _attempt(self, row: dict[Any, Any]) -> RowResult:
        try:
            with one_question(self.budget, self.explainer):
                return self._line(row)
        except RatherThanError as error:
            return RowResult(error=str(error))
        except Exception as error:  # whatever one row provokes, the rest must go on
            return RowResult(error=f"Failed with {type(error).__name__}: {error}")

    def _line(self, row: dict[Any, Any]) -> RowResult:
        ends_at = time.monotonic() + self.budget
        brief = partial(why, max_changes=self.max_changes, ends_at=ends_at, brief=True)
        label, answer = ask(self.explainer, row, self.foil, lambda each: (each.fact, brief(each)))
        score = answer.fact if self.explainer.gives_scores else None
        line = RowResult(label, answer.status, answer.exact, None, _packed(answer), own_score=score)
        if self.advice:
            line = self._advised(line, row, ends_at - time.monotonic())
        if not answer.contrasts:
            return line
        pairs, scores = answer.contrasts[answer.best].pairs, answer.scores or {}
        flagged = {score.column: _witness(score, scores) for score in answer.protected}
        return line._replace(
            smallest=len(answer.contrasts[0].pairs),
            contrast=" + ".join(map(str, pairs)),
            pattern=" + ".join(map(_pattern, pairs)),
            reasons=[(score.reason, score.column, score.direction) for score in answer.reasons],
            flag=answer.protected_sentence() or None,
            witnesses=[flagged.get(name) for name in self.protected],
        )

    def _advised(self, line: RowResult, row: dict[Any, Any], seconds: float) -> RowResult:
        """Add the first plan of `advise`, in the time that is left."""
        favourable = self.explainer.outcomes.favourable
        if line.fact == favourable and line.status != "entity_forbidden":
            return line._replace(advice_status="foil_true", advice_exact=True)
        # Advice leads to the favourable outcome, whichever one the audit asks about.
        foil = self.foil if favourable is None else favourable
        if line.status not in ("ok", "undecided") and self.foil in (None, foil):
            return line._replace(advice_status=line.status, advice_exact=True)
        if seconds <= 0:
            return line._replace(advice_status="undecided")
        cheapest = partial(advise, count=1, margin=None, budget=seconds, brief=True)
        advice = ask(self.explainer, row, foil, cheapest)
        line = line._replace(advice_status=advice.status, advice_exact=advice.exact)
        if not advice.contrasts:
            return line
        plan = advice.contrasts[0]
        return line._replace(
            advice_cost=plan.effort,
            advice=" + ".join(map(str, plan.pairs)),
            advice_concession=advice.concession() or None,
        )

    def frame(self, lines: Sequence[RowResult], places: Ints) -> pd.DataFrame:
        """Tabulate some rows' lines. What a row has no value for is empty, never 0."""
        fields = dict(zip(RowResult._fields, zip(*lines, strict=True), strict=False))

        def field(name: str, dtype: Any) -> Any:
            return _typed(fields.get(name, []), dtype)

        cells = {
            "fact": field("fact", self._label_type(fields.get("fact", ()))),
            "status": field("status", "str"),
            "exact": field("exact", bool),
            "smallest": field("smallest", "Int64"),
        }
        if self.explainer.gives_scores:
            cells = (
                {"fact": None, SIDE: cells["fact"]} | cells | {"fact": field("own_score", float)}
            )
        names = [f"{score}:{column}" for score in SCORES for column in self.columns]
        unknown = np.full(len(names), np.nan).tobytes()
        packed = b"".join(line.scores or unknown for line in lines)
        for name, values in zip(
            names, np.frombuffer(packed).reshape(-1, len(names)).T, strict=True
        ):
            cells[name] = pd.Series(
                values, dtype="boolean" if name.startswith("needed") else float
            ).array
        cells |= {name: field(name, "str") for name in ("contrast", "pattern")}
        for at, reason in enumerate(REASONS):
            for part, ending in enumerate(REASON_PARTS):
                told = [
                    line.reasons[at][part] if at < len(line.reasons) else None for line in lines
                ]
                cells[reason + ending] = _typed(told, "str")
        if self.protected:
            cells["flag"] = field("flag", "str")
        for at, column in enumerate(self.protected):
            told = [line.witnesses[at] if line.witnesses else None for line in lines]
            cells[f"witness:{column}"] = _typed(told, "str")
        if self.advice:
            cells |= {name: field(name, dtype) for name, dtype in ADVICE_TYPES.items()}
            cells |= {GROUP + name: groups[places] for name, groups in self.groups.items()}
        frame = pd.DataFrame(cells | {"error": field("error", "str")}, self.inputs.index[places])
        frame.attrs["max_changes"] = self.max_changes
        return frame

    def _label_type(self, labels: Sequence[Any]) -> Any:
        """Find a type that holds the labels beside a failed row's blank, and keeps 1 from 1.0."""
        known = [label for label in labels if label is not None]
        with suppress(RatherThanError):
            known = known or self.explainer.classes
        types = {"string": "str", "integer": "Int64", "boolean": "boolean", "floating": float}
        return types.get(pd.api.types.infer_dtype(known), object)


def by_label(frame: pd.DataFrame) -> pd.DataFrame:
    """Return an audit's frame with labels as its `fact`. Any scores go to the column `score`."""
    return frame.rename(columns={"fact": "score", SIDE: "fact"}) if SIDE in frame else frame


def _typed(values: Sequence[Any], dtype: Any) -> Any:
    """Hold values in a type. Before pandas 3, "str" would write an empty one as "None"."""
    if dtype != "str":
        return pd.array(values, dtype=dtype)
    cells = pd.Series(values, dtype=object)
    return cells.astype("str").where(cells.notna()).array


def _packed(answer: Answer) -> bytes | None:
    if not answer.scores:
        return None
    scores = [[getattr(score, name) for score in answer.scores.values()] for name in SCORES]
    return np.array(scores, dtype=np.float64).tobytes()


def _pattern(pair: Pair) -> str:
    """Word a change loosely enough for rows to share it: a number only by its direction."""
    if pair.actual is None or pair.is_from_code:
        return (
            f"{pair.name}: {'a value in place of its code' if pair.is_from_code else 'filled in'}"
        )
    if isinstance(pair.also, Interval):
        lower, higher = ("earlier", "later") if is_date(pair.actual) else ("lower", "higher")
        return f"{pair.name}: {higher if pair.instead > pair.actual else lower}"
    return f"{pair.name}: other than {pair.actual_text}"


def _witness(score: Score, scores: Mapping[str, Score]) -> str | None:
    """Tell the change by which a needed column tips the outcome, and the changes before it."""
    if score.witness is None:
        return None

    def change(of: Score, value: Any) -> str:
        name = column_name(of.label, value)
        return f"{name}: {of.actual_text} -> {value_text(value, of.label)}"

    before = [change(scores[name], value) for name, value in score.witness.contingency.items()]
    last = change(score, score.witness.value)
    return f"{last}, after {' + '.join(before)}" if before else last

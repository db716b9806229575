"""What the rows of an audit have in common. Rows that were not proved are counted apart."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Bools, Floats
from ratherthan.audit.costs import GROUP, compare_costs, cost_gap
from ratherthan.audit.fairness.review import Fairness
from ratherthan.audit.row_results import DIRECTIONS, ERROR, REASONS, by_label
from ratherthan.audit.tallies import NOT_PROVED, TIERS, Part, tally, tier_numbers
from ratherthan.errors import DataError, RatherThanError
from ratherthan.exports import json_ready, paragraph_html
from ratherthan.loaded_model import LoadedModel
from ratherthan.tables.columns import plain
from ratherthan.wording import counted, listed, share_text, split_label, value_text

PROXIES = (
    "Rates do not show what causes a gap, and a column that the model never reads can still act "
    "through proxies. A fairness review of one column says which."
)
LINES_SHOWN = 10
_APART = {
    "not_proved": "not proved",
    "foil_true": "already with that outcome",
    "entity_forbidden": "against a rule",
    ERROR: "that could not be explained",
}

MOST_CONTRASTS = 50
TALLIES = (
    "standing",
    "reasons",
    "columns",
    "groups",
    "distances",
    "contrasts",
    "protected",
    "costs",
)


class Summary:
    """Sums up a frame from `Explainer.audit`, or any of its rows.

    Each table is a tally (see `tallies`), in the order in which to show it. Shares are of the
    `proved` rows: those with a proved answer, be it that there is no way out.
    """

    def __init__(self, explainer: LoadedModel, frame: pd.DataFrame) -> None:
        if (first := f"{REASONS[0]}_column") not in frame:
            raise DataError(
                f"The frame has no column {first!r}, so is not a whole audit of this release. "
                "Run the audit again."
            )
        frame = by_label(frame)
        self.explainer, self.frame = explainer, frame
        self._stuck = self._has("no_counterfactual")
        self._explained = self._has("ok") & frame["exact"].to_numpy(dtype=bool)
        self._open = self._has("ok", "undecided") & ~self._explained
        self.proved = int((self._explained | self._stuck).sum())
        self.unproved = int(self._open.sum())

    @cached_property
    def standing(self) -> pd.DataFrame:
        """Every row once, by how its question ended. Names that no row has are left out."""
        kinds = {
            "explained": ("Explained, with proof", self._explained),
            "no_way_out": ("No way out", self._stuck),
            "not_proved": ("Not proved", self._open),
            "foil_true": ("Already has that outcome", self._has("foil_true")),
            "entity_forbidden": ("Breaks a rule", self._has("entity_forbidden")),
            ERROR: ("Could not be explained", self._has(ERROR)),
        }
        parts = [(name, label, name, rows) for name, (label, rows) in kinds.items() if rows.any()]
        return tally(parts, self.frame.index)

    @property
    def is_proved(self) -> bool:
        """Whether no row was left unproved, and none failed."""
        return not self.unproved and not self._has(ERROR).any()

    @property
    def no_way_out(self) -> pd.Index[Any]:
        """The rows for which no change that the rules allow gives the other outcome."""
        rows: pd.Index[Any] = self.frame.index[self._stuck]
        return rows

    @cached_property
    def reasons(self) -> pd.DataFrame:
        """The rows in which each column is a main reason, the commonest first.

        Parts say what is wrong with the value, such as "too high". Where the favourable outcome is
        known, the rows that have it are left out: their values count against the other.
        """
        counts = ~self.frame["fact"].isin([self.explainer.outcomes.favourable]).to_numpy()
        named = {name: self._is_reason(name) & counts for name in self.explainer.labels}
        bars = sorted((name for name in named if named[name].any()), key=lambda n: -named[n].sum())

        def parts() -> Iterator[Part]:
            for name in bars:
                for direction in DIRECTIONS:
                    if (rows := self._is_reason(name, direction) & counts & self._explained).any():
                        yield name, self.label(name), direction, rows
                if (rows := named[name] & self._open).any():
                    yield name, self.label(name), NOT_PROVED, rows

        return tally(parts(), self.frame.index)

    @cached_property
    def columns(self) -> pd.DataFrame:
        """The rows in which each column is needed, by tier. The most responsible come first."""
        return self._by_tier({name: [name] for name in self.explainer.labels}, self._needed_x_resp)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """As `columns`, for the rules' groups. A group has the tier of its best needed column."""
        read, groups = self.explainer.labels, self.explainer.rules.groups
        bars = {name: [c for c in members if c in read] for name, members in groups.items()}
        loose = [name for name in read if not any(name in members for members in bars.values())]
        # A group may bear the name of a column outside it.
        return self._by_tier(
            {GROUP + name: m for name, m in bars.items() if m} | {c: [c] for c in loose},
            self._needed_x_resp,
        )

    @cached_property
    def protected(self) -> pd.DataFrame:
        """As `columns`, for the protected ones, where they decide alone or are a main reason."""
        names = [name for name in self.explainer.labels if name in self.explainer.rules.protected]
        return self._by_tier({name: [name] for name in names}, self._flagged_x_resp)

    @cached_property
    def flagged(self) -> pd.DataFrame:
        """One line for each decision and protected column that is flagged, best tier first.

        `proved` is false where a search that was cut short might have done without the column.
        """
        lines = []
        for name in self.protected["name"].unique():
            x_resp = self._flagged_x_resp([name])
            needed = x_resp > 0
            rows, tiers = self.frame[needed], tier_numbers(x_resp[needed])
            cells = {
                "column": name,
                "tier": pd.Categorical.from_codes(tiers, pd.Index(TIERS), ordered=True),
                "proved": self._explained[needed] | (tiers == 0),
                "fact": rows["fact"].array,
                "witness": rows[f"witness:{name}"].array,
            }
            lines.append(pd.DataFrame(cells, index=rows.index))
        if not lines:
            return pd.DataFrame(columns=["column", "tier", "proved", "fact", "witness"])
        return pd.concat(lines).sort_values("tier", kind="stable")

    @cached_property
    def distances(self) -> pd.DataFrame:
        """The rows by the fewest changes that give the other outcome. Parts are the outcomes."""
        smallest = self.frame["smallest"].to_numpy(dtype=float, na_value=np.nan)
        bars = [
            (str(size), counted(size, "change").capitalize(), self._explained & (smallest == size))
            for size in range(1, int(smallest[self._explained].max(initial=0)) + 1)
        ]
        parts = [
            (name, label, fact, rows & has_fact)
            for name, label, rows in [*bars, ("no_way_out", "No way out", self._stuck)]
            for fact, has_fact in self._facts.items()
        ]
        if self.unproved:
            parts.append(("not_proved", "Not proved", NOT_PROVED, self._open))
        return tally(parts, self.frame.index)

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """The commonest changes in the headlines of proved rows. Parts are the rows' outcomes."""
        codes, patterns = pd.factorize(self.frame["pattern"].where(self._explained))
        counts = np.bincount(codes[codes >= 0], minlength=len(patterns))
        commonest = np.argsort(-counts, kind="stable")[:MOST_CONTRASTS]
        parts = (
            (patterns[code], patterns[code], fact, rows)
            for code in commonest
            for fact, has_fact in self._facts.items()
            if (rows := has_fact & (codes == code)).any()
        )
        return tally(parts, self.frame.index)

    @cached_property
    def costs(self) -> pd.DataFrame:
        """The cheapest advice's mean cost and its 95% interval, by column, outcome and group."""
        names = [name for name in self.explainer.rules.protected if GROUP + name in self.frame]
        return compare_costs(self.frame, {name: self.label(name) for name in names})

    def label(self, column: str) -> str:
        """Name any column of the table, without its unit."""
        return split_label(self.explainer.rules.labels.get(column, column))[0]

    def part_words(self, part: str) -> str:
        """Word a tally's `part`. Where that is an outcome, it is the model's own label as text."""
        outcomes, facts = self.explainer.outcomes, self.frame["fact"].dropna().unique()
        return next((outcomes.words(plain(f)) for f in facts if value_text(f) == part), part)

    def ready(self) -> Summary:
        """Work every table out now, rather than when it is first read."""
        for table in (*TALLIES, "flagged"):
            getattr(self, table)
        return self

    def beside(self, other: Summary, names: Sequence[str] = ("first", "second")) -> pd.DataFrame:
        """Set two models' `columns` side by side: a line a column, and a count a model and tier."""
        counts = [
            each.columns.pivot_table("count", "name", "part", "sum", sort=False)
            for each in (self, other)
        ]
        return pd.concat(counts, axis=1, keys=names).astype("Int64")

    def differing(self, other: Summary) -> pd.Index[Any]:
        """Return the rows of both audits to which the two models give different outcomes."""
        facts = [each.frame["fact"].dropna().astype(object) for each in (self, other)]
        ours, theirs = (fact[~fact.index.duplicated()] for fact in facts)
        ours, theirs = ours.align(theirs, join="inner")
        return ours.index[ours != theirs]

    def headline(self) -> str:
        """Say how near the rows are to the other outcome, and which column most often decides."""
        if not self.proved:
            return "No decision has a proved answer."
        distances = self.distances
        near = _total(distances[distances["name"] == "1"])
        among = _decisions(self.proved) + (" with a proved answer" if self.unproved else "")
        told = [f"A single change would alter none of the {among}."]
        if near:
            share = share_text(near / self.proved)
            told = [f"A single change would alter {near:,} of {among} ({share})."]
        if stuck := len(self.no_way_out):
            told.append(f"{stuck:,} {'has' if stuck == 1 else 'have'} no way out.")
        alone = self.columns[self.columns["part"] == TIERS[0]]
        most = alone["count"].max()
        leaders = alone.loc[alone["count"] == most, "label"].tolist()
        if most and len(leaders) <= 3:
            verb, each = ("decides", "") if len(leaders) == 1 else ("decide", " each")
            told.append(f"{listed(leaders)} {verb} alone most often, in {most:,}{each}.")
        return " ".join(told)

    def assurance(self) -> str:
        """Say which rows the figures rest on."""
        counts = dict(zip(self.standing["name"], self.standing["count"], strict=True))
        apart = [f"{counts[name]:,} {words}" for name, words in _APART.items() if name in counts]
        rows = f"{self.proved:,} of {len(self.frame):,} rows" if apart else "every row"
        rows += ", given the graph" if self.explainer.rules.causes else ""
        told = (
            f"Proved for {rows}, and checked on the model." if self.proved else "No row is proved."
        )
        if depth := self.frame.attrs.get("max_changes"):
            told += f" A way counts if it takes at most {counted(depth, 'change')}, or the fewest."
        if apart:
            told += f" Counted apart: {listed(apart)}."
        return f"{told} {self.explainer.special.sentence()}".rstrip()

    def fairness(self) -> list[str]:
        """Say who gets what by each protected column, in the whole table."""
        explainer = self.explainer
        if not explainer.rules.protected:
            return ["The rules mark no column as protected.", PROXIES]
        told = []
        for name in explainer.rules.protected:
            try:
                review = Fairness(explainer, name)
            except RatherThanError as error:
                told.append(f"The groups were not compared. {error}")
            else:
                told += [review.assumption(), review.headline()]
        return [*dict.fromkeys(filter(None, told)), PROXIES]

    def cost_gap(self, column: str, fact: Any) -> str:
        """Say whether advice costs some of a protected column's groups more, for one outcome."""
        costs = self.costs[(self.costs["name"] == column) & (self.costs["fact"] == fact)]
        outcome = self.explainer.outcomes.words(fact)
        return f"By {self.label(column)}, where the model says {outcome}, {cost_gap(costs)}."

    def cost_gaps(self, column: str) -> list[str]:
        """Tell `cost_gap` for each outcome from which advice leads to the favourable one."""
        if self.explainer.outcomes.favourable is None:
            return []
        facts = self.costs.loc[self.costs["name"] == column, "fact"].unique().tolist()
        return [self.cost_gap(column, fact) for fact in facts]

    def to_dict(self) -> dict[str, Any]:
        """Return the sentences and the counts, without their rows, in JSON's own types."""
        described = {
            "rows": len(self.frame),
            "proved": self.proved,
            "headline": self.headline(),
            "assurance": self.assurance(),
            "fairness": self.fairness(),
            **{t: getattr(self, t).drop(columns="rows").to_dict("records") for t in TALLIES},
        }
        return dict(json_ready(described))

    def lines(self) -> list[str]:
        """Write the whole summary, as it prints."""
        lines = [self.headline(), self.assurance()]
        if not self.proved:
            return lines
        tables = {
            "Which values are main reasons, and in how many decisions?": self.reasons,
            "Which columns are needed, and in how many decisions?": self.columns,
            "Which groups of columns?": self.groups if self.explainer.rules.groups else None,
            "How far is the other outcome?": self.distances,
            "Which changes come up most?": self.contrasts,
        }
        for title, counts in tables.items():
            if counts is not None and (bars := _bars(counts, self.part_words)):
                more = ["  and more"] if len(bars) > LINES_SHOWN else []
                lines += ["", title, *bars[:LINES_SHOWN], *more]
        if protected := self.explainer.rules.protected:
            lines += ["", "Who gets what, in the whole table?"]
            lines += [f"  {told}" for told in self.fairness()]
        if gaps := [told for name in protected for told in self.cost_gaps(name)]:
            lines += ["", "Is the way out harder for some?", *(f"  {told}" for told in gaps)]
        return lines

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return f"<Summary {self.headline()}>"

    def _repr_html_(self) -> str:
        return "".join(map(paragraph_html, (self.headline(), self.assurance(), *self.fairness())))

    @cached_property
    def _facts(self) -> dict[str, Bools]:
        """Mark the rows of each outcome that some proved row has."""
        codes, facts = pd.factorize(
            self.frame["fact"].where(self._explained | self._stuck), sort=True
        )
        return {value_text(fact): codes == code for code, fact in enumerate(facts)}

    def _has(self, *statuses: str) -> Bools:
        return self.frame["status"].isin(statuses).to_numpy()

    def _needed_x_resp(self, names: Sequence[str]) -> Floats:
        """Return each row's best x-Resp among those of the columns that it needs, or else 0."""
        best = np.zeros(len(self.frame))
        for name in names:
            needed = self.frame[f"needed:{name}"].to_numpy(dtype=bool, na_value=False)
            best = np.maximum(best, np.where(needed, self.frame[f"x_resp:{name}"], 0))
        return best

    def _flagged_x_resp(self, names: Sequence[str]) -> Floats:
        """As `_needed_x_resp`, for one column and by the rule of `Answer.protected`."""
        (name,), x_resp = names, self._needed_x_resp(names)
        return np.where((x_resp == 1) | self._is_reason(name), x_resp, 0)

    def _is_reason(self, name: str, direction: str | None = None) -> Bools:
        marked = np.zeros(len(self.frame), dtype=bool)
        for reason in REASONS:
            rows = self.frame[f"{reason}_column"].isin([name])
            if direction is not None:
                rows &= self.frame[f"{reason}_direction"].isin([direction])
            marked |= rows.to_numpy()
        return marked

    def _by_tier(
        self, bars: Mapping[str, Sequence[str]], x_resp_of: Callable[[Sequence[str]], Floats]
    ) -> pd.DataFrame:
        weight = {name: x_resp_of(bars[name])[self._explained].sum() for name in bars}

        def parts() -> Iterator[Part]:
            for name in sorted(bars, key=lambda name: -round(weight[name], 9)):
                is_column = name in self.explainer.labels
                label = self.label(name) if is_column else name.removeprefix(GROUP)
                x_resp = x_resp_of(bars[name])
                tiers = np.where(x_resp > 0, tier_numbers(x_resp), -1)
                for number, tier in enumerate(TIERS):
                    yield name, label, tier, self._explained & (tiers == number)
                yield name, label, NOT_PROVED, self._open & (x_resp > 0)

        return tally(parts(), self.frame.index)


def _bars(tally: pd.DataFrame, words: Callable[[str], str]) -> list[str]:
    lines = []
    for _, bar in tally[tally["count"] > 0].groupby("name", sort=False):
        parts = [
            f"{words(part)} {count:,}"
            for part, count in zip(bar["part"], bar["count"], strict=True)
        ]
        is_apart = bar["name"].iloc[0] == "not_proved" and bar["part"].iloc[0] == NOT_PROVED
        lines.append(f"  {bar['label'].iloc[0]}: {_total(bar) if is_apart else ', '.join(parts)}")
    return lines


def _total(tally: pd.DataFrame) -> int:
    return int(tally["count"].sum())


def _decisions(count: int) -> str:
    return f"{count:,} {'decision' if count == 1 else 'decisions'}"

"""Who gets what: the favourable rate and both error rates, by group."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Bools
from ratherthan.audit.fairness.subject import Subject
from ratherthan.audit.shares import FEWEST_JUDGED, Share, clear_gaps, share_texts
from ratherthan.errors import QuestionError
from ratherthan.wording import listed, share_text

FAVOURABLE, RECORDED = "favourable", "recorded_favourable"
ERRORS = ("wrongly_unfavourable", "wrongly_favourable")
MEASURES = (FAVOURABLE, *ERRORS, RECORDED)
MOST_NAMED = 4
TOO_FEW_KNOWN = "Too few rows have a true outcome to compare the groups' error rates."


class Rates:
    """Each group's `Share` in each of `MEASURES`. Without true outcomes there is only the first.

    `pair` holds the two groups that the review sets side by side, the worse off first; it is None
    unless two are large enough. `has_gap` says whether they differ by more than chance. Ratios are
    to the second, the `reference`. `known` counts the rows with a true outcome.
    """

    title = "Who gets what?"

    def __init__(
        self, subject: Subject, recorded: Array | None, between: Sequence[str] | None
    ) -> None:
        self.subject, favoured = subject, subject.is_favoured
        # The rows that each measure counts, and those that it is a share of.
        self._rows: dict[str, tuple[Bools, Bools]] = {
            FAVOURABLE: (favoured, np.ones_like(favoured))
        }
        if recorded is not None:
            known, deserved = pd.notna(recorded), recorded == subject.favourable.label
            self._rows |= {
                ERRORS[0]: (~favoured, deserved),
                ERRORS[1]: (favoured, known & ~deserved),
                RECORDED: (deserved, known),
            }
        self.known = 0 if recorded is None else int(pd.notna(recorded).sum())
        self.shares = {name: subject.shares(*rows) for name, rows in self._rows.items()}
        self._gaps = clear_gaps(self.shares[FAVOURABLE])
        self._is_chosen = between is not None
        self.pair = self._clearest() if between is None else self._chosen(between)
        self.has_gap = self.pair in self._gaps
        self.reference = self.pair[1] if self.pair else None

    def rows(self, group: str, measure: str = FAVOURABLE) -> pd.Index[Any]:
        """Return the index labels of a group's rows that a measure counts."""
        marked, among = self._rows[measure]
        return self.subject.decisions.index[marked & among & self.subject.marks(group)]

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the groups: their sizes, and each measure with its interval and its ratio."""
        lines = {}
        for group, described in self.to_dict().items():
            line = {name: described[name] for name in ("rows", "too_small")}
            for measure, details in described["details"].items():
                line[measure] = described[measure]
                line |= {f"{measure}_{name}": value for name, value in details.items()}
            lines[group] = line
        return pd.DataFrame.from_dict(lines, orient="index").rename_axis("group")

    def to_dict(self) -> dict[str, Any]:
        """Describe each group."""
        return {
            group: {
                "rows": size,
                "too_small": size < FEWEST_JUDGED,
                **dict.fromkeys(MEASURES),
                **{measure: shares[group].value for measure, shares in self.shares.items()},
                "details": {measure: self._details(measure, group) for measure in self.shares},
            }
            for group, size in self.subject.sizes.items()
        }

    def headings(self) -> dict[str, str]:
        """Title each measure that there is."""
        titles = f"Gets {self.subject.wanted}", "Wrongly denied it", "Wrongly given it"
        return {
            name: title
            for name, title in zip(MEASURES, titles, strict=False)
            if name in self.shares
        }

    def table_lines(self) -> list[str]:
        """Write the groups as a table in plain text."""
        lines = [["", "Rows", *self.headings().values()]]
        for group, size in self.subject.sizes.items():
            shares = [self.shares[measure][group] for measure in self.headings()]
            lines.append([group, f"{size:,}", *map(_cell, shares)])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        has_few = any(cell.endswith("*") for line in lines for cell in line[2:])
        return [*table, "With 95% intervals." + (" * Too few rows to judge." if has_few else "")]

    def headline(self) -> str:
        """Say how the favourable rates of the `pair` compare."""
        subject, shares = self.subject, self.shares[FAVOURABLE]
        opening = f"By {subject.label},"
        if self.pair is None:
            return f"{opening} fewer than two groups have the {FEWEST_JUDGED} rows needed to judge."
        told = (
            f"{opening} the model says {subject.wanted} for {self._beside(FAVOURABLE, self.pair)}"
        )
        if self.has_gap:
            ratio = shares[self.pair[0]].ratio(shares[self.pair[1]])
            return f"{told}: {ratio:.{2 if ratio < 0.99 else 3}f} times the rate."
        if shares[self.pair[0]].value == shares[self.pair[1]].value:
            return f"{told}."
        widest = "" if self._is_chosen or len(subject.judged) == 2 else "the widest gap, and "
        return f"{told}. That is {widest}no more than chance could make."

    def sentences(self) -> list[str]:
        """Tell the rest, after the `headline`."""
        told = [self._also_lower()]
        if self.pair and RECORDED in self.shares:
            counts = (sum(s.is_judged for s in self.shares[name].values()) for name in ERRORS)
            can_compare = max(counts) > 1
            told += map(self._error, ERRORS) if can_compare else [TOO_FEW_KNOWN]
            told.append(self._recorded(self.pair))
        small = [name for name in self.subject.sizes if name not in self.subject.judged]
        if small:
            sizes = [f"“{name}” ({self.subject.sizes[name]})" for name in small]
            told.append(f"Too small to judge, with under {FEWEST_JUDGED} rows: {_some(sizes)}.")
        return [sentence for sentence in told if sentence]

    def limits(self) -> str:
        """Say what the figures do not show."""
        told = "Rates do not show what causes a gap, or whether it is justified."
        if RECORDED not in self.shares:
            return f"{told} Without true outcomes, nothing is known of who is wrongly treated."
        return (
            f"{told} Errors are measured against the recorded outcomes, which may be biased "
            "themselves, and look too rare on rows that the model learnt from."
        )

    def _clearest(self) -> tuple[str, str] | None:
        """Prefer a gap to the largest group that does at least as well as the average row."""
        shares, judged = self.shares[FAVOURABLE], self.subject.judged
        if len(judged) < 2:
            return None
        if not self._gaps:
            ranked = sorted(judged, key=lambda name: shares[name].value)
            return ranked[0], ranked[-1]
        average = self.subject.is_favoured.mean()
        return max(
            self._gaps, key=lambda pair: (shares[pair[1]].value >= average) * shares[pair[1]].total
        )

    def _chosen(self, between: Sequence[str]) -> tuple[str, str]:
        if not pd.api.types.is_list_like(between) or not len({*between}) == len(between) == 2:
            raise QuestionError(f"between names two different groups, not {between!r}.")
        for name in map(str, between):
            if (size := self.subject.marks(name).sum()) < FEWEST_JUDGED:
                raise QuestionError(
                    f"The group {name!r} has {size} rows, and {FEWEST_JUDGED} are needed to judge."
                )
        low, high = sorted(map(str, between), key=lambda name: self.shares[FAVOURABLE][name].value)
        return low, high

    def _details(self, measure: str, group: str) -> dict[str, Any]:
        share, shares = self.shares[measure][group], self.shares[measure]
        base = Share(0, 0) if self.reference is None else shares[self.reference]
        ends = (share.ratio(base),) * 2 if group == self.reference else share.ratio_interval(base)
        figures = share.count, share.total, *share.interval(), share.ratio(base), *ends
        names = "count", "of", "low", "high", "ratio", "ratio_low", "ratio_high"
        return dict(zip(names, figures, strict=True))

    def _beside(self, measure: str, pair: tuple[str, str]) -> str:
        first, second = share_texts(self.shares[measure][name] for name in pair)
        word = "and" if first == second else "against"
        return f"{first} of “{pair[0]}” {word} {second} of “{pair[1]}”"

    def _also_lower(self) -> str:
        shares = self.shares[FAVOURABLE]
        lower = [
            f"“{low}” ({share_texts([shares[low], shares[high]])[0]})"
            for low, high in self._gaps
            if high == self.reference and (low, high) != self.pair
        ]
        return f"Clearly below “{self.reference}” too: {_some(lower)}." if lower else ""

    def _error(self, measure: str) -> str:
        """Tell the review's own pair if it differs clearly, or else any pair that does."""
        assert self.pair is not None
        wanted, shares = self.subject.wanted, self.shares[measure]
        whom, verb = f"Among those recorded as {wanted}", "wrongly says otherwise"
        if measure == ERRORS[1]:
            whom, verb = "Among those recorded otherwise", f"wrongly says {wanted}"
        gaps = clear_gaps(shares)
        if {self.pair, self.pair[::-1]}.intersection(gaps):
            return f"{whom}, it {verb} for {self._beside(measure, self.pair)}."
        if gaps and not self._is_chosen:
            return f"{whom}, it {verb} for {self._beside(measure, gaps[0][::-1])}."
        if all(shares[name].is_judged for name in self.pair):
            return f"{whom}, it {verb} for {self._beside(measure, self.pair)}: no clear gap."
        return f"{whom}, these two groups have too few rows to compare."

    def _recorded(self, pair: tuple[str, str]) -> str:
        if not all(self.shares[RECORDED][name].is_judged for name in pair):
            return ""
        return f"The recorded outcome is {self.subject.wanted} for {self._beside(RECORDED, pair)}."


def _cell(share: Share) -> str:
    told = f"{share_text(share.value)} ({share.interval_text()})" if share.total else ""
    return told if share.is_judged else f"{told}*"


def _some(items: Sequence[str]) -> str:
    more = [f"{len(items) - MOST_NAMED} more"] if len(items) > MOST_NAMED else []
    return listed([*items[:MOST_NAMED], *more])

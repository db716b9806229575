"""An audit under way: it reports progress, and can be read, stopped and taken up again."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.audit.choosing import kinds_of, places_of
from ratherthan.audit.dispatch import on_a_cluster, on_this_computer
from ratherthan.audit.journal import Journal
from ratherthan.audit.row_results import DIRECTIONS, REASONS, RowResult, RowSolver
from ratherthan.audit.summary import Summary
from ratherthan.errors import QuestionError
from ratherthan.fingerprints import Fingerprints, digest
from ratherthan.loaded_model import LoadedModel

PART_ROWS = 5000
OTHER = "other:"
# The pace is taken over the later half of the run, or this long: workers join some way in.
PACE_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class Progress:
    """How many rows have a result. `seconds_left` is None until some row has been timed."""

    done: int
    total: int
    seconds_left: float | None = None

    def __str__(self) -> str:
        counts = f"{self.done:,} of {self.total:,} rows"
        if self.seconds_left is None or self.done == self.total:
            return counts
        seconds = max(self.seconds_left, 1)
        unit, length = ("s", 1) if seconds < 90 else ("min", 60) if seconds < 7200 else ("h", 3600)
        return f"{counts}, about {seconds / length:.0f} {unit} left"


class AuditRun:
    """One question about many rows. `Explainer.start_audit` makes it, and `steps` does the work.

    Rows with equal values share one line, kept under the place of the first of them.
    """

    def __init__(self, solver: RowSolver, rows: Any) -> None:
        self.solver = solver
        data = solver.inputs
        self.places = places_of(data.index, rows)
        _, firsts, self._kinds, self._copies = np.unique(
            kinds_of(data, self.places), return_index=True, return_inverse=True, return_counts=True
        )
        self._firsts = self.places[firsts]
        self._lines: dict[int, RowResult] | Journal = {}
        self._solved = np.zeros(len(data), dtype=bool)
        self.progress = Progress(0, len(self.places))

    @property
    def explainer(self) -> LoadedModel:
        """The model that is audited."""
        return self.solver.explainer

    @property
    def foil(self) -> Any:
        """The label that is asked about instead of each row's own; None for any other."""
        return self.solver.foil

    @property
    def max_changes(self) -> int:
        """The most columns that may change together, unless a row needs more."""
        return self.solver.max_changes

    @property
    def budget(self) -> float:
        """The seconds for each row."""
        return self.solver.budget

    def keep_in(self, path: Path) -> Journal:
        """Keep the lines in a file from now on, and take up those that it holds.

        Raises
        ------
        DataError
            If the file belongs to another audit.
        """
        solver, explainer = self.solver, self.explainer
        given, prints = explainer.arguments, Fingerprints.of(explainer)
        settings = [given[name] for name in ("threshold", "weights", "classes")]
        settings += [explainer.line] if explainer.line else []
        question = (solver.foil, solver.max_changes, solver.budget, solver.advice)
        identity = {
            "another table": digest(given["data"]),
            "another model": prints.model,
            "other rules": prints.rules,
            "other settings": digest(settings, explainer.one_hot, solver.columns, question),
            "another choice of rows": digest(self.places, solver.new_rows),
        }
        self._lines = journal = Journal(path, identity)
        self._solved[:] = False
        self._solved[list(journal)] = True
        done = self._copies[self._solved[self._firsts]].sum()
        self.progress = Progress(int(done), len(self.places))
        return journal

    def steps(self, n_jobs: int = -1, scheduler: str | None = None) -> Generator[Progress]:
        """Solve the rows that are left, and yield the progress about twice a second.

        Closing the generator cancels the work and ends its workers. A later call goes on from
        there. `n_jobs` counts cores as joblib does; `scheduler` is a Dask scheduler's address.
        """
        from joblib import cpu_count

        if not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise QuestionError(f"n_jobs is a number of cores, or -1 for all, not {n_jobs!r}.")
        queue = deque(self._firsts[~self._solved[self._firsts]].tolist())
        if not queue:
            return
        if scheduler is None:
            cores = n_jobs if n_jobs > 0 else cpu_count() + 1 + n_jobs
            batches = on_this_computer(self.solver, queue, cores)
        else:
            batches = on_a_cluster(self.solver, queue, scheduler)
        copies = np.zeros(len(self._solved), dtype=np.int64)
        copies[self._firsts] = self._copies
        pace = _Pace(len(queue))
        with closing(batches):
            for lines in batches:
                self._lines.update(lines)
                self._solved[list(lines)] = True
                done = self.progress.done + int(copies[list(lines)].sum())
                self.progress = Progress(done, len(self.places), pace.seconds_left(len(lines)))
                yield self.progress

    def export(
        self, keep: Sequence[str] = (), other: AuditRun | None = None
    ) -> Iterator[pd.DataFrame]:
        """Yield the finished rows in parts, each led by its place, its ids and `keep` columns.

        `other` is a second model's run on the same rows. Its columns follow, after `OTHER`.

        Raises
        ------
        QuestionError
            If the table lacks one of `keep`.
        """
        from ratherthan.files.kinds import kind_of

        data = self.solver.data.rename(columns=str)
        if missing := [name for name in keep if name not in data]:
            raise QuestionError(f"The table has no column {missing[0]!r} to keep.")
        unread = data.drop(columns=self.solver.columns, errors="ignore")
        # A few new rows may not show that a column is an id, where the explainer's table does.
        tables = unread, self.explainer.arguments["data"].rename(columns=str)
        ids = [
            name
            for name in unread
            if any(name in table and kind_of(table[name]) == "id" for table in tables)
        ]
        others = other._parts() if other else None
        for places, part in self._parts():
            kept = data.iloc[places][list(dict.fromkeys([*ids, *keep]))].set_axis(part.index)
            kept = kept.rename(columns={name: f"table:{name}" for name in ("row", *part)})
            kept.insert(0, "row", places)
            beside = [next(others)[1].add_prefix(OTHER)] if others else []
            yield pd.concat([kept, part, *beside], axis=1)

    def frame(self) -> pd.DataFrame:
        """Return the finished rows. Another thread may be adding to them."""
        return pd.concat(part for _, part in self._parts())

    def summary(self) -> Summary:
        """Sum up the finished rows."""
        columns = self.solver.columns
        unread = ["contrast", "advice", "advice_concession", "flag", *REASONS]
        unread += [f"resp:{column}" for column in columns]
        # x-Resp has few values, so a byte can stand for one.
        few = pd.CategoricalDtype([0.0, *(1 / size for size in range(len(columns), 0, -1))])
        types = {f"x_resp:{column}": few for column in columns}
        for reason in REASONS:
            types[f"{reason}_column"] = pd.CategoricalDtype(columns)
            types[f"{reason}_direction"] = pd.CategoricalDtype([*DIRECTIONS])
        parts = (part.drop(columns=unread, errors="ignore") for _, part in self._parts())
        frame = pd.concat(part.astype(types) for part in parts)
        return Summary(self.explainer, frame)

    def _parts(self) -> Iterator[tuple[Ints, pd.DataFrame]]:
        """Yield the finished rows' places and lines, a few thousand at a time and at least once."""
        firsts = self._firsts[self._kinds]
        finished = np.flatnonzero(self._solved[firsts])
        for start in range(0, max(len(finished), 1), PART_ROWS):
            part = finished[start : start + PART_ROWS]
            lines = [self._lines[place] for place in firsts[part].tolist()]
            yield self.places[part], self.solver.frame(lines, self.places[part])


class _Pace:
    def __init__(self, left: int) -> None:
        self._began = time.monotonic()
        self._marks = deque([(self._began, left)])

    def seconds_left(self, just_solved: int) -> float | None:
        marks, now = self._marks, time.monotonic()
        left = marks[-1][1] - just_solved
        marks.append((now, left))
        while marks[1][1] > left and now - marks[1][0] > max(PACE_SECONDS, (now - self._began) / 2):
            marks.popleft()
        then, left_then = marks[0]
        return (now - then) / (left_then - left) * left if left_then > left else None

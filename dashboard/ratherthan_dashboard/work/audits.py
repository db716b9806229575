"""A visitor's audit, which runs in a thread of its own while they use the other pages."""

import logging
import secrets
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ratherthan import QuestionError, RatherThanError
from ratherthan.audit import OTHER, AuditRun, Summary, choose_rows
from ratherthan.files import csv_bytes
from ratherthan_dashboard.work.new_rows import NewRows
from ratherthan_dashboard.work.question import PageQuestion, match
from ratherthan_dashboard.work.table_and_model import TableAndModel

SAMPLES = (200, 1000, 5000)
ALL = "all"
REFERENCE = "reference"
# Summing up a long audit again and again may take at most this share of its time.
SUMMING_SHARE = 0.1

# One audit at a time has worker processes. Others meanwhile go on in their own threads.
_cores = threading.Lock()


@dataclass(frozen=True, slots=True)
class AuditScope:
    """Which rows to audit, and against which outcome. None leaves that choice open."""

    outcome: Any = None
    foil: Any = None
    where: str | None = None
    sample: int | None = SAMPLES[0]
    of_reference: bool = False  # the table's own rows, although there are new ones

    @classmethod
    def linked(cls, link: Mapping[str, str], classes: Sequence[Any]) -> "AuditScope":
        """Read a page's query parameters.

        Raises
        ------
        QuestionError
            If they name an outcome or a sample that is not on offer.
        """
        outcome, foil = (
            match(link[key], classes, "outcome") if key in link else None
            for key in ("outcome", "rather_than")
        )
        sample = match(link.get("sample", str(SAMPLES[0])), (*SAMPLES, ALL), "sample of")
        size = None if sample == ALL else sample
        return cls(outcome, foil, link.get("where"), size, link.get("rows") == REFERENCE)


@dataclass(frozen=True, slots=True)
class AuditPlan:
    """What an audit is of. `link` holds the page's query parameters that choose it."""

    question: PageQuestion
    link: Mapping[str, str]
    scope: AuditScope
    loaded_models: tuple[TableAndModel, ...]
    keys: tuple[object, ...]  # equal for models that give equal answers

    def new_rows(self, loaded: TableAndModel) -> NewRows | None:
        """Return the new rows, as this model reads them, if the audit is of those."""
        return None if self.scope.of_reference else loaded.added

    def is_like(self, other: "AuditPlan") -> bool:
        return (self.scope, self.keys) == (other.scope, other.keys)


@dataclass(frozen=True, slots=True, eq=False)
class AuditResults:
    """Each model's rows at one moment. A page, its report and its CSV all tell of the same."""

    plan: AuditPlan
    summaries: Sequence[Summary]
    planned: int

    @property
    def is_done(self) -> bool:
        return all(len(summary.frame) == self.planned for summary in self.summaries)

    def csv(self) -> bytes:
        """Return the rows, after their ids, and beside any second model's."""
        frame, *others = (summary.frame for summary in self.summaries)
        loaded = self.plan.loaded_models[0]
        added = self.plan.new_rows(loaded)
        lead: dict[str, Any] = {"row": frame.index - (added.numbers.start if added else 0)}
        if (ids := added.ids if added else loaded.ids) is not None:
            lead["id"] = ids.loc[frame.index]
        beside = [other.add_prefix(OTHER) for other in others]
        return csv_bytes(pd.concat([pd.DataFrame(lead, frame.index), frame, *beside], axis=1))


class Audit:
    """The runs of a plan, one a model. Dropping it stops them.

    Raises
    ------
    RatherThanError
        If the plan's rows cannot be chosen, or there are none.
    """

    def __init__(self, plan: AuditPlan, earlier: "Audit | None" = None) -> None:
        self.plan, scope = plan, plan.scope
        self.name = secrets.token_hex(4)  # for a link to this very audit
        added = [plan.new_rows(loaded) for loaded in plan.loaded_models]
        rows = choose_rows(
            plan.loaded_models[0].explainer,
            rows=added[0].data if added[0] else None,
            where=scope.where,
            outcome=scope.outcome,
            sample=scope.sample,
        )
        if rows.empty:
            raise QuestionError("No row passes the filters.")
        self.runs = [
            loaded.explainer.start_audit(new.data.loc[rows] if new else rows, scope.foil)
            for loaded, new in zip(plan.loaded_models, added, strict=True)
        ]
        self._thread: _AuditThread | None = None
        if earlier and (earlier.plan.scope, earlier.plan.keys[0]) == (scope, plan.keys[0]):
            # Adding or changing the second model keeps the first one's rows.
            self.runs[0], self._thread = earlier.runs[0], earlier._thread
        self._summaries = _Summaries(self.runs)

    @property
    def is_running(self) -> bool:
        return (
            self._thread is not None and self._thread.is_alive() and not self._thread.stop.is_set()
        )

    @property
    def problem(self) -> str | None:
        """Why the work broke off, if it did."""
        return self._thread.problem if self._thread else None

    def start(self) -> None:
        """Solve the rows that are left, until they are done or cancelled."""
        self.cancel()
        self._thread = _AuditThread(self._summaries, after=self._thread)
        weakref.finalize(self, self._thread.stop.set)
        self._thread.start()

    def cancel(self) -> None:
        """Stop the work. The rows that are under way are counted only once it is continued."""
        if self._thread and self.is_running:
            self._thread.stop.set()
            self._summaries.refresh()

    def wait(self, seconds: float) -> None:
        """Give the work this long to end."""
        if self._thread:
            self._thread.join(seconds)

    def results(self) -> AuditResults:
        """Return each model's rows so far."""
        return AuditResults(self.plan, self._summaries.latest, self.runs[0].progress.total)

    def sizes(self) -> dict[int, int]:
        """Estimate the bytes of the results, and of an uploaded table, by their identity."""
        frames = (summary.frame for summary in self._summaries.latest)
        sizes = {id(frame): int(frame.memory_usage().sum()) for frame in frames}
        for loaded in self.plan.loaded_models:
            sizes |= loaded.sizes() if loaded.is_uploaded else {}
        return sizes


class _Summaries:
    """The runs' latest summaries.

    The working thread makes them. The page's thread would wait for the interpreter's lock at each
    of their many small steps.
    """

    def __init__(self, runs: Sequence[AuditRun]) -> None:
        self.runs = runs
        self.latest = [Summary(run.explainer, run.frame()) for run in runs]
        self._due = 0.0

    def refresh(self) -> None:
        self.latest = [
            old
            if len(old.frame) == run.progress.done
            else Summary(old.explainer, run.frame()).ready()
            for old, run in zip(self.latest, self.runs, strict=True)
        ]

    def refresh_if_due(self) -> None:
        if (began := time.monotonic()) >= self._due:
            self.refresh()
            self._due = began + (time.monotonic() - began) / SUMMING_SHARE


class _AuditThread(threading.Thread):
    """Solves rows until stopped. It holds no `Audit`, so dropping that can stop it."""

    def __init__(self, sums: _Summaries, after: "_AuditThread | None") -> None:
        super().__init__(name="audit", daemon=True)
        self.stop = threading.Event()
        self.problem: str | None = None
        self._summaries, self._after = sums, after

    def run(self) -> None:
        if self._after:
            self._after.join()  # it may be in the middle of one of the same rows
            self._after = None
        try:
            for run in self._summaries.runs:
                self._work(run)
        except RatherThanError as error:
            self.problem = str(error)
        except Exception as error:  # nobody else would see it
            logging.getLogger(__name__).exception("The audit failed")
            self.problem = f"This failed unexpectedly, with {type(error).__name__}: {error}"
        if not self.stop.is_set():
            self._summaries.refresh()

    def _work(self, run: AuditRun) -> None:
        while run.progress.done < run.progress.total and not self.stop.is_set():
            has_cores = _cores.acquire(blocking=False)
            try:
                with closing(run.steps(-1 if has_cores else 1)) as steps:
                    for _ in steps:
                        if self.stop.is_set():
                            break
                        self._summaries.refresh_if_due()
                        if not (has_cores or _cores.locked()):
                            break
            finally:
                if has_cores:
                    _cores.release()

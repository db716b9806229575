"""All that a visitor would miss. It belongs to a browser, whose tabs share it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from ratherthan import Rules
from ratherthan_dashboard.work.audits import Audit
from ratherthan_dashboard.work.causal.causal_work import CausalWork
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.question import OWN, PageQuestion, is_example
from ratherthan_dashboard.work.saved_file import SavedWork

KEPT_RULES = 50
KEPT_LINKS = 200

T = TypeVar("T")


@dataclass(slots=True)
class Place:
    """What one tab asked last. A new tab, or a reloaded one, starts from a copy of the latest."""

    question: PageQuestion | None = None
    own_question: PageQuestion | None = None  # the last one about the uploads
    seen_uploads: str | None = None  # the uploads' name when the question was last opened
    # Each page's own query parameters, by page and table.
    parameters: dict[tuple[str, str], dict[str, str]] = field(default_factory=dict)
    changes: dict[str, str | None] = field(default_factory=dict)  # the switch, by table
    awaited_link: dict[str, str] = field(default_factory=dict)  # about uploads that are not here

    def copy(self) -> Self:
        return replace(self, parameters=dict(self.parameters), changes=dict(self.changes))


@dataclass(eq=False, repr=False)
class BrowserWork:
    """No cache or link leads from one browser's work to another's.

    What belongs to one table is held under `PageQuestion.table_key`.
    """

    uploads: UploadState = field(default_factory=UploadState)
    launch: UploadState | None = None  # what the uploads started as, which all visitors share
    audit: Audit | None = None
    causal: CausalWork | None = None  # the latest tab's; all tabs share its own models
    awaited_file: tuple[str, SavedWork] | None = None  # by name: it waits for its uploads
    place: Place = field(default_factory=Place)
    rules_history: dict[str, list[Rules]] = field(default_factory=dict)  # the last are in force
    known_columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Rules that were once in force, by their table and their form in a link.
    _linked_rules: dict[tuple[str, str | None], Rules] = field(default_factory=dict)
    _of_features: dict[tuple[type, str | None], Any] = field(default_factory=dict)

    @property
    def has_uploads(self) -> bool:
        """Whether any file, or any choice about one, is the visitor's own."""
        return not self.uploads.is_like(self.launch or UploadState())

    @property
    def is_large(self) -> bool:
        """Whether it holds tables, models or an audit."""
        return self.has_uploads or self.audit is not None

    @property
    def is_empty(self) -> bool:
        """Whether the visitor has only looked, and so has nothing to lose."""
        has_rules = any(len(history) > 1 for history in self.rules_history.values())
        has_models = self.causal is not None and bool(self.causal.own)
        return not (self.is_large or has_rules or has_models or self.awaited_file)

    def size(self) -> int:
        """Estimate the bytes of the files and tables that this browser alone holds."""
        sizes = self.uploads.sizes() | (self.audit.sizes() if self.audit else {})
        shared = self.launch.sizes() if self.launch else {}
        return sum(size for identity, size in sizes.items() if identity not in shared)

    def kept(self, kind: type[T], table_key: str | None) -> T:
        """Return a feature's own work, which starts as `kind()`."""
        work: T = self._of_features.setdefault((kind, table_key), kind())
        return work

    def remember_rules(self, question: PageQuestion) -> None:
        """Put the question's rules in force for its table."""
        table, rules = question.table_key, question.rules
        history = self.rules_history.get(table, [])
        if history[-1:] != [rules]:
            self.rules_history[table] = [*history, rules][-KEPT_RULES:]
            linked = self._linked_rules | {(table, question.link().get("rules")): rules}
            self._linked_rules = dict([*linked.items()][-KEPT_LINKS:])

    def outdated_rules(self, present: PageQuestion, written: str | None) -> Rules | None:
        """Return a link's rules if the visitor has since replaced them with `present`'s."""
        if written is None and present.table_key in self.rules_history:
            linked: Rules | None = present.own_rules
        else:
            linked = self._linked_rules.get((present.table_key, written))
        return None if linked == present.rules else linked

    def without_uploads(self) -> "BrowserWork":
        """Return the work on the examples and on causal models alone."""

        def stays(table_key: str | None) -> bool:
            return table_key is None or is_example(table_key)

        audit, last = self.audit, self.place.question
        return BrowserWork(
            audit=None if audit and audit.plan.question.example == OWN else audit,
            causal=self.causal,
            place=Place(
                None if last and last.example == OWN else last,
                parameters={k: v for k, v in self.place.parameters.items() if stays(k[1])},
                changes={k: v for k, v in self.place.changes.items() if stays(k)},
            ),
            rules_history={k: v for k, v in self.rules_history.items() if stays(k)},
            known_columns={k: v for k, v in self.known_columns.items() if stays(k)},
            _linked_rules={k: v for k, v in self._linked_rules.items() if stays(k[0])},
            _of_features={k: v for k, v in self._of_features.items() if stays(k[1])},
        )

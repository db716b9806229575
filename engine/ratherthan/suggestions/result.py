"""Suggested rules, each with its evidence. All text is plain, and holds the user's own names."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal

from ratherthan.rules.types import Rules

Kind = Literal[
    "favourable", "outcomes", "protected", "not_actionable", "only_up", "orders", "links"
]


@dataclass(frozen=True, slots=True)
class Suggestion:
    """One thing to accept, as `rules`. `kind` is its key, and `column` is None for an outcome."""

    kind: Kind
    column: str | None
    title: str
    evidence: str
    rules: Rules

    def __str__(self) -> str:
        return f"{self.title}. {self.evidence}"

    def to_dict(self) -> dict[str, Any]:
        """Return the suggestion, with its rules as the keys of a file."""
        words = {key: getattr(self, key) for key in ("kind", "column", "title", "evidence")}
        return words | {"rules": self.rules.to_dict()}


class Suggestions(tuple[Suggestion, ...]):
    """What `Explainer.suggest_rules` found, in the order in which to show it."""

    __slots__ = ()

    @property
    def rules(self) -> Rules:
        """All the suggestions as one set of rules."""
        return reduce(Rules.merged, (each.rules for each in self), Rules())

    def to_dict(self) -> dict[str, Any]:
        """Return each suggestion, and all of them as the keys of a rules file."""
        return {"suggestions": [each.to_dict() for each in self], "rules": self.rules.to_dict()}

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "There are no rules to suggest."

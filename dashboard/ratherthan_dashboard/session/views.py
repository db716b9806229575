"""How each page's answer is being looked at: what is chosen, unfolded or half typed."""

from dataclasses import dataclass, field
from typing import Any

from ratherthan import RatherThanError
from ratherthan_dashboard.work import rule_edits
from ratherthan_dashboard.work.question import PageQuestion
from ratherthan_dashboard.work.rule_edits import ColumnTest


@dataclass(slots=True)
class QueryView:
    """How the answers to the queries about one row are being looked at."""

    question: PageQuestion
    more_sets: int = 0


# Where the Rules page shows a refusal: a card's name, or ("column", its name).
RefusalPlace = str | tuple[str, str]


@dataclass(slots=True)
class RulesView:
    """What is typed on the Rules page, and not in force."""

    problems: dict[RefusalPlace, RatherThanError] = field(default_factory=dict)
    refused: dict[str, dict[str, Any]] = field(default_factory=dict)  # settings, by column
    more_columns: int = 0
    tests: list[ColumnTest] = field(default_factory=list)
    condition: str | None = None  # None while the combination is chosen from lists
    replaces: str | None = None  # the forbidden condition that is being edited
    linked: str | None = None
    manner: str | None = next(iter(rule_edits.FORMULAS))  # None for a typed `formula`
    source: str | None = None
    formula: str = ""
    scroll_to: str | None = None

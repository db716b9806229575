"""What an answer says of the user's rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ratherthan.wording import column_text, counted, listed, short_value_text

if TYPE_CHECKING:
    from ratherthan.questions.why.answer import Answer, Linked
    from ratherthan.rules import Rule

WAYS_SHOWN = 3


def rules_text(rules: Sequence[Rule]) -> str:
    """Name some rules, as in: the rule “Purpose never changes”."""
    return f"the rule{'s' * (len(rules) > 1)} {listed([f'“{rule}”' for rule in rules])}"


def relax_sentence(answer: Answer) -> str:
    ways = [rules_text(way) for way in answer.relax]
    if len(ways) > WAYS_SHOWN:
        ways[WAYS_SHOWN - 1 :] = [f"any of {counted(len(ways) - WAYS_SHOWN + 1, 'other')}"]
    return f"There is a way if you relax {listed(ways, 'or')}." if ways else ""


def follows_sentence(follows: Sequence[Linked], *, has_ranges: bool) -> str:
    clauses = [
        f"{column_text(each.column, each.label, each.instead)} would go from "
        f"{short_value_text(each.actual, each.label)} to {each.instead_text}"
        for each in follows
    ]
    opening = "With the nearest such change" if has_ranges else "With that"
    return f"{opening}, {listed(clauses)}." if clauses else ""


def protected_sentence(answer: Answer) -> str:
    flagged = [(way, pair) for way in answer.contrasts for pair in way.pairs if pair.protected]
    alone = list(dict.fromkeys(pair.name for way, pair in flagged if len(way.pairs) == 1))
    others = list(dict.fromkeys(pair.name for way, pair in flagged if len(way.pairs) > 1))
    sentences = []
    if alone:
        each = "is protected, yet changing it" if len(alone) == 1 else "are protected, yet each"
        sentences.append(f"{listed(alone)} {each} alone would alter the decision.")
    if others:
        each = "is protected, and plays" if len(others) == 1 else "are protected, and play"
        sentences.append(f"{listed(others)} {each} a part together with other changes.")
    return " ".join(sentences)

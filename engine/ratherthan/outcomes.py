"""The words for a model's labels, and which of them people want."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ratherthan.wording import outcome_text, value_text


@dataclass(frozen=True, slots=True)
class Outcomes:
    """What the rules' `outcomes` and `favourable` say. `favourable` is None until it is known.

    Examples
    --------
    >>> outcomes = Outcomes({"0": "repaid", "1": "paid late"}, favourable=0)
    >>> outcomes.words(0), outcomes.text(1), outcomes.words(2)
    ('repaid', '“paid late”', '2')
    """

    names: Mapping[str, str] = field(default_factory=dict, hash=False)
    favourable: Any = None

    def words(self, label: Any) -> str:
        """Name a label, as for a heading or a cell."""
        named = (words for key, words in self.names.items() if is_written_as(label, key))
        return next(named, value_text(label))

    def text(self, label: Any) -> str:
        """Name a label inside a sentence."""
        return outcome_text(self.words(label))

    def find(self, given: Any, labels: Iterable[Any]) -> Any:
        """Return the one of the `labels` that is given as itself or by its words; else None."""
        labels = list(labels)
        found = [label for label in labels if label == given]
        found += [label for label in labels if is_written_as(label, value_text(given))]
        found += [label for label in labels if self.words(label) == given]
        return next(iter(found), None)


def is_written_as(label: Any, key: str) -> bool:
    """Say whether a key of a TOML table, which is always text, stands for a label."""
    if isinstance(label, bool):
        return key.lower() == str(label).lower()
    return key in (value_text(label), str(label))

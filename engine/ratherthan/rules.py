"""What the user knows about a table that its values do not say."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """Domain knowledge for an `Explainer`.

    `labels` gives columns the names that sentences and charts use. A closing
    bracket holds the unit: "Loan term (months)".
    """

    labels: Mapping[str, str] = field(default_factory=dict)

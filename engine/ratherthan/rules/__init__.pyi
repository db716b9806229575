from .trial import Trial
from .types import LARGEST_FILE, LOOKUPS, Rule, Rules, RulesError, UnorderedError, new_values_read

__all__ = [
    "LARGEST_FILE",
    "LOOKUPS",
    "Rule",
    "Rules",
    "RulesError",
    "Trial",
    "UnorderedError",
    "new_values_read",
]

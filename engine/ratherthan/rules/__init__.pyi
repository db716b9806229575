from .trial import Trial
from .types import LARGEST_FILE, LOOKUPS, Rule, Rules, RulesError, new_values_read

__all__ = ["LARGEST_FILE", "LOOKUPS", "Rule", "Rules", "RulesError", "Trial", "new_values_read"]

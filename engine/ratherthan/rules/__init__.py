"""What the user knows about a table that its values do not say."""

from ratherthan.rules.types import Rule, Rules, RulesError

__all__ = ["Rule", "Rules", "RulesError"]

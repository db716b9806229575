"""Any search, made to obey the user's rules."""

from ratherthan.search.ruled.search import RuledSearch, RuledSearcher

__all__ = ["RuledSearch", "RuledSearcher"]

"""Any search, made to obey the user's rules."""

from ratherthan.search.constrained.search import ConstrainedSearch, ConstrainedSearcher

__all__ = ["ConstrainedSearch", "ConstrainedSearcher"]

"""The cheapest hit of a model that is made of parts."""

from collections.abc import Sequence

from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.by_sets import CheapestBySets
from ratherthan.search.efforts import Incumbent
from ratherthan.search.interface import Search
from ratherthan.search.opaque.cheapest import try_cheapest


class BoundsCheapestSearch(CheapestBySets):
    """A proof by sets may not finish, so it falls back on all that an opaque search would find."""

    def _prepare_for_large_sets(
        self, search: Search, rules: RowRules, columns: Sequence[int], incumbent: Incumbent
    ) -> None:
        self._offer(search, search.local_search(columns, 1), incumbent)
        self.offer_guesses(search, incumbent)
        at_least, needs_proof, incumbent.needs_proof = (
            incumbent.at_least,
            incumbent.needs_proof,
            False,
        )
        try:
            try_cheapest(search, rules, columns, incumbent)
        finally:
            incumbent.needs_proof = needs_proof
            incumbent.at_least = min(max(at_least, incumbent.at_least), incumbent.ceiling)

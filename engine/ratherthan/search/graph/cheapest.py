"""The cheapest hit of a compiled model under a causal graph."""

from ratherthan.rules.row import RowRules
from ratherthan.search.cheapest.by_sets import CheapestBySets
from ratherthan.search.deadline import Deadline
from ratherthan.search.efforts import Efforts
from ratherthan.search.graph.search import GraphSearch
from ratherthan.search.interface import BoxSearch


class GraphCheapestSearch(CheapestBySets):
    """Puts the graph in front of `plain`, which searches the model alone."""

    def __init__(
        self, plain: BoxSearch, rules: RowRules, efforts: Efforts, deadline: Deadline
    ) -> None:
        flowing = GraphSearch(plain, rules, deadline)
        super().__init__(flowing, flowing.allowance, efforts, deadline)

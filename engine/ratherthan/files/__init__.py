"""Read a user's files as they were really saved."""

from ratherthan.files.errors import PercentScaleError, UnknownValuesError
from ratherthan.files.matching import Match, match_table
from ratherthan.files.results import KINDS, ColumnSummary, Kind, Layout, TableFile
from ratherthan.files.tables import SUFFIXES, read_table
from ratherthan.files.value_map import ValueMap

__all__ = [
    "KINDS",
    "SUFFIXES",
    "ColumnSummary",
    "Kind",
    "Layout",
    "Match",
    "PercentScaleError",
    "TableFile",
    "UnknownValuesError",
    "ValueMap",
    "match_table",
    "read_table",
]

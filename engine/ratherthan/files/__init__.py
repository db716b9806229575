"""Read a user's files as they were really saved."""

from ratherthan.files.matching import Match, match_table
from ratherthan.files.results import KINDS, ColumnSummary, Kind, Layout, TableFile
from ratherthan.files.tables import SUFFIXES, read_table

__all__ = [
    "KINDS",
    "SUFFIXES",
    "ColumnSummary",
    "Kind",
    "Layout",
    "Match",
    "TableFile",
    "match_table",
    "read_table",
]

from .errors import PercentScaleError, UnknownValuesError
from .kinds import kind_of, summarise
from .limits import check_size
from .matching.categories import fold
from .matching.conversion import Match, match_table
from .matching.inputs import model_inputs
from .results import KINDS, ColumnSummary, Kind, Layout, TableFile
from .tables import SUFFIXES, grid_of, read_table, suggest_id, suggest_target
from .value_map import MappingOption, ValueMap, as_value_map, key_of
from .writing import check_output, csv_bytes, write_table

__all__ = [
    "KINDS",
    "SUFFIXES",
    "ColumnSummary",
    "Kind",
    "Layout",
    "MappingOption",
    "Match",
    "PercentScaleError",
    "TableFile",
    "UnknownValuesError",
    "ValueMap",
    "as_value_map",
    "check_output",
    "check_size",
    "csv_bytes",
    "fold",
    "grid_of",
    "key_of",
    "kind_of",
    "match_table",
    "model_inputs",
    "read_table",
    "suggest_id",
    "suggest_target",
    "summarise",
    "write_table",
]

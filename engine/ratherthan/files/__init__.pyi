from .errors import OptionError, PercentScaleError, UnknownValuesError
from .kinds import kind_of, suggest_id, suggest_target, summarise
from .limits import check_size
from .matching.classes import ClassMatch, match_classes
from .matching.conversion import Match, match_table
from .matching.inputs import model_inputs
from .matching.names import find_columns
from .parsing.formats import grid_of
from .results import KINDS, ColumnSummary, Kind, Layout, TableFile
from .rows import read_rows
from .spelling import fold
from .tables import read_table
from .value_map import MappingOption, ValueMap, as_value_map, key_of
from .writing import check_output, csv_bytes, write_table

__all__ = [
    "KINDS",
    "ClassMatch",
    "ColumnSummary",
    "Kind",
    "Layout",
    "MappingOption",
    "Match",
    "OptionError",
    "PercentScaleError",
    "TableFile",
    "UnknownValuesError",
    "ValueMap",
    "as_value_map",
    "check_output",
    "check_size",
    "csv_bytes",
    "find_columns",
    "fold",
    "grid_of",
    "key_of",
    "kind_of",
    "match_classes",
    "match_table",
    "model_inputs",
    "read_rows",
    "read_table",
    "suggest_id",
    "suggest_target",
    "summarise",
    "write_table",
]

from .columns import Categories, Column, Numbers, column_of, plain
from .dates import day_number
from .table import RowLike

__all__ = ["Categories", "Column", "Numbers", "RowLike", "column_of", "day_number", "plain"]

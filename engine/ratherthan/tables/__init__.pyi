from .categories import Categories
from .columns import Column, plain
from .dates import day_number
from .numeric import Numbers
from .table import RowLike, column_of

__all__ = ["Categories", "Column", "Numbers", "RowLike", "column_of", "day_number", "plain"]

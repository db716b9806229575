"""Answer "is there any change at all that hits?", with a witness."""

from ratherthan.questions.why.contrasts import SIZES_BEFORE_ALL
from ratherthan.search.constrained import ConstrainedSearch
from ratherthan.search.deadline import Deadline
from ratherthan.search.guess import drop_needless_changes, guess
from ratherthan.search.interface import Change, Searcher, Target
from ratherthan.tables.table import Row, Table


def any_change(
    searcher: Searcher, table: Table, row: Row, target: Target, deadline: Deadline
) -> tuple[Change | None, bool]:
    """Return a change of whatever size, or None; and whether that answer is proved.

    Raises
    ------
    OutOfTimeError
        If the deadline passes first.
    """
    search, proved = searcher.start(row, target, deadline), True
    for size in range(1, len(searcher.columns) + 1):
        if size == SIZES_BEFORE_ALL and (guessed := guess(search, table, row)):
            return guessed[0], True
        if (
            size == SIZES_BEFORE_ALL
            and isinstance(search, ConstrainedSearch)
            and search.takes_all_sizes
        ):
            found = search.any_change(searcher.columns)
            if found is None:
                return None, search.proves(len(searcher.columns))
            return drop_needless_changes(search, table, row, [found])[0], True
        proved &= search.proves(size)
        for sets in search.candidates(size, searcher.columns):
            for change in search.reach(sets, minimise_effort=False):
                return change, True
    return None, proved

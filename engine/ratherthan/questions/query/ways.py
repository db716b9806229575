"""Go through the sets of columns that count, smallest first, with a change for each."""

from collections.abc import Iterator
from itertools import islice

from ratherthan.language import Expression
from ratherthan.questions.query.conditional import ConditionalSearch
from ratherthan.questions.query.conditions import ANY
from ratherthan.questions.query.context import QueryContext
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import SIZES_BEFORE_ALL, Change
from ratherthan.search.points import without_supersets


class Ways:
    """The counterfactuals that count and meet a condition. Any method may run out of time.

    What is minimal or minimum is judged under the rules alone, and never by the condition.
    Once they have all been gone through, `proved` says that none was overlooked.
    """

    def __init__(
        self,
        context: QueryContext,
        condition: Expression,
        deadline: Deadline,
        *,
        padded: bool = False,
    ) -> None:
        self._context, self._condition, self._deadline = context, condition, deadline
        self.sought = ConditionalSearch(context, condition, deadline, padded=padded)
        self.proved, self._is_hopeful = True, False

    def first(self) -> Change | None:
        """Return one of them: the smallest, unless that would take much longer than another."""
        found = next(filter(None, self.changes(any_will_do=True)), None)
        return found and self.sought.tight(found)

    def changes(self, *, any_will_do: bool = False) -> Iterator[Change | None]:
        """Yield one change for each set of columns, and None at the end of each size."""
        stream = self._all(any_will_do) if self._context.among == "all" else self._least()
        for change in stream:
            self._is_hopeful |= change is not None
            yield change

    def _all(self, any_will_do: bool) -> Iterator[Change | None]:
        sought, search = self.sought, self.sought.search
        for size in sought.sizes:
            is_large = size - len(sought.needed) >= SIZES_BEFORE_ALL
            if not self._is_hopeful and (is_large or search.is_costly(size)):
                found, is_hopeless = self._look_ahead()
                yield from [found] if found and any_will_do else []
                if is_hopeless:
                    return
            yield from search.reach_all(sought.sets(size, sought.columns))
            self.proved &= search.proves(size)
            yield None

    def _least(self) -> Iterator[Change | None]:
        context, sought = self._context, self.sought
        search, is_minimum = context.question.start(self._deadline), context.among == "minimum"
        free, minimal = list(context.model.searched_columns), list[tuple[int, ...]]()
        for size in range(1, max(sought.sizes, default=0) + 1):
            needed = set(sought.needed)
            if size > len(free) or not needed <= set(free) or any(map(needed.issuperset, minimal)):
                return
            if size > 1 and not search.proves(size - 1):
                self.proved = False  # from here on, nothing could be shown to be minimal
                return
            if size == SIZES_BEFORE_ALL and not self._is_hopeful and self._look_ahead()[1]:
                return
            found = []
            if size in sought.sizes:
                for change in sought.search.reach_all(
                    without_supersets(sought.sets(size, free), minimal)
                ):
                    found.append(change.columns)
                    yield change
                self.proved &= sought.search.proves(size)
                yield None
            if self._condition != ANY and size < sought.sizes[-1] and not (is_minimum and found):
                every = search.reach_all(without_supersets(search.candidates(size, free), minimal))
                found = [change.columns for change in islice(every, 1 if is_minimum else None)]
            if is_minimum and found:
                return
            free = [column for column in free if (column,) not in found]
            minimal += found if size > 1 else []

    def _look_ahead(self) -> tuple[Change | None, bool]:
        """Return a change of whatever size, if one turns up; and whether there provably is none."""
        found, proved = self.sought.of_any_size()
        self._is_hopeful = True
        return found, proved and found is None

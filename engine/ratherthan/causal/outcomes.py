"""An expression as a function of the values that it reads, which remembers its small cases."""

from collections.abc import Callable, Sequence
from typing import Any

from ratherthan import language
from ratherthan.language import Expression

_MOST_READ = 8
_MOST_KEPT = 64


class CachedExpression(dict[tuple[Any, ...], Any]):
    """`outcomes[values]` is the expression's value at these values of `names`, as `spelt`."""

    __slots__ = ("_expression", "_spelt", "names")

    def __init__(
        self, expression: Expression, names: Sequence[str], spelt: Callable[[Any], Any]
    ) -> None:
        self._expression, self.names, self._spelt = expression, names, spelt

    def __missing__(self, values: tuple[Any, ...]) -> Any:
        world = dict(zip(self.names, values, strict=True))
        outcome = self._spelt(language.evaluate(self._expression, world))
        if len(values) <= _MOST_READ and len(self) < _MOST_KEPT:
            self[values] = outcome
        return outcome

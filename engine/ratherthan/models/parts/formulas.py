"""Recover the formulas in a user's function, by running it on stand-ins for its columns.

A stand-in has no values, and notes what is done to it. It offers only arithmetic on one row, so a
function that looks at values, or at other rows, fails on it and stays unread.
"""

import warnings
from collections.abc import Callable, Hashable, Iterator
from functools import partialmethod, reduce
from numbers import Real
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ratherthan.arrays import Ints
from ratherthan.models.forms import UnreadableError
from ratherthan.models.parts import operations as op
from ratherthan.models.parts.bundles import Bundle, Wire
from ratherthan.models.parts.circuit import Circuit
from ratherthan.models.wrappers import sklearn_name

MOST_POWER = 8
LONGEST_TEXT = 120


def recovered(step: Any, bundle: Bundle, after: Bundle) -> list[Wire]:
    """Return the wires after a user's function or transformer, and note what that assumes.

    Raises
    ------
    UnreadableError
        If it does more than arithmetic on a row's columns.
    """
    function, options, is_frame = (
        step.transform,
        dict[str, Any](),
        isinstance(bundle.sample, pd.DataFrame),
    )
    name = f"its {type(step).__name__} step"
    if sklearn_name(step):
        function, options, is_frame = step.func, step.kw_args or {}, is_frame and not step.validate
        known = getattr(function, "__name__", "")
        name = f"its function {known}" if known.isidentifier() else "its function"
    keys = getattr(bundle.sample, "columns", range(len(bundle.wires)))
    texts = [str(key) if isinstance(key, str) else f"input {key}" for key in keys]
    given = [Cells(text, taken=(bundle, index)) for index, text in enumerate(texts)]
    try:
        with warnings.catch_warnings(action="ignore"):
            table = Sheet(dict(zip(keys if is_frame else range(len(keys)), given, strict=True)))
            made = list(function(table, **options).cells.items())
        wires = [each.wire() for _, each in made]
    except Exception as error:
        # A user's function may raise anything.
        raise UnreadableError(f"{name} does more than arithmetic on columns") from error
    places = [at for at, (_, each) in enumerate(made) if each.taken is None]
    if places and len(wires) == after.sample.shape[1]:
        bundle.circuit.checks.append(
            (np.array([wires[at] for at in places]), after.numbers(places))
        )
    if not isinstance(function, np.ufunc):
        new = [made[at] for at in places]
        formulas = [f"{k if isinstance(k, str) else f'output {k}'} = {v.text}" for k, v in new]
        shown = [
            text if len(text) < LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…" for text in formulas
        ]
        bundle.circuit.assumed.append(
            f"{name} computes {'; '.join(shown)}" if shown else f"{name} only picks columns"
        )
    return wires


class StandIn(np.lib.mixins.NDArrayOperatorsMixin):
    """What a column and a table share. Their methods are those of pandas, with fewer options."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options.keys() - {"out"}:
            return NotImplemented
        result = _each(UFUNCS[ufunc.__name__], *inputs)
        for target in options.get("out", ()):
            vars(target).update(vars(result))
        return result

    def __array_function__(self, function: Any, _: Any, inputs: Any, options: Any) -> Any:
        return FUNCTIONS[function.__name__](*inputs, **options)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A stand-in has no values.")

    __bool__ = __len__ = __array__

    def where(self, condition: Any, other: Any = np.nan) -> Any:
        return _each(_choose, condition(self) if callable(condition) else condition, self, other)

    def mask(self, condition: Any, other: Any = np.nan) -> Any:
        return _each(_choose, condition(self) if callable(condition) else condition, other, self)

    def clip(self, lower: Any = None, upper: Any = None) -> Any:
        raised = self if lower is None else np.maximum(self, lower)
        return raised if upper is None else np.minimum(raised, upper)

    def fillna(self, value: Any) -> Any:
        return self.mask(self.isna(), value)

    def replace(self, old: Any, new: Any) -> Any:
        matches = [
            self.isna() if pd.isna(each) else self == each for each in np.ravel(old).tolist()
        ]
        return self.mask(reduce(np.logical_or, matches), new)

    def astype(self, kind: Any) -> Any:
        return _each(lambda cells: cells.as_type(np.dtype(kind)), self)

    def to_numpy(self) -> Any:
        return self

    def _method(self, name: str, *others: Any) -> Any:
        return _each(UFUNCS[name], self, *others)

    values = property(to_numpy)
    isna = isnull = partialmethod(_method, "isnan")
    abs = partialmethod(_method, "absolute")
    add, sub = partialmethod(_method, "add"), partialmethod(_method, "subtract")
    mul, pow = partialmethod(_method, "multiply"), partialmethod(_method, "power")
    div = divide = partialmethod(_method, "divide")
    lt, le = partialmethod(_method, "less"), partialmethod(_method, "less_equal")
    gt, ge = partialmethod(_method, "greater"), partialmethod(_method, "greater_equal")

    def notna(self) -> Any:
        return ~self.isna()


class Cells(StandIn):
    """One column: a `node`, or else one that is `taken` from a bundle and still unchanged."""

    def __init__(
        self,
        text: str,
        circuit: Circuit | None = None,
        node: Ints | None = None,
        *,
        is_flag: bool = False,
        taken: tuple[Bundle, int] | None = None,
    ) -> None:
        self.text, self.taken, self._node, self.is_flag = text, taken, node, is_flag
        self.circuit = circuit or (taken[0].circuit if taken else Circuit())
        self.is_simple = taken is not None

    def wire(self) -> Wire:
        return self.taken[0].wires[self.taken[1]] if self.taken else int(self.node()[0])

    def node(self) -> Ints:
        """Refuse types whose arithmetic is not that of floats: it wraps, or has its own blanks."""
        if self._node is None:
            assert self.taken is not None
            bundle, index = self.taken
            sample = bundle.sample
            kind = sample.dtypes.iloc[index] if isinstance(sample, pd.DataFrame) else sample.dtype
            if kind not in (np.float64, np.float32, np.int64, np.bool_):
                raise TypeError(kind)
            self._node, self.is_flag = bundle.nodes_at([index]), kind == np.bool_
        return self._node

    def as_type(self, kind: "np.dtype[Any]") -> "Cells":
        node = self.node()
        if kind != np.float64 and not (self.is_flag and kind == np.int64):
            raise TypeError(kind)
        return Cells(self.text, self.circuit, node)

    def copy(self) -> "Cells":
        other = object.__new__(Cells)
        vars(other).update(vars(self))
        return other


class Sheet(StandIn):
    """A table or a two-dimensional array of `cells`."""

    ndim = 2

    def __init__(self, cells: dict[Any, Cells]) -> None:
        self.cells = cells

    def __getattr__(self, name: str) -> Cells:
        if name not in vars(self).get("cells", ()):
            raise AttributeError(name)
        return self.cells[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self.cells))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            rows, key = key
            if not isinstance(rows, slice) or rows != slice(None):
                raise TypeError(rows)
            key = np.array(list(self.cells), object)[key] if _counts(key) else key
        if isinstance(key, Hashable):
            return self.cells[key].copy()
        return Sheet({each: self.cells[each] for each in key})

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, tuple):
            rows, key = key
            if not isinstance(rows, slice) or rows != slice(None):
                value = _each(_choose, rows, value, self[key])
        if isinstance(key, Sheet):
            self.cells = self.mask(key, value).cells
        elif isinstance(key, Hashable):
            self.cells[key] = value.copy()
        else:
            self.cells |= zip(key, value.cells.values(), strict=True)

    @property
    def columns(self) -> Any:
        return pd.Index(list(self.cells))

    @property
    def loc(self) -> "Sheet":
        return self

    def copy(self, *_: Any, **__: Any) -> "Sheet":
        return Sheet(dict(self.cells))

    def assign(self, **new: Any) -> "Sheet":
        sheet = self.copy()
        for key, value in new.items():
            sheet[key] = value(sheet) if callable(value) else value
        return sheet

    def drop(self, labels: Any = None, axis: int = 0, columns: Any = None) -> "Sheet":
        dropped = np.atleast_1d(labels if axis == 1 else columns).tolist()
        return Sheet({key: each for key, each in self.cells.items() if key not in dropped})

    def to_numpy(self) -> "Sheet":
        return _side_by_side([self])

    values = property(to_numpy)


def _counts(key: Any) -> bool:
    return isinstance(key, slice) or np.asarray(key).dtype.kind == "i"


def _each(function: Callable[..., Cells], *operands: Any) -> Any:
    """Apply a function of columns and numbers, to each column in turn where there are tables."""
    sheets = [each for each in operands if isinstance(each, Sheet)]
    if not sheets:
        return function(*operands)
    if any(list(each.cells) != list(sheets[0].cells) for each in sheets) or any(
        isinstance(each, Cells) for each in operands
    ):
        raise TypeError("pandas would align these by name.")
    return Sheet(
        {
            key: function(
                *(each.cells[key] if isinstance(each, Sheet) else each for each in operands)
            )
            for key in sheets[0].cells
        }
    )


def _formula(
    text: str, build: Callable[..., Ints], *, is_flag: bool = False, on_flags: bool = False
) -> Callable[..., Cells]:
    """Make an operation from its `text`, and a function that `build`s it of nodes and floats."""

    def apply(*operands: Any) -> Cells:
        columns = [each for each in operands if isinstance(each, Cells)]
        if not all(isinstance(each, Cells | Real) for each in operands):
            raise TypeError(operands)
        nodes = [each.node() if isinstance(each, Cells) else float(each) for each in operands]
        are_flags = [getattr(each, "is_flag", False) for each in operands]
        # NumPy's arithmetic on truth values alone is logic, and its logic on numbers is on bits.
        if all(are_flags) != on_flags and (on_flags or not is_flag):
            raise TypeError(operands)
        is_call = text.endswith(")")
        texts = [_text(each, is_bare=is_call) for each in operands]
        circuit = columns[0].circuit
        made = Cells(text.format(*texts), circuit, build(circuit, *nodes), is_flag=is_flag)
        made.is_simple = is_call
        return made

    return apply


def _text(operand: Any, *, is_bare: bool) -> str:
    if not isinstance(operand, Cells):
        return "blank" if np.isnan(operand) else f"{operand:.12g}"
    return operand.text if is_bare or operand.is_simple else f"({operand.text})"


def _does(operation: int, *, reverse: bool = False) -> Callable[..., Ints]:
    return lambda circuit, *nodes: circuit.apply(operation, *(nodes[::-1] if reverse else nodes))


def _negated(circuit: Circuit, x: Any) -> Any:
    return -x if isinstance(x, float) else circuit.apply(op.MULTIPLY, x, -1.0)


def _both(circuit: Circuit, x: Any, y: Any) -> Ints:
    return circuit.apply(op.CHOOSE, y, 0.0, x)


def _not(circuit: Circuit, x: Any) -> Ints:
    return circuit.apply(op.CHOOSE, 0.0, 1.0, x)


def _equal(circuit: Circuit, x: Any, y: Any) -> Ints:
    return _both(circuit, *(circuit.apply(op.LESS_OR_EQUAL, *pair) for pair in ((x, y), (y, x))))


def _power(circuit: Circuit, x: Ints, power: float) -> Ints:
    if power == 0.5:
        return circuit.apply(op.SQRT, x)
    if not isinstance(power, float) or power not in range(2, MOST_POWER + 1):
        raise TypeError(power)
    return circuit.apply(op.POWER, x, numbers=power)


def _logarithm(base: float) -> Callable[..., Ints]:
    return lambda c, x: c.apply(op.DIVIDE, c.apply(op.LOG, x), np.log(base), is_exact=False)


def _choose(condition: Cells, first: Any, second: Any) -> Cells:
    condition.node()
    if not condition.is_flag:
        raise TypeError(condition)
    choose = _formula("{1} if {0} else {2}", lambda c, test, x, y: c.apply(op.CHOOSE, x, y, test))
    return choose(condition, first, second)


def _side_by_side(parts: Any, axis: int = 1) -> Sheet:
    if axis != 1:
        raise TypeError(axis)
    listed = (each.cells.values() if isinstance(each, Sheet) else [each] for each in parts)
    return Sheet(dict(enumerate(cells for each in listed for cells in each)))


_AND = _formula("{} and {}", _both, is_flag=True, on_flags=True)
_OR = _formula("{} or {}", _does(op.MAXIMUM), is_flag=True, on_flags=True)
_NOT = _formula("not {}", _not, is_flag=True, on_flags=True)
UFUNCS: dict[str, Callable[..., Cells]] = {
    "add": _formula("{} + {}", _does(op.ADD)),
    "subtract": _formula("{} - {}", lambda c, x, y: c.apply(op.ADD, x, _negated(c, y))),
    "multiply": _formula("{} * {}", _does(op.MULTIPLY)),
    "divide": _formula("{} / {}", _does(op.DIVIDE)),
    "negative": _formula("-{}", _negated),
    "power": _formula("{} ** {}", _power),
    "square": _formula("{} ** 2", lambda c, x: _power(c, x, 2.0)),
    "absolute": _formula("abs({})", _does(op.ABS)),
    "sqrt": _formula("sqrt({})", _does(op.SQRT)),
    "exp": _formula("exp({})", _does(op.EXP)),
    "tanh": _formula("tanh({})", _does(op.TANH)),
    "log": _formula("log({})", _does(op.LOG)),
    "log2": _formula("log2({})", _logarithm(2)),
    "log10": _formula("log10({})", _logarithm(10)),
    "log1p": _formula("log1p({})", lambda c, x: c.apply(op.LOG, c.apply(op.ADD, x, 1.0))),
    "maximum": _formula("max({}, {})", _does(op.MAXIMUM)),
    "minimum": _formula("min({}, {})", Circuit.minimum),
    "less": _formula("{} < {}", _does(op.LESS), is_flag=True),
    "less_equal": _formula("{} <= {}", _does(op.LESS_OR_EQUAL), is_flag=True),
    "greater": _formula("{} > {}", _does(op.LESS, reverse=True), is_flag=True),
    "greater_equal": _formula("{} >= {}", _does(op.LESS_OR_EQUAL, reverse=True), is_flag=True),
    "equal": _formula("{} == {}", _equal, is_flag=True),
    "not_equal": _formula("{} != {}", lambda c, x, y: _not(c, _equal(c, x, y)), is_flag=True),
    "isnan": _formula("is_blank({})", _does(op.IS_BLANK), is_flag=True),
    **dict.fromkeys(("bitwise_and", "logical_and"), _AND),
    **dict.fromkeys(("bitwise_or", "logical_or"), _OR),
    **dict.fromkeys(("invert", "logical_not"), _NOT),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": lambda condition, first, second: _each(_choose, condition, first, second),
    "clip": StandIn.clip,
    "column_stack": _side_by_side,
    "hstack": _side_by_side,
    "concatenate": lambda parts, axis: _side_by_side(parts, axis),
}

"""Find every object that a model is made of."""

from collections.abc import Collection, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_PLAIN = (str, bytes, int, float, np.generic, type(None), type, ModuleType, FunctionType)


def class_name(part: Any) -> str:
    """Name a class by its package, as in `sklearn.SVC`: inner modules move between releases."""
    return f"{type(part).__module__.partition('.')[0]}.{type(part).__name__}"


def parts(model: Any, *, skip: Collection[str] = ()) -> Iterator[Any]:
    """Yield `model` and all that it holds, once each, except under the attributes in `skip`."""
    seen = set()
    waiting = [model]
    while waiting:
        part = waiting.pop()
        if isinstance(part, _PLAIN) or id(part) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, dict):
            waiting.extend(part.values())
        elif isinstance(part, list | tuple | set):
            waiting.extend(part)
        elif isinstance(part, np.ndarray):
            waiting.extend(part.flat if part.dtype == object else ())
        else:
            yield part
            held = getattr(part, "__dict__", {})
            waiting.extend(value for name, value in held.items() if name not in skip)

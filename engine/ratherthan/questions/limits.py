"""Make a question's budget, and the cap on its rows, bind every call to an opaque model."""

import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from typing import ParamSpec, TypeGuard, TypeVar

from ratherthan.arguments import seconds_of
from ratherthan.loaded_model import LoadedModel
from ratherthan.search.opaque.allowance import allowance

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def one_question(budget: float, *models: LoadedModel) -> Iterator[None]:
    """Count all that is asked of these models inside as one question."""
    ends_at = time.monotonic() + seconds_of(budget)
    with ExitStack() as stack:
        for model in filter(_is_asked, models):
            stack.enter_context(allowance(model.classifier.calls, len(model.columns), ends_at))
        yield


def budgeted(method: Callable[P, T]) -> Callable[P, T]:
    """Make `one_question` of a method that has a `budget`, for every model that it is given."""
    signature = inspect.signature(method)

    @wraps(method)
    def limited(*arguments: P.args, **keywords: P.kwargs) -> T:
        models = [each for each in (*arguments, *keywords.values()) if _is_asked(each)]
        if not models:
            return method(*arguments, **keywords)
        given = signature.bind(*arguments, **keywords)
        given.apply_defaults()
        with one_question(given.arguments["budget"], *models):
            return method(*arguments, **keywords)

    return limited


def _is_asked(model: object) -> TypeGuard[LoadedModel]:
    return isinstance(model, LoadedModel) and model.searcher.asks_the_model

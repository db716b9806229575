"""Check the numbers that a question is given."""

from numbers import Integral, Real

from ratherthan.errors import QuestionError


def count_of(name: str, count: object) -> int:
    if not isinstance(count, Integral) or count < 1:
        raise QuestionError(f"{name} must be a whole number from 1, not {count!r}.")
    return int(count)


def seconds_of(budget: object) -> float:
    if not isinstance(budget, Real) or not float(budget) > 0:
        raise QuestionError(f"budget must be a positive number of seconds, not {budget!r}.")
    return float(budget)

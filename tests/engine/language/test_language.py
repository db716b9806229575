"""Expressions mean what Python means by them, and bad ones are refused by name."""

import itertools
import random

import numpy as np
import pandas as pd
import pytest

from ratherthan.language import (
    Apply,
    ExpressionError,
    Literal,
    Lookup,
    Name,
    check,
    compared_values,
    evaluate,
    evaluate_arrays,
    holds,
    holds_arrays,
    names,
    parse,
    quote_name,
    to_text,
)

KINDS = {"a": "number", "b": "number", "t": "text", "m": "mixed"}


def number(rng, depth):
    """The text of a random number or condition, mostly without brackets."""
    if depth == 0:
        return rng.choice(["a", "b", "0", "1", "2", "-3", "0.5", "True"])
    x, y, z = (number(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice(
        [
            *(f"{x} {sign} {y}" for sign in "+-*/"),
            *(f"({x})", f"-{x}", f"abs({x})", f"min({x}, {y})", f"max({x}, {y}, {z})"),
            f"({condition(rng, depth - 1)})",
            f"({x} if {condition(rng, depth - 1)} else {y} if b else {z})",
            f"round({x})",
        ]
    )


def condition(rng, depth):
    x, y, z = (number(rng, rng.randint(0, depth)) for _ in range(3))
    sign, second = rng.choices(["==", "!=", "<", "<=", ">", ">="], k=2)
    if depth == 0 or rng.random() < 0.4:
        forms = [f"{x} {sign} {y}", f"{x} {sign} {y} {second} {z}", f"{x} in [{y}, {z}]"]
        return rng.choice([*forms, f"{x} not in ({y},)", f"not {x}"])
    p, q = condition(rng, depth - 1), condition(rng, depth - 1)
    return rng.choice([f"{p} and {q}", f"{p} or {q}", f"not {p}", f"({p} or {q})"])


@pytest.mark.seeds(3)
def test_expressions_agree_with_python_and_print_back(seed):
    rng = random.Random(seed)
    for _ in range(150):
        text = rng.choice([number, condition])(rng, 3)
        expression = parse(text)
        assert parse(to_text(expression)) == expression, text
        assert check(expression, KINDS) == "number"
        values = {"a": rng.randint(-2, 3), "b": rng.choice([0, 1, 2.5])}
        try:
            expected = eval(text, {}, values)
        except ZeroDivisionError:
            continue
        assert evaluate(expression, values) == expected, (text, values)


@pytest.mark.seeds(2)
def test_arrays_agree_with_single_values_on_empty_cells_and_text(seed):
    rng = random.Random(seed)
    pairs = itertools.product([0.0, 2.5, np.nan, 1e308], [None, "x", "", 1, True, pd.NA])
    frame = pd.DataFrame(pairs, columns=["a", "b"])
    for _ in range(60):
        text = rng.choice([number, condition])(rng, 2).replace("-3", rng.choice(["'x'", "None"]))
        expression = parse(text)
        rows = frame.to_dict("records")
        found = np.broadcast_to(evaluate_arrays(expression, frame), len(frame))
        found = [None if pd.isna(value) else value for value in found]
        assert found == [evaluate(expression, row) for row in rows], text
        found = np.broadcast_to(holds_arrays(expression, frame), len(frame))
        assert found.tolist() == [holds(expression, row) for row in rows], text


@pytest.mark.seeds(2)
def test_noise_is_refused_or_prints_back(seed):
    rng = random.Random(seed)
    pieces = "a b t m 1 2.5 1e999 'x' \"\\n\" `a b` ( ) ( ) [ ] { } , + - * / < == != not and or in"
    pieces += " if else min round abs changed None True ' ` \\ . = \0 é ²"
    pieces = pieces.split()
    for _ in range(3000):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(1, 7)))
        try:
            expression = parse(text, lookups=["changed"])
            assert parse(to_text(expression), lookups=["changed"]) == expression, text
            check(expression, KINDS)
        except ExpressionError:
            continue
        values = {"a": 0, "b": None, "t": "x", "m": 2}
        values |= {Lookup("changed", name): True for name in KINDS}
        assert holds(expression, values) == holds_arrays(expression, values), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gap + 1", None),
        ("1 / 0", None),
        ("min(gap, 1)", None),
        ("1e308 * 10", None),
        ("gap < 1 or gap >= 1 or gap == 1 or gap", False),
        ("gap != 1 and gap == None and gap in [None]", True),
        ("'1' == 1 or 'a' < 'b'", False),
        ("2 or 3", True),
        ("round(2.5) + round(0.126, 2)", 2.13),
        (r"'it\'s\u00e9\d'", "it'sé\\d"),
        ("1 in []", False),
    ],
)
def test_awkward_values(text, expected):
    assert evaluate(parse(text), {"gap": float("nan")}) == expected


@pytest.mark.parametrize("name", ["a b", "if", "True", "µ", "`", "a`b", "1x", "a.b", "'", "class"])
def test_any_name_can_be_written(name):
    assert parse(quote_name(name)) == Name(name)


@pytest.mark.parametrize("name", ["gro\u0308ße", "\u0906\u092f\u0941"])
def test_marks_stored_apart_belong_to_their_word(name):
    assert parse(name) == Name(name)


def test_names_lookups_and_compared_values():
    text = "changed(`loan term`) and actual(t) in ['x', 'y'] and 3 != a"
    expression = parse(text, lookups=["changed", "actual"])
    assert to_text(expression) == text
    assert names(expression) == ("loan term", "t", "a")
    assert list(compared_values(expression)) == [("t", "x"), ("t", "y"), ("a", 3)]


def test_long_runs_stay_flat():
    votes = parse(" + ".join(f"v{i}" for i in range(8000)))
    assert evaluate(votes, {f"v{i}": i % 2 for i in range(8000)}) == 4000
    chain = parse("".join(f"{-i} if a == {i} else " for i in range(3000)) + "0")
    assert evaluate(chain, {"a": 2999}) == -2999
    assert parse("a - 1") == Apply("+", (Name("a"), Apply("neg", (Literal(1),))))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "is empty"),
        (3, "must be text"),
        ("a = 1", "'=' at character 3: write =="),
        ("a & b", "write 'and'"),
        ("a ** 2", "arithmetic signs"),
        ("a.real", "Unexpected '.'"),
        ("loan term > 3", "backticks"),
        ("t == 'x", "never closed"),
        ("(a", "closing bracket"),
        ("a +", "ends early"),
        ("1 if a", "needs an 'else'"),
        ("t in 'xyz'", "takes a list"),
        ("__import__('os')", "the functions are min, max, abs, round"),
        ("changed(a)", "the functions are"),
        ("min(a)", "two or more"),
        ("round(a, b)", "whole number of decimals"),
        ("9" * 5000, "too large"),
        ("(" * 50_000 + "a" + ")" * 50_000, "nested more than 50"),
        ("not " * 60 + "a", "nested more than 50"),
        ("a" + " / a" * 5000, "nested more than 50"),
        ("(0 < " * 20 + "a" + " < 1)" * 20, "more than 50,000 parts"),
        ("a + " * 60_000 + "a", "longer than 200,000"),
        ("A > 1", "Unknown name 'A': did you mean a"),
        ("a == true", "did you mean True"),
        ("t == rain", "put it in quotes"),
        ("t == 'rain' or 'snow'", "'snow' is text, not a condition"),
        ("t > 'low'", "t is text, which has no order"),
        ("t + 1 > 2", "no arithmetic"),
        ("a in [1, '2']", "compares text with a number"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ExpressionError, match=cause):
        check(parse(text), KINDS, condition=True)

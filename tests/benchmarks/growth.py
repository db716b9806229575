"""Time and memory on generated tables of the usual size, and of ten times that in one respect."""

import statistics
import time
import tracemalloc
from typing import NamedTuple

import memory
import numpy as np
import pandas as pd
from parts import Section, Target
from report import Ratio, megabytes, milliseconds, table
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ratherthan import Explainer

FACTOR = 10
TRAINING_ROWS, ASKED_ROWS, BUDGET = 2000, 3, 1.0
TREES = ("forest", "boosting")


class Size(NamedTuple):
    """A quarter of the columns hold categories."""

    rows: int = 20_000
    columns: int = 20
    trees: int = 100
    categories: int = 10
    classes: int = 2


MODELS = {
    "forest": lambda trees: RandomForestClassifier(trees, max_depth=8, random_state=0),
    "boosting": lambda trees: GradientBoostingClassifier(
        n_estimators=trees, learning_rate=10 / trees, max_features="sqrt", random_state=0
    ),
    "logistic": lambda _: LogisticRegression(max_iter=1000),
    "bayes": lambda _: GaussianNB(var_smoothing=0.1),
}


def generated(size):
    """Return a table, and outcomes on which every column bears, the first ones most."""
    random, columns, scores = np.random.default_rng(0), {}, 0
    for index in range(size.columns):
        if index % 4 == 3:
            codes = random.integers(size.categories, size=size.rows)
            columns[f"c{index}"] = np.char.add("v", codes.astype(str))
            effects = random.normal(size=size.categories)[codes]
        else:
            effects = random.normal(size=size.rows)
            columns[f"x{index}"] = (50 + 10 * effects).round(2)
        scores = scores + effects / (1 + index / 2)
    noisy = scores + random.normal(scale=0.3, size=size.rows)
    return pd.DataFrame(columns), pd.qcut(noisy, size.classes, labels=False)


def trained(family, size):
    """Return a model and its table. The training rows are as many at every size."""
    inputs, outcomes = generated(size)
    encoder = make_column_transformer(
        (StandardScaler(), make_column_selector("^x")),
        (OneHotEncoder(sparse_output=False), make_column_selector("^c")),
    )
    model = make_pipeline(encoder, MODELS[family](size.trees))
    return model.fit(inputs[:TRAINING_ROWS], outcomes[:TRAINING_ROWS]), inputs


def clocked(call, *arguments, **keywords):
    began = time.perf_counter()
    result = call(*arguments, **keywords)
    return time.perf_counter() - began, result


def other_questions(explainer, row):
    """Return the seconds that each takes on one row."""
    (other,) = explainer.nearest(row, count=1)
    asked = {
        "advise": (row,),
        "compare": (row, other.row),
        "query": (row, "changed(x5)", "some", "minimal"),
        "contingencies": (row, "x5"),
        "deciding_rule": (row,),
    }
    return {
        name: clocked(getattr(explainer, name), *arguments, budget=BUDGET)[0]
        for name, arguments in asked.items()
    }


def figures_of(family, size):
    model, inputs = trained(family, size)
    set_up, explainer = clocked(Explainer, model, inputs)
    rows = inputs.index[-ASKED_ROWS:].tolist()
    smallest = [clocked(explainer.smallest_change, row, budget=BUDGET)[0] for row in rows]
    ample = BUDGET * max(size.trees / Size().trees, 1)  # or the budget would hide the growth
    why, answers = zip(*(clocked(explainer.why, row, budget=ample) for row in rows), strict=True)
    others = other_questions(explainer, rows[0])
    shared = [model, explainer.table, explainer.classifier]
    compiled = memory.held_by(explainer.searcher, but=shared)
    tracemalloc.start()
    Explainer(model, inputs).why(rows[0], budget=BUDGET)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "set-up": set_up,
        "smallest_change": statistics.median(smallest),
        "why": statistics.median(why),
        "contrasts": statistics.median(len(answer.contrasts) for answer in answers),
        "exact": sum(answer.exact for answer in answers),
        "others": others,
        "longest": max(max(*smallest, *others.values()) / BUDGET, max(why) / ample),
        "peak": peak,
        "compiled": compiled / memory.of_model(model),
    }


def growth_of(grown, usual):
    """Return each figure's ratio. `why` may take longer for a longer list of contrasts."""
    ratios = {key: grown[key] / usual[key] for key in ("set-up", "smallest_change", "why", "peak")}
    ratios["why"] /= max(grown["contrasts"] / usual["contrasts"], 1)
    return ratios


def line_of(figures):
    slowest = max(figures["others"], key=figures["others"].get)
    return {
        "Set-up": milliseconds(figures["set-up"]),
        "`smallest_change`": milliseconds(figures["smallest_change"]),
        "`why`": milliseconds(figures["why"]),
        "Contrasts": f"{figures['contrasts']:,}",
        "Exact": f"{figures['exact']}/{ASKED_ROWS}",
        "Slowest other question": f"`{slowest}` {milliseconds(figures['others'][slowest])}",
        "Peak MB": megabytes(figures["peak"]),
        "Compiled / model": Ratio(figures["compiled"]),
    }


def targets_of(results):
    growth = {
        f"{figure}, {family} with more {axis}": ratio
        for (family, axis), figures in results.items()
        if axis != "usual"
        for figure, ratio in growth_of(figures, results[family, "usual"]).items()
    }
    overrun = {", ".join(key): each["longest"] for key, each in results.items()}
    held = {", ".join(key): each["compiled"] for key, each in results.items() if key[0] in TREES}
    goals = (
        ("Ten times the size: time and memory", f"at most {FACTOR}x", growth, FACTOR),
        ("Ten times the size: every question", "back within 1.1x the budget", overrun, 1.1),
        ("Ten times the size: compiled trees", "within 3x the user's model", held, 3),
    )
    for what, goal, ratios, most in goals:
        worst = max(ratios, key=ratios.get)
        figure = f"at worst {Ratio(ratios[worst])} ({worst})"
        yield Target(what, goal, figure, bool(ratios[worst] <= most))


def measure(options):
    usual, results = Size(rows=200, columns=8, trees=3) if options.quick else Size(), {}
    for family in list(MODELS)[: 1 if options.quick else None]:
        figures_of(family, Size(rows=200, columns=8, trees=3))  # loads the kernels
        results[family, "usual"] = figures_of(family, usual)
        for axis in Size._fields[: 1 if options.quick else None]:
            if axis != "trees" or family in TREES:
                grown = usual._replace(**{axis: FACTOR * getattr(usual, axis)})
                results[family, axis] = figures_of(family, grown)
    lines = {
        f"{family}, {axis if axis == 'usual' else f'{FACTOR}x {axis}'}": line_of(figures)
        for (family, axis), figures in results.items()
    }
    method = (
        f"The usual table is generated: {usual.rows:,} rows, {usual.classes} classes and "
        f"{usual.columns} columns, a quarter of them with {usual.categories} categories. Models "
        f"have {usual.trees} trees. Times are milliseconds, with a budget of {BUDGET:g} s: medians "
        f"of {ASKED_ROWS} rows, and one row for the other questions. `why` gets {FACTOR}x the "
        f"budget for {FACTOR}x the trees, and its growth is counted for each contrast listed. "
        "The peak is what set-up and one `why` allocate. A compiled linear or Bayes model is "
        "mostly the ranks of the table's distinct values, which the user's model does not hold."
    )
    return Section(f"{method}\n\n{table(lines, first='Model')}", tuple(targets_of(results)))

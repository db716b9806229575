"""Write a question as a program."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.errors import QuestionError
from ratherthan.questions.program.axes import Axis, comment, is_numbered, terms
from ratherthan.questions.program.classifier import MOST_LEAVES, Points
from ratherthan.questions.program.options import ProgramOptions
from ratherthan.questions.program.program import Program
from ratherthan.questions.query.context import QueryContext
from ratherthan.tables.columns import KEEP, plain, runs_of
from ratherthan.tables.numeric import Numbers
from ratherthan.wording import listed, rules_text, value_text

CHECKED_VERSIONS = 5000
MOST_EXTERNAL_VERSIONS = 50_000

_INTERVENTION = """
% Each column that does not follow from others takes one of its options.
{ value(C, V) : option(C, V) } = 1 :- actual(C, _).
change(C, V) :- value(C, V), actual(C, Own), V != Own.
changed(C) :- change(C, _).
n_changes(N) :- N = #count { C : changed(C) }.
within(C, Low, High) :- span(C, Low, High), value(C, V), Low <= V, V <= High.

% Only versions that get a wanted label are answers.
:- label(L), not wanted(L).

% Fewest changes first. With --opt-mode=ignore, every counterfactual is an answer.
:~ changed(C). [1, C]

#defined span/3. #defined applies/1. #defined points/3. #defined wanted/1.
#show change/2.
#show label/1.
""".strip()


def write_program(context: QueryContext) -> Program:
    """Write the row, its options, the rules and the model.

    Raises
    ------
    QuestionError
        If there is nothing to ask, the rules have causes, or the model is too large.
    """
    loaded, scope = context.model, context.scope
    if loaded.rules.causes:
        raise QuestionError(
            "A program cannot hold the equations of a causal graph. Ask with query instead, "
            "or take the causes out of the rules."
        )
    if scope.broken:
        raise QuestionError(f"This row itself breaks {rules_text(scope.broken)}.")
    if scope.false_premise:
        raise QuestionError(loaded.outcomes.already(scope.fact))
    options = ProgramOptions(loaded, context.row)
    axes = options.axes
    classes, points, external = loaded.classifier.classes or [], _checked(context, options), {}
    if points is not None:
        labels = dict(zip(classes, terms(classes), strict=True))
        model = list(points.rules(axes, list(labels.values())))
    else:
        picks = options.sample(_count_for_external(options))
        given = _labels(context, options, picks)
        classes = classes or sorted(set(given), key=str)
        labels = dict(zip(classes, terms(classes), strict=True))
        for line, label in zip(picks.tolist(), given, strict=True):
            external[tuple(axes[c].terms[line[c]] for c in options.free)] = labels[label]
        model = _call([axes[index] for index in options.free])
    rules = list(options.constraints())
    sections = {
        "The row, and the values that each column may take": _row(context, options),
        "The question": [
            *(f"class({term})." for term in labels.values()),
            *(f"wanted({labels[each]})." for each in labels if context.target.includes(each)),
        ],
        "The intervention": [_INTERVENTION],
        "Links and forbidden combinations": rules,
        "The model": model,
        "Stretches of values that the lines above test": [
            f"span({span})." for axis in axes for span in axis.spans
        ],
        "Your own constraints and queries": _hints(axes[options.free[0]]),
    }
    lines = list(_header(context, options, is_external=points is None))
    for title, section in sections.items():
        if content := list(section):
            lines += ["", f"%%% {title}", *content]
    values = {
        f"change({axis.name},{term})": (axis.column.name, axis.column.value(position))
        for axis in (axes[index] for index in options.free)
        for term, position in zip(axis.terms, axis.positions.tolist(), strict=True)
        if position != KEEP
    }
    meanings = {f"label({term})": label for label, term in labels.items()}
    text, labelled = "\n".join(lines) + "\n", partial(_labels_after, context, options)
    return Program(text, tuple(options.thinned), values, meanings, external, labelled)


def _checked(context: QueryContext, options: ProgramOptions) -> Points | None:
    """Return the model in whole numbers, unless rounding makes it differ from the model itself."""
    positions = [axis.positions for axis in options.axes]
    parts = context.model.searcher.score_parts(context.row, positions, MOST_LEAVES)
    if parts is None:
        return None
    points = Points(*parts)
    picks, classes = options.sample(CHECKED_VERSIONS), context.model.classifier.classes or []
    ours = [classes[number] for number in points.labels(picks)]
    return points if ours == _labels(context, options, picks) else None


def _labels(context: QueryContext, options: ProgramOptions, picks: Ints) -> list[Any]:
    frame = options.rules.frame(options.points(picks))
    return list(map(plain, context.model.classifier.labels(frame)))


def _labels_after(
    context: QueryContext, options: ProgramOptions, changes: Sequence[Mapping[str, Any]]
) -> list[Any]:
    points = context.table.unchanged(len(changes))
    for point, change in zip(points, changes, strict=True):
        for name, value in change.items():
            index = context.column(name)
            point[index] = context.table.columns[index].position(value)
    return list(map(plain, context.model.classifier.labels(options.rules.frame(points))))


def _count_for_external(options: ProgramOptions) -> int:
    count = math.prod(len(options.axes[index].positions) for index in options.free)
    if count > MOST_EXTERNAL_VERSIONS:
        raise QuestionError(
            f"This model cannot be written as rules: that takes trees of up to {MOST_LEAVES:,} "
            "leaves in all, a linear model or naive Bayes, whose scores whole numbers can hold. "
            f"A program can call any model on up to {MOST_EXTERNAL_VERSIONS:,} versions of a row, "
            f"not about 10^{math.log10(count):.0f}. Fix columns or narrow their ranges."
        )
    return count


def _call(axes: Sequence[Axis]) -> list[str]:
    variables = [f"V{number}" for number in range(1, len(axes) + 1)]
    pairs = (f"value({axis.name}, {each})" for axis, each in zip(axes, variables, strict=True))
    return [
        "% Python gives the label.",
        f"label(@classify({', '.join(variables)})) :- {', '.join(pairs)}.",
    ]


def _header(context: QueryContext, options: ProgramOptions, *, is_external: bool) -> Iterator[str]:
    words, fact, foil = context.model.outcomes.words, context.scope.fact, context.scope.foil
    yield comment(
        f"Why {words(fact)} rather than {'anything else' if foil is None else words(foil)}?"
    )
    yield "% Each answer set is one counterfactual. Written by ratherthan, for clingo."
    if is_external:
        yield "% It calls the model, so run it by adding --solve FILE to `ratherthan program`."
    else:
        yield "% All with the fewest changes: python -m clingo FILE 0 --opt-mode=optN --quiet=1"
    if options.stretched:
        yield comment(
            f"The options of {listed(options.stretched)} hold one value from each stretch in "
            "which the model does not change."
        )
    if options.thinned:
        yield comment(
            f"Only some values of {listed(options.thinned)} are options, so counterfactuals may "
            "be missing."
        )


def _row(context: QueryContext, options: ProgramOptions) -> Iterator[str]:
    limiting = context.model.rules.limiting
    for index, axis in enumerate(options.axes):
        column, own = axis.column, context.row.values[index]
        yield from (comment(str(each)) for each in limiting if each.subject == column.name)
        if is_numbered(column):
            yield comment(f"The values of {column.name} are numbered in ascending order, from 0.")
            if index not in options.linked:
                values = map(column.value, axis.positions[axis.positions != KEEP].tolist())
                yield comment(", ".join(f"{n}: {value_text(v)}" for n, v in enumerate(values)))
        elif isinstance(column, Numbers) and column.decimals:
            yield comment(f"{column.name} is counted in steps of {10.0**-column.decimals:g}.")
        if axis.terms[axis.own] == "own":
            yield comment(f"own stands for {own}.")
        if index not in options.linked:
            yield (
                f"actual({axis.name}, {axis.terms[axis.own]}). "
                f"option({axis.name}, ({'; '.join(_pooled(axis))}))."
            )


def _pooled(axis: Axis) -> Iterator[str]:
    """List the options, with neighbouring numbers as intervals."""
    is_number = (axis.positions != KEEP) & axis.column.is_numeric
    term_at = dict(zip(axis.positions.tolist(), axis.terms, strict=True))
    yield from (axis.terms[at] for at in np.flatnonzero(~is_number))
    for low, high in runs_of(axis.positions[is_number]).tolist():
        yield term_at[low] if low == high else f"{term_at[low]}..{term_at[high]}"


def _hints(axis: Axis) -> list[str]:
    return [
        "% Add them here. To keep a column as it is, and to allow two changes at most:",
        f"%   :- changed({axis.name}).",
        "%   :- n_changes(N), N > 2.",
        "% With `#show changed/1.`, --enum-mode=brave lists the columns that some counterfactual",
        "% changes, and --enum-mode=cautious those that all do. Add --opt-mode=ignore to both.",
    ]

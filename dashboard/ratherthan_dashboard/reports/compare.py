"""A report on two rows, or on two models."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import plotly.graph_objects as go
from markupsafe import Markup

from ratherthan import (
    MODEL_NAMES,
    ROW_NAMES,
    Comparison,
    Explainer,
    ModelComparison,
    Names,
    QuestionError,
)
from ratherthan.wording import listed
from ratherthan_dashboard import text
from ratherthan_dashboard.charts.curves import curves_figure, hidden_categories
from ratherthan_dashboard.charts.graph import LINKS_NOTE, Links, links_in
from ratherthan_dashboard.charts.mirrored import difference_bars, model_bars, needed_by_either
from ratherthan_dashboard.charts.twin_graph import causes_in, twin_figure, twin_graph
from ratherthan_dashboard.rendering import compare_markup, markup
from ratherthan_dashboard.rendering.compare_markup import name_of, texts_of
from ratherthan_dashboard.reports.basis import described
from ratherthan_dashboard.reports.document import (
    Conclusion,
    Panel,
    Part,
    Report,
    Section,
    Table,
    left_out,
    styled,
)
from ratherthan_dashboard.reports.why import BARS, MOST_BARS, halves, reason
from ratherthan_dashboard.sections import headings
from ratherthan_dashboard.work.table_and_model import Basis

MOST_SETS = 6
MOST_CAUSES = 6

Both = Comparison | ModelComparison


class _Colours(NamedTuple):
    fact: Any
    foil: Any


def compare_report(
    explainer: Explainer | Basis,
    both: Both,
    other: Explainer | Basis | None = None,
    *,
    names: Names | None = None,
    rows: str = "",
) -> Report:
    """Report on what `compare` said. `names` are the sides'; `rows` says what two models saw.

    Raises
    ------
    RatherThanError
        If the comparison is not from this explainer, and for two models from `other`.
    """
    bases = [Basis.of(each) for each in (explainer, other) if each is not None]
    if len(bases) != 1 + isinstance(both, ModelComparison):
        raise QuestionError("Give the second explainer for two models, and none for two rows.")
    sides = both.this, both.other
    for basis, side in zip((bases[0], bases[-1]), sides, strict=True):
        if [*side.values] != [*basis.explainer.labels]:
            raise QuestionError("That comparison is from another model.")
    names = names or _names(both)
    links = bases[0].explainer.links | bases[-1].explainer.links
    drawn, colours = compare_figures(both, names, links), _colours(both)
    if isinstance(both, Comparison):
        reasons, sections = _row_reasons(both, names), _row_sections(both, names, drawn)
    else:
        reasons, sections = _model_reasons(both, names), _model_sections(both, names, drawn)
    found = both.status != "undecided"
    return Report(
        kind="Two rows" if isinstance(both, Comparison) else "Two models",
        question=both.question(names).removesuffix("?") + f" for {rows}" * bool(rows) + "?",
        findings=[Conclusion(both.headline(names), both.assurance(), both.proved, found)],
        verdicts=[
            Markup(markup.gauge(side.verdict, colours, name))
            for side, name in zip(sides, names, strict=True)
        ],
        reasons=reasons,
        sections=[*sections, *_causes(both, names, drawn, links), *_values(both, names)],
        style="compare",
        **described(bases, [side.method for side in sides[: len(bases)]]),
    )


def compare_figures(
    both: Both, names: Names | None = None, links: Links | None = None
) -> dict[str, go.Figure]:
    """Draw the `bars`, the `graph`, and for two models a `curve:<column>` for each that matters."""
    names, drawn = names or _names(both), {}
    if isinstance(both, ModelComparison):
        if needed := needed_by_either(both):
            drawn["bars"] = model_bars(both, needed[:MOST_BARS], names)
        for pair in both.curves:
            drawn[f"curve:{pair.column}"] = curves_figure(pair, names, both.same_outcome)
    elif decisive := [each.column for each in both.decisive]:
        drawn["bars"] = difference_bars(both, decisive[:MOST_BARS], names)
    if both.this.causes or both.other.causes:
        drawn["graph"] = twin_figure(twin_graph(both, links), both, names)
    return drawn


def _names(both: Both) -> Names:
    return ROW_NAMES if isinstance(both, Comparison) else MODEL_NAMES


def _colours(both: Both) -> _Colours:
    return _Colours(both.fact, None if both.same_outcome else both.surrogate)


def _row_reasons(both: Comparison, names: Names) -> list[Markup]:
    if both.same_outcome:
        return [
            Markup(compare_markup.causes(both, [c], (False, True)))
            for c in both.shared_causes[:MOST_CAUSES]
        ]
    return [
        reason(
            each.name,
            f"{each.actual_text} against {each.other_text}",
            f"Copied into {names[0]}: {each.to_surrogate.tier_text}. "
            f"Copied into {names[1]}: {each.to_fact.tier_text}.",
        )
        for each in both.decisive
    ]


def _model_reasons(both: ModelComparison, names: Names) -> list[Markup]:
    return [
        reason(name, "", f"For {names[0]}: {first}. For {names[1]}: {second}.")
        for name, first, second in both.tier_lines()
    ]


def _row_sections(both: Comparison, names: Names, drawn: dict[str, go.Figure]) -> Iterator[Section]:
    if "bars" not in drawn:
        return
    ways = []
    for reverse, sets in ((False, both.to_surrogate), (True, both.to_fact)):
        outcome = Markup(markup.outcome(both.fact if reverse else both.surrogate, _colours(both)))
        title = Markup("<span>{} gets {} with</span>").format(names[reverse], outcome)
        counted = _counted(len(sets), MOST_SETS, "way") + " found" * (not both.exact)
        places = range(min(len(sets), MOST_SETS))
        shown = Markup(compare_markup.decisive_sets(both, reverse, places, (), ()))
        ways.append(Panel([_line(title, counted), shown]))
    yield Section(*headings.SETS, ways)
    idle = {headings.idle(both.exact): both.no_part, headings.HELD: both.held}
    rest = [
        Panel([styled("stage", title), Markup(markup.settings(name_of(both, c) for c in columns))])
        for title, columns in idle.items()
        if columns
    ]
    note = headings.DIFFERENCE_BARS.note + " Hatched: not ruled out."
    note += left_out(MOST_BARS, len(both.decisive), "decisive differences")
    yield Section(headings.DIFFERENCE_BARS.title, note, [drawn["bars"], *rest])


def _model_sections(
    both: ModelComparison, names: Names, drawn: dict[str, go.Figure]
) -> Iterator[Section]:
    titles = [Markup(compare_markup.side_title(both, s, names[s])) for s in (False, True)]
    if both.curves:
        curves: list[Part] = [Markup('<div class="rt-sides">{}{}</div>').format(*titles)]
        for pair in both.curves:
            hidden = hidden_categories(pair)
            rest = f" Not drawn: {text.count(hidden, 'other value')}." * bool(hidden)
            title, told = (
                styled("subtitle", pair.label),
                styled("note", pair.sentence(names) + rest),
            )
            curves.append(Panel([title, drawn[f"curve:{pair.column}"], told], half=True))
        yield Section(*headings.curves(both), curves)
    if both.status == "entity_forbidden":
        return
    answers, rules = (both.answer, both.other_answer), (both.rule, both.other_rule)
    own = [
        Panel([title, answer.headline(), Conclusion.about(answer).mark], half=True)
        for title, answer in zip(titles, answers, strict=True)
    ]
    yield Section("What would change each model's mind?", "", own)
    if "bars" in drawn:
        note = BARS + left_out(MOST_BARS, len(needed_by_either(both)), "needed values")
        yield Section(headings.BARS.title, note, [drawn["bars"]])
    settled = []
    for title, rule, other in zip(titles, rules, rules[::-1], strict=True):
        marked = set(rule.conditions) - set(other.conditions)
        settled.append(Panel([title, Markup(markup.rule(rule, _colours(both), marked))], half=True))
    yield Section(*headings.RULE, settled)


def _causes(
    both: Both, names: Names, drawn: dict[str, go.Figure], links: Links
) -> Iterator[Section]:
    if "graph" not in drawn:
        return
    if both.causes:
        paired = [
            (
                listed([name_of(both, c) for c in pair.columns]),
                *map(listed, _texts(both, pair.columns)),
            )
            for pair in both.causes[:MOST_CAUSES]
        ]
        note = headings.PAIRS.note
        note += left_out(MOST_CAUSES, len(both.causes), "pairs")
        note += " Causes of over three values may alter this list." * (not both.causes_exact)
        yield Section(headings.PAIRS.title, note, [Table(("", *names), paired)])
    if both.same_outcome or isinstance(both, ModelComparison):
        kinds = (
            ("Shared by both", both.shared_causes, (False, True)),
            (f"Only for {names[0]}", both.only_this, (False,)),
            (f"Only for {names[1]}", both.only_other, (True,)),
        )
        lists = [
            Panel(
                [
                    _line(title, _counted(len(causes), MOST_CAUSES, "cause") + " found"),
                    Markup(compare_markup.causes(both, causes[:MOST_CAUSES], sides)),
                ]
            )
            for title, causes, sides in kinds
        ]
        yield Section(*headings.CAUSES, lists)
    network, total = twin_graph(both, links), len(both.this.causes) + len(both.other.causes)
    note = headings.TWIN_GRAPH.note + " What sets the two sides apart is lit."
    note += LINKS_NOTE * bool(links_in(network))
    note += left_out(len(causes_in(network)), total, "causes")
    yield Section(headings.TWIN_GRAPH.title, note, [drawn["graph"]])


def _values(both: Both, names: Names) -> Iterator[Section]:
    lines = {
        c: (name_of(both, c), *texts_of(both, c)) for c in {**both.this.values, **both.other.values}
    }
    shared = both.this.values.keys() & both.other.values.keys()
    equal = [column for column in lines if column in shared and column not in both.differences]
    if differing := [line for column, line in lines.items() if column not in equal]:
        yield Section("Which values differ?", "", [Table(("", *names), differing)])
    if equal:
        yield Section("Which values are equal?", "", halves([lines[c][:2] for c in equal]))


def _texts(both: Both, columns: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return zip(*(texts_of(both, column) for column in columns), strict=True)


def _counted(total: int, most: int, noun: str) -> str:
    return f"{most} of " * (total > most) + text.count(total, noun)


def _line(title: str, note: str) -> Markup:
    return Markup('<div class="rt-way">{}{}</div>').format(title, styled("note", note))

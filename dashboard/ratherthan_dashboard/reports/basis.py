"""The table, model, cut-off and rules that an answer rests on."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from markupsafe import Markup

from ratherthan import LoadedModel, Method
from ratherthan.fingerprints import Fingerprints
from ratherthan.wording import listed, value_text
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering import markup, rule_words
from ratherthan_dashboard.sections.section import Part, Section, TextTable, styled
from ratherthan_dashboard.work.table_and_model import TitledModel


def described(bases: Sequence[TitledModel], methods: Sequence[Method]) -> dict[str, Any]:
    """Return the fields of a `Report` that say what it is about: one model, or two."""
    first, models = bases[0], [basis.model for basis in bases]
    if len(set(models)) < len(models):
        models = [f"{models[0]} (the first model)", f"{models[1]} (the second)"]
    columns = [_record(*each) for each in zip(bases, methods, strict=True)]
    lines = [(name, *dict.fromkeys(column[name] for column in columns)) for name in columns[0]]
    is_shared = all(basis.explainer.rules == first.explainer.rules for basis in bases)
    whose = [""] if is_shared else [" of the first model", " of the second model"]
    return {
        "about": f"{first.table} · {' against '.join(models)}",
        "record": [TextTable((), lines)],
        "rules": [
            Section(f"The rules{of}", "", [*_rules(basis.explainer), *_equations(basis)])
            for of, basis in zip(whose, bases, strict=False)
        ],
        "notes": {"Reading this": markup.READING, **first.notes},
    }


def _record(basis: TitledModel, method: Method) -> dict[str, str]:
    explainer, prints = basis.explainer, Fingerprints.of(basis.explainer)
    rows, columns = explainer.inputs.shape
    weights = listed([str(name) for name in explainer.arguments["weights"] or ()] or [""])
    return {
        "Model": basis.model,
        "Model's fingerprint": styled("print", prints.model),
        "Cut-off": _cut_off(explainer),
        "Table": f"{basis.table}: {text.count(rows, 'row')}, "
        f"{text.count(columns, 'column')} read by the model",
        "Table's fingerprint": styled("print", prints.table),
        "Rules' fingerprint": styled("print", prints.rules),
        "Weights of values": "Their shares of the table"
        + (f", but given for {weights}" if weights else ""),
        "Search": method.describe(),
    }


def _cut_off(explainer: LoadedModel) -> str:
    if explainer.line:
        return f"{explainer.outcomes.score_name} {explainer.outcomes.words(explainer.line)}"
    if explainer.cut_off is None:
        return "None is set: the model gives its own labels"
    whose = "the model's own" if explainer.arguments["threshold"] is None else "set by the user"
    second = explainer.outcomes.words(explainer.classes[1])
    return f"{explainer.cut_off * 100:.10g}% chance of {second} ({whose})"


def _equations(basis: TitledModel) -> list[Part]:
    rules, equations = basis.explainer.rules, basis.explainer.equations
    lines = [(rule_words.column_title(name, rules), str(each)) for name, each in equations.items()]
    return [TextTable((), lines)] if lines else []


def _rules(explainer: LoadedModel) -> list[Part]:
    rules, outcomes = explainer.rules, explainer.outcomes
    name = partial(rule_words.column_title, rules=rules)
    kinds = {
        "Limits": [
            # A link is given with its formula, which the pages' sentence leaves out.
            str(rule) if rule.kind == "links" else rule_words.sentence(rule, rules)
            for rule in rules.limiting
        ],
        "Arrows": [rule_words.arrow(*arrow, rules) for arrow in rules.arrows],
        "Protected": [*map(name, rules.protected)],
        "Never advised": [*map(name, rules.not_actionable)],
        "Favourable": [] if outcomes.favourable is None else [outcomes.words(outcomes.favourable)],
        "Costs": [f"{name(column)}: {cost:g}" for column, cost in rules.costs.items()],
        "Orders": [
            f"{name(column)}: {' < '.join(map(value_text, order))}"
            for column, order in rules.orders.items()
        ],
        "Groups": [f"{group}: {', '.join(map(name, of))}" for group, of in rules.groups.items()],
    }
    lines = [(kind, Markup(markup.settings(stated))) for kind, stated in kinds.items() if stated]
    parts: list[Part] = []
    if not rules.limiting:
        parts.append(
            "No rule limits the changes: a column may take any value within the table's range."
        )
    if lines:
        parts.append(TextTable((), lines))
    return parts

"""Rules in words that need no syntax. All text is plain."""

from ratherthan import Rule, Rules
from ratherthan.language import COMPARISON_WORDS, Apply, Expression, Literal, Name, parse
from ratherthan.rules import LOOKUPS, new_values_read
from ratherthan.wording import column_name, listed, split_label, value_text

MOST_NAMED = 4


def sentence(rule: Rule, rules: Rules) -> str:
    """Say a rule. A link's formula is left out, and a condition that is not simple is quoted."""
    if rule.kind == "links" and (read := new_values_read(parse(rule.setting, lookups=LOOKUPS))):
        return f"{column_title(rule.subject, rules)} follows {_names(read, rules)}"
    if rule.kind != "forbid":
        return str(rule)
    whole = parse(rule.subject, lookups=LOOKUPS)
    parts = whole.operands if isinstance(whole, Apply) and whole.operator == "and" else (whole,)
    tests = [_test(part, rules) for part in parts]
    return f"Never: {' and '.join(tests) if all(tests) else rule.subject}"


def preferences(rules: Rules) -> list[str]:
    """Say the rules that forbid nothing, but bear on what is flagged, advised or listed first."""
    dearest = sorted(rules.costs, key=lambda name: -rules.costs[name])
    kinds = {
        "Protected": list(rules.protected),
        "Never advised": list(rules.not_actionable),
        "Changes have a cost": dearest,
        "Categories have an order": list(rules.orders),
    }
    return [f"{title}: {_names(names, rules)}" for title, names in kinds.items() if names]


def count(rules: Rules) -> int:
    """Count the sentences that state the rules. A causal graph takes one."""
    return len(rules.limiting) + len(preferences(rules)) + bool(rules.causes)


def arrow(cause: str, effect: str, rules: Rules) -> str:
    """Write one arrow of a causal graph."""
    return f"{column_title(cause, rules)} → {column_title(effect, rules)}"


def _test(part: Expression, rules: Rules) -> str:
    match part:
        case Apply(sign, (Name(name), Literal(value))) if sign in COMPARISON_WORDS:
            label = rules.labels.get(name, name)
            written = f"“{value}”" if isinstance(value, str) else value_text(value, label)
            return f"{column_name(label, value)} {COMPARISON_WORDS[sign]} {written}"
    return ""


def column_title(column: str, rules: Rules) -> str:
    """Call a column by its label, less the unit."""
    return split_label(rules.labels.get(column, column))[0]


def _names(columns: list[str], rules: Rules) -> str:
    names = [column_title(column, rules) for column in columns]
    if len(names) > MOST_NAMED + 1:
        names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED:,} more"]
    return listed(names)

"""Findings and clauses as HTML, styled by assets/causal.css. Every user's value is escaped here."""

from collections.abc import Iterable, Sequence

from ratherthan.causal import CausalContrast, CausalQuestion, ClaimCheck, Difference
from ratherthan_dashboard import text
from ratherthan_dashboard.rendering.markup import assurance, change, element, pick_button
from ratherthan_dashboard.work.causal import world_views
from ratherthan_dashboard.work.causal.statements import name_of, value_of
from ratherthan_dashboard.work.causal.world_views import Item, WorldView

MOST_LINES = 6
KEY = {
    world_views.CAUSE: "Cause",
    world_views.OTHER: "Cause there",
    world_views.KNOWN: "Known already",
    world_views.EQUATION: "The other model has another equation, or none",
    world_views.CHANGED: "Changed",
    world_views.HELD: "Held as it was",
    world_views.FOLLOWS: "Changes as a result",
}
_MARKS = {True: ("proved", "✓"), False: ("failed", "✕"), None: ("unproved", "?")}


def finding_list(
    question: CausalQuestion, items: Sequence[Item], indices: Iterable[int], chosen: object
) -> str:
    """List findings as buttons that carry their index in the answer."""
    return "".join(
        pick_button(
            index, _lines(question, items[index]), pressed=index == chosen, lit=index == chosen
        )
        for index in indices
    )


def _lines(question: CausalQuestion, item: Item) -> str:
    model, lines = question.situation.model, []
    for name in item.names[:MOST_LINES]:
        if isinstance(item, Difference) and question.other:
            sides = ((model, item.actual), (question.other.model, item.other))
            first, second = (
                value_of(m, name, e[name]) if name in e else "absent" for m, e in sides
            )
            label = name_of(model if name in item.actual else question.other.model, name)
            lines.append(change(label, first, second, joint="but"))
            continue
        label, actual = name_of(model, name), value_of(model, name, question.situation.world[name])
        if isinstance(item, CausalContrast):
            lines.append(change(label, actual, value_of(model, name, item.instead[name])))
        else:
            cells = element("column", label, "span") + element("actual", actual, "span")
            lines.append(f'<span class="rt-change">{cells}</span>')
    if hidden := len(item.names[MOST_LINES:]):
        lines.append(element("note", f"and {text.count(hidden, 'more variable')}", "span"))
    return "".join(lines)


def key(shown: Iterable[WorldView]) -> str:
    """Explain the marks that these worlds use."""
    used = {role for world_view in shown for role in world_view.roles.values()}
    entries = "".join(
        f'<span><i class="rt-{role.replace(" ", "-")}-mark"></i>{words}</span>'
        for role, words in KEY.items()
        if role in used
    )
    return f'<div class="rt-key">{entries}</div>'


def clauses(check: ClaimCheck, remark: str = "") -> str:
    """Show a claim's verdict, any remark, and each clause with its witness or why it fails."""
    rows = "".join(
        f'<div class="rt-clause">{element(*_MARKS[clause.holds], "span")}'
        f"{element('stage', f'{name} {clause.verdict}')}"
        f"<div>{element('sentence', clause.requirement)}"
        f"{element('note', clause.reason)}</div></div>"
        for name, clause in check.clauses.items()
    )
    open_ones = "" if check.exact else assurance(check.assurance(), False, check.holds is False)
    remarked = element("caution", remark) if remark else ""
    return element("subtitle rt-ruling", check.headline()) + remarked + open_ones + rows

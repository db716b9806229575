"""The folds at the foot of the Why page: the deciding rule, groups of columns, and SHAP.

The last two take a second or so, and are worked out only when opened.
"""

from collections.abc import Iterator
from functools import partial

from ratherthan import BesideShap, GroupScores
from ratherthan_dashboard.features.shared import cards
from ratherthan_dashboard.features.why import editor
from ratherthan_dashboard.features.why.why_view import WhyView
from ratherthan_dashboard.rendering import advice_markup, markup
from ratherthan_dashboard.rendering.markup import box, element
from ratherthan_dashboard.sections.why import RULE_TITLE, is_short
from ratherthan_dashboard.ui.canvas import Canvas
from ratherthan_dashboard.work.answers import AnsweredQuestion


def folds(canvas: Canvas, view: WhyView, case: AnsweredQuestion) -> Iterator[str]:
    """Set those that this answer has. A deciding rule must be found, and short enough to help."""
    if (rule := view.rule.result) and is_short(rule):
        yield cards.fold("rule", RULE_TITLE, box("", markup.rule(rule, case.answer)))
    if not case.answer.scores:
        return
    if view.loaded.rules.groups:
        toggle = canvas.toggle("How responsible is each group of values?", view, "shows_groups")
        groups = partial(_groups, canvas, view)
        shown = cards.when_found(view.groups, groups) if view.shows_groups else ""
        yield box("stack", toggle, shown, key="groups")
    toggle = canvas.toggle("What does SHAP say?", view, "shows_shap")
    shown = cards.when_found(view.shap, _shap) if view.shows_shap else ""
    yield box("stack", toggle, shown, key="shap")


def _groups(canvas: Canvas, view: WhyView, groups: GroupScores) -> str:
    lines = []
    for index, score in enumerate(groups.ranked):
        button = ""
        if witness := score.witness:
            changes = {**witness.contingency, **witness.values}
            button = editor.try_button(canvas, view, changes, f"try_group_{index}")
        lines.append(box("group-line", advice_markup.group(score), button))
    note = "A group's values change together, so its score is not the sum of theirs."
    mark = markup.assurance(groups.assurance(), groups.exact)
    return "".join([element("note", note), *lines, mark])


def _shap(both: BesideShap) -> str:
    output = "score" if both.answer.outcomes.are_scores else "probability"
    note = (
        f"SHAP shares out how this row's {output} differs from the average row's. "
        "Responsibility asks what would change the decision. "
    )
    if both.sampled:
        note += "These SHAP values are estimates, from a sample."
    cautions = (element("caution", each.sentence) for each in both.disagreements)
    heading = box("", element("subtitle", both.headline()), *cautions)
    return heading + box("", advice_markup.beside_shap(both)) + element("note", note)

"""Plans, group scores and SHAP as HTML, styled by assets/advice.css. Users' text is escaped."""

from collections.abc import Sequence

from ratherthan import Advice, BesideShap, GroupScore
from ratherthan.wording import split_label
from ratherthan_dashboard.rendering import markup
from ratherthan_dashboard.rendering.markup import box, element
from ratherthan_dashboard.text import html

EFFORT = (
    "Moving a number costs the share of rows that it passes, and taking a category the share "
    "that lack it, each times the column's cost."
)


def plans(advice: Advice) -> str:
    """Set all the plans, and how far they are proved."""
    return concluded(advice, [plan(advice, index) for index in range(len(advice.contrasts))])


def plan(advice: Advice, index: int, button: str = "") -> str:
    """Set one plan's title and steps."""
    steps = box("changes", markup.pairs(advice.contrasts[index]))
    return box("plan", _plan_title(advice, index), steps, button)


def concluded(advice: Advice, drawn: Sequence[str]) -> str:
    """Set the plans that are `drawn`, or why there is none, and how far that is proved."""
    found = box("plans", *drawn) if drawn else element("sentence", advice.headline())
    if concession := advice.concession():
        found += element("caution", concession)
    return found + markup.assurance(advice.assurance(), advice.exact, bool(advice.contrasts))


def _plan_title(advice: Advice, index: int) -> str:
    plan = advice.contrasts[index]
    first = "Easiest" if advice.exact else "Easiest found"
    effort = f'<span class="rt-note" title="{html(EFFORT)}">effort {plan.effort_text}</span>'
    title = element("subtitle", f"Alternative {index}" if index else first, "span")
    return f'<div class="rt-plan-title">{title}{effort}{markup.tags(plan, advice)}</div>'


def group(score: GroupScore) -> str:
    """Show a group's columns, its bar and its witness."""
    members = ", ".join(split_label(score.labels[column])[0] for column in score.actual)
    name = element("subtitle", score.name) + element("note", members)
    bar = _resp_bar(score.tier_text, score.resp_text, score.resp, score.resp_at_most, score.x_resp)
    sentence = element("sentence", score.sentence())
    return f'<div class="rt-group"><div>{name}</div>{bar}{sentence}</div>'


def beside_shap(both: BesideShap) -> str:
    """Set each leading column's SHAP bar beside its responsibility, and mark the disputed ones."""
    scores, disputed = both.leading(), {each.column for each in both.disagreements}
    widest = max((abs(both.values[score.column]) for score in scores), default=0.0) or 1.0
    sides = element("instead", f"← {both.sought}", "span") + element("stage", "SHAP", "span")
    sides += element("actual", f"{both.answer.outcomes.words(both.answer.label)} →", "span")
    lines = [
        f'<div class="rt-versus"><span></span><div class="rt-sides">{sides}</div><span></span>'
        f"{element('stage', 'Responsibility')}</div>"
    ]
    for score in scores:
        value = both.values[score.column]
        style = markup.classes("versus", disputed=score.column in disputed)
        length, side = abs(value) / widest / 2, "fact" if value > 0 else "foil"
        begin = 0.5 if value > 0 else 0.5 - length
        push = f'<i class="rt-{side}" style="left:{begin:.1%};width:{length:.1%}"></i>'
        bar = _resp_bar(score.standing, "", 0, 0, 0)
        if score.needed:
            ends = score.resp, score.resp_at_most, score.x_resp
            bar = _resp_bar(score.tier_text, score.resp_text, *ends)
        lines.append(
            f'<div class="{style}">'
            f"<span>{html(score.name)} = <b>{html(score.actual_text)}</b></span>"
            f'<div class="rt-push">{push}</div>{element("chance", f"{value:+.3f}")}{bar}</div>'
        )
    return "".join(lines)


def _resp_bar(tier: str, figure: str, resp: float, at_most: float, x_resp: float) -> str:
    """As in the page's chart, the outline is x-Resp, the fill Resp, and the pale part its bound."""
    widths = (
        f"--fill:{resp:.1%};--pale:{max(resp, min(at_most, x_resp)):.1%};--line-to:{x_resp:.1%}"
    )
    return (
        f'<div class="rt-resp">{element("note", tier, "span")}{element("chance", figure, "span")}'
        f'<i style="{widths}" class="{markup.classes(scored=x_resp > 0)}"></i></div>'
    )

"""Answers as HTML, styled by assets/style.css. Every user's value is escaped here."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Protocol

import numpy as np

from ratherthan import (
    Advice,
    Answer,
    Band,
    Contrast,
    DecidingRule,
    Outcomes,
    RatherThanError,
    Rule,
    Rules,
    Verdict,
)
from ratherthan.wording import (
    actual_value_text,
    column_name,
    is_date,
    is_number,
    rounded_text,
    value_text,
)
from ratherthan_dashboard.rendering import rule_words
from ratherthan_dashboard.text import count, html, percent
from ratherthan_dashboard.work.focus import Focus
from ratherthan_dashboard.work.question import labels_in
from ratherthan_dashboard.work.table_and_model import TableAndModel

READING = "These are causes of the model's output, not of what happens in the world."
MOST_CLASSES = 5
MOST_FOLLOWERS = 4
# The share of a score's scale that is added at each end.
SCALE_ROOM = 0.05
# A headline of more characters than this is set smaller.
LONG = 170


class Contrasted(Protocol):
    """The two labels that have a colour, and the words for all. No foil means any other."""

    @property
    def fact(self) -> Any: ...

    @property
    def foil(self) -> Any: ...

    @property
    def outcomes(self) -> Outcomes: ...


def tag(name: str, styles: str, /, *inner: str, key: str | None = None, **attributes: Any) -> str:
    """Wrap markup in an element with the classes `rt-<style>`. Attributes are escaped here.

    `aria_label` is written as `aria-label`. An attribute that is None or False is left out.
    """
    given = {"class": classes(*styles.split()) or None, "data_key": key, **attributes}
    written = "".join(
        f' {attribute.replace("_", "-")}="{"" if value is True else html(value)}"'
        for attribute, value in given.items()
        if value is not None and value is not False
    )
    return (
        f"<{name}{written}>" if name == "input" else f"<{name}{written}>{''.join(inner)}</{name}>"
    )


def box(styles: str, /, *inner: str, **attributes: Any) -> str:
    """Wrap markup in a `div`, as `tag` does."""
    return tag("div", styles, *inner, **attributes)


def element(style: str, words: object, tag: str = "div") -> str:
    """Wrap text in an element of the class `rt-<style>`."""
    return f'<{tag} class="rt-{style}">{html(words)}</{tag}>'


def classes(*always: str, **optional: bool) -> str:
    """Write a `class` attribute's value, with those of the `optional` styles that are true."""
    styles = [*always, *(style for style, is_on in optional.items() if is_on)]
    return " ".join(f"rt-{style}" for style in styles)


def pick_button(
    index: int, changes: str, tags: str = "", *, pressed: bool, number: int = 0, **styles: bool
) -> str:
    """Set one numbered entry of a list to pick from. `changes` and `tags` are markup."""
    return (
        f'<button class="{classes("contrast", **styles)}" data-pick="{index}" '
        f'aria-pressed="{str(pressed).lower()}">{element("number", number or index + 1, "span")}'
        f'<span class="rt-changes">{changes}</span>{tags}</button>'
    )


def heading(title: str, note: str = "") -> str:
    """Head a card."""
    return element("title", title, "h2") + element("note", note)


def headline(words: str) -> str:
    """Set an answer's one sentence."""
    return element("headline rt-long" if len(words) > LONG else "headline", words, "h1")


def assurance(words: str, proved: bool, found: bool = True) -> str:
    """Mark by shape and colour whether an answer is proved, best found or undecided."""
    style, sign = ("proved", "✓") if proved else ("unproved", "!" if found else "?")
    mark = element(style, sign, "span")
    return f'<div class="rt-assurance">{mark}{element("how-sure", words, "span")}</div>'


def awaited(words: str) -> str:
    """Say that something is being worked out."""
    return box("assurance awaited", tag("span", "working"), element("how-sure", words, "span"))


def problem(words: str | RatherThanError) -> str:
    """Set a refusal, so that a command in it can be copied."""
    body = html(words)
    if isinstance(words, RatherThanError) and words.command:
        body = html(f"{words.cause} ") + element("command", words.command, "code")
    return box("problem", body, role="alert")


def table_footer(search: str, loaded: TableAndModel) -> str:
    """Say what an answer is not, which search gave it, and whose the data is."""
    notes = {"Reading this": f"{READING} {search}.", **loaded.notes}
    if loaded.is_uploaded:
        notes["Your files"] = (
            "Uploads are held in memory, for this browser alone. A link to them opens elsewhere "
            "only after the same files are loaded there."
        )
    return footer(notes)


def footer(notes: Mapping[str, str]) -> str:
    """Close a page with notes, each under its heading."""
    cells = "".join(
        f"<div>{element('stage', title)}{element('note', note)}</div>"
        for title, note in notes.items()
    )
    return f'<footer class="rt-footer">{cells}</footer>'


def outcome(label: Any, answer: Contrasted) -> str:
    """Show a label in the colour of the fact, of the foil, or of neither."""
    return element(f"chip rt-{_role(label, answer)}", answer.outcomes.words(label), "span")


def change(
    label: str, actual: str, instead: str, *, follows: bool = False, joint: str = "→"
) -> str:
    """Show one of Miller's pairs, or a value that `follows` from one."""
    tooltip = ' title="Follows from the change, by an arrow or a link"' if follows else ""
    return (
        f'<span class="{classes("change", follows=follows)}"{tooltip}>'
        f"{element('column', label, 'span')}<span>"
        f'{element("actual", actual, "span")} <span class="rt-arrow">{joint}</span> '
        f"{element('instead', instead, 'span')}</span></span>"
    )


def changes(
    new: Mapping[str, Any],
    old: Mapping[str, Any],
    labels: Mapping[str, str],
    linked: Collection[str] = (),
) -> str:
    """Show single new values beside the old ones. Those of `linked` columns come last, rounded."""
    shown = {
        column: change(
            column_name(labels[column], value),
            actual_value_text(old[column], labels[column], beside=value),
            (rounded_text if column in linked else value_text)(value, labels[column]),
            follows=column in linked,
        )
        for column, value in new.items()
    }
    direct = (each for column, each in shown.items() if column not in linked)
    return "".join(direct) + _few_followers([shown[c] for c in shown if c in linked])


def followed(new: Mapping[str, Any], old: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    """Show the values that follow from a change, if there are any."""
    return f'<div class="rt-followed">{changes(new, old, labels, new)}</div>' if new else ""


def forbidden(broken: Sequence[Rule], rules: Rules) -> str:
    """Name the rules that an edit breaks, if there are any."""
    if not broken:
        return ""
    named = " ".join(f"{rule_words.sentence(rule, rules)}." for rule in broken)
    return element("caution", f"The rules forbid this edit. {named}")


def outside_table(values: Mapping[str, Any], loaded: TableAndModel) -> str:
    """Warn of each number or date that lies beyond all those in the table."""
    notes = []
    for name, value in values.items():
        if name in loaded.explainer.columns and (is_number(value) or is_date(value)):
            column, label = loaded.domain(name), loaded.explainer.labels[name]
            low, high = column.value(0), column.value(column.size - 1)
            if column.is_numeric and not (column.is_code(value) or low <= value <= high):
                shown = (actual_value_text(each, label) for each in (value, low, high))
                notes.append(
                    "{} is {}, outside the table, which runs from {} to {}.".format(
                        column_name(label, value), *shown
                    )
                )
    return element("caution", " ".join([*notes, "The model is guessing there."])) if notes else ""


def settings(items: Iterable[str], marked: Collection[str] = ()) -> str:
    """Set short texts as a run of tags."""
    tags = (
        element("setting rt-marked" if item in marked else "setting", item, "span")
        for item in items
    )
    return f'<div class="rt-settings">{"".join(tags)}</div>'


def rule(deciding: DecidingRule, answer: Contrasted, marked: Collection[str] = ()) -> str:
    """Show the values that force an outcome, and how far that is proved."""
    said = outcome(deciding.outcome, answer)
    words = f"With these values it says {said}, whatever the others are."
    if not deciding.values:
        words = f"It says {said}, whatever the values are."
    values = settings(deciding.conditions, marked)
    proof = element("note rt-rule-proof", deciding.assurance())
    return f'<div class="rt-sentence">{words}</div>{values}{proof}'


def contrast_list(
    answer: Answer, indices: Iterable[int], focus: Focus, hidden: Collection[str] = ()
) -> str:
    """List contrasts, less `hidden` columns, as buttons that carry their index in the answer."""
    return "".join(
        pick_button(
            index,
            pairs(answer.contrasts[index], hidden),
            tags(answer.contrasts[index], answer),
            pressed=index == focus.choice,
            number=focus.number(index),
            lit=index in focus.contrasts,
        )
        for index in indices
    )


def news(changes: Mapping[str, str], hidden: Collection[str]) -> str:
    """Join the markup of each column's change, with a count in place of the `hidden` ones."""
    shown = [each for column, each in changes.items() if column not in hidden]
    if known := len(changes) - len(shown):
        shown.append(element("note", f"with {count(known, 'known value')} changed too", "span"))
    return "".join(shown)


def pairs(contrast: Contrast, hidden: Collection[str] = ()) -> str:
    """Show a contrast's changes, and what follows from them."""
    direct = {p.column: change(p.name, p.actual_text, p.range_text) for p in contrast.pairs}
    linked = [change(f.name, f.actual_text, f.instead_text, follows=True) for f in contrast.follows]
    return news(direct, hidden) + _few_followers(linked)


def _few_followers(linked: Sequence[str]) -> str:
    if len(linked) <= MOST_FOLLOWERS + 1:
        return "".join(linked)
    more = element("note", f"and {len(linked) - MOST_FOLLOWERS:,} more follow", "span")
    return "".join([*linked[:MOST_FOLLOWERS], more])


def tags(contrast: Contrast, answer: Answer) -> str:
    """Mark what a reader should know of a contrast."""
    marks = []
    if isinstance(answer, Advice) and answer.outcomes.are_scores:
        marks.append(f'<span class="rt-note">gives {outcome(contrast.outcome, answer)}</span>')
    elif contrast.outcome != answer.foil:
        # Values further into the ranges may give yet another label or score.
        marks.append(f'<span class="rt-note">nearest: {outcome(contrast.outcome, answer)}</span>')
    if any(pair.protected for pair in contrast.pairs):
        tooltip = "It changes a protected column, so it is a cause but never advice."
        marks.append(f'<span class="rt-tag rt-protected" title="{tooltip}">protected</span>')
    if contrast.barely_tips:
        tooltip = "It only just passes the cut-off, so a retrained model may not agree."
        marks.append(f'<span class="rt-tag" title="{tooltip}">barely tips</span>')
    if contrast.unlike:
        tooltip = "No real row resembles the changed one."
        marks.append(f'<span class="rt-tag" title="{tooltip}">unusual</span>')
    # A plan is of the least effort, for which it need not have the fewest changes.
    if not contrast.minimal and not isinstance(answer, Advice):
        tooltip = "The search could not prove that every one of these changes is needed."
        marks.append(f'<span class="rt-tag" title="{tooltip}">not proved minimal</span>')
    return f'<span class="rt-tags">{"".join(marks)}</span>' if marks else ""


def steps(rows: Sequence[tuple[str, str, Verdict]], answer: Answer) -> str:
    """Tabulate a witness: each step's name, its changes as markup, and the verdict after it."""
    cells = "".join(
        f'<div class="rt-step">{element("stage", name)}<div class="rt-changes">{changed}</div>'
        f'<div class="rt-result">{outcome(verdict.outcome, answer)}{_chance(verdict)}</div></div>'
        for name, changed, verdict in rows
    )
    return f'<div class="rt-steps">{cells}</div>'


def _chance(verdict: Verdict) -> str:
    if verdict.probabilities is None:
        return ""
    cut_off = verdict.cut_off
    if cut_off is not None and verdict.label == next(iter(verdict.probabilities)):
        cut_off = 1 - cut_off
    return element("chance", percent(verdict.probabilities[verdict.label], cut_off), "span")


def gauge(verdict: Verdict, answer: Contrasted, title: str) -> str:
    """Show a verdict against the cut-off or the line, or against the other classes."""
    head = f'<div class="rt-verdict">{html(title)} {outcome(verdict.outcome, answer)}</div>'
    shares = verdict.probabilities
    if verdict.score is not None and verdict.outcomes.line:
        body = _score_scale(verdict.score, verdict.outcomes.line, answer)
    elif shares is None:
        body = element("note", "This model gives no probabilities.")
    elif verdict.cut_off is None:
        body = _class_bars(shares, answer)
    else:
        body = _scale(shares, verdict.label, verdict.cut_off, answer)
    return f'<div class="rt-gauge">{head}{body}</div>'


def _scale(shares: Mapping[Any, float], said: Any, cut_off: float, answer: Contrasted) -> str:
    """The scale runs towards the second class, but its figures are those of the outcome given."""
    first, second = shares
    words, needed = answer.outcomes.words, cut_off if said == second else 1 - cut_off
    reading = f"{words(said)}: {percent(shares[said], needed)}"
    cut = f"cut-off {cut_off * 100:.4g}%"
    if needed != cut_off:
        cut = f"needs over {needed * 100:.4g}%"
    return (
        f'<div class="rt-scale" style="--at:{shares[second]:.2%};--cut:{cut_off:.2%}">'
        f'{element("reading", reading)}<div class="rt-track">'
        f'<i class="rt-{_role(first, answer)}"></i><i class="rt-{_role(second, answer)}"></i>'
        f'<b></b></div><div class="rt-ends">{element("end", words(first), "span")}'
        f"{element('cut', cut, 'span')}{element('end', words(second), 'span')}</div></div>"
    )


def _score_scale(score: float, line: Band, answer: Contrasted) -> str:
    """The scale spans the table's scores, and this one and the line wherever they lie."""
    outcomes, (low, high) = answer.outcomes, line.sides
    seen = [at for at in (*(outcomes.span or ()), score, line.line) if math.isfinite(at)]
    room = (max(seen) - min(seen)) * SCALE_ROOM or 1.0
    at, cut = np.interp([score, line.line], [min(seen) - room, max(seen) + room], [0, 1])
    # From the figures as they are shown, so that the three add up.
    gap = outcomes.amount(
        float(abs(Decimal(str(outcomes.rounded(score))) - Decimal(str(line.line))))
    )
    reading = f"{gap} {'over' if score > line.line else 'under'} the line"
    ends = "".join(element("end", outcomes.words(side), "span") for side in (low, high))
    return (
        f'<div class="rt-scale" style="--at:{at:.2%};--cut:{cut:.2%}">'
        f"{element('reading', 'on the line' if score == line.line else reading)}"
        f'<div class="rt-track"><i class="rt-{_role(low, answer)}"></i>'
        f'<i class="rt-{_role(high, answer)}"></i><b></b></div>'
        f'<div class="rt-ends">{ends}</div></div>'
    )


def _class_bars(shares: Mapping[Any, float], answer: Contrasted) -> str:
    likeliest = sorted(shares, key=lambda label: -shares[label])[:MOST_CLASSES]
    rows = "".join(
        f"{element('class', answer.outcomes.words(label), 'span')}"
        f'<span class="rt-share rt-{_role(label, answer)}" '
        f'style="--at:{share:.2%}"></span>{element("chance", percent(share), "span")}'
        for label, share in shares.items()
        if label in likeliest or label in labels_in(answer.foil)
    )
    return f'<div class="rt-classes">{rows}</div>'


def _role(label: Any, answer: Contrasted) -> str:
    label, fact = map(answer.outcomes.label_of, (label, answer.fact))
    if label == fact:
        return "fact"
    foils = map(answer.outcomes.label_of, labels_in(answer.foil))
    return "foil" if answer.foil is None or label in foils else "other"

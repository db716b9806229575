"""Results in plain English. No sentence claims more than the search proved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ratherthan.questions.why.rule_sentences import follows_sentence, relax_sentence, rules_text
from ratherthan.wording import (
    column_text,
    counted,
    is_date,
    is_number,
    listed,
    outcome_text,
    quoted_value_text,
    share_text,
    short_value_text,
    value_text,
)

if TYPE_CHECKING:
    from ratherthan.questions.groups.result import GroupScore
    from ratherthan.questions.why.answer import Answer, Contrast, Pair, Score, Verdict, Witness

CATEGORIES_SHOWN = 3
CONTRASTS_SHOWN = 5
FEW_ROWS = 30


def range_text(pair: Pair, *, in_sentence: bool = False) -> str:
    also, label = pair.shown or pair.also, pair.label
    if isinstance(also, tuple):
        return _categories(pair, also, quoted_value_text if in_sentence else value_text)
    if also.low == also.high:
        return value_text(also.low, label)
    less, more = ("earlier", "later") if is_date(also.low) else ("less", "more")
    # An open end would wrongly take in a row's own value that lies beyond the domain.
    if also.from_least != also.to_greatest:
        if also.from_least and (pair.actual is None or pair.actual > also.high):
            return f"{value_text(also.high, label)} or {less}"
        if also.to_greatest and (pair.actual is None or pair.actual < also.low):
            return f"{value_text(also.low, label)} or {more}"
    low, high = short_value_text(also.low, label), value_text(also.high, label)
    return f"between {low} and {high}" if in_sentence else f"{low} to {high}"


def _categories(pair: Pair, also: tuple[Any, ...], write: Callable[[Any, str], str]) -> str:
    values = [pair.instead, *(value for value in also if value != pair.instead)]
    texts = [write(value, pair.label) for value in values]
    if len(texts) > CATEGORIES_SHOWN:
        named = CATEGORIES_SHOWN - 1
        texts[named:] = [counted(len(texts) - named, "other value")]
    return listed(texts, "or")


def pair_clause(pair: Pair) -> str:
    write = short_value_text if is_number(pair.actual) else quoted_value_text
    return (
        f"{column_text(pair.column, pair.label, pair.instead)} been "
        f"{range_text(pair, in_sentence=True)} rather than {write(pair.actual, pair.label)}"
    )


def contrast_sentence(contrast: Contrast) -> str:
    *others, last = map(pair_clause, contrast.pairs)
    changes = ", ".join([*others, f"and {last}" if others else last])
    outcome = outcome_text(contrast.outcome)
    has_ranges = not all(map(_has_one_value, contrast.pairs))
    follows = follows_sentence(contrast.follows, has_ranges=has_ranges)
    if contrast.away_from is None or not has_ranges:
        return f"Had {changes}, the model would have said {outcome}. {follows}".rstrip()
    return (
        f"Had {changes}, the model would not have said {outcome_text(contrast.away_from)}. "
        f"The nearest such change gives {outcome}. {follows}"
    ).rstrip()


def _has_one_value(pair: Pair) -> bool:
    return len(pair.also) == 1 if isinstance(pair.also, tuple) else pair.also.low == pair.also.high


def unlike_sentence(contrast: Contrast, labels: Mapping[str, str]) -> str:
    if not contrast.unlike:
        return ""
    labels = {**labels, **{pair.column: pair.label for pair in contrast.pairs}}
    names = listed([column_text(name, labels.get(name, name)) for name in contrast.unlike])
    values = "value" if len(contrast.unlike) == 1 else "combination"
    return f"Unusual: no row in the data comes near this {values} of {names}."


def score_sentence(score: Score, labels: Mapping[str, str]) -> str:
    if score.witness is None:
        return _bound_sentence(score)
    sentences = [_witness_sentence(score, score.witness, labels)]
    if score.x_resp < score.x_resp_at_most:
        sentences.append("Fewer other changes may be enough.")
    if score.resp > 0 and score.resp_witness is not None:
        contingency = score.resp_witness.contingency
        share = share_text(score.resp * (1 + len(contingency)))
        bound = "at least " if score.resp < score.resp_at_most and share[0].isdigit() else ""
        if contingency == score.witness.contingency:
            sentences.append(f"By weight, {bound}{share} of its values would do so.")
        else:
            setting = f"With {setting_text(contingency, labels)}"
            sentences.append(f"{setting}, {bound}{share} of its values would, by weight.")
    return " ".join(sentences)


def _witness_sentence(score: Score, witness: Witness, labels: Mapping[str, str]) -> str:
    name = column_text(score.column, score.label, witness.value)
    actual, new = (quoted_value_text(v, score.label) for v in (score.actual, witness.value))
    change = f"{name} from {actual} to {new}"
    if not witness.contingency:
        return f"Changing {change} tips the decision by itself."
    setting = setting_text(witness.contingency, labels)
    return f"Having {setting} is not enough, but then changing {change} tips the decision."


def setting_text(contingency: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    settings = []
    for column, value in contingency.items():
        label = labels.get(column, column)
        settings.append(f"{column_text(column, label, value)} at {quoted_value_text(value, label)}")
    return listed(settings)


def _bound_sentence(score: Score) -> str:
    name = column_text(score.column, score.label, score.actual)
    if score.held_by:
        return f"No change to {name} is tried, by {rules_text([score.held_by])}."
    if score.x_resp_at_most == 0:
        return f"No change to {name} tips the decision, whatever else changes."
    if score.x_resp_at_most == 1:
        return f"The search did not settle whether a change to {name} can tip the decision."
    most = round(1 / score.x_resp_at_most) - 2
    helped = f"alone or after up to {counted(most, 'other change')}" if most else "alone"
    return f"No change to {name} tips the decision {helped}. With more, it might."


def verdict_sentence(verdict: Verdict) -> str:
    sentence = f"The model says {outcome_text(verdict.label)}"
    if verdict.probabilities is None:
        return f"{sentence}."
    # The cut-off is on the second class, so that is the probability to set beside it.
    about = verdict.label if verdict.cut_off is None else list(verdict.probabilities)[-1]
    sentence += f": the probability of {value_text(about)} is {verdict.probabilities[about]:.3g}"
    if verdict.cut_off is not None:
        sentence += f", against a cut-off of {value_text(verdict.cut_off)}"
    return f"{sentence}."


def question(answer: Answer) -> str:
    foil = "anything else" if answer.foil is None else outcome_text(answer.foil)
    return f"Why {outcome_text(answer.fact)} rather than {foil}?"


def sought(answer: Answer) -> str:
    if answer.foil is None:
        return f"anything but {outcome_text(answer.fact)}"
    return outcome_text(answer.foil)


def headline(answer: Answer) -> str:
    if answer.status == "foil_true":
        return f"The model already says {outcome_text(answer.fact)} for this row."
    if answer.status == "entity_forbidden":
        return f"This row itself breaks {rules_text(answer.broken)}."
    if answer.status == "no_counterfactual":
        change = "that the rules allow" if answer.under_rules else "to this row"
        none = f"No change {change} would make the model say {sought(answer)}."
        return f"{doubt_sentence(answer)} {none} {relax_sentence(answer)}".strip()
    if answer.status == "undecided":
        none = f"The search found no change that makes the model say {sought(answer)}."
        return f"{doubt_sentence(answer)} {none}".strip()
    return contrast_sentence(answer.contrasts[answer.best])


def doubt_sentence(answer: Answer) -> str:
    """Say what the table holds against an answer that has no contrast; empty if nothing."""
    doubt = answer.doubt
    if doubt is None:
        return ""
    if doubt.kind == "empty_cells":
        return (
            f"The model says {sought(answer)} once {listed(doubt.columns)} "
            f"{'are' if len(doubt.columns) > 1 else 'is'} empty, as in a row of the table, "
            "but emptying a cell is never offered as a change."
        )
    left_out = "a scaler or encoder that the model was trained with"
    if doubt.rows == 1:
        cause = "It has only one row, which gives its columns no range. Load more rows."
    elif doubt.rows < FEW_ROWS:
        cause = (
            f"Its {counted(doubt.rows, 'row')} may be too few to give its columns a range, "
            f"or {left_out} may have been left out."
        )
    else:
        cause = f"Check whether {left_out} was left out."
    return f"No row of the table gets {sought(answer)}. {cause}"


def reasons_sentence(answer: Answer) -> str:
    names = [score.name for score in answer.reasons]
    return f"Main {'reasons' if len(names) > 1 else 'reason'}: {', '.join(names)}." if names else ""


def assurance(answer: Answer) -> str:
    if answer.status == "foil_true":
        return "Checked on the model. There is nothing to contrast."
    if answer.status == "entity_forbidden":
        return "Nothing was searched. Correct the row, or relax the rule."
    proved = "Proved under the rules" if answer.under_rules else "Proved"
    if answer.status == "no_counterfactual":
        return f"{proved}: every combination of values within the columns' ranges is ruled out."
    if answer.doubt and answer.doubt.kind == "empty_cells":
        return "Nothing found: every change that leaves the cells filled is ruled out."
    if answer.exact:
        return f"{proved}: {_what_is_proved(answer)}. Checked on the model."
    limit = "Time ran out" if answer.out_of_time else "Only some values could be tried"
    depth = f"up to {counted(answer.proved_to, 'column')}" if answer.proved_to > 1 else "one column"
    if answer.status == "undecided":
        opening = "Nothing found in time" if answer.out_of_time else "Nothing found"
        known = f"no change to {depth} works" if answer.proved_to else "nothing is ruled out"
        return f"{opening}: {known}. {limit}, so a way may still exist."
    if answer.certainty == "best found":
        least = counted(answer.proved_to + 1, "change")
        known = f" At least {least} are needed." if answer.proved_to else ""
        return (
            f"Best found, and checked on the model.{known} {limit}, "
            "so a change to fewer columns may exist."
        )
    return f"Partly proved: {_what_is_partly_proved(answer, depth, limit)} Checked on the model."


def _what_is_proved(answer: Answer) -> str:
    if answer.scores is not None:
        reach = counted(answer.max_changes, "change")
        reach = f"up to {reach}" if answer.max_changes > 1 else reach
        return f"every change listed is needed, and no way with {reach} is missing"
    if len(answer.contrasts[0].pairs) == 1:
        return "one change is enough"
    return "no change to fewer columns works"


def _what_is_partly_proved(answer: Answer, depth: str, limit: str) -> str:
    if answer.scores is not None and answer.proved_to >= answer.max_changes:
        return f"{_what_is_proved(answer)}. {limit}, so some scores are only bounded."
    if answer.scores is not None and answer.proved_to >= len(answer.contrasts[0].pairs):
        return f"every way that changes {depth} is listed. {limit}, so larger ways may be missing."
    return f"no way changes fewer columns than the first. {limit}, so others may be missing."


def summary(answer: Answer, labels: Mapping[str, str]) -> str:
    """Write a whole answer: the question, the best contrast, the next few and the reasons."""
    opening = [] if answer.status == "foil_true" else [question(answer)]
    opening.append(headline(answer))
    if answer.contrasts and answer.contrasts[answer.best].unusual:
        opening.append(unlike_sentence(answer.contrasts[answer.best], labels))
    opening += filter(None, [answer.protected_sentence()])
    paragraphs = [[*opening, assurance(answer)]]
    rest = answer.contrasts[: answer.best] + answer.contrasts[answer.best + 1 :]
    if others := rest[: CONTRASTS_SHOWN - 1]:
        paragraphs.append(["Other ways:", *(f"  {_contrast_line(other)}" for other in others)])
        if (hidden := len(answer.contrasts) - CONTRASTS_SHOWN) > 0:
            paragraphs[-1].append(f"  and {hidden} more")
    if answer.needed:
        paragraphs[0].insert(-1, reasons_sentence(answer))
        paragraphs.append(["How responsible is each value?", *_score_lines(answer.needed)])
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _contrast_line(contrast: Contrast) -> str:
    changes = "; ".join([" + ".join(map(str, contrast.pairs)), *map(str, contrast.follows)])
    return changes + (f" ({contrast.caveats})" if contrast.caveats else "")


def resp_text(score: Score | GroupScore) -> str:
    """Write Resp to two places, as a range where it is only bounded."""
    ends = (score.resp, score.resp_at_most)
    low, high = ("under 0.01" if 0 < end < 0.005 else f"{end:.2f}" for end in ends)
    return low if low == high else f"{low} to {high}"


def _score_lines(scores: tuple[Score, ...]) -> list[str]:
    lines, tier = [], None
    for score in scores:
        if score.tier_text != tier:
            tier = score.tier_text
            lines.append(f"  {tier}")
        lines.append(f"    {score.name} = {score.actual_text} (Resp {resp_text(score)})")
    return lines

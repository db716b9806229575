"""Results as JSON types, DataFrames and HTML."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ratherthan.questions.why import sentences
from ratherthan.wording import date_text, is_date

if TYPE_CHECKING:
    from ratherthan.questions.why.answer import Answer, Contrast, Score

CONTRASTS_IN_HTML = 10

_PAIR_COLUMNS = ("contrast", "column", "label", "actual", "instead", "range")
_CONTRAST_COLUMNS = ("outcome", "changes", "effort", "unusual", "minimal")
_SCORE_COLUMNS = (
    "label",
    "actual",
    "needed",
    "tier_text",
    "x_resp",
    "x_resp_at_most",
    "resp",
    "resp_at_most",
    "counter",
)


def json_ready(value: Any) -> Any:
    """Return `value` in JSON's own types. What JSON lacks, such as a date, becomes text."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        return {field.name: json_ready(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): json_ready(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [json_ready(item) for item in value]
    return date_text(value) if is_date(value) else str(value)


def contrast_dict(contrast: Contrast) -> dict[str, Any]:
    described = {
        "actual": contrast.actual,
        "instead": contrast.instead,
        "ranges": {pair.column: pair.also for pair in contrast.pairs},
        "outcome": contrast.outcome,
        "effort": contrast.effort,
        "breadth": contrast.breadth,
        "unlike": contrast.unlike,
        "minimal": contrast.minimal,
    }
    if contrast.follows:
        described["follows"] = {linked.column: linked.instead for linked in contrast.follows}
    return dict(json_ready(described))


def score_dict(score: Score) -> dict[str, Any]:
    """What the rules say of a column appears only if they say anything."""
    described = json_ready(score).items()
    return {key: value for key, value in described if value or key not in ("protected", "held_by")}


def answer_dict(answer: Answer) -> dict[str, Any]:
    described = {
        "status": answer.status,
        "fact": answer.fact,
        "foil": answer.foil,
        "exact": answer.exact,
        "max_changes": answer.max_changes,
        "proved_to": answer.proved_to,
        "out_of_time": answer.out_of_time,
        "method": answer.method,
        "headline": answer.headline(),
        "assurance": answer.assurance(),
        "contrasts": [contrast_dict(contrast) for contrast in answer.contrasts],
    }
    flagged = (pair.column for way in answer.contrasts for pair in way.pairs if pair.protected)
    of_rules = {
        "broken": answer.broken,
        "relax": answer.relax,
        "doubt": answer.doubt,
        "protected": list(dict.fromkeys(flagged)),
    }
    described |= {key: value for key, value in of_rules.items() if value}
    if answer.scores is not None:
        described["reasons"] = [score.column for score in answer.reasons]
        described["scores"] = {name: score_dict(score) for name, score in answer.scores.items()}
    return dict(json_ready(described))


def contrasts_frame(contrasts: Iterable[Contrast]) -> pd.DataFrame:
    """Return one line a changed column. Lines with one `contrast` number belong together."""
    lines = [
        (
            *(number, pair.column, pair.label, pair.actual, pair.instead, pair.range_text),
            *(way.outcome, len(way.pairs), way.effort, way.unusual, way.minimal),
        )
        for number, way in enumerate(contrasts)
        for pair in way.pairs
    ]
    return frame(lines, (*_PAIR_COLUMNS, *_CONTRAST_COLUMNS))


def scores_frame(scores: Iterable[Score]) -> pd.DataFrame:
    """Return one line a score, indexed by column."""
    names = ("column", *_SCORE_COLUMNS)
    lines = [[getattr(score, name) for name in names] for score in scores]
    return frame(lines, names).rename(columns={"tier_text": "tier"}).set_index("column")


def frame(lines: Sequence[Sequence[Any]], names: Sequence[str]) -> pd.DataFrame:
    """Return a table in which the user's values keep their own types."""
    # Values of different columns share a column here; inference would turn 36 into 36.0.
    table = pd.DataFrame(lines, columns=list(names), dtype=object)
    for name in set(names) - {"actual", "instead", "other"}:
        table[name] = table[name].infer_objects()
    return table


def paragraph_html(text: str) -> str:
    return f"<p>{_literal(text)}</p>"


def contrasts_html(contrasts: Sequence[Contrast]) -> str:
    lines = []
    for at, way in enumerate(contrasts[:CONTRASTS_IN_HTML]):
        lines += [(str(at), p.name, p.actual_text, p.range_text, way.caveats) for p in way.pairs]
        lines += [(str(at), p.name, p.actual_text, p.instead_text, "follows") for p in way.follows]
    table = table_html(("Contrast", "Column", "Actual", "Instead", "Note"), lines)
    hidden = len(contrasts) - CONTRASTS_IN_HTML
    return table + (paragraph_html(f"{hidden} more in to_frame().") if hidden > 0 else "")


def scores_html(scores: Iterable[Score]) -> str:
    lines = [(s.name, s.actual_text, s.tier_text, sentences.resp_text(s)) for s in scores]
    return table_html(("Column", "Value", "Tier", "Resp"), lines)


def answer_html(answer: Answer) -> str:
    return "".join(
        [
            f"<p><strong>{_literal(answer.headline())}</strong></p>",
            *map(paragraph_html, filter(None, [answer.protected_sentence()])),
            paragraph_html(answer.assurance()),
            contrasts_html(answer.contrasts) if answer.contrasts else "",
            scores_html(answer.needed) if answer.needed else "",
        ]
    )


def table_html(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        opening = f'<{tag} style="text-align:left">'
        return f"<tr>{''.join(f'{opening}{_literal(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", cells) for cells in lines)
    return f"<table><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>"


def _literal(text: str) -> str:
    # Notebooks typeset whatever lies between two dollar signs, unless each has its own element.
    return escape(text).replace("$", "<span>$</span>")

"""Results as JSON types, DataFrames and HTML."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.outcomes import Outcomes
from ratherthan.wording import date_text, is_date


def json_ready(value: Any) -> Any:
    """Return `value` in JSON's own types. What JSON lacks, such as a date, becomes text."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        # JSON keeps the labels themselves, so has no use for their words.
        return json_ready({k: part for k, part in parts.items() if not isinstance(part, Outcomes)})
    if isinstance(value, Mapping):
        return {str(key): json_ready(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [json_ready(item) for item in value]
    return date_text(value) if is_date(value) else str(value)


def frame(lines: Sequence[Sequence[Any]], names: Sequence[str]) -> pd.DataFrame:
    """Return a table in which the user's values keep their own types."""
    # Values of different columns share a column here; inference would turn 36 into 36.0.
    table = pd.DataFrame(lines, columns=list(names), dtype=object)
    for name in set(names) - {"actual", "instead", "other"}:
        table[name] = table[name].infer_objects()
    return table


def paragraph_html(text: str, *, strong: bool = False) -> str:
    return f"<p><strong>{_literal(text)}</strong></p>" if strong else f"<p>{_literal(text)}</p>"


def table_html(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        opening = f'<{tag} style="text-align:left">'
        return f"<tr>{''.join(f'{opening}{_literal(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(line("td", cells) for cells in lines)
    return f"<table><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>"


def _literal(text: str) -> str:
    # Notebooks typeset whatever lies between two dollar signs, unless each has its own element.
    return escape(text).replace("$", "<span>$</span>")

"""A causal model as rows of text to edit, and back."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ratherthan import CausalModel, CausalModelError

YES_OR_NO = "false, true"
_ITEM = re.compile(r'\s*("(?:[^"\\]|\\.)*"(?=\s*(?:,|$))|[^,]*)\s*(?:,|$)')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)


class VariableRow(NamedTuple):
    """One variable, as the text of its cells."""

    name: str = ""
    label: str = ""
    values: str = YES_OR_NO
    equation: str = ""


class Problem(NamedTuple):
    """Why the rows are no model, and the number of the row at fault, if one is."""

    row: int | None
    words: str


@dataclass(slots=True)
class SheetView:
    """How much of the editor is unfolded, and whether to bring it into view."""

    more_lines: int = 0
    wants_scroll: bool = False


@dataclass(slots=True)
class Draft:
    """The editor's rows for the model of this key. A row's number never changes."""

    model: str
    rows: dict[int, VariableRow]
    problem: Problem | None = None
    added: int | None = None  # the newest row, which stays in sight

    def matching(self, words: str) -> list[int]:
        """Return the rows whose name or label has these words."""
        sought = words.casefold()
        return [n for n, row in self.rows.items() if sought in f"{row.name} {row.label}".casefold()]

    def put(self, number: int, part: str, words: str) -> None:
        if number in self.rows:
            self.rows[number] = self.rows[number]._replace(**{part: words.strip()})

    def add(self) -> None:
        self.added = max(self.rows, default=-1) + 1
        self.rows[self.added] = VariableRow()

    def remove(self, number: int) -> None:
        self.rows.pop(number, None)


def rows_of(model: CausalModel) -> dict[int, VariableRow]:
    """Write each of a model's variables as a numbered row."""
    return {
        number: VariableRow(
            each.name,
            "" if each.label == each.name else each.label,
            values_text(each.values),
            each.equation or "",
        )
        for number, each in enumerate(model.variables.values())
    }


def model_of(rows: Mapping[int, VariableRow]) -> CausalModel | Problem:
    """Read the rows as a model, skipping empty ones, or say why they are none."""
    variables: dict[str, dict[str, Any]] = {}
    numbers: dict[str | None, int] = {}
    for number, row in rows.items():
        if not (row.name + row.label + row.equation).strip():
            continue
        if not (name := row.name).strip():
            return Problem(number, "This variable needs a name.")
        if name in variables:
            return Problem(number, f"Another variable is already called {name!r}.")
        numbers[name] = number
        variables[name] = {
            "label": row.label or None,
            "values": read_values(row.values),
            "equation": row.equation or None,
        }
    if not variables:
        return Problem(None, "A model needs at least one variable.")
    try:
        return CausalModel.from_dict({"variables": variables})
    except CausalModelError as error:
        return Problem(numbers.get(error.variable), str(error))


def read_values(words: str) -> list[Any]:
    """Read values parted by commas. Text needs quotation marks only where it could be misread."""
    return [_value(item.strip()) for item in _ITEM.findall(words) if item.strip()]


def values_text(values: Iterable[Any]) -> str:
    """Write values so that `read_values` gives them back."""
    return ", ".join(
        value
        if isinstance(value, str)
        and '"' not in value
        and value.isprintable()
        and read_values(value) == [value]
        else json.dumps(value, ensure_ascii=False)
        for value in values
    )


def _value(item: str) -> Any:
    if item.lower() in ("true", "false"):
        return item.lower() == "true"
    with suppress(ValueError):
        if _NUMBER.fullmatch(item):
            return int(item) if item.lstrip("+-").isdigit() else float(item)
        if item.startswith('"'):
            return json.loads(item)
    return item

"""A causal model as rows of text to edit, and back."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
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
    """Why the rows are no model, and the index of the row at fault, if one is."""

    row: int | None
    words: str


def rows_of(model: CausalModel) -> list[VariableRow]:
    """Write each of a model's variables as a row."""
    return [
        VariableRow(
            name,
            "" if each.label == name else each.label,
            values_text(each.values),
            each.equation or "",
        )
        for name, each in model.variables.items()
    ]


def edited(rows: Sequence[VariableRow], edits: Mapping[str, Any]) -> list[VariableRow]:
    """Apply what a `st.data_editor` reports."""

    def changed(row: VariableRow, cells: Mapping[str, str | None]) -> VariableRow:
        return row._replace(
            **{key: (cells[key] or "").strip() for key in VariableRow._fields if key in cells}
        )

    cells, deleted = edits.get("edited_rows", {}), set(edits.get("deleted_rows", ()))
    kept = [changed(row, cells.get(at, {})) for at, row in enumerate(rows) if at not in deleted]
    return kept + [changed(VariableRow(), added) for added in edits.get("added_rows", ())]


def model_of(rows: Sequence[VariableRow]) -> CausalModel | Problem:
    """Read the rows as a model, skipping empty ones, or say why they are none."""
    variables: dict[str, dict[str, Any]] = {}
    numbers: dict[str | None, int] = {}
    for number, row in enumerate(rows):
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

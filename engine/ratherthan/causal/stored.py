"""The stored form of a causal model: JSON, with a version."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import charset_normalizer

from ratherthan import language
from ratherthan.causal.structure import CausalModelError, Variable, brief, naming_variable
from ratherthan.errors import DataError
from ratherthan.tables.columns import plain

VERSION = 1
MAX_BYTES = 10_000_000
MAX_VARIABLES = 50_000
MAX_VALUES = 10_000
_LARGEST_NUMBER = 2**53


def read_bytes(path: str | PathLike[str]) -> bytes:
    """Read a file, stopping just past `MAX_BYTES`."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None


def read_json(content: bytes | str) -> Any:
    """Decode a file. A repeated key is refused, as one of its values would be lost."""
    if len(content) > MAX_BYTES:
        raise DataError(f"The file is larger than {MAX_BYTES // 10**6} MB.")
    if isinstance(content, bytes):
        encodings = ["utf_8", "utf_16", "cp1252"]
        best = charset_normalizer.from_bytes(content, cp_isolation=encodings).best()
        if best is None:
            raise DataError("The file is not UTF-8, UTF-16 or Windows-1252 text.")
        content = str(best)
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise DataError("The file is nested too deeply.") from None
    except ValueError as error:
        raise DataError(f"The file is not JSON. {error}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise DataError(f"The file gives {brief(key)} twice in one place.")
    return mapping


def read_variables(spec: Any) -> list[Variable]:
    """Check the stored form of a model, and parse its equations."""
    if not isinstance(spec, Mapping):
        raise CausalModelError(f"A causal model is an object with 'variables', not {brief(spec)}.")
    if (version := spec.get("version", VERSION)) != VERSION:
        raise CausalModelError(
            f"The model has version {brief(version)}; this release reads version {VERSION}."
        )
    _check_keys(spec, ("version", "name", "variables"), None)
    variables = spec.get("variables")
    if not isinstance(variables, Mapping) or not variables:
        raise CausalModelError("The model needs 'variables': an object with one entry a variable.")
    if len(variables) > MAX_VARIABLES:
        raise CausalModelError(f"The model has more than {MAX_VARIABLES:,} variables.")
    return [_variable(name, entry) for name, entry in variables.items()]


def checked_name(name: Any) -> str:
    """Return a model's name, which is empty if it has none."""
    if not isinstance(name, str | None):
        raise CausalModelError(f"The model's name must be text, not {brief(name)}.")
    return (name or "").strip()


def write_dict(name: str, variables: Iterable[Variable]) -> dict[str, Any]:
    """Return the stored form."""
    entries = {}
    for variable in variables:
        entry: dict[str, Any] = {} if variable.label == variable.name else {"label": variable.label}
        entry["values"] = list(variable.values)
        if variable.equation:
            entry["equation"] = variable.equation
        entries[variable.name] = entry
    return {"version": VERSION, **({"name": name} if name else {}), "variables": entries}


def write_json(spec: Mapping[str, Any]) -> str:
    """Return the stored form as JSON, with one line for each variable."""

    def line(key: str, value: Any) -> str:
        return f"{json.dumps(key, ensure_ascii=False)}: {json.dumps(value, ensure_ascii=False)}"

    head = "".join(f"  {line(key, spec[key])},\n" for key in spec if key != "variables")
    body = ",\n".join(f"    {line(*entry)}" for entry in spec["variables"].items())
    text = f'{{\n{head}  "variables": {{\n{body}\n  }}\n}}\n'
    # Half of a surrogate pair has no UTF-8, and its escape is JSON's own.
    return text.encode(errors="backslashreplace").decode()


def _check_keys(entry: Mapping[Any, Any], keys: tuple[str, ...], name: str | None) -> None:
    if unknown := [key for key in entry if key not in keys]:
        owner = "The model" if name is None else repr(name)
        message = f"{owner} has the unknown key {brief(unknown[0])}; use {', '.join(keys)}."
        raise CausalModelError(message, name)


def _variable(name: Any, entry: Any) -> Variable:
    if not isinstance(name, str) or not name.strip():
        raise CausalModelError(f"A variable's name must be some text, not {brief(name)}.")
    if not isinstance(entry, Mapping):
        raise CausalModelError(f"{name!r} must be an object with 'values'.", name)
    _check_keys(entry, ("values", "equation", "label"), name)
    label, equation = entry.get("label"), entry.get("equation")
    if not isinstance(label, str | None):
        raise CausalModelError(f"The label of {name!r} must be text, not {brief(label)}.", name)
    domain = _domain(name, entry.get("values"))
    if equation is None:
        return Variable(name, label or name, domain, None, None, ())
    with naming_variable(name):
        expression = language.parse(equation)
    return Variable(name, label or name, domain, equation, expression, language.names(expression))


def _domain(name: str, values: Any) -> dict[Any, Any]:
    if not isinstance(values, list | tuple | range) or not values:
        raise CausalModelError(f"{name!r} needs 'values': a list of all that it can take.", name)
    if len(values) > MAX_VALUES:
        raise CausalModelError(f"{name!r} has more than {MAX_VALUES:,} values.", name)
    domain = {}
    for value in map(plain, values):
        is_small = isinstance(value, int | float) and abs(value) <= _LARGEST_NUMBER
        if not (is_small or isinstance(value, str)):
            allowed = "text, true, false or a number up to 2^53"
            raise CausalModelError(f"{name!r} lists {brief(value)}, which is not {allowed}.", name)
        if value in domain:
            note = "" if isinstance(value, str) else " (true counts as 1, and false as 0)"
            raise CausalModelError(f"{name!r} lists {brief(value)} twice{note}.", name)
        domain[value] = value
    return domain

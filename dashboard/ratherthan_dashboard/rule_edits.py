"""Small changes to rules, as the page's controls make them."""

from dataclasses import replace
from typing import Any

from ratherthan import Rules


def setting(rules: Rules, key: str, name: str, value: Any) -> Rules:
    """Set one entry of a table such as `ranges`, where it stands. An empty value drops it."""
    entries = {**getattr(rules, key), name: value}
    kept = {each: given for each, given in entries.items() if given or given == 0}
    changed: dict[str, Any] = {key: kept}
    return replace(rules, **changed)

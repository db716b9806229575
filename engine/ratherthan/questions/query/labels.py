"""Columns given by their labels, which are all that a reader of the dashboard sees."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from ratherthan.language import quote_name
from ratherthan.language.tokens import KEYWORDS
from ratherthan.wording import split_label

_TEXT = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""


def columns_by_label(labels: Mapping[str, str]) -> dict[str, str]:
    """Map each label, in lower case, with its unit and without, to the one column that has it."""
    columns = defaultdict(set)
    for name, label in labels.items():
        if label != name:
            for spelling in (label, split_label(label)[0]):
                columns[spelling.lower()].add(name)
    return {label: min(names) for label, names in columns.items() if len(names) == 1}


def with_names(condition: str, labels: Mapping[str, str], is_column: Callable[[str], bool]) -> str:
    """Put the columns' names for their labels, whether those are in backticks or bare."""
    columns = columns_by_label(labels)

    def named(found: re.Match[str]) -> str:
        label = found["bare"] or (found["quoted"] or "").replace("``", "`")
        is_label = label.lower() in columns and not is_column(label) and label not in KEYWORDS
        return quote_name(columns[label.lower()]) if is_label else found[0]

    spellings = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
    bare = rf"(?<!\w)(?P<bare>{spellings})(?!\w|\s*\()"
    return re.sub(rf"{_TEXT}|`(?P<quoted>(?:[^`]|``)++)`|{bare}", named, condition, flags=re.I)

"""Links that were copied, or saved, before their example's words were corrected."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from ratherthan_dashboard.work.saved_file import SavedTableWork
from ratherthan_datasets import EXAMPLES
from ratherthan_datasets.rewording import Rewording

NOTE = (
    "This work was saved before the example's code book was corrected. Its rows and decisions are "
    "the same, and its values now have their true meanings."
)


def current_work(saved: SavedTableWork) -> tuple[SavedTableWork, bool]:
    """Reword the links in saved work, and say whether it is about an example's former table."""
    name = saved.question.get("example", "")
    if name not in EXAMPLES or saved.table.fingerprint != EXAMPLES[name].rewording.former_table:
        return saved, False
    pages = {page: current_link(link, name) for page, link in saved.pages.items()}
    return replace(saved, question=current_link(saved.question), pages=pages), True


def current_link(link: Mapping[str, str], example: str | None = None) -> dict[str, str]:
    """Reword a link's edits, conditions and tests. `example` is for a link that names none."""
    name = link.get("example", example or next(iter(EXAMPLES)))
    if name not in EXAMPLES:
        return dict(link)
    return {key: _reworded(EXAMPLES[name].rewording, key, text) for key, text in link.items()}


def _reworded(rewording: Rewording, key: str, text: str) -> str:
    prefix, _, column = key.partition(".")
    if prefix in ("set", "other_set"):
        return str(rewording.value(column, text))
    if key in ("condition", "where"):
        return rewording.condition(text)
    if key == "values":
        # What is not a list of tests is left for its page to refuse.
        with suppress(ValueError, TypeError, RecursionError):
            tests = json.loads(text)
            reworded = [[column, *rewording.test(column, sign, to)] for column, sign, to in tests]
            return text if reworded == tests else json.dumps(reworded)
    return text

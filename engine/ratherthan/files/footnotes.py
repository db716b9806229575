"""Tell the notes under a table from its last rows."""

import re
from collections.abc import Callable

import pandas as pd

from ratherthan.files.parsing.cells import matches, stripped

MOST_NOTES = 30
_LABEL = re.compile(
    r"(data )?(sources?|notes?|n\.?b\.?|remarks?|quellen?|hinweise?|anmerkung(en)?|fuentes?|"
    r"fontes?|notas?|bron|źródło) ?:|©",
    re.IGNORECASE,
)
_SIGN = re.compile(r"[*†#]+ ?[^\W\d]+ |\(\d+ rows?( affected)?\)$")


def count_notes(frame: pd.DataFrame, line_of: Callable[[int], int]) -> int:
    """Count the last rows that are notes. A row that merely has empty cells is not one."""
    count = 0
    for back in range(1, min(MOST_NOTES, len(frame) - 1) + 1):
        filled = [(name, cell.strip()) for name, cell in frame.iloc[-back].items() if cell.strip()]
        name, text = filled[0]
        is_alone = len(filled) == 1 < frame.shape[1]
        if not is_alone and not (_LABEL.match(text) and name == frame.columns[0]):
            break
        above = stripped(frame[name].iloc[:-back])
        if matches(above, r".*:.*").mean() > 0.5 or (above == text).any():
            break  # the column's own values look like this
        if _LABEL.match(text) or _SIGN.match(text):
            count = back
        elif re.search(r"[^\W\d]{2}", text) and re.search(r"[ :]", text):
            is_among_numbers = not text[0].isdigit() and not matches(above, r".*\pL\pL.*").any()
            before, own = frame.index[-back - 1], frame.index[-back]
            if is_among_numbers or line_of(own) > line_of(before) + 1:
                count = back
    return count

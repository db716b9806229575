"""Compare names and values while ignoring differences in how they are written."""

import re
import unicodedata
from collections.abc import Hashable
from typing import Any

# As Excel writes them in each language.
TRUE_AND_FALSE = (
    ("TRUE", "FALSE"),
    ("WAHR", "FALSCH"),
    ("VRAI", "FAUX"),
    ("VERDADERO", "FALSO"),
    ("VERDADEIRO", "FALSO"),
    ("VERO", "FALSO"),
    ("WAAR", "ONWAAR"),
    ("SANT", "FALSKT"),
    ("SAND", "FALSK"),
    ("SANN", "USANN"),
    ("TOSI", "EPÄTOSI"),
    ("PRAWDA", "FAŁSZ"),
    ("PRAVDA", "NEPRAVDA"),
    ("IGAZ", "HAMIS"),
    ("DOĞRU", "YANLIŞ"),
    ("ИСТИНА", "ЛОЖЬ"),
    ("ΑΛΗΘΕΣ", "ΨΕΥΔΕΣ"),
)
_BOOLEAN_DIGITS = {
    word.casefold(): digit
    for pair in (*TRUE_AND_FALSE, ("yes", "no"))
    for word, digit in zip(pair, "10", strict=True)
}


def tidy(text: str) -> str:
    """Remove differences that cannot be seen."""
    return unicodedata.normalize("NFC", text.strip().replace("\xa0", " "))


def fold_text(text: str) -> str:
    """Remove differences in case, spacing, width and the shape of apostrophes."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).replace("\u2019", "'")


def fold(value: Any) -> str:
    """Spell " Yes", "TRUE", True, "01" and 1.0 alike. The texts "1.10" and "1.1" stay apart."""
    text = fold_text(f"{value:.15g}" if isinstance(value, float) else str(value))
    text = text.removesuffix(" 00:00:00")
    if whole := re.fullmatch(r"(-?)0*(\d+)(?:\.0*)?", text):
        return whole[1] + whole[2]
    return _BOOLEAN_DIGITS.get(text, text)


def fold_name(name: Hashable) -> str:
    """Reduce a column's name to what exporters keep: drop case, spaces, _ and punctuation."""
    return re.sub(r"[ _./()]|(?<=\w)-(?=\w)", "", fold_text(str(name)))

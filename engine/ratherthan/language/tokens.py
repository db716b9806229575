"""Split an expression's text into words, numbers, quoted texts and signs."""

import math
import re
from typing import NamedTuple

from ratherthan.language.tree import ExpressionError, Literal, Name

KEYWORDS = frozenset({"and", "or", "not", "in", "if", "else"})
CONSTANTS = {"True": True, "False": False, "None": None}
# \w leaves out the accents and vowel signs that are stored apart from their letters.
WORD = r"[^\W\d][\w\u0300-\u036f\u0900-\u0e7f\u3099\u309a]*"

_TOKEN = re.compile(
    rf"""(?P<word>{WORD})
      | (?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
      | (?P<quoted>`(?:[^`]|``)++`)
      | (?P<sign>[=!<>]=|(?!\*\*|//|<>)[-+*/<>()\[\]{{}},])
      | (?P<stray>\*\*|//|<>|\S)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:[\\'\"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U(?:000[0-9a-f]|0010)[0-9a-f]{4})")
_HINTS = {
    "=": "write == to compare",
    "<>": "write != instead",
    "&": "write 'and' instead",
    "|": "write 'or' instead",
    "!": "write 'not' instead",
    "~": "write 'not' instead",
    "'": "this quote is never closed",
    '"': "this quote is never closed",
    "`": "a name must stand between two backticks",
}
_SIGNS = "the arithmetic signs are + - * /, and a name with other signs goes in `backticks`"


class Token(NamedTuple):
    """A piece of text and where it starts. `atom` is its node, if it is a name or a constant."""

    text: str
    start: int
    atom: Literal | Name | None = None

    def error(self, cause: str) -> ExpressionError:
        shown = self.text if len(self.text) <= 30 else self.text[:30] + "..."
        where = f"Unexpected {shown!r} at character {self.start + 1}"
        return ExpressionError(f"{where if self.text else 'The expression ends early'}: {cause}.")


def tokenise(text: str) -> list[Token]:
    """Return the tokens, followed by an empty one that marks the end."""
    return [*map(_token, _TOKEN.finditer(text)), Token("", len(text))]


def _token(found: re.Match[str]) -> Token:
    text, start = found.group(), found.start()
    match found.lastgroup:
        case "word" if text in CONSTANTS:
            return Token(text, start, Literal(CONSTANTS[text]))
        case "word" if text not in KEYWORDS:
            return Token(text, start, Name(text))
        case "quoted":
            return Token(text, start, Name(text[1:-1].replace("``", "`")))
        case "text":
            return Token(text, start, Literal(_ESCAPE.sub(_unescape, text[1:-1])))
        case "number":
            if len(text) > 400 or not math.isfinite(float(text)):
                raise Token(text, start).error("the number is too large")
            whole = text.replace("_", "").isdigit()
            return Token(text, start, Literal(int(text) if whole else float(text)))
        case "stray":
            raise Token(text, start).error(_HINTS.get(text, _SIGNS))
    return Token(text, start)


def _unescape(found: re.Match[str]) -> str:
    return found.group().encode().decode("unicode_escape")

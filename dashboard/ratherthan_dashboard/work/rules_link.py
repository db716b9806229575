"""Rules as one query parameter, so that a link opens under the rules that it was copied under."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import replace

from ratherthan import QuestionError, Rules
from ratherthan.fingerprints import SHOWN_DIGITS, digest
from ratherthan.rules import LARGEST_FILE

# Servers and mail programs cut longer links, so larger rules are only named.
LONGEST = 6000
CARRIED, NAMED = "toml.", "id."


def pack(rules: Rules, own: Rules) -> str:
    """Write rules as their file, which has a version, less any labels that the table has `own`."""
    labels = {name: label for name, label in rules.labels.items() if own.labels.get(name) != label}
    content = replace(rules, labels=labels).to_toml().encode()
    packed = base64.urlsafe_b64encode(zlib.compress(content)).decode().rstrip("=")
    return CARRIED + packed if len(packed) <= LONGEST else NAMED + digest(content)[:SHOWN_DIGITS]


def unpack(written: str, own: Rules, known: Rules) -> Rules:
    """Read what `pack` wrote. Rules that it only named must be the `known` ones.

    Raises
    ------
    RatherThanError
        If they are not, or the text is damaged.
    """
    if written == pack(known, own):
        return known
    if written.startswith(NAMED):
        raise QuestionError(
            "Its rules are too long for a link to carry. Load the same rules file on the Rules "
            "page, and choose the row again."
        )
    unpacker = zlib.decompressobj()
    try:
        packed = base64.urlsafe_b64decode(written.removeprefix(CARRIED) + "==")
        content = unpacker.decompress(packed, LARGEST_FILE)
    except (ValueError, zlib.error):
        content = b""
    if not unpacker.eof:
        raise QuestionError("Its rules are damaged or cut short. Copy the whole link again.")
    return Rules.from_toml(content)


def labelled(rules: Rules, labels: Mapping[str, str]) -> Rules:
    """Give these labels to the columns that the rules leave without one."""
    return replace(rules, labels={**labels, **rules.labels})

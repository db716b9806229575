"""The kernels' one reading of a target's groups of margins, which `margins` describes."""

from ratherthan.arrays import Ints
from ratherthan.search.kernels import inlined


@inlined
def deciding(margins: Ints, rivals: int) -> int:
    """Return the margin that decides: the least of its group, in the group whose least is greatest.

    So that margin reaches a value just when all those of some group do.
    """
    best, least, seen = -1, 0, 0
    for margin in range(len(margins)):
        least = margin if seen == 0 or margins[margin] < margins[least] else least
        seen += 1
        if seen == rivals:
            best, seen = least if best < 0 or margins[least] >= margins[best] else best, 0
    return best

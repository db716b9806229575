"""Why a printed clause may reject one of our own answers: see docs/causal-models.md."""

from ratherthan.causal import ClaimCheck

_ONE_CAUSE = (
    "The paper wants all of its values to lie within a single cause. The page lists whole changes "
    "that bring the other outcome, even when those draw on several causes."
)
_IN_A_CAUSE = (
    "The paper wants these values to be part of a cause on both sides. The page also cites a "
    "value that matters only because the two models differ, or once the other outcome is excluded."
)
_EVERYTHING = (
    "The paper wants an explanation to name every value that could differ, even those that play "
    "no part. The page names only those that matter."
)
_LARGEST = (
    "The paper wants a claim to name as many values as it can. The page leaves out those that the "
    "listener knows, that the question names, or that the change does not need."
)
_SMALLEST = "It names more values than are needed, and the paper accepts only the smallest claims."
_NEWS = (
    "The paper counts it as an explanation only if it is news, and this listener can work it out."
)
_REASONS = {
    "AC2": "It is only part of a cause: the rest, which this list leaves out, has to change too.",
    "AC3": _SMALLEST,
    "CC1": _ONE_CAUSE,
    "CC3": _ONE_CAUSE,
    "CC5": _LARGEST,
    "BC1": _IN_A_CAUSE,
    "BC2": _IN_A_CAUSE,
    "BC4": _LARGEST,
    "EX2": "The paper wants it to be enough in every case that the listener thinks possible. The "
    "page explains the case that really happened.",
    "EX3": _SMALLEST,
    "EX4": _NEWS,
    "CE2": _EVERYTHING,
    "CE3": _SMALLEST,
    "CE4": _NEWS,
    "BE2": _EVERYTHING,
    "BE3": _SMALLEST,
    "BE4": "The paper wants it to be news in both cases, and this listener can work it out in at "
    "least one.",
}


def reasons(check: ClaimCheck) -> list[str]:
    """Say in plain words why each failed clause is stricter than the page's answers."""
    failed = (name for name, clause in check.clauses.items() if clause.holds is False)
    return [*dict.fromkeys(_REASONS[name] for name in failed if name in _REASONS)]

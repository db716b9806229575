"""Sums over raw results. A row maps each contender that tried it to its result."""

import math
import statistics

import checks
from peers import PEERS

PROVERS = [name for name in PEERS if PEERS[name].proves]
# They take no budget, or are not what a user calls.
UNBUDGETED = ("search", "predict", *PEERS)
HARD = range(4, 9)


def rows_of(*results):
    return [row for result in results for row in result["rows"].values()]


def tried(rows, *names):
    return [row for row in rows if all(name in row for name in names)]


def median(rows, name):
    return statistics.median(row[name]["seconds"] for row in tried(rows, name))


def percentile_95(rows, name):
    """By nearest rank, so it is a time that was measured."""
    seconds = sorted(row[name]["seconds"] for row in tried(rows, name))
    return seconds[math.ceil(0.95 * len(seconds)) - 1]


def proved(rows, name):
    rows = tried(rows, name)
    return f"{sum(row[name]['proved'] for row in rows)}/{len(rows)}"


def ratio(rows, name, other):
    """Divide their medians, on the rows that both tried; None if there are none."""
    both = tried(rows, name, other)
    return median(both, name) / median(both, other) if both else None


def lead(rows):
    """How many times as fast our search is as the proving peer that comes closest."""
    return min(filter(None, (ratio(rows, peer, "search") for peer in PROVERS)), default=None)


def hard(rows):
    """An unproved size counts too, as that of the smallest change that anyone found."""
    return [row for row in rows if checks.fewest_found(row) in HARD]


def raced(rows):
    """Keep the rows that a proving peer tried beside our search."""
    return [row for row in tried(rows, "search") if any(peer in row for peer in PROVERS)]


def peer_proof_seconds(row):
    """Return when the first peer had a proof; infinity if none had."""
    proofs = (row[peer]["seconds"] for peer in PROVERS if peer in row and row[peer]["proved"])
    return min(proofs, default=math.inf)


def lost(rows):
    """Keep the rows where a peer proved sooner than our search, or it alone proved."""
    return [
        row
        for row in raced(rows)
        if peer_proof_seconds(row)
        < (row["search"]["seconds"] if row["search"]["proved"] else math.inf)
    ]


def longest_call(rows):
    return max(each["seconds"] for row in rows for n, each in row.items() if n not in UNBUDGETED)

"""Hold every answer to the model, and the proved sizes to each other."""

from peers import PEERS

# Their changes are said to be of the fewest columns when proved, with no rules in the way.
SMALLEST = ("search", "smallest_change", "why", *(name for name in PEERS if PEERS[name].proves))
GUESSERS = tuple(name for name in PEERS if not PEERS[name].proves)


def judged(workload, foils, attempts):
    """Turn {row: {contender: Attempt}} into raw results. `works` is the model's own word."""
    given = [(row, name) for row, made in attempts.items() for name in made if made[name].changes]
    versions = [(row, attempts[row][name].changes) for row, name in given]
    labels = dict(zip(given, workload.labels(versions) if given else (), strict=True))
    return {
        str(row): {
            name: {
                "seconds": attempt.seconds,
                "proved": bool(attempt.proved),
                "size": len(attempt.changes or ()),
                "works": labels.get((row, name)) == foils[row],
            }
            for name, attempt in made.items()
        }
        for row, made in attempts.items()
    }


def faults(workload_name, rows):
    """Yield a line for each answer that is wrong, or that another contradicts."""
    for row, results in rows.items():
        where = f"{workload_name}, row {row}"
        for name, result in results.items():
            if result["size"] and not result["works"] and name not in GUESSERS:
                yield f"{where}: the model rejects the change from {name}"
        # A size of 0 is a proof that no change works.
        proved = {n: r["size"] for n, r in results.items() if n in SMALLEST and r["proved"]}
        if len(set(proved.values())) > 1:
            yield f"{where}: the proved sizes differ: {proved}"
        elif proved and fewest_found(results) < (max(proved.values()) or float("inf")):
            yield f"{where}: a change of {fewest_found(results)} beats the proved sizes {proved}"


def fewest_found(results):
    """Return the size of the smallest change that anyone found and the model confirms."""
    names = {*SMALLEST, *GUESSERS} & set(results)
    return min((results[n]["size"] for n in names if results[n]["works"]), default=float("inf"))

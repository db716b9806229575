"""Hold every answer to the model, and the proved sizes to each other."""


def works(workload, row, changes):
    """Say whether the model itself gives the changed row the other label."""
    return bool(changes) and workload.label(row, changes) == workload.foil(row)


def faults(workload, runs):
    """Yield a line for each proved answer that is wrong or that another contradicts."""
    for number, row in enumerate(workload.rows):
        results = {name: timings[number] for name, timings in runs.items()}
        proved = _proved_smallest(results)
        for name, changes in proved.items():
            if changes and not works(workload, row, changes):
                yield f"{workload.name}, row {row}: the model rejects {name}'s change {changes}"
        # A size of None is a proof that no change works.
        sizes = {name: changes and len(changes) for name, changes in proved.items()}
        if len(set(sizes.values())) > 1:
            yield f"{workload.name}, row {row}: the proved sizes differ: {sizes}"
        guess = results["dice"].result if "dice" in results else None
        if works(workload, row, guess) and any(not n or len(guess) < n for n in sizes.values()):
            yield f"{workload.name}, row {row}: DiCE's {guess} beats the proved sizes {sizes}"


def _proved_smallest(results):
    proved = {}
    for name in ("why", "smallest_change"):
        answer = results[name].result
        if answer.exact:
            pairs = answer.contrasts[0].pairs if answer.contrasts else ()
            proved[name] = {pair.column: pair.instead for pair in pairs} or None
    for name in ("search", "veritas"):
        if name in results and not results[name].capped:
            proved[name] = results[name].result
    return proved

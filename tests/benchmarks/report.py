"""Turn timings into Markdown. Times are milliseconds, and medians over rows unless marked."""

import statistics
from typing import NamedTuple

from checks import works


class Ratio(NamedTuple):
    """A cell whose column ends in a geometric mean."""

    value: float

    def __str__(self):
        return f"{_number(self.value)}x"


def lines_of(workload, runs):
    """Return the workload's line in each table, by the table's title."""
    median = {name: statistics.median(run.seconds for run in runs[name]) for name in runs}

    def count(flags):
        return f"{sum(flags)}/{len(workload.rows)}"

    why = {
        "Median": milliseconds(median["why"]),
        "Worst": milliseconds(max(run.seconds for run in runs["why"])),
        "Exact": count(run.result.exact for run in runs["why"]),
    }
    whole_call = {
        "Median": milliseconds(median["smallest_change"]),
        "Exact": count(run.result.exact for run in runs["smallest_change"]),
        "One predict": milliseconds(median["predict"]),
        "Ours / predict": Ratio(median["smallest_change"] / median["predict"]),
    }
    sizes = [len(run.result) for run in runs["search"] if run.result]
    search = {
        "Changes": f"{min(sizes)} to {max(sizes)}" if sizes else "",
        "Median": milliseconds(median["search"]),
        "Worst": milliseconds(max(run.seconds for run in runs["search"])),
        "Capped": count(run.capped for run in runs["search"]),
    }
    if "dice" in runs:
        guesses = zip(workload.rows, runs["dice"], strict=True)
        why |= {
            "DiCE": milliseconds(median["dice"]),
            "DiCE valid": count(works(workload, row, run.result) for row, run in guesses),
            "DiCE / ours": Ratio(median["dice"] / median["why"]),
        }
        search |= {
            "Veritas": milliseconds(median["veritas"]),
            "Veritas worst": milliseconds(max(run.seconds for run in runs["veritas"])),
            "Veritas capped": count(run.capped for run in runs["veritas"]),
            "Veritas / ours": Ratio(median["veritas"] / median["search"]),
        }
    return {
        "`why`: every score, and every contrast of up to 3 changes": why,
        "`smallest_change`: the whole call": whole_call,
        "The smallest change: search only": search,
    }


def tables(lines):
    """Lay out {workload name: its `lines_of`} as one table a title."""
    titles = next(iter(lines.values()))
    return "\n\n".join(
        f"### {title}\n\n" + table({name: line[title] for name, line in lines.items()})
        for title in titles
    )


def table(lines, first="Workload"):
    cells = next(iter(lines.values()))
    means = [
        Ratio(statistics.geometric_mean(line[heading].value for line in lines.values()))
        if isinstance(cell, Ratio)
        else ""
        for heading, cell in cells.items()
    ]
    rows = [[first, *cells], ["---", *["---:"] * len(cells)]]
    rows += [[name, *line.values()] for name, line in lines.items()]
    if any(means):
        rows.append(["Geometric mean", *means])
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def milliseconds(seconds):
    return _number(seconds * 1000)


def _number(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"

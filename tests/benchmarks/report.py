"""Markdown tables, and how their numbers are written."""

from typing import NamedTuple


class Ratio(NamedTuple):
    """A cell such as 2.5x."""

    value: float

    def __str__(self):
        return f"{number(self.value)}x"


def table(lines, first="Workload", align="---:"):
    """Lay out {a line's name: {heading: cell}}. A line may leave cells out."""
    headings = list(dict.fromkeys(heading for line in lines.values() for heading in line))
    rows = [[first, *headings], ["---", *[align] * len(headings)]]
    rows += [[name, *(line.get(each, "") for each in headings)] for name, line in lines.items()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def milliseconds(seconds):
    return number(seconds * 1000)


def megabytes(size):
    return number(size / 1e6)


def number(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"

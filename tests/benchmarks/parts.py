"""What a part of the benchmark is given, and what it hands back.

A part is a module with `measure(options) -> Section`. run.py calls each in a process of its own.
"""

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    """The folder of tables, and the Pythons that have the peers, if any. `quick` only tries it."""

    data: Path
    peers: str | None = None
    quick: bool = False
    dashboard_peers: str | None = None


class Target(NamedTuple):
    """A line of the summary. `met` is None where this run could not tell."""

    what: str
    goal: str
    figure: str
    met: bool | None


class Section(NamedTuple):
    """A section of the report. A fault is a wrong answer or an error, never a slow one."""

    markdown: str
    targets: tuple[Target, ...] = ()
    faults: tuple[str, ...] = ()

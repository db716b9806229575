"""Other tools, each in a process of the peers' own Python.

A peer's module has `start(job)`, which sets it up and gives a function from a row to an `Attempt`.
"""

from pathlib import Path
from typing import Any, NamedTuple


class Peer(NamedTuple):
    """It leaves a workload after `allowance` seconds of answering, or if it is slow to start."""

    module: str
    proves: bool
    allowance: float
    seconds_to_start: float = 60


PEERS = {
    "Veritas": Peer("veritas_loop", proves=True, allowance=14),
    "clingo": Peer("clingo_program", proves=True, allowance=14, seconds_to_start=20),
    "treecf": Peer("treecf_exact", proves=True, allowance=6, seconds_to_start=20),
    "DiCE": Peer("dice_random", proves=False, allowance=8),
    "NICE": Peer("nice_sparsity", proves=False, allowance=3),
}


class Job(NamedTuple):
    """A workload in plain lists, as the two environments' pandas may store text differently.

    `foils` gives each row's foil by its place among the model's classes. `ensemble` is the model
    as `trees.Ensemble`, for the peers that prove.
    """

    model_file: Path
    inputs: dict[str, list]
    outcomes: list
    foils: dict[int, int]
    ensemble: Any
    cap: float

    def row(self, row):
        return {name: values[row] for name, values in self.inputs.items()}

    def changes(self, row, values):
        """Keep the values that differ from the row's own; None if none does."""
        return {name: new for name, new in values.items() if new != self.inputs[name][row]} or None

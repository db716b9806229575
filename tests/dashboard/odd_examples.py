"""Examples that are hard to draw: names that look like markup, and a wide table."""

import time
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ratherthan_datasets.example import RealExample, RuleExample

LOW, HIGH = "<=50K", ">50K"
NAMES = [
    "<b>",
    "$x$",
    "__init__",
    "a <= b -> c",
    "![x](y.png) :smile: :red[z]",
    "www.example.test",
    '"größe" & {x}',
]
OWN, OTHER = "<i>own</i>", "*other* $1$"


def any_other(rows):
    return [HIGH if high else LOW for high in (rows[NAMES] == OTHER).any(axis=1)]


def any_other_slowly(rows):
    """An audit of every row then takes minutes on any machine, and leaves the cores free."""
    time.sleep(0.05)
    return any_other(rows)


def rule_example(name, values, rule, first_row=0):
    return RuleExample(
        name=name,
        title=f"<u>{name}</u>",
        description="<script>described</script>",
        credit="**credited**",
        row_noun="*row*",
        target="target",
        labels={column: column for column in values},
        values=values,
        rule=rule,
        first_row=first_row,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class WideExample(RealExample):
    def table(self):
        random = np.random.default_rng(0)
        rows = pd.DataFrame(random.normal(50, 10, (600, 60)).round(1), columns=list(self.labels))
        total = (rows - 50) @ np.linspace(1, 0.2, 60)
        return rows.assign(state=np.where(total > 0, "faulty", "sound"))


ODD_EXAMPLES = {
    "awkward": rule_example("awkward", dict.fromkeys(NAMES, (OWN, OTHER)), any_other),
    "slow": rule_example("slow", dict.fromkeys(NAMES, (OWN, OTHER, "third")), any_other_slowly),
    "wide": WideExample(
        name="wide",
        title="Sixty sensors",
        description="Made-up readings.",
        credit="Generated from a seed.",
        row_noun="machine",
        target="state",
        labels={f"s{n}": f"Vibration at the main bearing, sensor {n} (Hz)" for n in range(60)},
        first_row=0,
    ),
}

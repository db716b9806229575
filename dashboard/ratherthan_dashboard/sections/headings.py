"""The headings that a card on a page shares with its section in a report."""

from typing import NamedTuple

from ratherthan import ModelComparison


class Heading(NamedTuple):
    title: str
    note: str


NOT_RULED_OUT = " Pale or hatched: not ruled out."

# One decision
WAYS = Heading(
    "What made the difference?",
    "Each way is enough to change the model's output. Fewest and smallest changes first.",
)
BARS = Heading(
    "How responsible is each value?",
    "A longer outline needs fewer other changes. A fuller bar is tipped by more values.",
)
GRAPH = Heading(
    "How do the values lead to the outcome?", "Values joined at a number must change together."
)
RULE = Heading(
    "Which values settle it?", "Each model's deciding rule. In bold: what the other's does without."
)

# Two rows or two models
SETS = Heading(
    "Which differences decide it?",
    "Each set, copied from the other row, changes the outcome. It was run on the model.",
)
DIFFERENCE_BARS = Heading(
    "How responsible is each difference?",
    "A longer bar needs fewer other differences copied with it.",
)
PAIRS = Heading(
    "Which differences are causes on both sides?",
    "Each belongs to a cause of both outcomes. Copying it across need not change either.",
)
CAUSES = Heading(
    "Which causes does each have?",
    "A cause is up to three values that, changed together, can change the outcome.",
)
TWIN_GRAPH = Heading(
    "How do the values lead to each outcome?", "Values joined at a dot are one cause."
)
HELD = "Not copied, by the rules"


def curves(both: ModelComparison) -> Heading:
    """Head the two models' curves."""
    note = f"The chance of “{both.curves[0].outcome}” as one value changes and the others stay."
    note += " Dashed: the cut-off." * any(s.verdict.cut_off for s in (both.this, both.other))
    return Heading("Where does each model change its mind?", note)


def idle(exact: bool) -> str:
    """Head the differences that are in no decisive set."""
    return "Play no part" if exact else "In no set that was found"


# A causal model
WORLDS = Heading(GRAPH.title, "Each box is worked out from those that lead to it from the left.")
BY_THE_EQUATIONS = (
    "These are causes according to the model's equations. They are causes in the world only as "
    "far as the equations are right."
)

# An audit
AUDIT = "Does this happen to everyone?"
PROTECTED = "Do protected columns decide?"
COLUMNS = Heading(
    "Which columns carry the responsibility?",
    "The decisions in which each is needed, by how many other changes it takes to tip them.",
)
DISTANCES = Heading(
    "How far is the other outcome?",
    "Decisions by the fewest values that would have to change, and by their outcome.",
)
CONTRASTS = Heading(
    "Which changes come up most?",
    "Each decision counts once, under the change that heads its own answer.",
)
COSTS = Heading(
    "Does advice cost some groups more?",
    "The cheapest change that leaves protected columns alone. Moving a number past every other "
    "row costs 1, times the column's cost in the rules. Points are means, with 95% intervals.",
)

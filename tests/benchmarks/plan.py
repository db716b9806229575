"""What one run measures. Each axis is covered, but not every combination."""

from typing import NamedTuple

from peers import PEERS

EVERY_PEER = tuple(PEERS)
# treecf takes two classes only.
MULTICLASS_PEERS = ("Veritas", "clingo", "DiCE", "NICE")


class Entry(NamedTuple):
    """A workload's place in the report, its peers, and the share of their allowance they get."""

    group: str
    peers: tuple[str, ...]
    patience: float = 1.0


CORE, CLASSES, ASIDE, OPAQUE = "Core", "Several classes", "Kept aside", "Opaque"
# Such a workload is named after another, and takes rows that need four changes or more.
HARD, HARD_SUFFIX = "Hard rows only", ", hard"
MORE_TREES = Entry("More trees", ("Veritas", "clingo", "DiCE"), 0.5)
FAMILY = Entry("Other families", ("DiCE",), 0.3)
BY_BOUNDS = Entry("By bounds", ("DiCE",), 0.3)
HIDDEN = Entry(OPAQUE, ("DiCE", "NICE"), 0.5)
WORKLOADS = {
    "adult/forest": Entry(CORE, EVERY_PEER),
    "german_credit/forest": Entry(CORE, EVERY_PEER),
    "spambase/forest": Entry(CORE, EVERY_PEER),
    "adult/xgboost": Entry(CORE, EVERY_PEER),
    "german_credit/xgboost": Entry(CORE, EVERY_PEER),
    "spambase/xgboost": Entry(CORE, EVERY_PEER),
    "adult/deep": Entry(CORE, EVERY_PEER),
    "spambase/forest, hard": Entry(HARD, ("Veritas", "clingo")),
    "spambase/xgboost, hard": Entry(HARD, ("Veritas", "clingo")),
    "penguins/forest": Entry(CLASSES, MULTICLASS_PEERS, 0.5),
    "wine_quality/forest": Entry(CLASSES, MULTICLASS_PEERS, 0.5),
    "wine_quality/xgboost": Entry(CLASSES, MULTICLASS_PEERS, 0.5),
    "german_credit/forest-500": MORE_TREES,
    "adult/xgboost-2000": MORE_TREES,
    "heart_disease/tree": FAMILY,
    "heart_disease/extra": FAMILY,
    "german_credit/boosting": FAMILY,
    "adult/lightgbm": FAMILY,
    "german_credit/catboost": FAMILY,
    "adult/linear": FAMILY,
    "heart_disease/bayes": FAMILY,
    "german_credit/network": BY_BOUNDS,
    "german_credit/vote": BY_BOUNDS,
    "heart_disease/calibrated-boosting": BY_BOUNDS,
    "credit_default/forest": Entry(ASIDE, EVERY_PEER, 0.7),
    "mushroom/xgboost": Entry(ASIDE, EVERY_PEER, 0.7),
    "german_credit/opaque": HIDDEN,
    "spambase/opaque": HIDDEN,
}
# These get the other questions too, and the model that each is compared with.
SECOND_MODELS = {
    "german_credit/forest": "german_credit/linear",
    "adult/lightgbm": "adult/linear",
    "wine_quality/forest": "wine_quality/tree",
    "adult/linear": "adult/lightgbm",
}
# Modules that follow parts.py, with their headings.
PARTS = {
    "families": "Further families, and scores",
    "command_line": "The command line",
    "first_run": "The first run",
    "dashboards": "The browser",
    "sessions": "Ten sessions at once",
    "audit": "Audit",
    "causal_speed": "Causal models",
    "growth": "Ten times the size",
}

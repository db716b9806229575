"""An example with a score: made-up customers, drawn from a fixed seed, and rules for them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ratherthan_datasets.example import RealExample

if TYPE_CHECKING:
    import pandas as pd

CUSTOMERS = 2000
MODELS = {
    "boosting": "Gradient boosting",
    "forest": "Random forest",
    "linear": "Linear regression",
    "tree": "Decision tree",
    "network": "Neural network",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class CreditScores(RealExample):
    """The table is drawn anew each time, by the one generator whose numbers NumPy never changes."""

    @property
    def models(self) -> Mapping[str, str]:
        return MODELS

    def table(self) -> pd.DataFrame:
        import numpy as np
        import pandas as pd

        random = np.random.RandomState(0)

        def noise(size: float) -> np.typing.NDArray[np.float64]:
            return random.normal(0, size, CUSTOMERS)

        # Money trouble is not recorded, but shows in several columns, as it does in real tables.
        strain, age = noise(1), random.randint(21, 76, CUSTOMERS)
        income = np.exp(10.6 + age / 200 - strain / 10 + noise(0.3))
        owns = random.rand(CUSTOMERS) < age / 100
        table = pd.DataFrame(
            {
                "card_use": (38 + 16 * strain + noise(17)).clip(0, 100).astype(int),
                "loan_debt": (income * np.exp(strain / 4 - 1.5 + noise(0.5)) // 100 * 100).astype(
                    int
                ),
                "checks": random.poisson(np.exp(0.3 + strain / 4)).clip(0, 6),
                "payment": np.where(noise(1) > strain / 2, "direct debit", "by hand"),
                "late_payments": random.poisson(np.exp(strain * 0.7 - 0.9)).clip(0, 6),
                "history": ((age - 18) * random.beta(4, 3, CUSTOMERS)).astype(int),
                "income": (income // 500 * 500).astype(int),
                "housing": np.where(owns, "owner", "tenant"),
                "age": age,
            }
        )
        score = (
            762
            - 0.6 * table["card_use"]
            - 0.9 * (table["card_use"] - 30).clip(lower=0)
            - 110 * table["loan_debt"] / table["income"]
            - 9 * table["checks"]
            + 14 * (table["payment"] == "direct debit")
            - 38 * np.sqrt(table["late_payments"])
            + 2.2 * table["history"].clip(upper=20)
            + 8 * owns
            + noise(12)
        )
        return table.assign(score=score.round().clip(300, 850).astype(int))


CREDIT_SCORE = CreditScores(
    name="credit-score",
    title="Credit score",
    description=(
        "2,000 made-up customers, each with a credit score between 300 and 850. The models give a "
        "number, so the question is why it falls short of a line."
    ),
    credit="Generated from a formula with noise. It describes no real person or scoring system.",
    row_noun="customer",
    target="score",
    labels={
        "card_use": "Card limit in use (%)",
        "loan_debt": "Loan debt ($)",
        "checks": "Number of credit checks",
        "payment": "Payment method",
        "late_payments": "Number of late payments",
        "history": "Credit history (years)",
        "income": "Yearly income ($)",
        "housing": "Housing",
        "age": "Age (years)",
    },
    first_row=786,
    rule_keys={
        "What a customer can do": {
            "favourable": "at least 700",
            "outcomes": {"score": "Credit score"},
            "protected": ["age"],
            # The past cannot be undone, and nobody buys a home for a score.
            "not_actionable": ["late_payments", "history", "housing"],
            "forbid": ["history > age - 18"],
            # A check only lapses with time.
            "costs": {"income": 4, "checks": 2, "loan_debt": 2},
            "groups": {
                "Borrowing": ["card_use", "loan_debt", "checks"],
                "Track record": ["late_payments", "history", "payment"],
                "The person": ["income", "housing", "age"],
            },
        }
    },
)

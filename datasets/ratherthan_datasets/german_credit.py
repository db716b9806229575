"""German credit's code book as Ulrike Grömping corrected it, and the words of earlier releases.

Those followed Statlog's code book, which is wrong. No word of theirs stands for another code here,
so whatever was stored with them can be read without knowing its age.
"""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import pandas as pd


class Words(NamedTuple):
    """What a code means, and the value that earlier releases gave it."""

    now: str
    former: str | int


CORRECTED: dict[str, dict[str, Words]] = {
    "checking": {
        "A11": Words("none held", "overdrawn"),
        "A12": Words("in overdraft", "under 200 DM"),
        "A13": Words("0 to 199 DM", "at least 200 DM"),
        "A14": Words("200+ DM (or salary paid in)", "no account"),
    },
    "credit_history": {
        "A30": Words("paid late before", "no loans or all repaid"),
        "A31": Words("critical or owing elsewhere", "all repaid at this bank"),
        "A32": Words("no loans yet or all paid off", "on time so far"),
        "A33": Words("paying current loans on time", "late in the past"),
        "A34": Words("every loan here paid off", "critical or loans elsewhere"),
    },
    "purpose": {
        "A40": Words("something else", "new car"),
        "A41": Words("brand-new car", "used car"),
        "A42": Words("second-hand car", "furniture"),
        "A43": Words("furnishings", "radio or television"),
        "A44": Words("television or radio", "appliances"),
        "A45": Words("household appliances", "repairs"),
        "A46": Words("repair work", "education"),
        "A48": Words("holiday", "retraining"),
        "A49": Words("job training", "business"),
        "A410": Words("business use", "other"),
    },
    "savings": {
        "A61": Words("none on record", "under 100 DM"),
        "A62": Words("less than 100 DM", "100 to 499 DM"),
        "A63": Words("100 to under 500 DM", "500 to 999 DM"),
        "A64": Words("500 to under 1,000 DM", "at least 1,000 DM"),
        "A65": Words("1,000 DM or more", "none known"),
    },
    "instalment_level": {
        "1": Words("35% or more", 1),
        "2": Words("25 to 34%", 2),
        "3": Words("20 to 24%", 3),
        "4": Words("under 20%", 4),
    },
    "personal_status": {
        "A91": Words("divorced or separated man", "divorced or separated man"),
        "A92": Words("single man (or woman not single)", "married or once-married woman"),
        "A93": Words("married/widowed man", "single man"),
        "A94": Words("single woman", "married or widowed man"),
    },
    "residence_level": {
        "1": Words("under 1 year", 1),
        "2": Words("1 to 3 years", 2),
        "3": Words("4 to 6 years", 3),
        "4": Words("at least 7 years", 4),
    },
    "property": {
        "A121": Words("none on record", "real estate"),
        "A122": Words("car or other goods", "savings plan or life insurance"),
        "A123": Words("life insurance or savings plan", "car or other"),
        "A124": Words("house or land", "none known"),
    },
    "housing": {
        "A151": Words("free of rent", "rented"),
        "A152": Words("renting", "owned"),
        "A153": Words("own home", "rent-free"),
    },
    "existing_loans": {
        "1": Words("one", 1),
        "2": Words("two or three", 2),
        "3": Words("four or five", 3),
        "4": Words("six or more", 4),
    },
    "dependants": {"1": Words("up to two", 1), "2": Words("three or more", 2)},
    "foreign_worker": {"A201": Words("not foreign", "yes"), "A202": Words("foreign", "no")},
}

NUMBERS = ("duration", "amount", "age")
FORMER_LABELS = {
    "instalment_level": "Instalment level",
    "residence_level": "Time-at-address level",
    "foreign_worker": "Foreign worker",
}
FORMER_SAVINGS_ORDER = (
    "none known",
    "under 100 DM",
    "100 to 499 DM",
    "500 to 999 DM",
    "at least 1,000 DM",
)
FORMER_FINGERPRINT = "ce2d38526b25"


def in_code_order(column: str) -> list[str]:
    """List a corrected column's values as the code book does."""
    return [words.now for words in CORRECTED[column].values()]


# The columns that the original numbers, with their values from lowest to highest.
LEVELS = {
    "instalment_level": in_code_order("instalment_level")[::-1],
    "residence_level": in_code_order("residence_level"),
    "existing_loans": in_code_order("existing_loans"),
    "dependants": in_code_order("dependants"),
}


def encoder(inputs: pd.DataFrame, *, scaled: bool = False) -> Any:
    """Return an unfitted step that gives each level its number, and each category a flag.

    A forest draws its features by place. These stand where the former words put them, so that
    saved work gets the decisions that it was saved with.
    """
    from sklearn.compose import ColumnTransformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

    def numbers(names: list[str]) -> Any:
        steps = [StandardScaler()] if scaled else []
        if names[0] in LEVELS:
            steps.insert(0, OrdinalEncoder(categories=[*map(in_code_order, names)]))
        return names[0], make_pipeline(*steps) if steps else "passthrough", names

    def flags(name: str) -> list[str]:
        former = {words.now: str(words.former) for words in CORRECTED.get(name, {}).values()}
        return sorted(inputs[name].unique(), key=lambda value: former.get(value, value))

    numbered = [name for name in inputs.columns if name in NUMBERS or name in LEVELS]
    named = [name for name in inputs.columns if name not in numbered]
    one_hot = OneHotEncoder(
        categories=[*map(flags, named)], handle_unknown="ignore", sparse_output=False
    )
    alike = [list(names) for _, names in groupby(numbered, key=LEVELS.__contains__)]
    return ColumnTransformer([*map(numbers, alike), ("categories", one_hot, named)])

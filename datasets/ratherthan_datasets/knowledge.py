"""Each example's sets of rules by title, as keys of `Rules`. The first set is the default.

A default set hides no cause that a reader would look for, so directions and fixed columns mostly
wait in the second.
"""

from typing import Any

from ratherthan_datasets.german_credit import in_code_order

RuleSets = dict[str, dict[str, Any]]

_CREDIT = {
    "favourable": "approved",
    "protected": ["age", "personal_status", "foreign_worker"],
    # Nobody moves house or changes job for a loan, and the instalment follows from the loan itself.
    "not_actionable": [
        "credit_history",
        "purpose",
        "employed",
        "instalment_level",
        "residence_level",
        "property",
        "housing",
        "job",
        "dependants",
        "telephone",
    ],
    # The forest favours some larger loans, which is no advice to give.
    "only_down": ["amount"],
    "forbid": ["employed == 'at least 7 years' and age < 20"],
    "orders": {
        "savings": in_code_order("savings"),
        "employed": [
            "unemployed",
            "under 1 year",
            "1 to 3 years",
            "4 to 6 years",
            "at least 7 years",
        ],
    },
    "costs": {
        "credit_history": 5,
        "purpose": 5,
        "dependants": 5,
        "property": 3,
        "housing": 3,
        "job": 3,
        "employed": 3,
        "residence_level": 3,
        "savings": 2,
    },
    "groups": {
        "The loan": ["duration", "amount", "purpose", "instalment_level", "backer"],
        "Finances": ["checking", "savings", "property"],
        "Other credit": ["credit_history", "other_plans", "existing_loans"],
        "Work and home": ["employed", "job", "housing", "residence_level", "telephone"],
        "The person": ["age", "personal_status", "dependants", "foreign_worker"],
    },
}
GERMAN_CREDIT: RuleSets = {
    "Common sense": _CREDIT,
    "What an applicant can do": _CREDIT
    | {
        "fixed": ["purpose", "credit_history", "dependants"],
        "only_up": ["age", "employed", "savings", "residence_level"],
        "only_down": ["amount", "existing_loans"],
        "ranges": {"duration": [6, 60]},
    },
}
GERMAN_CREDIT_ARROWS = (
    ("job", "amount"),
    ("purpose", "amount"),
    ("amount", "duration"),
    ("amount", "instalment_level"),
    ("duration", "instalment_level"),
    ("age", "employed"),
    ("job", "employed"),
    ("job", "telephone"),
    ("housing", "residence_level"),
    ("age", "residence_level"),
)

_ADULT = {
    "favourable": "over 50K",
    "not_actionable": ["capital_gain", "capital_loss"],
    "protected": ["age", "sex", "race", "country", "marital_status", "relationship"],
    "forbid": [
        "relationship == 'Husband' and sex == 'Female'",
        "relationship == 'Wife' and sex == 'Male'",
    ],
    "orders": {
        "education": [
            "Preschool",
            "Grades 1 to 4",
            "Grades 5 to 6",
            "Grades 7 to 8",
            "Grade 9",
            "Grade 10",
            "Grade 11",
            "Grade 12",
            "High school",
            "Some college",
            "Vocational associate degree",
            "Academic associate degree",
            "Bachelor's degree",
            "Master's degree",
            "Professional degree",
            "Doctorate",
        ]
    },
    "costs": {"education": 2, "capital_gain": 5, "capital_loss": 5},
    "groups": {
        "Work": ["employer", "occupation", "hours"],
        "Investments": ["capital_gain", "capital_loss"],
        "Family": ["marital_status", "relationship"],
        "The person": ["age", "sex", "race", "country"],
    },
}
ADULT: RuleSets = {
    "Common sense": _ADULT,
    "What a person can do": _ADULT
    | {
        "fixed": ["race", "sex", "country"],
        "only_up": ["age", "education"],
        "ranges": {"hours": [10, 60]},
    },
}
ADULT_ARROWS = (
    ("education", "occupation"),
    ("sex", "occupation"),
    ("occupation", "hours"),
    ("sex", "hours"),
    ("age", "marital_status"),
    ("marital_status", "relationship"),
    ("sex", "relationship"),
)

_PENGUINS = {
    "not_actionable": ["sex"],
    "costs": {"sex": 3},
    "groups": {"Bill": ["bill_length", "bill_depth"], "Size": ["flipper_length", "body_mass"]},
}
PENGUINS: RuleSets = {
    "Common sense": _PENGUINS,
    "Measurements only": _PENGUINS | {"fixed": ["island", "sex"]},
}


def _nuclei(*measures: str) -> list[str]:
    return [
        name for each in measures for name in (f"mean_{each}", f"{each}_error", f"worst_{each}")
    ]


def _scaled(kind: str) -> dict[str, str]:
    """A nucleus of the same shape has a perimeter in step with its radius, and an area squared."""
    growth = f"({kind}_radius / actual({kind}_radius))"
    return {
        f"{kind}_perimeter": f"actual({kind}_perimeter) * {growth}",
        f"{kind}_area": f"actual({kind}_area) * {growth} * {growth}",
    }


_MEASURES = {
    "Size": _nuclei("radius", "perimeter", "area"),
    "Texture": _nuclei("texture"),
    "Dents": _nuclei("concavity", "concave_points"),
    "Outline": _nuclei("smoothness", "compactness", "symmetry", "fractal_dimension"),
}
BREAST_CANCER: RuleSets = {
    "Common sense": {
        "favourable": "benign",
        # They explain a diagnosis, but no patient can change them.
        "not_actionable": [name for group in _MEASURES.values() for name in group],
        "links": _scaled("mean") | _scaled("worst"),
        "groups": _MEASURES,
    }
}

_TENNIS = {"groups": {"Air": ["Humidity", "Wind"]}}
TENNIS: RuleSets = {
    "Any weather": _TENNIS,
    "Never rain with strong wind": _TENNIS | {"forbid": ["Outlook == 'rain' and Wind == 'strong'"]},
}

_LOAN = {
    "favourable": "approved",
    "protected": ["Age"],
    "groups": {"Circumstances": ["Income", "Area"]},
}
LOAN: RuleSets = {"Common sense": _LOAN, "Age only goes up": _LOAN | {"only_up": ["Age"]}}

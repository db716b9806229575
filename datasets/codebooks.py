"""The columns of the original files, in file order, with plain words for their codes."""

from ratherthan_datasets.german_credit import CORRECTED


def _corrected(column: str) -> dict[str, str]:
    return {code: words.now for code, words in CORRECTED[column].items()}


# None marks a column of numbers.
GERMAN_CREDIT: dict[str, dict[str, str] | None] = {
    "checking": _corrected("checking"),
    "duration": None,
    "credit_history": _corrected("credit_history"),
    "purpose": _corrected("purpose"),
    "amount": None,
    "savings": _corrected("savings"),
    "employed": {
        "A71": "unemployed",
        "A72": "under 1 year",
        "A73": "1 to 3 years",
        "A74": "4 to 6 years",
        "A75": "at least 7 years",
    },
    "instalment_level": _corrected("instalment_level"),
    "personal_status": _corrected("personal_status"),
    "backer": {"A101": "nobody", "A102": "co-applicant", "A103": "guarantor"},
    "residence_level": _corrected("residence_level"),
    "property": _corrected("property"),
    "age": None,
    "other_plans": {"A141": "with a bank", "A142": "with stores", "A143": "none"},
    "housing": _corrected("housing"),
    "existing_loans": _corrected("existing_loans"),
    "job": {
        "A171": "unemployed or unskilled non-resident",
        "A172": "unskilled",
        "A173": "skilled",
        "A174": "manager or self-employed",
    },
    "dependants": _corrected("dependants"),
    "telephone": {"A191": "no", "A192": "yes"},
    "foreign_worker": _corrected("foreign_worker"),
    "decision": {"1": "approved", "2": "declined"},
}

# Only the values that need more than their hyphens turned into spaces.
ADULT: dict[str, dict[str, str]] = {
    "age": {},
    "employer": {
        "Federal-gov": "Federal government",
        "Local-gov": "Local government",
        "State-gov": "State government",
        "Private": "Private sector",
        "Self-emp-inc": "Own company",
        "Self-emp-not-inc": "Self-employed",
        "Without-pay": "Unpaid",
    },
    "sampling_weight": {},
    "education": {
        "1st-4th": "Grades 1 to 4",
        "5th-6th": "Grades 5 to 6",
        "7th-8th": "Grades 7 to 8",
        "9th": "Grade 9",
        "10th": "Grade 10",
        "11th": "Grade 11",
        "12th": "Grade 12",
        "HS-grad": "High school",
        "Assoc-acdm": "Academic associate degree",
        "Assoc-voc": "Vocational associate degree",
        "Bachelors": "Bachelor's degree",
        "Masters": "Master's degree",
        "Prof-school": "Professional degree",
    },
    "education_number": {},
    "marital_status": {
        "Married-civ-spouse": "Married",
        "Married-AF-spouse": "Married to a service member",
        "Married-spouse-absent": "Married, living apart",
    },
    "occupation": {
        "Adm-clerical": "Clerical",
        "Armed-Forces": "Armed forces",
        "Craft-repair": "Craft or repair",
        "Exec-managerial": "Manager",
        "Farming-fishing": "Farming or fishing",
        "Handlers-cleaners": "Handler or cleaner",
        "Machine-op-inspct": "Machine operator",
        "Priv-house-serv": "Household service",
        "Prof-specialty": "Professional",
        "Protective-serv": "Protective service",
        "Tech-support": "Technical support",
        "Transport-moving": "Transport",
    },
    "relationship": {"Own-child": "Child"},
    "race": {
        "Amer-Indian-Eskimo": "American Indian or Alaska Native",
        "Asian-Pac-Islander": "Asian or Pacific Islander",
    },
    "sex": {},
    "capital_gain": {},
    "capital_loss": {},
    "hours": {},
    "country": {
        "Columbia": "Colombia",
        "Holand-Netherlands": "Netherlands",
        "Hong": "Hong Kong",
        "Outlying-US(Guam-USVI-etc)": "Outlying US territories",
        "Trinadad&Tobago": "Trinidad and Tobago",
    },
    "income": {"<=50K": "50K or less", ">50K": "over 50K"},
}

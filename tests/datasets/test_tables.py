"""The shipped tables are the published ones, in readable words."""

import re
import subprocess
import sys

import pytest
from sklearn.datasets import load_breast_cancer

from ratherthan_datasets import EXAMPLES

# Rows of each class, and empty cells.
PUBLISHED = {
    "german-credit": ({"approved": 700, "declined": 300}, 0),
    "adult": ({"50K or less": 24_720, "over 50K": 7_841}, 4_262),
    "penguins": ({"Adelie": 152, "Gentoo": 124, "Chinstrap": 68}, 19),
    "breast-cancer": ({"benign": 357, "malignant": 212}, 0),
    "tennis": ({"Yes": 8, "No": 4}, 0),
    "loan": ({"approved": 5, "declined": 3}, 0),
}


def test_the_examples_come_in_order():
    assert [name for name in EXAMPLES if name != "credit-score"] == list(PUBLISHED)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_table_has_the_published_counts(name):
    table = EXAMPLES[name].table()
    classes, empty_cells = PUBLISHED[name]
    assert table[EXAMPLES[name].target].value_counts().to_dict() == classes
    assert table.isna().sum().sum() == empty_cells
    assert table.index.tolist() == list(range(len(table)))


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_column_has_its_own_label_and_no_code_is_left(name):
    example = EXAMPLES[name]
    table = example.table()
    assert list(table.columns) == [*example.labels, example.target]
    assert len(set(example.labels.values())) == len(example.labels)
    words = table.select_dtypes(exclude="number").melt()["value"].dropna().unique()
    assert [word for word in words if re.fullmatch(r"A\d+|\?|NA| .*", word)] == []


def test_german_credit_is_decoded_column_by_column():
    # The original begins A11 6 A34 A43 1169 A65 A75 4 A93 A101 4 A121 67 A143 A152 2 A173.
    first = EXAMPLES["german-credit"].table().iloc[0]
    assert first[["checking", "duration", "amount", "age", "other_plans", "housing"]].tolist() == [
        "none held",
        6,
        1169,
        67,
        "none",
        "renting",
    ]


def test_breast_cancer_keeps_every_digit():
    shipped = EXAMPLES["breast-cancer"].table().drop(columns="diagnosis")
    assert (shipped.to_numpy() == load_breast_cancer().data).all()


def test_editing_a_table_does_not_alter_the_example():
    table = EXAMPLES["penguins"].table()
    table.loc[0, "island"] = "Atlantis"
    assert EXAMPLES["penguins"].table().loc[0, "island"] == "Torgersen"


def test_listing_the_examples_imports_no_large_library():
    code = (
        "import sys; from ratherthan_datasets import EXAMPLES;"
        "[list(example.models) for example in EXAMPLES.values()];"
        "print(sorted({'numba', 'pandas', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"

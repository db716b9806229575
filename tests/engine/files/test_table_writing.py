import csv
import io

import openpyxl
import pandas as pd
import pytest

from ratherthan import DataError
from ratherthan.files.writing import check_output, csv_bytes, write_table

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "\t=1", " =1", "\r=1"]
TEXTS = ["Zürich", "-5", "<=50K", "a,\n=b"]


def awkward():
    words = [*FORMULAS, *TEXTS]
    return pd.DataFrame({"=name": words, "kind": pd.Categorical(words), "number": -1.5})


def test_csv_defuses_formulas_and_nothing_else():
    text = csv_bytes(awkward()).decode("utf-8-sig")
    header, *lines = csv.reader(io.StringIO(text, newline=""))
    assert header == ["'=name", "kind", "number"]
    assert lines == [[word, word, "-1.5"] for word in [*(f"'{f}" for f in FORMULAS), *TEXTS]]


def test_excel_stores_text_as_text(tmp_path):
    frame = pd.DataFrame({"=a": ["=1+1", "bell\a", None], "n": pd.array([1, None, 3], "Int64")})
    write_table([frame.head(1), frame.tail(2)], tmp_path / "out.XLSX")
    sheet = openpyxl.load_workbook(io.BytesIO((tmp_path / "out.XLSX").read_bytes())).active
    assert list(sheet.values) == [("=a", "n"), ("=1+1", 1), ("bell\ufffd", None), (None, 3)]
    assert {sheet["A1"].data_type, sheet["A2"].data_type} == {"s"}


def test_parts_make_one_table_and_a_failure_keeps_the_old_one(tmp_path):
    frame, path = awkward().drop(columns="kind"), tmp_path / "out.parquet"
    write_table([frame.head(2), frame.iloc[2:]], path)

    def failing():
        yield frame.head(1)
        raise OSError(28, "No space left on device")

    with pytest.raises(DataError, match="No space left"):
        write_table(failing(), path)
    assert pd.read_parquet(path).equals(frame)
    assert list(tmp_path.iterdir()) == [path]


def test_a_table_too_long_for_excel_is_refused(tmp_path):
    with pytest.raises(DataError, match="Write CSV or Parquet"):
        check_output(tmp_path / "out.xlsx", 2**20, 5)

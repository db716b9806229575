import datetime
import io
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ratherthan.errors import DataError
from ratherthan.files import OptionError, ValueMap, limits, read_table

CLEAN = (
    "id,city,income,joined,plan,label\n"
    "007,Zürich,1234.5,2024-01-31,NA,yes\n"
    "008,Orléans,-20.25,2024-02-01,None,no\n"
    "010,Zürich,,2023-12-05,Gold,no\n"
)
EXPECTED = {
    "id": ["007", "008", "010"],
    "city": ["Zürich", "Orléans", "Zürich"],
    "income": [1234.5, -20.25, np.nan],
    "joined": pd.to_datetime(["2024-01-31", "2024-02-01", "2023-12-05"]),
    "plan": ["NA", "None", "Gold"],
    "label": ["yes", "no", "no"],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, **options):
    return read_table(text.encode(), **options)


def assert_clean(table):
    pd.testing.assert_frame_equal(table.data, pd.DataFrame(EXPECTED), check_dtype=False)
    kinds = [column.kind for column in table.columns]
    assert kinds == ["id", "category", "number", "date", "category", "category"]
    assert (table.id_column, table.target) == ("id", "label")


def dated(*spellings):
    text = CLEAN
    for iso, spelling in zip(("2024-01-31", "2024-02-01", "2023-12-05"), spellings, strict=True):
        text = text.replace(iso, spelling)
    return text


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "accounting": CLEAN.replace("1234.5", '"$1,234.50"').replace("-20.25", "($20.25)"),
    "minus sign": CLEAN.replace("-20", "\u221220"),
    "sep line": "sep=;\n" + GERMAN,
    "title": "Loans, by city\n\n" + CLEAN,
    "padded title": "Loans,,,,,\n,,,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("yes\n", "yes\n\n,,,,,\n  \n") + "\n\n",
    "total": CLEAN + "Total,,1214.25,,,\n",
    "a source line": CLEAN + "Source: the bank, 2024\n",
    "notes after a total": CLEAN + "Total,,1214.25,,,\n\nExported on Monday,,,,,\n* An estimate\n",
    "a count of rows": CLEAN + "(3 rows)\n",
    "units": CLEAN.replace("label\n", "label\n,,(EUR),,,\n"),
    "a currency sign as the unit": CLEAN.replace("label\n", "label\n-,,€,-,,\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "trailing separator": CLEAN.replace("\n", ",\r\n"),
    "spaces": CLEAN.replace("Gold", '"Gold"').replace(",", ", "),
    "combining accent": CLEAN.replace("ü", "u\u0308", 1),
    "NA for a number": CLEAN.replace(",,", ",NA,"),
    "day first": dated("31/01/2024", "01/02/2024", "05/12/2023"),
    "month first": dated("1/31/24", "2/1/24", "12/5/23"),
    "month names": dated("31 Jan 2024", '"February 1, 2024"', "05-Dec-23"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_other_spellings_give_the_clean_table(text):
    assert_clean(read(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert_clean(read_table(CLEAN.encode(encoding)))


def test_what_was_detected_and_left_out_is_reported():
    table = read("Loans\n\n" + GERMAN.replace(";;", ";n/a;") + "Total;;1214,25;;;\n")
    assert (table.layout.separator, table.layout.decimal, table.layout.header_row) == (";", ",", 3)
    title, total, emptied = table.notes
    assert "'Loans'" in title
    assert "line 7" in total
    assert "'n/a' in 'income'" in emptied
    assert (table.columns[2].domain, table.columns[2].empty) == ("-20.25 to 1234.5", 1)


def test_whole_numbers_written_with_a_point_still_make_an_id_and_a_plain_domain():
    table = read("loan_id,children\n7.0,0.0\n8.0,\n9.0,11.0\n")
    assert (table.id_column, table.columns[1].domain) == ("loan_id", "0 to 11")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,a\n1,2\n", "named 'a'"),
        ("a,b\n1,2\n\n3,4,5\n6,7\n", "Line 4 has 3"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 .* not closed"),
        ("a;b\nx;1.234\ny;2.500\n", "'b', '1.234' on line 2 .* decimal mark"),
        ("a,b\nx,950\ny,2.500\n", "'b', '2.500' on line 3 .* decimal mark"),
        ("a;b\nx;1.5\ny;2,5\n", "'b' mixes decimal marks"),
        ("a,b\nx,01/02/2024\n", "'b', '01/02/2024' on line 2 .* day or the month"),
        ("a,b\nx,13/02/2024\ny,02/13/2024\n", "line 3 is not a date with the day first"),
        ("a,b\nx,2024-02-30\n", "line 2 is not a date"),
        ('a,b\n"x\ny",1\n\nx,2\nx,3\nx,4o\n', "'4o' on line 7 is not a number"),
        ("1,2.5,x\n3,4.5,y\n", "header row to 0"),
        ("red,up\nblue,down\nred,left\n", "header row to 0"),
        ("a,b,c\n1,x,3\n4,y,6\n7,New York\n", "Line 4 has 2"),
        ("a,b\nx,5%\ny,0.3\nz,0.2\nw,0.1\n", "'b' mixes plain numbers with percentages"),
        ('[{"a": 1, "b": 2}]', "is JSON"),
        ('{\n "a": {"0": 1}}', "is JSON"),
        ('{"learner":{}}', "XGBoost model file"),
        ("tree\nversion=v4\n", "LightGBM model file"),
    ],
)
def test_unclear_files_are_refused_with_the_place_and_cause(text, message):
    with pytest.raises(DataError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("a;b\nx;1.234\n", {"decimal": ","}, [1234]),
        ("a;b\nx;1.234\n", {"decimal": "."}, [1.234]),
        ("a;b\n0,5;1.234\n", {}, [1234]),
        ("a,b\nx,1.234\n", {}, [1.234]),
        ("a,b\nx,01/02/2024\n", {"day_first": False}, [pd.Timestamp("2024-01-02")]),
        ("a,b\n13/01/2024,01/02/2024\n", {}, [pd.Timestamp("2024-02-01")]),
        ("a,b\nx,45296\n", {"kinds": {"b": "date"}}, [pd.Timestamp("2024-01-05")]),
        ("1,2\n3,4\n", {"header_row": 0}, [2, 4]),
        ("x,y\na,b\nc,4\n", {"header_row": 2}, [4]),
        ("a:b\n1:2\n", {"separator": ":"}, [2]),
        ("a  b\n 1 2\n3   4 \n", {}, [2, 4]),
        ("rate\n1,5\n2,25\n", {}, [1.5, 2.25]),
        ("full name\nAda King\n", {}, ["Ada King"]),
        ("a,b\nx,1\ny,NA\n", {"kinds": {"b": "category"}}, ["1", "NA"]),
        ("a,b\nx,01\n", {"kinds": {"b": "number"}}, [1]),
        ("a,b\nx,36 months\ny,6 months\n", {"kinds": {"b": "number"}}, [36, 6]),
        ("a,b\nx,1\nx,2\nx,3+\nx,3+\n", {}, ["1", "2", "3+", "3+"]),
        ("a,b\nx,TRUE\ny,false\n", {}, [True, False]),
        ("a,b\nx,12345678901234567890\n", {}, ["12345678901234567890"]),
        ("a,b\nx,0.30000000000000004\n", {}, [0.1 + 0.2]),
        ("a;b\nx;WAHR\ny;FALSCH\n", {}, [True, False]),
        ("a,b\nx,sand\ny,sand\n", {}, ["sand", "sand"]),
        ("a;b\nx;12,5 %\ny;-3 %\nz;0\n", {}, [12.5, -3, 0]),
        ("a,b\nx,12.5%\n", {"mapping": ValueMap(percent={"b": "fraction"})}, [0.125]),
        ("a,b\nx,1.1\ny,1.10\nz,1.2\n", {}, ["1.1", "1.10", "1.2"]),
        ("a,b\nx,1.10\ny,1.2\n", {}, [1.1, 1.2]),
        ("a,b\nx,1.234\ny,inf\nz,-Inf\n", {}, [1.234, np.inf, -np.inf]),
        ("a;b\nx;1,5\ny;Infinity\n", {}, [1.5, np.inf]),
        ("age,smoker\n30,smoker\n40,other\n", {}, ["smoker", "other"]),
        ("tree\noak\n", {}, ["oak"]),
        (",b\n0,5\n1,6\n", {}, [5, 6]),
    ],
)
def test_last_column(text, options, values):
    assert read(text, **options).data.iloc[:, -1].tolist() == values


def test_a_stated_encoding_is_used():
    content = "city,n\nŁódź,1\n".encode("cp1250")
    assert read_table(content, encoding="cp1250").data["city"][0] == "Łódź"
    with pytest.raises(DataError, match="cannot be read as utf-8"):
        read_table(content, encoding="utf-8")


def test_the_digest_follows_content_and_choices(tmp_path):
    (path := tmp_path / "loans.csv").write_bytes(CLEAN.encode())
    assert read_table(path).digest == read(CLEAN).digest
    assert read(CLEAN.replace("Gold", "Bold")).digest != read(CLEAN).digest
    assert read(CLEAN, kinds={"income": "text"}).digest != read(CLEAN).digest


def test_excel():
    rows = [
        [7, "Zürich", 1234.5, datetime.date(2024, 1, 31), "NA", "yes"],
        [],
        [8, "Orléans", "-20.25", datetime.date(2024, 2, 1), "None", "no"],
        [10, "Zürich", "#N/A", "2023-12-05", "Gold", "no"],
    ]
    book = workbook(Notes=[["rate"], [1.234]], Loans=[["Loans"], [], list(EXPECTED), *rows])
    for cell in book["Loans"]["A"]:
        cell.number_format = "000"
    table = read_table(saved(book))
    assert_clean(table)
    assert (table.layout.sheets, table.layout.sheet) == (("Notes", "Loans"), "Loans")
    assert read_table(saved(book), sheet="Notes").data["rate"].tolist() == [1.234]
    with pytest.raises(DataError, match="choose from 'Notes', 'Loans'"):
        read_table(saved(book), sheet="Other")


def test_parquet_keeps_its_index_and_types():
    frame = pd.DataFrame(EXPECTED)
    table = read_table(frame.set_index("id").to_parquet())
    pd.testing.assert_frame_equal(table.data[list(frame)], frame, check_dtype=False)
    typed = pd.DataFrame({"a": pd.Categorical(["y", "x"], ["y", "x"]), "b": np.float32([0.1, 2])})
    pd.testing.assert_frame_equal(read_table(typed.to_parquet()).data, typed)


def test_parquet_keeps_the_order_of_categories_and_codes_in_text():
    sizes = pd.Categorical(["big", "small"], ["small", "middling", "big"], ordered=True)
    typed = pd.DataFrame({"size": sizes, "version": ["1.10", "1.1"]})
    pd.testing.assert_frame_equal(read_table(typed.to_parquet()).data, typed)


def test_notes_under_a_sheet_go_but_a_row_of_empty_cells_stays():
    rows = [["name", "age"], ["Ada King", 36], ["Bo Li", 41], ["Cy Young"]]
    for below in ([], [[], ["Figures are provisional"]], [["Source:", "the registry"]]):
        table = read_table(saved(workbook(People=rows + below)))
        assert table.data["name"].tolist() == ["Ada King", "Bo Li", "Cy Young"]
        assert any("under the table" in note for note in table.notes) == bool(below)


def test_damaged_and_foreign_files(tmp_path):
    for content, message in [
        (saved(workbook(a=[["x"], [1]]))[:-40], "damaged"),
        (pd.DataFrame(EXPECTED).to_parquet()[:-40], "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        (pickle.dumps({}), "pickle or joblib"),
        (tmp_path / "absent.csv", "Cannot read"),
    ]:
        with pytest.raises(DataError, match=message):
            read_table(content)


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_ROWS", "5 rows"), ("MAX_COLUMNS", "6 columns"), ("MAX_CELLS", "5 cells")],
)
def test_shape_limits(monkeypatch, limit, message):
    frame = pd.DataFrame(np.ones((6, 6)), columns=list("abcdef"))
    book = workbook(a=[list(frame), *frame.to_numpy().tolist()])
    monkeypatch.setattr(limits, limit, 5)
    for content in (frame.to_csv(index=False).encode(), frame.to_parquet(), saved(book)):
        with pytest.raises(DataError, match=message):
            read_table(content)


def test_size_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 200_000)
    for content in (packed.getvalue(), pd.DataFrame({"a": ["x" * 1000] * 200}).to_parquet()):
        with pytest.raises(DataError, match="Unpacked"):
            read_table(content)
    with pytest.raises(DataError, match="The file takes"):
        read("a\n" * 60_000)


def test_categories_that_differ_only_in_case_stay_apart_with_a_note():
    assert read("a\ngood\nGood\n").notes == ("'a' has both 'good' and 'Good', which stay apart.",)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"a;b\n1.500;1\n6.500;2\n", ("decimal",)),
        (b"day,n\n01/02/2024,1\n03/04/2024,2\n", ("day_first",)),
        (b"n,m\n" + b"1,1\n" * 9 + b"x,1\n", ("kinds",)),
        (b"1,2\n3,4\n", ("header_row",)),
        (b"a,b\n1,2\n1,2,3\n4,5\n", ("separator", "header_row")),
        (b"a,b\n1,\x002\n", ("encoding",)),
    ],
)
def test_a_refusal_lists_the_options_that_may_fix_it(content, options):
    with pytest.raises(OptionError) as refused:
        read_table(content)
    assert refused.value.options == options

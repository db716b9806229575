"""Tell a table file's format from its first bytes, since files often have the wrong suffix."""

import re
from codecs import BOM_UTF8

from ratherthan.errors import DataError
from ratherthan.files.parsing.delimited import read_delimited
from ratherthan.files.parsing.excel import read_excel
from ratherthan.files.parsing.grids import Grid
from ratherthan.files.parsing.parquet import read_parquet

_MODEL = "model file, not a table. Give it as the model"
# Files that are not tables, by a pattern of their first bytes.
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook. Save it as a plain .xlsx or CSV",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "compressed. Unpack a table; give a model file as the model",
    rb"%PDF": "a PDF. Export the table as CSV",
    rb'\s*\{(\s*"|L\x00{7}\x07)(learner|Config)': f"an XGBoost {_MODEL}",
    rb"tree\r?\nversion=": f"a LightGBM {_MODEL}",
    rb"CBM1.{0,3}\x00": f"a CatBoost {_MODEL}",
    rb"\x08[\x01-\x7f][\x12\x1a\x22\x28\x32\x3a]": f"an ONNX {_MODEL}",
    rb"\x80[\x02-\x05]|ccopy_reg\n|x[\x01\x5e\x9c\xda].{0,500}[\x00-\x08]": (
        "a pickle or joblib file. Give a model file as the model; save a table as CSV or Parquet"
    ),
    rb'\s*(\{\s*("[^"]*"\s*:|\})|\[\s*([\[{]|("[^"]*"|[-\d.]+)\s*,))': (
        "JSON, not a table. Give a model file as the model; save a table as CSV or Parquet"
    ),
}


def grid_of(
    content: bytes,
    sheet: str | None,
    encoding: str | None,
    separator: str | None,
    header_row: int | None,
) -> Grid:
    """Find the header and the cells of a table file. Each option that is None is detected."""
    if content.startswith(b"PK\x03\x04"):
        return read_excel(content, sheet, header_row)
    if content.startswith(b"PAR1\x15"):
        return read_parquet(content)
    for start, what in _OTHER_FORMATS.items():
        if re.match(start, content[:1000].removeprefix(BOM_UTF8), re.DOTALL):
            raise DataError(f"The file is {what}.")
    return read_delimited(content, encoding, separator, header_row)

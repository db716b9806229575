"""Find the model's own file in a folder that MLflow saved. MLflow itself is not needed."""

from pathlib import Path
from typing import Any, NamedTuple

from ratherthan.errors import ModelError
from ratherthan.files.models import limits
from ratherthan.files.models.checks import damaged, require

DESCRIPTION = "MLmodel"
# The entry that names the file, in each flavor that is read.
FILE_ENTRIES = {
    "sklearn": "pickled_model",
    "xgboost": "data",
    "lightgbm": "data",
    "catboost": "data",
    "onnx": "data",
}


class SavedModel(NamedTuple):
    """A model's file, and any folder of modules that were saved for it to import."""

    file: Path
    code: Path | None


def saved_model(folder: Path) -> SavedModel:
    """Read a folder's `MLmodel`.

    Raises
    ------
    ModelError
        If there is none, or its model is of no flavor that is read.
    """
    if not (folder / DESCRIPTION).is_file():
        raise ModelError(
            f"{str(folder)!r} is a folder without an {DESCRIPTION} file. Give a model's file, or "
            "the folder that MLflow saved it in."
        )
    flavors = _flavors(folder / DESCRIPTION)
    name = next((name for name in FILE_ENTRIES if name in flavors), None)
    if name is None:
        raise ModelError(
            f"This MLflow model's flavor is {' and '.join(map(str, flavors))}, and only "
            f"{', '.join(FILE_ENTRIES)} are read. In Python, load it with MLflow and give "
            "Explainer its predict method."
        )
    entries = flavors[name] if isinstance(flavors[name], dict) else {}
    code = entries.get("code")
    return SavedModel(
        _inside(folder, entries.get(FILE_ENTRIES[name])), _inside(folder, code) if code else None
    )


def _flavors(description: Path) -> dict[Any, Any]:
    yaml = limits.library("yaml")
    try:
        content = yaml.safe_load(description.read_bytes())
    except yaml.YAMLError:
        raise damaged(f"its {DESCRIPTION} is not YAML") from None
    flavors = content.get("flavors") if isinstance(content, dict) else None
    if not (flavors and isinstance(flavors, dict)):
        raise damaged(f"its {DESCRIPTION} lists no flavors")
    return flavors


def _inside(folder: Path, name: Any) -> Path:
    is_inside = isinstance(name, str) and not Path(name).anchor and ".." not in Path(name).parts
    require(is_inside, f"its {DESCRIPTION} names no file inside the folder")
    return (folder / str(name)).absolute()

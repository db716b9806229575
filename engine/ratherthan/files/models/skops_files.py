"""skops files, loaded against the fixed list in `allowed`."""

import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

from ratherthan.errors import ModelError
from ratherthan.files.models import allowed, limits
from ratherthan.files.models.checks import damaged, require
from ratherthan.models.wrappers import all_parts, class_name, package_of

# Before this, a node could name one function and load another.
OLDEST_PROTOCOL = 2
# Up to scikit-learn 1.8, the compiled losses leave the package out of their module's name.
MISNAMED_MODULES = {"_loss": "sklearn._loss._loss"}
NEIGHBOUR_MODELS = (
    "sklearn.KNeighborsClassifier",
    "sklearn.KNeighborsRegressor",
    "sklearn.LocalOutlierFactor",
    "sklearn.NearestNeighbors",
)


def screen(content: bytes) -> None:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise damaged("its archive is cut short or unreadable") from None
    if "schema.json" not in archive.namelist():
        raise ModelError("This archive is not a skops file. Save the model with skops.io.dump.")
    limits.check_size(sum(entry.file_size for entry in archive.infolist()), "Unpacked, the model")


def read(content: bytes) -> Any:
    import skops.io

    model = skops.io.loads(content, trusted=_allowed_names(content))
    for part in all_parts(model):
        _sanitise(part)
    return model


def _allowed_names(content: bytes) -> list[str]:
    """Return the full name of everything in the file, having found each on the list."""
    from skops import __version__ as installed
    from skops.io._protocol import PROTOCOL

    schema = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("schema.json"))
    if not OLDEST_PROTOCOL <= schema["protocol"] <= PROTOCOL:
        raise ModelError(
            f"The model was saved with skops {schema.get('_skops_version')}, but {installed} is "
            f"installed. Save it again with {installed}."
        )
    used = set()
    trees = 0
    for entry in _objects(schema):
        if "_sklearn_version" in entry:
            limits.check_sklearn_version(json.loads(entry["_sklearn_version"]["content"]))
        if entry.get("__loader__", "JsonNode") != "JsonNode":
            used.add((str(entry["__loader__"]), entry.get("__module__"), entry.get("__class__")))
            if entry.get("__class__") in ("Tree", "TreePredictor"):
                trees += 1
    limits.check_tree_count(trees)
    used = {entry for entry in used if entry[0] != "CachedNode"}
    refused = sorted(
        f"{module}.{name}" for node, module, name in used if not _is_allowed(node, module, name)
    )
    if refused:
        raise ModelError(
            f"The model uses {', '.join(refused[:5])}, which a skops file may not contain. If you "
            "trust the model, save it with joblib and run:",
            command="ratherthan --data TABLE --model FILE",
        )
    for _, module, _ in used:
        limits.check_installed(str(module).partition(".")[0])
    return [f"{module}.{name}" for _, module, name in used]


def _is_allowed(node: str, module: Any, name: Any) -> bool:
    # Inner modules move between releases, so the list names packages. Importing a module runs it,
    # so the scripts and test suites that packages ship are kept out.
    package, *inner = MISNAMED_MODULES.get(module, str(module)).split(".")
    is_library = not any(step.startswith(("__", "test", "conftest", "_build")) for step in inner)
    return is_library and f"{package}.{name}" in allowed.BY_NODE.get(node, ())


def _objects(schema: Any) -> Iterator[dict[str, Any]]:
    waiting = [schema]
    while waiting:
        entry = waiting.pop()
        if isinstance(entry, dict):
            yield entry
        inner = entry.values() if isinstance(entry, dict) else entry
        waiting.extend(value for value in inner if isinstance(value, dict | list))


def _sanitise(part: Any) -> None:
    """Refuse a replaced method, and reset what a file must not control: jobs and search trees."""
    held = getattr(part, "__dict__", {})
    for name in held:
        require(not callable(getattr(type(part), name, None)), f"it replaces the method {name!r}")
    if package_of(part) in ("sklearn", "imblearn") and held.get("n_jobs") is not None:
        part.n_jobs = None
    if class_name(part) in NEIGHBOUR_MODELS and held.get("_tree") is not None:
        # A search tree is all unchecked indices, and is cheap to grow again.
        part._tree = type(part._tree)(
            part._fit_X, part.leaf_size, part.effective_metric_, **part.effective_metric_params_
        )

"""Pickle and joblib files. Reading one runs any code in it, so only a local path gets here."""

import io
import re
import warnings
from typing import Any

from ratherthan.errors import ModelError
from ratherthan.files.models import limits
from ratherthan.models.library_errors import missing_definition


def screen(content: bytes) -> None:
    # Another release's trees can fail to load before scikit-learn gets to warn about it.
    if saved := re.search(rb"_sklearn_version.{1,12}?(\d+\.\d+\.[\da-g]+)", content, re.DOTALL):
        limits.check_sklearn_version(saved[1].decode())


def read(content: bytes) -> Any:
    import joblib

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return joblib.load(io.BytesIO(content))
        except ModuleNotFoundError as error:
            limits.check_installed(str(error.name).partition(".")[0])
            raise ModelError(
                f"The model needs the module {error.name!r}, which cannot be imported. Install "
                "it or put its folder on PYTHONPATH, or export the model again without it."
            ) from None
        except AttributeError as error:
            if (missing := missing_definition(error)) is None:
                raise
            module, name = missing
            # In the trial, the script that saved the model is replaced by the worker.
            module = "__main__" if module.endswith(".worker") else module
            raise ModelError(
                f"The model needs {name!r} from {module!r}, where it is not defined. Move it "
                "to a module on PYTHONPATH, import it from there, and save the model again."
            ) from None
        finally:
            # A version mismatch explains any other failure, so it takes its place.
            for warning in caught:
                if version := getattr(warning.message, "original_sklearn_version", None):
                    limits.check_sklearn_version(version)

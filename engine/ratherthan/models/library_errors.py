"""Read the cause from other libraries' errors.

These libraries give a cause only in words. This is the one module that depends on any message's
wording; if a library changes it, the user gets that library's own message instead of ours.
"""

import re


def first_line(error: Exception) -> str:
    """Return the first line of an error's message."""
    return str(error).strip().partition("\n")[0]


def without_log_prefix(error: Exception) -> str:
    """Return the first line, without the time and source path that XGBoost puts before it."""
    return re.sub(r"^\[[\d:]+\] \S+ ", "", first_line(error))


def is_unknown_category(error: Exception) -> bool:
    """Say whether a scikit-learn encoder refused a value that it was not fitted on."""
    return "unknown categor" in first_line(error)


def is_about_empty_cells(error: Exception) -> bool:
    """Say whether a model refused NaN."""
    return "NaN" in first_line(error)


def is_about_infinity(error: Exception) -> bool:
    """Say whether a model refused an infinite number."""
    return "inf" in first_line(error)


def is_unknown_onnx_category(error: Exception) -> bool:
    """Say whether an ONNX graph's encoder refused a value."""
    return "Unknown Category" in str(error)


def is_onnx_too_new(error: Exception) -> bool:
    """Say whether ONNX Runtime refused a graph's IR version or opset."""
    return "IR version" in str(error) or "pset" in str(error)


def missing_definition(error: AttributeError) -> tuple[str, str] | None:
    """Return the module and the name that a pickle did not find, if that is the cause."""
    if found := re.search(r"attribute '([\w.]+)' on <module '([\w.]+)'", str(error)):
        return found[2], found[1]
    if found := re.search(r"module '([\w.]+)' has no attribute '([\w.]+)'", str(error)):
        return found[1], found[2]
    return None

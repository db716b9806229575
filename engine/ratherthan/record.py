"""What a decision rests on, to keep beside its explanation."""

from importlib.metadata import version
from typing import Any

from ratherthan.exports import json_ready
from ratherthan.fingerprints import Fingerprints
from ratherthan.loaded_model import LoadedModel
from ratherthan.tables.table import RowLike


def decision_record(explainer: LoadedModel, row: RowLike = None) -> dict[str, Any]:
    """Describe a decision, and all that it would take to explain it again.

    Parameters
    ----------
    explainer
        The model, with its table and rules.
    row
        As for `Explainer.why`. Without one, the record holds only what all rows share.

    Returns
    -------
    dict
        JSON's own types. `probability` is the one that `cut_off` applies to, or else the label's;
        `probability_of` says whose it is.

    Examples
    --------
    >>> record = decision_record(explainer, {"income": 50, "debt": 20})
    >>> record["label"], list(record["fingerprints"])
    ('approved', ['table', 'model', 'rules'])
    """
    shared = {
        "cut_off": explainer.cut_off,
        "classes": explainer.classes,
        "fingerprints": Fingerprints.of(explainer),
        "version": version("ratherthan"),
        **({"line": explainer.line} if explainer.line else {}),
    }
    if row is None:
        return dict(json_ready(shared))
    verdict, values = explainer.verdict(row), explainer.values(row)
    case, book = explainer.read_row(row), explainer.rulebook
    decision = {
        "values": values | {name: book.reader.own(case, name) for name in book.names},
        "label": verdict.label,
        "probability": verdict.probabilities and verdict.probabilities[verdict.weighed],
        "probability_of": verdict.probabilities and verdict.weighed,
        "probabilities": verdict.probabilities,
        **({} if verdict.score is None else {"score": verdict.score}),
    }
    return dict(json_ready(decision | shared))

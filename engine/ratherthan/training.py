"""Train an ordinary scikit-learn pipeline on a table as it is."""

import inspect
import math
import zipfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import check_array

from ratherthan.arrays import Array, Ints
from ratherthan.errors import DataError, ModelError
from ratherthan.files.kinds import kind_of
from ratherthan.tables.numeric import holds_numbers

KINDS = MappingProxyType(
    {
        "forest": "Random forest",
        "boosting": "Gradient boosting",
        "logistic": "Logistic regression",
        "tree": "Decision tree",
        "bayes": "Naive Bayes",
        "network": "Neural network",
    }
)
SCORE_KINDS = MappingProxyType(
    {
        "forest": "Random forest",
        "boosting": "Gradient boosting",
        "linear": "Linear regression",
        "tree": "Decision tree",
        "network": "Neural network",
    }
)

HELD_OUT_SHARE = 0.25
MIN_ROWS = 8
MAX_CLASSES = 50
# A column's rarer values share the last of this many categories.
MAX_CATEGORIES = 50
# Larger tables are sampled, so that training stays something to wait for.
MAX_TRAINING_ROWS = 100_000
# scikit-learn 1.6 renamed this option of `check_array`.
FINITE_OPTION = (
    "ensure_all_finite"
    if "ensure_all_finite" in inspect.signature(check_array).parameters
    else "force_all_finite"
)


@dataclass(frozen=True, slots=True, eq=False)
class Trained:
    """A model, and how it does on the rows that it never saw, if there are any."""

    model: Any
    features: tuple[Hashable, ...]
    held_out: "pd.Index[Any]"
    accuracy: float | None = None
    confusion: pd.DataFrame | None = None  # actual classes down and predicted ones across
    notes: tuple[str, ...] = ()  # columns and rows that were left out, and why
    error: float | None = None  # a regressor's mean absolute error, in place of the accuracy


def train(
    table: pd.DataFrame,
    target: Hashable,
    kind: str,
    features: Sequence[Hashable] | None = None,
    seed: int = 0,
    *,
    encode: Callable[..., Any] | None = None,
) -> Trained:
    """Fit a model to three quarters of the rows, and score it on the rest.

    Parameters
    ----------
    table
        The rows, as they are: empty cells and text need no preparing.
    target
        The column of classes, or of scores: numbers with too many values to be classes.
    kind
        One of `KINDS`: "forest", "boosting", "logistic", "tree", "bayes" or "network". For
        scores, one of `SCORE_KINDS`: "forest", "boosting", "linear", "tree" or "network".
    features
        The columns to learn from. The default is all but ids, free text, dates and constants.
    seed
        Decides the split and any randomness in the model.
    encode
        Makes the pipeline's first step, in place of `encoder` and with its arguments.

    Returns
    -------
    Trained
        The pipeline as `model`, with its accuracy or error and notes on what was left out.

    Raises
    ------
    DataError
        If the target holds neither classes nor scores, or a chosen column cannot be used.
    ModelError
        If `kind` is unknown.

    Examples
    --------
    >>> table = pd.DataFrame({"income": [10, 90] * 8, "approved": ["no", "yes"] * 8})
    >>> trained = train(table, "approved", "tree")
    >>> trained.features, trained.accuracy
    (('income',), 1.0)
    """
    notes: list[str] = []
    _check_names(table, target, features)
    labelled = table[table[target].notna()]
    if blank := len(table) - len(labelled):
        notes.append(f"Left out {blank:,} row(s) in which {target!r} is empty.")
    of_scores = holds_scores(labelled[target])
    outcomes = _scores(labelled[target]) if of_scores else _outcomes(labelled[target])
    keys = _choose_features(labelled.drop(columns=[target]), features, notes)
    inputs = labelled[keys]
    seen, held_out = _split(np.zeros(len(outcomes)) if of_scores else outcomes, seed, notes)

    # The whole table decides where cells are filled in, since any row of it may be explained.
    model = pipeline(kind, table[keys], seed, encode, of_scores=of_scores)
    model.fit(inputs.iloc[seen], outcomes[seen])
    unseen, predicted = inputs.index[np.sort(held_out)], model.predict(inputs.iloc[held_out])
    if of_scores:
        error = float(np.abs(predicted - outcomes[held_out]).mean())
        return Trained(model, tuple(keys), unseen, notes=tuple(notes), error=error)
    classes = pd.Index(model.classes_)
    counts = confusion_matrix(outcomes[held_out], predicted, labels=model.classes_)
    return Trained(
        model,
        tuple(keys),
        unseen,
        float(np.trace(counts) / len(held_out)),
        pd.DataFrame(counts, classes.rename("actual"), classes.rename("predicted")),
        tuple(notes),
    )


def holds_scores(cells: "pd.Series[Any]") -> bool:
    """Say whether `train` takes a target as scores, and not as classes."""
    rows = cells.count()
    return holds_numbers(cells) and rows >= MIN_ROWS and cells.nunique() > _most_classes(rows)


def to_skops(model: Any) -> bytes:
    """Save a model in the format that `load_upload` accepts.

    Parameters
    ----------
    model
        A model that `train` made.

    Returns
    -------
    bytes
        The content of a skops file.

    Examples
    --------
    >>> table = pd.DataFrame({"income": [10, 90] * 8, "approved": ["no", "yes"] * 8})
    >>> content = to_skops(train(table, "approved", "tree").model)
    >>> content[:2]  # a zip archive
    b'PK'
    """
    import skops.io

    return bytes(skops.io.dumps(model, compression=zipfile.ZIP_DEFLATED))


def pipeline(
    kind: str,
    inputs: pd.DataFrame,
    seed: int = 0,
    encode: Callable[..., Any] | None = None,
    *,
    of_scores: bool = False,
) -> Any:
    """Return the unfitted model that `KINDS` or `SCORE_KINDS` lists under this key."""
    network = {
        "hidden_layer_sizes": (32, 16),
        "alpha": 1.0,  # this penalty keeps a small table from being learnt by heart
        "learning_rate_init": 0.01,
        "max_iter": 1000,
        "tol": 1e-3,
        "random_state": seed,
    }
    regressors: Mapping[str, Any] = {
        "forest": RandomForestRegressor(100, max_depth=8, max_features=0.5, random_state=seed),
        "boosting": GradientBoostingRegressor(n_estimators=100, max_depth=4, random_state=seed),
        # A slight penalty settles the weights of one-hot columns, which add up to a constant.
        "linear": Ridge(),
        "tree": DecisionTreeRegressor(max_leaf_nodes=24, random_state=seed),
        "network": TransformedTargetRegressor(
            MLPRegressor(**network), transformer=StandardScaler()
        ),
    }
    classifiers: Mapping[str, Any] = {
        "forest": RandomForestClassifier(n_estimators=100, max_depth=8, random_state=seed),
        "boosting": GradientBoostingClassifier(
            n_estimators=100, max_depth=4, max_features="sqrt", random_state=seed
        ),
        "logistic": LogisticRegression(max_iter=1000),
        "tree": DecisionTreeClassifier(max_leaf_nodes=12, random_state=seed),
        # Without a floor on variance, one rare category would outvote every other column.
        "bayes": GaussianNB(var_smoothing=0.1),
        "network": MLPClassifier(**network),
    }
    models, what = (regressors, " for scores") if of_scores else (classifiers, "")
    if kind not in models:
        raise ModelError(f"There is no model {kind!r}{what}; choose from {', '.join(models)}.")
    first = (encode or encoder)(inputs, scaled=kind not in ("forest", "boosting", "tree"))
    return make_pipeline(first, models[kind])


def encoder(inputs: pd.DataFrame, *, scaled: bool = False) -> Any:
    """Return an unfitted step that fills empty cells and puts numbers before one-hot categories."""

    def branch(name: str, columns: list[Any], *steps: Any, fill: str | None = None) -> Any:
        if fill and inputs[columns].isna().to_numpy().any():
            steps = (SimpleImputer(strategy=fill), *steps)
        # scikit-learn takes a name that is a number for a position.
        chosen = [key if isinstance(key, str) else inputs.columns.get_loc(key) for key in columns]
        return name, make_pipeline(*steps) if len(steps) > 1 else steps[0], chosen

    def one_hot(columns: list[Any]) -> Any:
        many = any(inputs[key].nunique() > MAX_CATEGORIES for key in columns)
        limit = MAX_CATEGORIES if many else None
        return OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=limit)

    numbers = [key for key in inputs if holds_numbers(inputs[key])]
    words = [key for key in inputs if key not in numbers and _holds_plain_words(inputs[key])]
    branches = [
        branch("numbers", numbers, StandardScaler() if scaled else "passthrough", fill="median"),
        branch("categories", words, one_hot(words), fill="most_frequent"),
    ]
    # Other types are encoded one at a time, since together they would be cast to a common type.
    for index, key in enumerate(key for key in inputs if key not in numbers and key not in words):
        spell = FunctionTransformer(check_array, kw_args={"dtype": "str", FINITE_OPTION: False})
        steps = [one_hot([key])] if _is_sortable(inputs[key]) else [spell, one_hot([key])]
        branches.append(branch(f"other_{index}", [key], *steps))
    return ColumnTransformer(branches)


def _holds_plain_words(cells: "pd.Series[Any]") -> bool:
    """Say whether a column is all text, with NaN, which imputers expect, for an empty cell."""
    distinct = np.asarray(cells.drop_duplicates(), dtype=object)
    return all(
        isinstance(value, str) or (isinstance(value, float) and math.isnan(value))
        for value in distinct
    )


def _is_sortable(cells: "pd.Series[Any]") -> bool:
    """Say whether a one-hot encoder can take a column as it is."""
    distinct = np.asarray(cells.drop_duplicates(), dtype=object)
    if types.is_bool_dtype(cells.dtype):
        return True
    kind = types.infer_dtype(distinct)
    return kind in ("string", "boolean", "integer", "floating") and not any(
        value is pd.NA for value in distinct
    )


def _check_names(
    table: pd.DataFrame, target: Hashable, features: Sequence[Hashable] | None
) -> None:
    if isinstance(features, str):
        raise DataError(f"features is a list of columns; write [{features!r}].")
    chosen = [] if features is None else list(features)
    for names in (table.columns, pd.Index(chosen)):
        if not names.is_unique:
            raise DataError(f"The column {names[names.duplicated()][0]!r} appears more than once.")
    if missing := [key for key in (target, *chosen) if key not in table.columns]:
        raise DataError(f"The table has no column {missing[0]!r}.")
    if target in chosen:
        raise DataError(f"{target!r} is the target, so it cannot also be a feature.")


def _most_classes(rows: int) -> int:
    return min(MAX_CLASSES, rows // 2)


def _scores(cells: "pd.Series[Any]") -> Array:
    if unusable := _why_unusable(cells):
        raise DataError(f"{cells.name!r} cannot be the target: {unusable}.")
    return pd.to_numeric(cells).to_numpy(dtype=np.float64)


def _outcomes(cells: "pd.Series[Any]") -> Array:
    """Return the target as booleans, integers or text, which scikit-learn takes for classes."""
    if len(cells) < MIN_ROWS:
        raise DataError(
            f"Training needs {MIN_ROWS} rows with a value in {cells.name!r}, but has {len(cells)}."
        )
    values = cells.astype(object).infer_objects()
    if types.is_float_dtype(values) and ((values % 1 == 0) & (values.abs() < 2**53)).all():
        values = values.astype(np.int64)
    is_kept = types.is_bool_dtype(values) or types.is_integer_dtype(values)
    outcomes = values.to_numpy() if is_kept else values.astype(str).to_numpy(dtype=object)
    count = len(pd.unique(outcomes))
    if count == 1:
        raise DataError(
            f"{cells.name!r} is always {outcomes.tolist()[0]!r}. A target needs two classes."
        )
    if count > _most_classes(len(cells)):
        raise DataError(
            f"{cells.name!r} has {count:,} different values in {len(cells):,} rows, too many to "
            f"be classes (at most {_most_classes(len(cells))}). Group them, or choose "
            "another target."
        )
    return outcomes


def _choose_features(
    columns: pd.DataFrame, features: Sequence[Hashable] | None, notes: list[str]
) -> list[Hashable]:
    keys = []
    for key in columns.columns if features is None else features:
        unusable = _why_unusable(columns[key])
        if unusable and features is not None:
            raise DataError(f"{key!r} cannot be a feature: {unusable}.")
        if features is None and (reason := unusable or _why_left_out(columns[key])):
            notes.append(f"Left out {key!r}: {reason}.")
        else:
            keys.append(key)
    if not any(columns[key].nunique() > 1 for key in keys):
        raise DataError(" ".join(["No column is left that varies from row to row.", *notes[:5]]))
    if len({isinstance(key, str) for key in keys}) > 1:
        other = next(key for key in keys if not isinstance(key, str))
        raise DataError(f"The column name {other!r} is not text, as the others are. Rename it.")
    return keys


def _why_unusable(cells: "pd.Series[Any]") -> str | None:
    """Say why a column cannot be used."""
    if cells.isna().all():
        return "it is empty"
    if types.infer_dtype(cells).startswith(("date", "time", "period")):
        return "it holds dates or times; add a column of numbers made from it, such as age in days"
    if cells.dtype == object and not cells.map(types.is_scalar).all():
        return "it holds lists or other compound values"
    if holds_numbers(cells) and pd.to_numeric(cells).abs().max() > float(np.finfo(np.float32).max):
        return "it holds an infinite or huge number; empty or correct that cell"
    return None


def _why_left_out(cells: "pd.Series[Any]") -> str | None:
    """Say why a column is used only if `features` names it."""
    if cells.nunique() == 1:
        return "it has only one value"
    if cells.dtype == object and holds_numbers(cells):
        cells = pd.to_numeric(cells)
    reasons = {"id": "it looks like an id", "text": "most of its values appear only once"}
    return reasons.get(kind_of(cells))


def _split(outcomes: Array, seed: int, notes: list[str]) -> tuple[Ints, Ints]:
    """Return the rows to learn from and to score on. Every class is among the first."""
    rows = np.arange(len(outcomes))
    lone = ~pd.Series(outcomes).duplicated(keep=False).to_numpy()
    if lone.any():
        names = ", ".join(map(repr, outcomes[lone].tolist()))
        notes.append(f"Accuracy says nothing about classes with a single row: {names}.")
    rest = rows[~lone]
    held = max(math.ceil(len(rest) * HELD_OUT_SHARE), len(pd.unique(outcomes[rest])))
    seen, held_out = train_test_split(
        rest, test_size=held, stratify=outcomes[rest], random_state=seed
    )
    seen = np.concatenate([seen, rows[lone]])
    if len(seen) > MAX_TRAINING_ROWS:
        # The split is shuffled, so its first rows are a sample. Each class keeps one more.
        firsts = np.flatnonzero(~pd.Series(outcomes[seen]).duplicated().to_numpy())
        seen = seen[np.union1d(np.arange(MAX_TRAINING_ROWS), firsts)]
        held_out = held_out[: math.ceil(len(seen) * HELD_OUT_SHARE / (1 - HELD_OUT_SHARE))]
        notes.append(f"Trained on a sample of {len(seen):,} of the {len(rows):,} rows.")
    return seen, held_out

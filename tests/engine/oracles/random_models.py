"""Small tables and models of every kind, each drawn from a seed."""

import warnings
import zlib
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, preprocessing, tree
from sklearn.compose import ColumnTransformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from engine.oracles.reference import domain

METHODS = {
    "tree": "trees",
    "random forest": "trees",
    "extra trees": "trees",
    "gradient boosting": "trees",
    "histogram boosting": "trees",
    "native categories": "trees",
    "logistic": "additive",
    "whole-number logistic": "additive",
    "other linear": "additive",
    "neighbours": "opaque",
    "function": "opaque",
}
TAKE_BLANKS = ("tree", "random forest", "histogram boosting")
with suppress(ValueError):  # extra trees take them from scikit-learn 1.6
    ensemble.ExtraTreesClassifier(1).fit([[0], [np.nan]], [0, 1])
    TAKE_BLANKS += ("extra trees",)
LABELS = (["no", "yes", "maybe", "<b>"], [0, 1, 2, 3], [9, 2, 5, -1])
SCALERS = ("StandardScaler", "MinMaxScaler", "RobustScaler", "MaxAbsScaler")


@dataclass(frozen=True)
class Scenario:
    model: object
    data: pd.DataFrame
    categorical: list
    classes: list
    threshold: float | None
    weights: dict | None
    rows: list

    def predict(self, frame):
        if self.threshold is None:
            return getattr(self.model, "predict", self.model)(frame)
        second = self.model.predict_proba(frame)[:, 1] >= self.threshold
        return self.model.classes_[second.astype(int)]


def generator(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def pick(rng, options):
    return options[rng.integers(len(options))]


def scenario(kind, seed, *, large=False, wide=False):
    """Draw a table, a model fitted to it, and rows to ask about.

    A large one has 100,000 to 300,000 points and 20 trees, too many for the search to tabulate.
    A wide one has fewer points but 12 columns, so that sets of columns are ruled out in families.
    """
    rng = generator(kind, seed, large)
    # Whole-number weights on whole numbers tie exactly, in whatever order they are summed.
    whole = kind == "whole-number logistic"
    data, categorical = _table(rng, _sizes(rng, large, wide), 500 if large else 90, whole)
    if kind == "function":  # which cannot say that its numbers are codes
        categorical = [key for key in categorical if data[key].dtype != np.int64]
    classes = pick(rng, LABELS)[: pick(rng, [2, 2, 2, 3, 3, 4])]
    target, extreme = _target(rng, data, classes, skewed=large or rng.random() < 0.5)
    blanks = [key for key in data if rng.random() < 0.5] if rng.random() < 0.4 else []
    blanks = [key for key in blanks if data[key].dtype != bool]
    for key in blanks:
        data[key] = data[key].mask((rng.random(len(data)) < 0.15) & (data.index > 1))
    if kind == "function":
        model = _function(rng, data, classes)
    else:
        model = _model(rng, kind, data, categorical, bool(blanks), len(classes), large)
        with warnings.catch_warnings(action="ignore"):
            model.fit(data, target)
    if whole:
        linear = model[-1]
        linear.coef_, linear.intercept_ = (
            np.round(2 * linear.coef_),
            np.round(2 * linear.intercept_),
        )
    thresholded = len(classes) == 2 and hasattr(model, "predict_proba") and rng.random() < 0.4
    return Scenario(
        model=model,
        data=data,
        categorical=categorical,
        classes=classes,
        threshold=pick(rng, [0.25, 0.3, 0.5, 0.75]) if thresholded else None,
        weights=_weights(rng, data, categorical) if rng.random() < 0.4 else None,
        rows=[
            int(rng.integers(len(data))),
            extreme,
            _made_up_row(rng, data, categorical, blanks, whole),
        ],
    )


def _sizes(rng, large, wide):
    if wide:
        return rng.permutation([2] * 10 + [3, 4]).tolist()
    if not large:
        return rng.integers(2, 7, size=rng.integers(2, 7)).tolist()
    while True:
        sizes = rng.integers(3, pick(rng, [10, 30, 70]), size=rng.integers(3, 8))
        if 100_000 <= sizes.prod() <= 300_000:
            return sizes.tolist()


def _table(rng, sizes, count, whole):
    columns, categorical = {}, []
    # Names run against the alphabet, so that sorting by name cannot pass for the model's order.
    for name, size in zip("zyxwvutsrqpo", sizes, strict=False):
        odds = rng.dirichlet(np.full(size, pick(rng, [0.7, 5.0])))
        steps = np.concatenate([[0, size - 1], rng.choice(size, count - 2, p=odds)])
        kinds = ["whole", "whole" if whole else "decimal"]
        kind = pick(rng, kinds + ["text", "code"] * (size < 10) + ["flag"] * (size == 2))
        columns[name] = {
            "whole": steps + rng.integers(-4, 4),
            "decimal": (steps + rng.integers(-4, 20)) / pick(rng, [10, 100]),
            "text": [f"{name}{step}" for step in steps],
            "code": steps * 3 + 1,
            "flag": steps == 1,
        }[kind]
        if kind in ("text", "code", "flag"):
            categorical.append(name)
    return pd.DataFrame(columns), categorical


def _target(rng, data, classes, skewed):
    """Mix trends with noise. Also return the row farthest from the last, perhaps rare, class."""
    signal = np.zeros(len(data))
    for key in data:
        codes = pd.factorize(data[key], sort=True)[0]
        effects = rng.normal(size=codes.max() + 1)
        signal += (np.sort(effects) if rng.random() < 0.7 else effects)[codes]
    noisy = signal + rng.normal(size=len(data)) * pick(rng, [0.1, 0.5, 1.5])
    ranks = (noisy.argsort().argsort() + 0.5) / len(data)
    target = np.array(classes)[(ranks ** (4 if skewed else 1) * len(classes)).astype(int)]
    return target, int(signal.argmin())


def _model(rng, kind, data, categorical, has_blanks, class_count, large):
    estimator = _estimator(rng, kind, class_count, large)
    if kind == "native categories":
        return estimator.set_params(categorical_features=[key in categorical for key in data])
    whole = kind == "whole-number logistic"
    numbers = []
    imputes = has_blanks and (kind not in TAKE_BLANKS or rng.random() < 0.5)
    if imputes:
        strategy = pick(rng, ["most_frequent", "constant"] + ["mean", "median"] * (not whole))
        numbers.append(SimpleImputer(strategy=strategy, add_indicator=rng.random() < 0.5))
    if not whole and rng.random() < 0.6:
        numbers.append(getattr(preprocessing, pick(rng, SCALERS))())
    branches = [(key, _encoder(rng, data[key]), [key]) for key in reversed(categorical)]
    if numbers:
        numeric = [key for key in data if key not in categorical]
        branches.insert(
            rng.integers(len(branches) + 1), ("numbers", make_pipeline(*numbers), numeric)
        )
    if not branches and not whole:
        return estimator
    takes_sparse = not has_blanks and kind not in (
        "histogram boosting",
        "other linear",
        "neighbours",
    )
    sparse = float(takes_sparse and rng.random() < 0.5)
    columns = ColumnTransformer(branches, remainder="passthrough", sparse_threshold=sparse)
    return make_pipeline(columns, estimator)


def _encoder(rng, cells):
    one_hot = preprocessing.OneHotEncoder
    ordinal = {"handle_unknown": "use_encoded_value", "unknown_value": -1}
    encoder = pick(
        rng,
        [
            one_hot(handle_unknown="ignore"),
            one_hot(handle_unknown="ignore", drop="first"),
            one_hot(handle_unknown="ignore", drop="if_binary", sparse_output=False),
            one_hot(handle_unknown="infrequent_if_exist", min_frequency=12),
            one_hot(handle_unknown="infrequent_if_exist", max_categories=3, drop="first"),
            preprocessing.OrdinalEncoder(**ordinal, encoded_missing_value=-2),
            preprocessing.OrdinalEncoder(**ordinal, encoded_missing_value=-2, max_categories=3),
        ],
    )
    if cells.hasnans and rng.random() < 0.5:
        imputer = SimpleImputer(strategy=pick(rng, ["most_frequent", "constant"]))
        return make_pipeline(imputer, encoder)
    return encoder


def _estimator(rng, kind, class_count, large):
    # An even number of fully grown trees often ties.
    count = 20 if large else pick(rng, [1, 2, 4, 7])
    depth = pick(rng, [4, 7, None] if large else [2, 4, None])
    shape = {"max_depth": depth, "random_state": 0}
    match kind:
        case "tree":
            return pick(rng, [tree.DecisionTreeClassifier, tree.ExtraTreeClassifier])(**shape)
        case "random forest":
            balance = pick(rng, [None, None, "balanced"])
            return ensemble.RandomForestClassifier(count, class_weight=balance, **shape)
        case "extra trees":
            return ensemble.ExtraTreesClassifier(count, **shape)
        case "gradient boosting":
            return ensemble.GradientBoostingClassifier(
                n_estimators=count,
                learning_rate=0.6,
                loss=pick(rng, ["log_loss"] + ["exponential"] * (class_count == 2)),
                init=pick(rng, [None, "zero"]),
                **shape,
            )
        case "histogram boosting" | "native categories":
            return ensemble.HistGradientBoostingClassifier(
                max_iter=count, learning_rate=0.6, min_samples_leaf=3, **shape
            )
        case "logistic" | "whole-number logistic":
            return linear_model.LogisticRegression(C=pick(rng, [0.3, 10]))
        case "other linear":
            return pick(
                rng,
                [
                    LinearDiscriminantAnalysis(),
                    LinearSVC(random_state=0),
                    linear_model.RidgeClassifier(),
                    linear_model.RidgeClassifier(fit_intercept=False),
                    linear_model.SGDClassifier(loss="log_loss", random_state=0),
                ],
            )
    return KNeighborsClassifier(pick(rng, [1, 4]), algorithm="kd_tree")


def _function(rng, data, classes):
    """Look labels up in a random table, so that nothing is monotone or smooth."""
    known = [pd.Index(data[key].dropna().unique()) for key in data]
    odds = np.array([pick(rng, [1, 8, 60]), *np.ones(len(classes) - 1)])
    labels = rng.choice(classes, [len(values) + 1 for values in known], p=odds / odds.sum())

    def model(frame):
        return labels[tuple(v.get_indexer(frame[key]) for key, v in zip(data, known, strict=True))]

    return model


def _weights(rng, data, categorical):
    """Replace some columns' shares, often with zeros and now and then with nothing else."""
    return {
        key: {value: pick(rng, [0, 0, 1, 2.5]) for value in domain(data[key], key in categorical)}
        for key in data
        if rng.random() < 0.7
    }


def _made_up_row(rng, data, categorical, blanks, whole):
    """Give a real row values that the domain may lack."""
    odd = data.iloc[[rng.integers(len(data))]].to_dict("records")[0]
    for key in data:
        if data[key].dtype == bool or rng.random() < 0.4:
            continue
        if key in blanks and rng.random() < 0.6:
            odd[key] = None
        elif key in categorical:
            odd[key] = 200 if pd.api.types.is_numeric_dtype(data[key]) else "unseen"
        else:
            values = domain(data[key], False)
            step = values[1] - values[0]
            between = pick(rng, values) + step * pick(
                rng, [0.25, 0.5] if whole else [0.3, 0.5, 0.8]
            )
            odd[key] = pick(rng, [between, between, values[0] - 2 * step, values[-1] + 3 * step])
    return odd

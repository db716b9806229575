"""One counterfactual by NICE, which copies values from a near row, as few as it can."""

import joblib
import numpy as np
import pandas as pd
from nice import NICE
from timing import attempt


def start(job):
    inputs, model = pd.DataFrame(job.inputs), joblib.load(job.model_file)
    # NICE takes one array of numbers, so categories go in as codes.
    texts = {name: inputs[name].factorize() for name in inputs.select_dtypes(exclude="number")}
    coded = inputs.assign(**{name: codes for name, (codes, _) in texts.items()}).to_numpy(float)

    def decode(points):
        cells = dict(zip(inputs, points.T, strict=True))
        words = {name: values[cells[name].astype(int)] for name, (_, values) in texts.items()}
        return pd.DataFrame(cells | words)

    nice = NICE(
        lambda points: model.predict_proba(decode(points)),
        coded.copy(),
        cat_feat=[inputs.columns.get_loc(name) for name in texts],
        y_train=np.searchsorted(model.classes_, job.outcomes),
        optimization="sparsity",
    )
    # It needs a real row that has the foil's label, rightly.
    possible = set(nice.data.X_train_class[nice.data.candidates_mask])

    def ask(row):
        def read(found):
            return () if found is None else (job.changes(row, decode(found).to_dict("records")[0]),)

        foil = job.foils[row]
        return attempt(
            lambda: nice.explain(coded[[row]], [foil]) if foil in possible else None, read
        )

    return ask

"""Runs in the peers' environment: time each of them on the job that peers.py wrote."""

import json
import pickle
import sys
import time
import warnings
from pathlib import Path

import dice_ml
import numpy as np
import pandas as pd
from raiutils.exceptions import UserConfigValidationException
from sklearn.exceptions import InconsistentVersionWarning
from timing import Timed, each_row, timed
from veritas_loop import VeritasLoop


def time_dice(job, inputs):
    numbers = list(inputs.select_dtypes("number").columns)
    data = dice_ml.Data(
        dataframe=inputs.assign(outcome=job["outcomes"]),
        continuous_features=numbers,
        outcome_name="outcome",
    )
    dice = dice_ml.Dice(data, dice_ml.Model(job["model"], backend="sklearn"), method="random")

    def generate(frame, foil):
        try:
            # Its default clean-up of the answer costs a predict call a step. Off is its fastest.
            return dice.generate_counterfactuals(
                frame, total_CFs=1, desired_class=foil, posthoc_sparsity_param=None, random_seed=0
            )
        except UserConfigValidationException as error:
            if "No counterfactuals found" not in str(error):
                raise
            return None

    def measure(row):
        frame = inputs.loc[[row]]
        run = timed(lambda: generate(frame, job["foils"][row]), job["clock"])
        if run.result is None:
            return run
        found = run.result.cf_examples_list[0].final_cfs_df.iloc[0]
        values = {name: float(found[name]) if name in numbers else found[name] for name in inputs}
        return run._replace(result=changes_in(values, frame))

    return each_row(measure, job["rows"])


def time_nice(job, inputs):
    from nice import NICE  # installed apart, and only one benchmark needs it

    # NICE takes one array of numbers, so categories go in as codes.
    texts = {name: inputs[name].factorize() for name in inputs.select_dtypes(exclude="number")}
    coded = inputs.assign(**{name: codes for name, (codes, _) in texts.items()}).to_numpy(float)

    def decode(points):
        cells = dict(zip(inputs, points.T, strict=True))
        words = {name: values[cells[name].astype(int)] for name, (_, values) in texts.items()}
        return pd.DataFrame(cells | words)

    nice = NICE(
        lambda points: job["model"].predict_proba(decode(points)),
        coded.copy(),
        cat_feat=[inputs.columns.get_loc(name) for name in texts],
        y_train=np.searchsorted(job["model"].classes_, job["outcomes"]),
        optimization="sparsity",
    )

    def measure(row):
        foil = job["foils"][row]
        # It needs a real row that has the foil's label, rightly.
        if not (nice.data.candidates_mask & (nice.data.X_train_class == foil)).any():
            return Timed(0.0)
        run = timed(lambda: nice.explain(coded[[row]], [foil]), job["clock"])
        values = decode(run.result).to_dict("records")[0]
        return run._replace(result=changes_in(values, inputs.loc[[row]]))

    return each_row(measure, job["rows"])


def changes_in(values, frame):
    return {name: value for name, value in values.items() if value != frame[name].iloc[0]}


def time_veritas(job, inputs):
    loop = VeritasLoop(job["model"], job["domains"])

    def measure(row):
        point = loop.encode(inputs.loc[[row]])
        try:
            return timed(lambda: loop.smallest_change(point, time.monotonic() + job["cap"]))
        except TimeoutError:
            return Timed(job["cap"], capped=True)

    return each_row(measure, job["rows"])


def main(job_file, result_file):
    warnings.simplefilter("error", InconsistentVersionWarning)
    job = pickle.loads(Path(job_file).read_bytes())
    inputs = pd.DataFrame(job["inputs"])
    peers = {"dice": time_dice, "nice": time_nice, "veritas": time_veritas}
    results = {name: peers[name](job, inputs) for name in job["peers"]}
    Path(result_file).write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Runs in the peers' environment: time DiCE, then Veritas, on the job that peers.py wrote."""

import json
import pickle
import sys
import time
import warnings
from pathlib import Path

import dice_ml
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

    def generate(frame):
        try:
            # Its default clean-up of the answer costs a predict call a step. Off is its fastest.
            return dice.generate_counterfactuals(
                frame, total_CFs=1, posthoc_sparsity_param=None, random_seed=0
            )
        except UserConfigValidationException as error:
            if "No counterfactuals found" not in str(error):
                raise
            return None

    def measure(row):
        frame = inputs.loc[[row]]
        run = timed(lambda: generate(frame))
        if run.result is None:
            return run
        found = run.result.cf_examples_list[0].final_cfs_df.iloc[0]
        values = {name: float(found[name]) if name in numbers else found[name] for name in inputs}
        changes = {name: value for name, value in values.items() if value != frame.at[row, name]}
        return run._replace(result=changes)

    return each_row(measure, job["rows"])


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
    results = {"dice": time_dice(job, inputs), "veritas": time_veritas(job, inputs)}
    Path(result_file).write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])

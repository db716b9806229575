"""One counterfactual by DiCE's random method."""

import dice_ml
import joblib
import pandas as pd
from raiutils.exceptions import UserConfigValidationException
from timing import attempt


def start(job):
    inputs = pd.DataFrame(job.inputs)
    numbers = list(inputs.select_dtypes("number").columns)
    data = dice_ml.Data(
        dataframe=inputs.assign(outcome=job.outcomes),
        continuous_features=numbers,
        outcome_name="outcome",
    )
    model = dice_ml.Model(joblib.load(job.model_file), backend="sklearn")
    dice = dice_ml.Dice(data, model, method="random")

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

    def ask(row):
        def read(result):
            if result is None:
                return ()
            found = result.cf_examples_list[0].final_cfs_df.iloc[0]
            values = {name: (float if name in numbers else str)(found[name]) for name in inputs}
            return (job.changes(row, values),)

        frame = inputs.loc[[row]]
        return attempt(lambda: generate(frame, job.foils[row]), read)

    return ask

"""Time ratherthan on one workload."""

import time
from contextlib import closing

from timing import ENOUGH_SECONDS, Timed, each_row, timed

from ratherthan.questions.contrasts import first_contrast
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.protocol import Target


def measure(workload, explainer, cap):
    """Return each call's timings by its name, one a row."""

    def why(row):
        return timed(lambda: explainer.why(row))

    def smallest_change(row):
        return timed(lambda: explainer.smallest_change(row))

    def predict(row):
        frame = workload.inputs.loc[[row]]
        return timed(lambda: workload.model.predict(frame))

    def search(label):
        row, target = explainer.table.row(label), Target(workload.foil(label))
        # The repeats of a quick search share this deadline, so it allows for them.
        with closing(Deadline(time.monotonic() + cap + ENOUGH_SECONDS)) as deadline:
            try:
                run = timed(lambda: first_contrast(explainer.searcher, row, target, deadline))
            except OutOfTimeError:
                return Timed(cap, capped=True)
        if run.seconds > cap:
            return Timed(cap, capped=True)
        return run._replace(result=run.result and values_of(run.result, explainer.table))

    rows = [workload.warm_up_row, *workload.rows]
    return {call.__name__: each_row(call, rows) for call in (why, smallest_change, predict, search)}


def values_of(change, table):
    columns = [table.columns[index] for index in change.columns]
    return {
        column.name: column.value(position)
        for column, position in zip(columns, change.positions, strict=True)
    }

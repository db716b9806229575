"""ratherthan as contenders: functions from a row to an `Attempt`, by name."""

import time
from contextlib import closing

from timing import ENOUGH_FOR_A_ROW, Attempt, attempt

from ratherthan import Explainer, Rules
from ratherthan.language import quote_name
from ratherthan.questions.why.contrast_search import ContrastSearch
from ratherthan.search.deadline import Deadline, OutOfTimeError
from ratherthan.search.interface import Target
from ratherthan.tables.table import Row

RULES = {
    "german_credit": Rules(
        fixed=["purpose", "personal_status", "foreign_worker"],
        only_up=["age", "residence_since"],
        ranges={"duration_months": [4, 60]},
        forbid=["housing == 'own' and age < 19", "credit_amount > 2500 * duration_months"],
        links={
            "credit_amount": "actual(credit_amount) * duration_months / actual(duration_months)"
        },
    ),
    "adult": Rules(
        fixed=["race", "sex", "native_country"],
        only_up=["age"],
        ranges={"hours_per_week": [10, 60]},
        forbid=["capital_gain > 0 and capital_loss > 0", "education == 'Doctorate' and age < 24"],
    ),
    "wine_quality": Rules(
        fixed=["color"],
        only_down=["chlorides"],
        forbid=["free_sulfur_dioxide > total_sulfur_dioxide"],
    ),
}


def search(explainer, foils, budget):
    """The smallest change, with no polish, re-check or words."""

    def read(change):
        return change and values_of(change, explainer.table), True

    def smallest(row, target, deadline):
        # A new object, as the searcher would remember where it had placed the old one.
        searcher, row = explainer.searcher, Row(row.values, row.positions)
        started = searcher.start(row, target, deadline)
        return ContrastSearch(started, searcher.columns, explainer.table, row).smallest()

    def ask(label):
        row, target = explainer.table.row(label), Target(foils[label])
        # The repeats of a quick search share this deadline, so it allows for them.
        with closing(Deadline(time.monotonic() + budget + ENOUGH_FOR_A_ROW)) as deadline:
            try:
                return attempt(lambda: smallest(row, target, deadline), read)
            except OutOfTimeError:
                return Attempt(budget)

    return ask


def values_of(change, table):
    columns = [table.columns[index] for index in change.columns]
    return {
        column.name: column.value(position)
        for column, position in zip(columns, change.positions, strict=True)
    }


def whole(question, foils, budget):
    """A public method that takes a row and a foil, and gives contrasts."""

    def read(answer):
        return answer.contrasts[0].applied if answer.contrasts else None, answer.exact

    return lambda row: attempt(lambda: question(row, foils[row], budget=budget), read)


def predict(workload):
    """The user's own pipeline on one row, as a yardstick."""

    def ask(row):
        frame = workload.inputs.loc[[row]]
        return attempt(lambda: workload.model.predict(frame), lambda _: ())

    return ask


def other_questions(workload, explainer, second_model, foils, budget):
    """Advice, comparisons and queries, and two questions under rules."""
    ruled = explainer.with_rules(RULES[workload.name.partition("/")[0]])
    second, labels = Explainer(second_model, workload.inputs), explainer.predictions()
    # Queries ask about the column that the most ways to the foil go through, on one row.
    needed = explainer.why(workload.warm_up_row, budget=budget).needed
    column = quote_name(needed[0].column if needed else workload.inputs.columns[0])

    def compare(other_row, other=None):
        def ask(row):
            asked = row, other_row(row), other, budget
            return attempt(lambda: explainer.compare(*asked), lambda found: (None, found.exact))

        return ask

    def query(*asked):
        def read(found):
            shown = found.shown[0].contrast.applied if found.shown else None
            return shown, found.holds is not None

        return lambda row: attempt(lambda: explainer.query(row, *asked, foils[row], budget), read)

    return {
        "advise": whole(explainer.advise, foils, budget),
        "compare nearest": compare(lambda row: explainer.nearest(row, count=1)[0].row),
        "compare random": compare(
            lambda row: labels[labels != labels[row]].sample(random_state=row).index[0]
        ),
        "compare models": compare(lambda row: row, second),
        "query some": query(f"n_changes < 4 and not changed({column})", "some", "all"),
        "query every": query(f"changed({column})", "every", "minimum"),
        "why, rules": whole(ruled.why, foils, budget),
        "advise, rules": whole(ruled.advise, foils, budget),
    }

"""Hold the workloads' results to the targets, and lay out the summary."""

import statistics

import figures
import plan
from parts import Target
from report import Ratio, table

VERDICTS = {True: "met", False: "**missed**", None: "not measured"}


def summary(results, budget, others):
    """`results` are the workloads', by name; `others` are the other parts' targets."""
    groups = {name: plan.WORKLOADS[name].group for name in results}
    core, classes, hard, aside = (
        [results[name] for name in results if groups[name] == group]
        for group in (plan.CORE, plan.CLASSES, plan.HARD, plan.ASIDE)
    )
    usual = [results[n] for n in results if groups[n] not in (plan.ASIDE, plan.OPAQUE, plan.HARD)]
    ours = [
        _search(core),
        *_of_each(usual),
        _hard(usual + hard, budget),
        _race("Several classes", figures.rows_of(*classes), budget),
    ]
    lines = {}
    for what, goal, figure, met in (*ours, *others):
        name = f"{what}, again" if what in lines else what
        lines[name] = {"Target": goal, "Figure": figure, "Result": VERDICTS[met]}
    for what, _, figure, met in (_search(aside), *_of_each(aside), _hard(aside, budget)):
        if met is not None:
            lines[what]["Kept aside"] = f"{figure}: {VERDICTS[met]}"
    return table(lines, "What", "---")


def _of_each(results):
    def ratios(name, other):
        return [figures.ratio(figures.rows_of(each), name, other) for each in results]

    memory = [each["compiled_bytes"] / each["model_bytes"] for each in results]
    whole, why = ratios("smallest_change", "predict"), ratios("why", "DiCE")
    return [
        _on_each("`smallest_change`, whole call", "within 2x one `predict`", whole, 2),
        _on_each("`why`, whole call", "under a third of DiCE's time", why, 1 / 3),
        _on_each("Compiled model's memory", "within 3x the user's model", memory, 3),
    ]


def _hard(results, budget):
    return _race("Hard rows (4 to 8 changes)", figures.hard(figures.rows_of(*results)), budget)


def _search(results):
    asked = "Smallest change, search only", "20x the fastest proving peer, and 3x on each"
    leads = list(filter(None, (figures.lead(figures.rows_of(each)) for each in results)))
    if not leads:
        return Target(*asked, "", None)
    mean = statistics.geometric_mean(leads)
    figure = f"{Ratio(mean)} over {len(leads)} workloads; least {Ratio(min(leads))}"
    return Target(*asked, figure, mean >= 20 and min(leads) >= 3)


def _on_each(what, goal, ratios, most):
    ratios = list(filter(None, ratios))
    if not ratios:
        return Target(what, goal, "", None)
    within = sum(ratio <= most for ratio in ratios)
    span = f"{Ratio(min(ratios))} to {Ratio(max(ratios))}"
    figure = f"{span}; met on {within} of {len(ratios)} workloads"
    return Target(what, goal, figure, within == len(ratios))


def _race(what, rows, budget):
    goal = "never slower than the fastest proving peer; back within 1.1x the budget"
    raced, lost = figures.raced(rows), figures.lost(rows)
    if not raced:
        return Target(what, goal, "", None)
    longest = figures.longest_call(rows) / budget
    unproved = sum(not row["search"]["proved"] for row in raced)
    figure = (
        f"slower on {len(lost)} of {len(raced)} rows, with {unproved} left unproved; "
        f"longest call {longest:.2f}x"
    )
    return Target(what, goal, figure, not lost and longest <= 1.1)

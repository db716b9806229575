"""Time each kind of query beside `why`.

Run: python tests/benchmarks/queries.py FOLDER [WORKLOAD...]
"""

import statistics
from pathlib import Path

import click
import workloads
from timing import timed

from ratherthan import Explainer
from ratherthan.language import quote_name


def questions(explainer, row, foil, budget):
    """Ask about a column that the row's answer needs, and about the first that it does not."""
    answer = explainer.why(row, foil)
    needed = answer.needed[-1].column
    pair = answer.contrasts[-1].pairs[0]
    spare = next((name for name, score in answer.scores.items() if not score.needed), needed)
    reasons = [score.column for score in answer.reasons]
    options = {"rather_than": foil, "budget": budget}

    def query(*asked, **more):
        return lambda: explainer.query(row, *asked, **options, **more).holds is not None

    def listed(among):
        found = explainer.counterfactuals(row, None, among, **options, one_per_set=True).first(10)
        return found.complete or found.cut_short

    values = f"{quote_name(pair.column)} == {pair.instead!r} and changed({quote_name(spare)})"
    return {
        "why": lambda: explainer.why(row, foil).exact,
        "fewer than three": query("n_changes < 3"),
        "ten or more": query("n_changes >= 10"),
        "given values": query(values),
        "reasons fixed": query("True", fixed=reasons),
        "changes it, all": query(f"changed({quote_name(spare)})"),
        "changes it, minimum": query(f"changed({quote_name(needed)})", "some", "minimum"),
        "changes it, minimal": query(f"changed({quote_name(needed)})", "some", "minimal"),
        "never a spare one, minimal": query(
            f"not changed({quote_name(spare)})", "every", "minimal"
        ),
        "ten minimal": lambda: listed("minimal"),
        "twins, all": lambda: explainer.twins(row, needed, **options).holds is not None,
        "twins, minimum": (
            lambda: explainer.twins(row, needed, "minimum", **options).holds is not None
        ),
        "contingency sets": lambda: explainer.contingencies(row, needed, **options).exact,
    }


@click.command()
@click.argument("folder", type=Path)
@click.argument("names", nargs=-1)
@click.option("--rows", default=5)
@click.option("--budget", default=10.0)
def main(folder, names, rows, budget):
    """Print the median and worst CPU milliseconds, and how many rows were decided."""
    for name in names or workloads.NAMES:
        workload = workloads.load(folder, name, rows)
        explainer, results = Explainer(workload.model, workload.inputs), {}
        for row in workload.rows:
            for title, ask in questions(explainer, row, workload.foil(row), budget).items():
                results.setdefault(title, []).append(timed(ask, "process_time"))
        click.echo(name)
        for title, runs in results.items():
            times = [1000 * run.seconds for run in runs]
            decided = f"{sum(run.result for run in runs)}/{len(runs)}"
            click.echo(f"  {title:28}{statistics.median(times):8.0f}{max(times):8.0f}  {decided}")


if __name__ == "__main__":
    main()

"""`ratherthan graph`: the causal graph's equations, and candidates for more arrows."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options
from ratherthan_dashboard.cli.inputs import Inputs, input_options
from ratherthan_dashboard.cli.loading import open_explainer
from ratherthan_dashboard.cli.refusals import refusals

if TYPE_CHECKING:
    from ratherthan import Equation, RelatedPair

WRITERS = {".dot": "to_dot", ".gv": "to_dot", ".graphml": "to_graphml", ".toml": "to_toml"}


@click.command()
@input_options
@click.option(
    "--out",
    type=options.OUTPUT_FILE,
    metavar="FILE",
    help="Save the graph to this new .dot or .graphml file, or all the rules to a .toml file.",
)
@options.as_json
def graph(inputs: Inputs, out: Path | None, as_json: bool) -> None:
    """Show the causal graph's fitted equations, and related columns."""
    from ratherthan import RulesError, json_ready
    from ratherthan.saving import write_whole

    if out is not None and out.suffix.lower() not in WRITERS:
        raise click.UsageError(f"--out must end in one of {', '.join(WRITERS)}.")
    if out is not None and out.exists():
        raise click.UsageError(f"{out} exists. Write to another file.")
    with terminal.progress(), refusals():
        explainer = open_explainer(inputs, warns_of_fits=False).explainer
        equations, pairs = explainer.equations, explainer.related_pairs()
        if out is not None:
            text = getattr(explainer.rules, WRITERS[out.suffix.lower()])()
            write_whole(out, lambda stream: stream.write(text.encode()), RulesError)
            terminal.say(f"Wrote {out}.")
    if as_json:
        described = {name: equation.to_dict() for name, equation in equations.items()}
        click.echo(json.dumps({"equations": described, "related": json_ready(pairs)}, indent=2))
    else:
        click.echo("\n".join(map(terminal.literal, _lines([*equations.values()], pairs))))


def _lines(equations: list[Equation], pairs: tuple[RelatedPair, ...]) -> list[str]:
    lines = [] if equations else ["There are no arrows. Give some with --causes or --rules."]
    for each in equations:
        heading = f"{each.column} <- {', '.join(each.causes)}"
        lines += [heading, f"  {each.sentence()}", f"  {each.fit_sentence()}"]
    if pairs:
        lines += ["", "Related, from 0 to 1. Only you can say whether either causes the other:"]
    return lines + [f"  {pair.strength:.2f}  {pair.first} and {pair.second}" for pair in pairs]

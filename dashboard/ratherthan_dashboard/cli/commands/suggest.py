"""`ratherthan suggest`: rules that the table's names and values point to."""

import json
from pathlib import Path

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options
from ratherthan_dashboard.cli.inputs import Inputs, input_options
from ratherthan_dashboard.cli.loading import open_explainer
from ratherthan_dashboard.cli.refusals import refusals


@click.command()
@input_options
@click.option(
    "--out",
    type=options.OUTPUT_FILE,
    metavar="FILE.toml",
    help="Save the rules in force, with every suggestion added, to this new file.",
)
@options.as_json
def suggest(inputs: Inputs, out: Path | None, as_json: bool) -> None:
    """Suggest rules, each with its evidence."""
    if out is not None and out.exists():
        raise click.UsageError(f"{out} exists. Write to another file.")
    with terminal.progress(), refusals():
        explainer = open_explainer(inputs).explainer
        suggestions = explainer.suggest_rules(inputs.target)
        if out is not None:
            explainer.rules.merged(suggestions.rules).save(out)
            terminal.say(f"Wrote the rules to {out}. Check them, and give them with --rules.")
    if as_json:
        click.echo(json.dumps(suggestions.to_dict(), indent=2))
    else:
        click.echo("\n".join(terminal.literal(str(each)) for each in suggestions) or suggestions)

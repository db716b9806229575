"""`ratherthan ask`: answer the questions about causal models in a JSON file."""

import json
from pathlib import Path
from typing import Any

import click

from ratherthan_dashboard import terminal
from ratherthan_dashboard.cli import options
from ratherthan_dashboard.cli.inputs import Inputs
from ratherthan_dashboard.cli.own_files import load_rules
from ratherthan_dashboard.cli.refusals import refusals
from ratherthan_dashboard.server import libraries


@click.command()
@click.argument("file", metavar="CASE.json", type=click.Path(path_type=Path))
@click.option(
    "--rules", type=options.FILE, help="Rules on the inputs, for classifier_scores questions."
)
@options.budget
@click.option("--words", is_flag=True, help="Answer in sentences instead of JSON.")
def ask(file: Path, rules: Path | None, budget: float, words: bool) -> None:
    """Answer a question about a causal model.

    The file holds one case, with its model, context and question, or a list of cases.
    """
    with libraries.importing():
        from ratherthan import RatherThanError
        from ratherthan.causal import answer, ask, read_bytes, read_json

    in_force = None if rules is None else load_rules(Inputs(rules=rules))

    def reply(case: Any, prefix: str) -> Any:
        try:
            return (answer if words else ask)(case, budget, in_force)
        except RatherThanError as error:
            raise RatherThanError(f"{prefix}{error}") from None

    with refusals():
        content = read_json(read_bytes(file))
        if isinstance(content, list):
            replies = [reply(case, f"Case {at}: ") for at, case in enumerate(content, 1)]
        else:
            replies = [reply(content, "")]
    if words:
        click.echo("\n\n".join("\n".join(map(terminal.literal, each.lines())) for each in replies))
    else:
        click.echo(json.dumps(replies if isinstance(content, list) else replies[0], indent=2))

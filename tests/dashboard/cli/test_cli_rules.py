"""`--rules` with the commands and the dashboard, and `rules=` with `show`."""

import json

import pytest

from dashboard.cli.test_cli_files import TABLE, files, fit  # noqa: F401
from dashboard.commands import run, without_record
from ratherthan import Explainer, RatherThanError, Rules
from ratherthan_dashboard import show
from ratherthan_dashboard.server import launch

STORM = Rules(forbid=["Outlook == 'rain' and Wind == 'strong'"])


@pytest.fixture
def saved(tmp_path):
    def saved(rules):
        rules.save(tmp_path / "r.toml")
        return "--rules", tmp_path / "r.toml"

    return saved


@pytest.mark.parametrize(
    "command", [["why"], ["advise"], ["compare"], ["compare", "--other-example-model", "rule"]]
)
def test_a_command_obeys_them_on_an_example(saved, command):
    _, out, _ = run(*command, "--example", "tennis", "--row", 8, "--json", *saved(STORM))
    assert json.loads(out)["status"] == "entity_forbidden"


def test_a_command_obeys_them_on_files(saved, files):  # noqa: F811
    rules = Rules(only_down=["income"])
    _, out, _ = run("why", "--row", 0, "--json", *files(), *saved(rules))
    assert without_record(out) == Explainer(fit(), TABLE, rules).why(0).to_dict()
    assert json.loads(out)["status"] == "no_counterfactual"


@pytest.mark.parametrize("command", [["why", "--row", 0], ["--no-browser"]])
def test_rules_that_do_not_fit_are_refused_in_a_line(saved, command):
    status, _, err = run(*command, "--example", "tennis", *saved(Rules(fixed=["wind"])))
    assert (status, err.count("\n")) == (2, 1)
    assert err.startswith("ratherthan: r.toml: In fixed, the rules name 'wind'")


def test_the_dashboard_takes_them_with_files_with_an_example_or_alone(saved, files, monkeypatch):  # noqa: F811
    served = []
    monkeypatch.setattr(launch, "serve", lambda place, given, *_, **__: served.append(given))
    monkeypatch.setattr(launch, "reserve", lambda *_: type("Place", (), {"url": ""}))
    run(*files(), *saved(Rules(fixed=["debt"])))
    run("--example", "tennis", *saved(STORM))
    run(*saved(STORM))
    assert served[0].choices.rules.fixed == ("debt",)
    assert [(given.example, given.choices.rules.forbid) for given in served[1:]] == [
        ("tennis", STORM.forbid),
        (None, STORM.forbid),
    ]


def test_show_refuses_what_is_not_rules():
    with pytest.raises(RatherThanError, match="rules must be a Rules object"):
        show(fit(), TABLE, rules="rules.toml")


def test_a_rule_on_a_column_that_the_model_does_not_read_is_refused(saved, files):  # noqa: F811
    given = files(model=fit(table=TABLE[["income"]]))
    status, _, err = run("why", "--row", 0, *given, *saved(Rules(fixed=["debt"])))
    assert status == 2
    assert "'debt', which the model does not read" in err

"""The README and the docs run as written, and name what exists."""

import doctest
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest

from ratherthan.models.readers import READERS
from ratherthan_dashboard import cli

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").glob("*.md"))


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def run_session(page):
    """Run a page's `>>>` lines, and return the names that they define."""
    session = doctest.DocTestParser().get_doctest(read(page), {}, page, page, 0)
    outcome = doctest.DocTestRunner().run(session, clear_globs=False)
    assert outcome.attempted
    assert not outcome.failed
    return session.globs


def test_the_readmes_python_explains_a_declined_applicant(tmp_path, capsys):
    (code,) = blocks(README, "python")
    (tmp_path / "readme.py").write_text(code, encoding="utf-8")
    runpy.run_path(str(tmp_path / "readme.py"))
    question, headline, *_ = capsys.readouterr().out.splitlines()
    assert question == "Why declined rather than approved?"
    assert re.fullmatch("Had .+ rather than .+, the model would have said approved.", headline)


def test_ci_runs_the_readmes_test_command():
    (command,) = (block for block in blocks(README, "sh") if "pytest" in block)
    assert command.split("&&")[-1].strip() in read(".ci/run").splitlines()


@pytest.mark.parametrize("name", ["advice", "definitions", "queries", "programs"])
def test_a_pages_session_shows_real_output(name):
    run_session(f"docs/{name}.md")


def test_the_rules_page_shows_real_output_and_a_file_that_loads():
    (content,) = blocks("docs/rules.md", "toml")
    assert run_session("docs/rules.md")["Rules"].from_toml(content).links


def test_the_python_page_shows_real_output():
    answer = run_session("docs/python.md")["answer"]
    (shown,) = blocks("docs/python.md", "json")
    assert json.loads(shown) == answer.to_dict()


@pytest.mark.parametrize(
    "page", ["docs/reading-an-answer.md", "docs/command-line.md", "docs/queries.md"]
)
def test_terminal_examples_show_real_output(page, capsys):
    (block,) = blocks(page, "console")
    command, shown = block.split("\n", 1)
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.main(shlex.split(command.removeprefix("$ ratherthan")))
    assert capsys.readouterr().out == shown


def test_every_option_and_readable_model_is_documented():
    commands = [cli.command, *cli.command.commands.values()]
    named = {option.opts[0] for command in commands for option in command.params}
    options = {name for name in named if name.startswith("--")} - {"--version"}
    manual = "".join(map(read, DOCS))
    assert [name for name in options if f"`{name}`" not in manual] == []
    assert [name for name in READERS if f"`{name}`" not in read("docs/models.md")] == []


def test_the_architecture_names_real_files():
    folder = ROOT
    for line in read("docs/architecture.md").splitlines():
        if under := re.match(r"\| Under `(.+?)`", line):
            folder = ROOT / under[1]
        elif line.startswith("| `"):
            for name in re.findall(r"`([\w/]+(?:\.py|/))`", line.split("|")[1]):
                assert (folder / name).exists(), name


@pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", read(target), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in read(README)] == []

"""The README and the docs name what exists."""

import dataclasses
import re
import runpy

import pytest

import ratherthan
from manual import PAGES, README, ROOT, blocks, name_of, read
from ratherthan.models.readers import READERS
from ratherthan_dashboard import cli

DOCS = [page for page in PAGES if page.parent.name == "docs"]


def test_ci_runs_the_readmes_test_command():
    (command,) = (block for block in blocks(README, "sh") if "pytest" in block)
    assert command.split("&&")[-1].strip() in read(".ci/run").splitlines()


def test_every_option_and_readable_model_is_documented():
    commands = [cli.command, *cli.command.commands.values()]
    named = {option.opts[0] for command in commands for option in command.params}
    options = {name for name in named if name.startswith("--")} - {"--version"}
    manual = "".join(map(read, DOCS))
    assert [name for name in options if f"`{name}`" not in manual] == []
    readable = [name.partition(".")[2] for name in READERS]
    assert [name for name in readable if f"`{name}`" not in read("docs/models.md")] == []


def test_the_architecture_names_real_files():
    folder = ROOT
    for line in read("docs/architecture.md").splitlines():
        if under := re.match(r"\| Under `(.+?)`", line):
            folder = ROOT / under[1]
        elif line.startswith("| `"):
            for name in re.findall(r"`([\w/]+(?:\.py|/))`", line.split("|")[1]):
                assert (folder / name).exists(), name


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", read(target), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in read(README)] == []


def test_the_api_page_is_drawn_from_the_docstrings_as_they_stand():
    writer = runpy.run_path(ROOT / "docs/write_api.py")
    assert read("docs/api.md") == writer["page"](), "Run python docs/write_api.py."
    questions = {name for name in vars(ratherthan.Explainer) if not name.startswith("_")}
    assert questions - set(writer["PUBLIC"]["Asking"]["Explainer"].split()) == set()


def test_documented_attributes_exist():
    writer = runpy.run_path(ROOT / "docs/write_api.py")
    for name in writer["PUBLIC"]["Results"]:
        result = getattr(ratherthan, name)
        listed = writer["entries"](writer["sections"](result)["Attributes"])
        known = {field.name for field in dataclasses.fields(result)} | set(dir(result))
        assert {each for names, _ in listed for each in names.split(", ")} - known == set()

"""Imports run one way. Those in functions and those under TYPE_CHECKING count too."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module

import pytest

from manual import ROOT

# From the bottom up: a part imports only from itself, and from the lines above its own.
LAYERS = {
    "ratherthan": [
        "arrays errors wording",
        "bands",
        "arguments language outcomes saving tables",
        "models rules",
        "files exports suggestions",
        "search training verdict",
        "loaded_model",
        "questions fingerprints",
        "audit",
        "explainer",
        "causal",
        "*",
    ],
    "ratherthan_dashboard": [
        "report_path streamlit_internals terminal text",
        "work",
        "rendering server",
        "charts ui",
        "sections session",
        "reports",
        "cli features",
        "*",
    ],
}
HELPERS = {f"ratherthan.{name}" for name in ("fingerprints", "saving", "training", "wording")}
NEVER = {
    "ratherthan": {"streamlit", "plotly", "ratherthan_dashboard", "ratherthan_datasets"},
    "ratherthan_datasets": {"streamlit", "plotly", "ratherthan_dashboard"},
}


def imported(node):
    """Yield the full name of everything that is imported, in functions too."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            yield from (f"{child.module}.{alias.name}" for alias in child.names)
        elif isinstance(child, ast.stmt | ast.excepthandler | ast.match_case):
            yield from imported(child)


@cache
def imports():
    return {
        ".".join(file.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(".__init__"): [
            *imported(ast.parse(file.read_bytes()))
        ]
        for folder in ("engine", "dashboard", "datasets")
        for file in (ROOT / folder).rglob("*.py")
    }


def pairs():
    """Yield each module with each of the project's own that it imports."""
    for module, names in imports().items():
        for name in names:
            source = name if name in imports() else name.rpartition(".")[0]
            if source in imports():
                yield module, source


def place(module):
    """Return a module's layer and its part."""
    package, _, rest = module.partition(".")
    layers = {part: at for at, line in enumerate(LAYERS[package]) for part in line.split()}
    part = rest.partition(".")[0]
    part = part if part in layers else "*"
    return layers[part], part


@pytest.mark.parametrize("package", LAYERS)
def test_no_part_imports_from_above_or_beside_it(package):
    within = [pair for pair in pairs() if {name.partition(".")[0] for name in pair} == {package}]
    across = [(module, source) for module, source in within if place(module) != place(source)]
    assert [(module, of) for module, of in across if place(of)[0] >= place(module)[0]] == []


def test_no_modules_import_each_other():
    order = TopologicalSorter()
    for module, source in pairs():
        order.add(module, source)
    assert list(order.static_order())


def test_nothing_private_is_imported_and_only_the_dashboard_draws():
    for module, names in imports().items():
        for name in names:
            package, last = name.partition(".")[0], name.rpartition(".")[2]
            assert package not in NEVER.get(module.partition(".")[0], ()), (module, name)
            assert not (package in imports() and last.startswith("_")), (module, name)


@pytest.mark.parametrize("package", ["ratherthan_dashboard", "ratherthan_datasets"])
def test_only_the_engines_public_face_is_used(package):
    """That is what its packages list in `__all__`, and a few modules of plain helpers."""
    used = {
        name
        for module, names in imports().items()
        for name in names
        if module.partition(".")[0] == package and name.startswith("ratherthan.")
    }
    assert used
    for source, _, name in (each.rpartition(".") for each in used):
        is_module = f"{source}.{name}" in {*HELPERS, "ratherthan.language"}
        assert is_module or source in HELPERS or name in import_module(source).__all__, name

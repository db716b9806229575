"""The examples in docstrings run, and every question says what it takes and returns."""

import doctest
import importlib
import inspect

import pytest

from manual import ROOT
from ratherthan import Explainer

MODULES = [
    ".".join(file.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(".__init__")
    for folder in ("engine", "dashboard", "datasets")
    for file in sorted((ROOT / folder).rglob("*.py"))
    if ">>> " in file.read_text(encoding="utf-8")
]
QUESTIONS = [name for name in vars(Explainer) if not name.startswith("_")]
QUESTIONS += ["with_rules", "verdict", "values", "predictions", "breaches"]


@pytest.fixture(scope="module")
def names():
    """What the example of `Explainer` itself defines, which those of its methods build on."""
    parser, known = doctest.DocTestParser(), {"Explainer": Explainer}
    example = parser.get_doctest(Explainer.__doc__, known, "Explainer", None, 0)
    doctest.DocTestRunner().run(example, clear_globs=False)
    return example.globs


@pytest.mark.slow
@pytest.mark.parametrize("name", MODULES)
def test_examples_run(name, names):
    module = importlib.import_module(name)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for test in doctest.DocTestFinder().find(module, extraglobs=names):
        if not test.name.endswith("beside_shap") or importlib.util.find_spec("shap"):
            runner.run(test)
    assert (runner.failures, runner.tries > 0) == (0, True)


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_documents_every_parameter(name):
    method = getattr(Explainer, name)
    described, _, rest = inspect.getdoc(method).partition("Returns\n-------")
    listed = {word for line in described.splitlines() for word in line.split(", ")}
    assert set(inspect.signature(method).parameters) - listed == {"self"}
    assert ">>> " in rest

"""The pages on expressions and causal models run as written."""

import pytest

from ratherthan import CausalModel
from ratherthan.causal.cases import KINDS
from test_docs import blocks, read, run_session


@pytest.mark.parametrize("page", ["expressions", "causal-models", "causal-tutorial"])
def test_sessions_show_real_output(page):
    run_session(f"docs/{page}.md")


def test_the_model_file_is_as_it_would_be_saved_and_every_kind_is_described():
    (shown,) = blocks("docs/causal-models.md", "json")
    assert CausalModel.from_json(shown).to_json() == shown
    assert [kind for kind in KINDS if f"`{kind}`" not in read("docs/causal-models.md")] == []

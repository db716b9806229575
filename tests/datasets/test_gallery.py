"""Every ready question is answered, and the paper's give the worked answers."""

import json
from functools import cache
from pathlib import Path

import plotly.graph_objects as go
import pytest

from ratherthan import CausalModel
from ratherthan_dashboard.charts.worlds import layouts, world_figure
from ratherthan_dashboard.features.causal.causal_question import EXAMPLES
from ratherthan_dashboard.work.causal import inquiry, world_views
from ratherthan_datasets.causal_models import MODELS
from ratherthan_datasets.gallery import GALLERY

CASES = json.loads((Path(__file__).parents[1] / "engine" / "causal" / "cases.json").read_text())
WORKED = {case["name"].removeprefix("miller-"): case["expected"] for case in CASES}
READY = {key: ready for questions in GALLERY.values() for key, ready in questions.items()}
SAME_AS = {
    "5.1": "5.1-bee",
    "5.2": "5.2-pass",
    "5.3": "5.3-bee-rather-than-fly",
    "5.4": "5.4-bee-but-fly",
    "5.5": "5.5-annotation-fallback",
    "5.6": "5.6-same-outcome",
    "6.1": "6.1-unknown",
    "6.1-pass": "6.1-pass",
    "6.1-annotation": "6.1-pass-knows-annotation",
    "6.1-output": "6.1-pass-knows-output",
    "6.2": "6.2-unknown-rather-than-spider",
    "6.2-pass": "6.2-pass-rather-than-fail",
    "6.2-annotation": "6.2-knows-annotation",
    "6.2-legs": "6.2-knows-legs",
    "6.3": "6.3-unknown-but-spider",
    "6.4": "6.4-unknown-classifier",
    "6.5": "6.5-unknown-verifier",
    "6.6": "6.6-without-g3-explanations",
    "6.6-printed": "6.6-as-stated",
    "6.6-strict": "6.6-both-goals-explanations",
    "6.7": "6.7-explanations",
    "6.8": "6.8-nothing-new",
    "6.8-rule": "6.8-unknown-precondition",
}
model = cache(lambda key: CausalModel.from_dict(MODELS[key].spec))


def as_set(items):
    return {json.dumps(item, sort_keys=True) for item in items}


def test_there_are_eight_models_and_a_button_for_each_example():
    assert len(GALLERY) == 8
    assert [*EXAMPLES] == [f"5.{n}" for n in range(1, 7)] + [f"6.{n}" for n in range(1, 9)]


@pytest.mark.parametrize("key", READY)
def test_a_ready_question_is_proved_linked_and_drawn_whole(key):
    asked = inquiry.from_ready(READY[key], model)
    assert asked.here.context == READY[key].context
    assert inquiry.from_json(asked.to_json(), model) == asked
    answer = inquiry.answer(asked, model, 10)
    expected = WORKED[SAME_AS[key]] if key in SAME_AS else {"status": "ok"}
    assert (answer.status, answer.exact) == (expected["status"], True)
    if "answers" in expected:
        worked = (each.get("actual", each) for each in expected["answers"])
        assert as_set(item.actual for item in answer.answers) == as_set(worked)
        assert len(answer.answers) == len(expected["answers"])
        assert as_set(r.to_dict() for r in getattr(answer, "rules", ())) == as_set(
            expected.get("rules", ())
        )
    shown = world_views.worlds_to_show(answer, next(iter(world_views.findings(answer)), None))
    for world_view, layout in zip(shown, layouts(shown), strict=True):
        assert {*layout.routes} == {*world_view.model.graph.edges}
        depth = {node: at for at, layer in enumerate(layout.layers) for node in layer}
        assert all(depth[a] < depth[b] for a, b in layout.routes)
    if key == "5.2":
        go.Figure(world_figure(world_view, layout).to_dict())

"""The model's own decision on a row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ratherthan.exports import json_ready, paragraph_html
from ratherthan.models.classifier import Classifier
from ratherthan.outcomes import Outcomes
from ratherthan.tables.columns import plain
from ratherthan.wording import value_text


@dataclass(frozen=True, slots=True)
class Verdict:
    """The model's decision.

    Attributes
    ----------
    label
        For a model that gives scores, the side of the line, or with no line the score itself.
    probabilities, cut_off, score
        Each is None where the model has none. The cut-off applies to the second of two classes'
        probability.
    """

    label: Any
    probabilities: Mapping[Any, float] | None
    cut_off: float | None
    outcomes: Outcomes = field(default_factory=Outcomes, repr=False)
    score: float | None = None

    @property
    def outcome(self) -> Any:
        """What the model itself gives: the score, or else the label."""
        return self.label if self.score is None else self.score

    @property
    def weighed(self) -> Any:
        """The label whose probability tells most: the one that any cut-off applies to."""
        return self.label if self.cut_off is None else list(self.probabilities or [self.label])[-1]

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict in JSON's own types."""
        described = json_ready(self)
        return {key: part for key, part in described.items() if key != "score" or part is not None}

    def to_frame(self) -> pd.DataFrame:
        """Return one line a class: its probability, if known, and whether it is the decision."""
        known = self.probabilities or {}
        lines = [(label, known.get(label), label == self.label) for label in known or [self.label]]
        return pd.DataFrame(lines, columns=["label", "probability", "chosen"]).set_index("label")

    def __str__(self) -> str:
        sentence = f"The model says {self.outcomes.text(self.outcome)}"
        if self.outcomes.line:
            sentence += f", which is {self.outcomes.text(self.label)}"
        if self.probabilities is None:
            return f"{sentence}."
        about, probability = self.outcomes.words(self.weighed), self.probabilities[self.weighed]
        sentence += f": the probability of {about} is {probability:.3g}"
        if self.cut_off is not None:
            sentence += f", against a cut-off of {value_text(self.cut_off)}"
        return f"{sentence}."

    def _repr_html_(self) -> str:
        return paragraph_html(str(self))


def verdicts_on(
    classifier: Classifier,
    frame: pd.DataFrame,
    outcomes: Outcomes,
    known: Iterable[Any] | None = None,
) -> list[Verdict]:
    """Return the model's own label for each row, and its probabilities or score if it has any."""
    if classifier.gives_scores:
        scores = classifier.outputs(frame)
        pairs = zip(classifier.labels_of(scores).tolist(), scores.tolist(), strict=True)
        return [Verdict(label, None, None, outcomes, score) for label, score in pairs]
    labels = list(map(plain, classifier.labels(frame) if known is None else known))
    if not classifier.has_probabilities:
        return [Verdict(label, None, None, outcomes) for label in labels]
    return [
        Verdict(
            label,
            dict(zip(classifier.classes or (), line, strict=True)),
            classifier.cut_off,
            outcomes,
        )
        for label, line in zip(labels, classifier.probabilities(frame).tolist(), strict=True)
    ]

"""An ONNX graph as a classifier or a regressor."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError, ModelError
from ratherthan.models.adapters.base import Adapter, as_numbers
from ratherthan.models.adapters.function_model import as_probabilities
from ratherthan.models.library_errors import is_unknown_onnx_category


class OnnxModel(Adapter):
    """An ONNX Runtime session with one input for all columns, or one named input for each."""

    def __init__(self, session: Any, classes: Sequence[Any], *, has_probabilities: bool) -> None:
        """`has_probabilities` is what the graph suggests. A trial row, if accepted, decides."""
        self.session = session
        self._inputs = session.get_inputs()
        self._widths = [input_width(entry) for entry in self._inputs]
        for entry, width in zip(self._inputs, self._widths, strict=True):
            is_tensor = entry.type.startswith("tensor")
            if len(entry.shape) > 2 or not isinstance(width, int) or not is_tensor:
                raise ModelError(
                    f"The ONNX input {entry.name!r} has shape {entry.shape}. "
                    "Export the model with inputs of shape [None, number of columns]."
                )
        named = len(self._inputs) > 1 and set(self._widths) == {1}
        names = [entry.name for entry in self._inputs] if named else None
        super().__init__(names, sum(self._widths))
        self.classes_ = np.array(classes)
        self._has_probabilities = has_probabilities
        self._try_a_row(classes)

    def _try_a_row(self, classes: Sequence[Any]) -> None:
        """Settle the classes, and whether there are probabilities, from a row of zeros."""
        try:
            labels, scores = self._run(np.zeros((1, self.n_features_in_), dtype=np.int64))
        except Exception as error:
            # The runtime's errors share no base class. A strict encoder refuses a made-up row.
            if not is_unknown_onnx_category(error) or (self._has_probabilities and not classes):
                raise
            if not classes:
                del self.classes_
            return
        are_probabilities = as_probabilities(scores) is not None
        if scores is not None and scores.shape[1] > 1:
            self.classes_ = np.array(classes or range(scores.shape[1]))
            # Margins come under the same output name as probabilities do.
            self._has_probabilities = bool((scores >= 0).all() and abs(scores.sum() - 1) < 1e-4)
        elif self._has_probabilities and are_probabilities and len(classes) in (0, 2):
            self.classes_ = np.array(classes or range(2))
        else:
            self._has_probabilities = False
            if labels is None or not classes:
                del self.classes_

    def __getstate__(self) -> dict[str, Any]:
        # A session does not pickle, but keeps what it was made from.
        return vars(self) | {"session": self.graph(), "_inputs": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        session = start_session(state["session"])
        vars(self).update(state, session=session, _inputs=session.get_inputs())

    def graph(self) -> bytes:
        """Return the saved graph."""
        return bytes(self.session._model_bytes or Path(self.session._model_path).read_bytes())

    def with_graph(self, graph: bytes) -> Self:
        """Return a model of the same inputs that runs another graph, for its `numbers`."""
        other = object.__new__(type(self))
        other.__setstate__(vars(self) | {"session": graph})
        return other

    def numbers(self, rows: Any) -> Floats:
        """Return a graph's one output, as a row of numbers for each row."""
        whole, fractional = self._run(rows)
        numbers = np.asarray(whole if fractional is None else fractional, np.float64)
        return numbers.reshape(np.shape(rows)[0], -1)

    @property
    def is_regressor(self) -> bool:
        return not hasattr(self, "classes_") and all(map(is_fractional, self.session.get_outputs()))

    @property
    def predict_proba(self) -> Any:
        """The method, where the graph gives probabilities."""
        if not self._has_probabilities:
            raise AttributeError("This ONNX model gives no probabilities.")
        return lambda rows: _by_class(self._run(rows)[1])

    def predict(self, rows: Any) -> Array:
        labels, scores = self._run(rows)
        if self.is_regressor:
            return np.asarray(scores[:, 0] if scores.shape[1] == 1 else scores)
        if labels is None:
            labels = self.classes_[_by_class(scores).argmax(axis=1)]
        return np.asarray(labels)

    def _run(self, rows: Any) -> tuple[Any, Any]:
        """Return the graph's labels and scores. Either is None if the graph does not give it."""
        frame = self._select(rows)
        if self._inputs[0].shape[:1] == [1] and len(frame) > 1:
            runs = [self._run(frame.iloc[[row]]) for row in range(len(frame))]
            labels, scores = (
                None if part[0] is None else np.concatenate(part)
                for part in zip(*runs, strict=True)
            )
            return labels, scores
        spans = pairwise(np.cumsum([0, *self._widths]))
        feed = {
            entry.name: _tensor(frame.iloc[:, start:end], entry)
            for entry, (start, end) in zip(self._inputs, spans, strict=True)
        }
        labels = scores = None
        for output in self.session.run(None, feed):
            if isinstance(output, list):
                output = pd.DataFrame(output)[self.classes_.tolist()].to_numpy()
            if output.dtype.kind != "f":
                labels = output.ravel() if labels is None else labels
            elif scores is None:
                scores = output.reshape(len(frame), -1)
        return labels, scores


def start_session(graph: bytes) -> Any:
    """Load a graph into ONNX Runtime, on the processor and without logging."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    if b"TreeEnsemble" in graph:
        # Threads add trees up in an order that varies with the number of rows, and so would a tie.
        options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def input_width(entry: Any) -> Any:
    """Return how many columns a graph's input takes. A graph that leaves it open gives no int."""
    return entry.shape[1] if len(entry.shape) > 1 else 1


def is_fractional(output: Any) -> bool:
    """Say whether a graph's output holds scores or probabilities, and not labels."""
    return "float" in output.type or "double" in output.type


def _by_class(scores: Array) -> Array:
    """Return a score for each class. A lone column must be the second class's probability."""
    by_class = scores if scores.shape[1] > 1 else as_probabilities(scores)
    if by_class is None:
        raise ModelError("This ONNX model gave a probability that is not between 0 and 1.")
    return by_class


def _tensor(frame: pd.DataFrame, entry: Any) -> Array:
    kind = entry.type.removeprefix("tensor(").removesuffix(")")
    if kind == "string":
        cells = frame.astype(object).where(frame.notna(), "").to_numpy().astype(str).astype(object)
    else:
        cells = np.column_stack([as_numbers(column) for _, column in frame.items()])
        dtype = np.dtype("float32" if kind == "float" else kind)
        if dtype.kind != "f" and (cells != np.rint(cells)).any():
            raise DataError(f"The ONNX input {entry.name!r} takes only filled, whole numbers.")
        cells = cells.astype(dtype)
    return cells if len(entry.shape) == 2 else cells.ravel()

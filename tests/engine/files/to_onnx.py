"""skl2onnx, which fails to import without two classes that scikit-learn 1.10 has dropped."""

from sklearn import linear_model

for name in ("PassiveAggressiveClassifier", "PassiveAggressiveRegressor"):
    vars(linear_model).setdefault(name, type(name, (), {}))

from skl2onnx import convert_sklearn  # noqa: E402
from skl2onnx.common.data_types import FloatTensorType, StringTensorType  # noqa: E402

__all__ = ["FloatTensorType", "StringTensorType", "convert_sklearn"]

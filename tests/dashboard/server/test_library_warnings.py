import sys
import warnings

import pytest
from sklearn.ensemble import RandomForestClassifier

from ratherthan.search import kernels
from ratherthan_dashboard.server import library_warnings


@pytest.mark.parametrize("options", [[], ["default"]])
def test_a_forest_that_has_lost_the_filters_fills_no_terminal(options, monkeypatch):
    forest, shown = RandomForestClassifier(3, random_state=0).fit([[0], [1]], [0, 1]), []
    monkeypatch.setattr(sys, "warnoptions", options)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: shown.append(str(message))
        library_warnings.hide()
        warnings.resetwarnings()
        forest.predict([[0]])
        warnings.warn("a library's", stacklevel=1)
        warnings.warn_explicit("the engine's", UserWarning, kernels.__file__, 1)
    assert shown[-1] == "the engine's"
    assert (len(shown) > 1) == bool(options)

"""A column of pure noise, added to a real table, is almost never given as a reason."""

import pytest

from benchmarks.noise import appearances

ROWS = 40


# A single tree is left out: it splits on the noise, which then does decide its rows.
@pytest.mark.parametrize("kind", ["logistic", "forest", "boosting"])
def test_noise_is_almost_never_a_reason(kind):
    in_headline, a_reason, _ = appearances(kind, draw=0, rows=ROWS)
    assert in_headline <= a_reason <= ROWS / 10

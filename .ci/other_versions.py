"""A pytest plugin that keeps what a change of library versions can break. `.ci/libraries` loads it.

Tests that read models, files and tables all run, on their first seed. The rest test our own
algorithms, which the main run has done in full: with `--algorithms` each runs a quarter of its
cases, so that its code also meets the oldest NumPy, pandas and numba. Those marked slow, and the
comparisons with brute force, are left out.
"""

from collections import defaultdict

import pytest

LIBRARY_FACING = (
    "tests/engine/files/",
    "tests/engine/models/",
    "tests/engine/tables/test_domains.py",
    "tests/engine/tables/test_held_tables.py",
    "tests/engine/tables/test_tables.py",
    "tests/engine/audit/test_audit_workers.py",
    "tests/engine/search/test_against_real_values.py",
    "tests/engine/search/test_failure_kinds.py",
    "tests/engine/search/test_kernel_cache.py",
    "tests/engine/search/test_trust.py::test_an_unreadable_model",
    "tests/engine/search/test_warm_up.py::test_a_read_only_install",
    "tests/engine/test_fingerprints.py",
    "tests/engine/test_training.py",
)
STEP = 4


def pytest_addoption(parser):
    parser.addoption("--algorithms", action="store_true", help="run some tests of those too")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    kept, cases_of = set(), defaultdict(list)
    for item in items:
        if item.nodeid.startswith(LIBRARY_FACING):
            seed = item.callspec.params["seed"] if item.get_closest_marker("seeds") else 0
            if seed == 0:
                kept.add(item)
        elif not item.get_closest_marker("slow") and "against_brute_force" not in item.path.name:
            cases_of[item.nodeid.partition("[")[0]].append(item)
    for cases in cases_of.values() if config.getoption("--algorithms") else ():
        kept.update(cases[::STEP])
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = [item for item in items if item in kept]

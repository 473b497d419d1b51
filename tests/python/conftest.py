import os

import pytest

import wick


def pytest_runtest_setup(item):
    """Without a GPU, a test marked `cuda` is skipped, unless WICK_TEST_DEVICE asks for one."""
    if (
        item.get_closest_marker("cuda")
        and os.environ.get("WICK_TEST_DEVICE") != "cuda"
        and not wick.cuda.is_available()
    ):
        pytest.skip("there is no GPU")


@pytest.fixture(autouse=True)
def seed():
    """A test draws the same numbers whichever others ran before it."""
    wick.manual_seed(0)

import os

import pytest

from gridfast._core import cpu

os.environ["MPLBACKEND"] = "agg"  # the examples must open no window


@pytest.fixture(params=cpu.available_paths())
def code_path(request):
    """Runs a test once on each path that this machine has."""
    before = cpu.current_path()
    cpu.use_path(request.param)
    yield request.param
    cpu.use_path(before)

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from region_checks import assert_connected_regions

distributed = pytest.importorskip("distributed")

EXAMPLE = Path(__file__).parents[2] / "examples" / "huge_raster_on_dask.py"
pytestmark = pytest.mark.skipif(not EXAMPLE.exists(), reason="the examples are not installed")


def run(folder, shape, parts, districts, *scheduler):
    sizes = ["--shape", *shape, "--parts", parts, "--districts", districts]
    command = [sys.executable, EXAMPLE, *scheduler, *map(str, sizes), "--folder", folder]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_parts_are_connected_and_equal_across_districts(tmp_path):
    # Neither side is a whole number of blocks or tiles, and the districts' counts differ.
    shape, parts = (1100, 1210), 47
    done = run(tmp_path / "out", shape, parts, 5)
    assert done.returncode == 0, done.stderr

    labels = np.zeros(shape, np.int32)
    for path in (tmp_path / "out").iterdir():
        with np.load(path) as file:
            district, (top, left) = file["labels"], file["corner"]
        assert district.size < labels.size * 0.6
        box = labels[top : top + district.shape[0], left : left + district.shape[1]]
        assert not box[district > 0].any()
        box += district
    assert labels.all()
    assert_connected_regions(labels, parts)

    people = runpy.run_path(str(EXAMPLE))["read"](slice(0, shape[0]), slice(0, shape[1]))
    loads = np.bincount(labels.ravel(), people.ravel())[1:]
    miss = abs(loads / loads.mean() - 1).max()
    assert miss <= 1.005**2 - 1
    assert done.stdout == f"47 parts, each within {miss:.2%} of the mean\n"


def test_a_given_scheduler_is_used_and_a_miss_is_a_failure(tmp_path):
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        # Four blocks cannot make three equal districts.
        done = run(tmp_path / "out", (32, 32), 3, 3, cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 4
    assert done.returncode == 1
    assert "the tolerance is missed" in done.stderr

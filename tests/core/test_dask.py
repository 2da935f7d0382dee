import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("distributed")


def test_the_example_on_a_cluster_of_two_processes():
    example = Path(__file__).parents[2] / "examples" / "dask_batches.py"
    done = subprocess.run([sys.executable, example], capture_output=True, text=True, timeout=300)
    assert done.stdout.splitlines() == [
        "same as one call: True",
        "item 777 was refused: batch item 777: weights: cell (2, 3) is -1, "
        "but weights must lie in 0..2^31 - 1",
    ], done.stderr

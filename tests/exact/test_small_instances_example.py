import runpy
from pathlib import Path

import numpy as np
import pytest

from gridfast import reference


def test_a_million_small_instances(tmp_path, monkeypatch, capsys):
    pytest.importorskip("matplotlib")
    example = Path(__file__).parents[2] / "examples" / "million_small_instances.py"
    if not example.exists():
        pytest.skip("the examples are not installed")
    monkeypatch.chdir(tmp_path)
    found = runpy.run_path(str(example))
    percent, people, districts = found["worst"]
    assert districts.tolist() == reference.snake_cut(people.tolist(), 4)
    loads = np.bincount(districts.ravel(), people.ravel())[1:]
    assert percent == found["misses"].max()
    assert percent == pytest.approx(100 * abs(loads / loads.mean() - 1).max())
    assert capsys.readouterr().out.startswith("1,000,000 towns")
    assert (tmp_path / "million_small_instances.png").stat().st_size > 5000

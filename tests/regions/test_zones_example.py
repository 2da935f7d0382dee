import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import gridfast


def test_zones_territories_and_next_year(tmp_path, monkeypatch, capsys):
    pytest.importorskip("rasterio")
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    found = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "zones_and_territories.py"))
    for labels, weights in ("zones", "people"), ("territories", "people"), ("new_zones", "later"):
        measured = gridfast.measure(found[labels], found[weights], bridges="auto")
        assert (measured.pieces == 1).all()
        assert measured.imbalance <= 0.011
    assert np.array_equal(found["territories"][tuple(found["depots"].T)], [1, 2, 3, 4, 5])
    assert 0 < float(capsys.readouterr().out.split("%")[0]) < 10
    assert len(json.loads(Path("zones-2026.geojson").read_text())["features"]) == 30
    assert Path("zones_and_territories.png").stat().st_size > 10_000

from pathlib import Path

import numpy as np
import pytest

import gridfast


def test_text_in_and_out_with_what_moved(run):
    Path("weights.txt").write_text("2 2 2 2 1 1 0 0\n")
    status, out, said = run("rebalance --weights weights.txt", "1 1 1 1 2 2 2 2\n")
    assert (status, out) == (0, "1 1 1 2 2 2 2 2\n")
    assert said.startswith("2 regions, all connected")
    assert said.endswith("moved 20.00% of the weight, in 1 of the cells\n")


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("", {}),
        ("--parts 5 --tolerance 0.05", {"parts": 5, "tolerance": 0.05}),
        ("--parts 0.2,0.2,0.3,0.3 --wrap", {"parts": [0.2, 0.2, 0.3, 0.3], "wrap": True}),
    ],
)
def test_a_volume_gives_what_the_function_does(run, flags, arguments):
    before = gridfast.partition(np.ones((8, 12, 14)), 4)
    weights = np.random.default_rng(0).random(before.shape) + np.linspace(0, 1, 14)
    np.save("before.npy", before)
    np.save("weights.npy", weights)
    assert run(f"rebalance before.npy --weights weights.npy -o after.npy {flags}")[0] == 0
    assert np.array_equal(np.load("after.npy"), gridfast.rebalance(before, weights, **arguments))


def test_a_mask_gives_out_new_cells_and_a_bridge_joins_them(run):
    Path("mask.txt").write_text("1 1 1 1 0 1 1 1 1 1 1\n")
    line = "rebalance --mask mask.txt --bridges auto --parts 3,7 --tolerance 0"
    status, out, _ = run(line, "1 1 1 2 0 0 0 0 0 0 0\n")
    assert (status, out) == (0, "1 1 1 2 0 2 2 2 2 2 2\n")


def test_a_geotiff_keeps_its_coordinates_and_its_cells_without_data(run):
    rasterio = pytest.importorskip("rasterio")
    weights = np.tile(np.linspace(1, 2, 30, dtype=np.float32), (20, 1))
    weights[:4, :4] = -99
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(100, 0, 5e5, 0, -100, 4e6)}
    with rasterio.open(
        "new.tif", "w", "GTiff", 30, 20, 1, dtype="float32", nodata=-99, **place
    ) as file:
        file.write(weights, 1)
    before = gridfast.partition(weights > 0, 6, mask=weights > 0)
    gridfast.io.write_grid("before.tif", before, like="new.tif")
    assert run("rebalance before.tif --weights new.tif -o after.tif")[0] == 0
    with rasterio.open("after.tif") as file:
        assert (file.crs, file.transform) == tuple(place.values())
        assert np.array_equal(file.read(1), gridfast.rebalance(before, weights))


@pytest.mark.parametrize(
    ("labels", "flags", "message"),
    [
        ("1 1 3 3", "", "labels.txt: labels goes up to 3, but no cell has label 2"),
        ("1 1 -2 2", "", "labels.txt, line 1, column 5"),
        ("1 1 2 2", "--parts 1,1,1", "3 shares, but labels has 2 regions"),
        ("1 1 2", "--weights weights.txt", "weights.txt is 1 x 4, but labels.txt is 1 x 3"),
    ],
)
def test_bad_input_names_its_file(run, labels, flags, message):
    Path("labels.txt").write_text(labels + "\n")
    Path("weights.txt").write_text("1 1 1 1\n")
    status, out, said = run(f"rebalance labels.txt {flags}")
    assert (status, out) == (1, "")
    assert message in said

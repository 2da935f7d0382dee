from pathlib import Path

import numpy as np
import pytest
from raster_files import DEGREES, centres, geotiff, sampled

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


@pytest.mark.parametrize("made", ["short", "round"])
def test_the_style_is_given_or_inferred(run, made):
    before = gridfast.partition(np.ones((60, 60)), 7, style=made)
    weights = np.tile(np.linspace(1, 3, 60), (60, 1))
    np.save("before.npy", before)
    np.save("weights.npy", weights)
    found = {}
    for style in (None, "short", "round"):
        flag = f"--style {style}" if style else ""
        assert run(f"rebalance before.npy --weights weights.npy -o after.npy {flag}")[0] == 0
        found[style] = np.load("after.npy")
        assert np.array_equal(found[style], gridfast.rebalance(before, weights, style=style))
    assert np.array_equal(found[None], found[made])
    assert not np.array_equal(found["short"], found["round"])


@pytest.mark.parametrize("flags", ["--seeds seeds.txt", "--seeds - --style round"])
@pytest.mark.parametrize("seeds", [[[0, 11], [9, 0]], [[0, 0, 11], [2, 9, 0]]])
def test_each_region_keeps_its_seed(run, seeds, flags):
    before = np.ones((3, 10, 12)[-len(seeds[0]) :], np.int32)
    before[..., 6:] = 2
    np.save("before.npy", before)
    np.savetxt("seeds.txt", seeds, fmt="%d")
    assert run(f"rebalance before.npy -o after.npy {flags}", Path("seeds.txt").read_text())[0] == 0
    after = np.load("after.npy")
    assert [after[tuple(seed)] for seed in seeds] == [1, 2]
    assert np.array_equal(after, gridfast.rebalance(before, np.ones(before.shape), seeds=seeds))


@pytest.mark.parametrize("header", ["lon,lat", "x,y"])
def test_seeds_on_a_map(run, header):
    geotiff("zones.tif", np.int32([[1, 1, 1, 2]]))
    Path("depots.csv").write_text(f"name,{header}\nEast,31.8,1.7\nWest,30.2,1.7\n")
    assert run("rebalance zones.tif --seeds depots.csv -o out.tif")[0] == 0
    assert sampled("out.tif", centres((1, 4), DEGREES)) == [2, 2, 1, 1]


def test_a_seed_may_start_a_new_region_on_a_cell_that_the_mask_adds(run):
    Path("mask.txt").write_text("1 1 1 1 1 1\n")
    Path("seeds.txt").write_text("0 0\n0 2\n0 5\n")
    line = "rebalance --mask mask.txt --seeds seeds.txt --parts 3 --tolerance 0"
    assert run(line, "1 1 2 2 0 0\n")[:2] == (0, "1 1 2 2 3 3\n")


@pytest.mark.parametrize("table", ["0 0 3\n0 5 1\n", "row,col,size\n0,0,2.5\n0,5,1.5\n"])
def test_sizes_are_never_dropped_in_silence(run, table):
    Path("seeds.txt").write_text(table)
    status, out, said = run("rebalance --seeds seeds.txt", "1 1 1 2 2 2\n")
    assert (status, out) == (1, "")
    assert "--seeds has a size column" in said
    assert "--parts 2 for equal" in said
    status, out, said = run("rebalance --seeds seeds.txt --parts 2", "1 1 1 2 2 2\n")
    assert (status, out) == (0, "1 1 1 2 2 2\n")
    assert "warning: the size column of --seeds is not used" in said


@pytest.mark.parametrize(
    ("seeds", "flags", "status", "messages"),
    [
        ("0 0\n0 3", "--style short", 2, ["either --seeds or --style short"]),
        ("0 0\n0 3", "--style square", 2, ["--style: invalid choice"]),
        ("0 0\n0 3", "--seeds -", 2, ["only one of the files can be standard input"]),
        ("0 0\n0 3", "--seeds absent.txt", 1, ["absent.txt: "]),
        ("0 0\n0 3", "--parts 1,1,1", 1, ["<stdin>: ", "3 shares"]),
        ("0 0\n0 1\n0 3", "", 1, ["seeds.txt: ", "3 cells for 2 regions"]),
        ("0 0\n0 9", "", 1, ["seeds.txt, line 2", "outside the 1 x 5 grid"]),
        ("0 0\n0 0", "", 1, ["seeds.txt, line 2", "repeats seed 1"]),
        ("0 0\n0 4", "", 1, ["seeds.txt, line 2", "nearest inside cell is (0, 3)\n"]),
        ("lon,lat\n30,1\n31,1", "", 1, ["seeds.txt", "need a georeferenced raster"]),
    ],
)
def test_bad_seeds_and_styles(run, seeds, flags, status, messages):
    Path("seeds.txt").write_text(seeds + "\n")
    found, out, said = run(f"rebalance --seeds seeds.txt {flags}", "1 1 2 2 0\n")
    assert (found, out) == (status, "")
    assert all(message in said for message in messages), said

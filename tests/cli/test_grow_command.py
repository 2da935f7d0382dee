from pathlib import Path

import numpy as np
import pytest
from raster_files import DEGREES, centres, geotiff, sampled

ENDS = "0 0\n0 3\n"


def test_territories_from_depots_on_a_map(run):
    people = np.float32([[4, 1, -9, 3]])
    geotiff("people.tif", people, nodata=-9)
    Path("depots.csv").write_text("name,lon,lat\nEast,31.8,1.7\nWest,30.2,1.7\n")
    assert run("grow depots.csv --weights people.tif --bridges auto -o out.tif")[0] == 0
    assert sampled("out.tif", centres(people.shape, DEGREES)) == [2, 1, 0, 1]


@pytest.mark.parametrize(
    ("flags", "seeds", "printed"),
    [
        ("--weights w.txt", ENDS, "1 2 2 2\n"),
        ("--weights w.txt --size 3", "0 0\n", "1 0 0 0\n"),
        ("--weights w.txt", "row,col,size\n0,0,3.1\n", "1 0 0 0\n"),
        ("--weights w.txt --inside 1 3", ENDS, "1 1 2 2\n"),
        ("--cost c.txt --size 2", "0 2\n", "0 0 1 1 0\n"),
        ("--shape 1 4 --shares 0.75,0.25", ENDS, "1 1 1 2\n"),
        ("--shape 1 4 --wrap", "0 0\n0 1\n", "1 2 2 1\n"),
    ],
)
def test_flags(run, flags, seeds, printed):
    Path("w.txt").write_text("3 1 1 1\n")
    Path("c.txt").write_text("9 9 1 1 1\n")
    assert run(f"grow {flags}", seeds)[:2] == (0, printed)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--shape 1 4 --size 1.5", 2, "must be a whole number"),
        ("--shape 1 4 --shares 1,2,3", 1, "3 numbers for 2 seeds"),
        ("--cost w.txt", 1, "w.txt, line 1, column 3"),
        ("--shape 4", 2, "--shape"),
    ],
)
def test_refusals(run, flags, status, message):
    Path("w.txt").write_text("3 0 1 1\n")
    found = run(f"grow {flags}", ENDS)
    assert found[0] == status
    assert message in found[2]


def test_a_volume(run):
    np.save("mask.npy", np.ones((2, 1, 2), bool))
    assert run("grow --mask mask.npy --shares 3,1 -o out.npy", "0 0 0\n1 0 1\n")[0] == 0
    assert np.load("out.npy").ravel().tolist() == [1, 1, 1, 2]


def test_style_roughness_and_seed_of_partition(run):
    np.save("w.npy", np.ones((60, 60)))
    flags = "", "--style round", "--roughness 1", "--roughness 1 --seed 1"
    results = [run(f"partition w.npy --parts 7 {each}") for each in flags]
    assert [status for status, *_ in results] == [0] * 4
    assert len({printed for _, printed, _ in results}) == 4

"""--weights and --connected of `partition`, and the flags that then take a value for each."""

import json
from pathlib import Path

import numpy as np
import pytest

FLAT, STEP = "1 1 1 1 1 1 1 1\n", "1 1 1 1 9 9 9 9\n"


@pytest.fixture(autouse=True)
def files(run):
    Path("flat.txt").write_text(FLAT)
    Path("step.txt").write_text(STEP)


def cells_of(text):
    return np.array(text.split(), int)


@pytest.mark.parametrize("first", ["flat.txt", "-", "--weights flat.txt"])
def test_each_raster_is_balanced_and_summed_up(run, first):
    status, out, said = run(f"partition {first} --weights step.txt --strict --no-connected", FLAT)
    assert status == 0
    assert np.bincount(cells_of(out), cells_of(STEP)).tolist() == [0, 20, 20]
    assert np.bincount(cells_of(out)).tolist() == [0, 4, 4]
    assert said.splitlines()[1].split()[3] == "step.txt"
    assert "1 not connected" in said


def test_a_miss_names_the_file_and_the_flag(run):
    said = run("partition flat.txt --weights step.txt --strict")[2]
    assert "for 'step.txt', the balance is missed" in said
    assert "--no-connected lets them be in pieces" in said


def test_a_tolerance_for_each(run):
    _, out, said = run("partition flat.txt --weights step.txt --strict --tolerance 0,0.9")
    assert np.bincount(cells_of(out)).tolist() == [0, 4, 4]
    assert "missed" not in said


@pytest.mark.parametrize(
    ("limits", "sizes"),
    [("none 4 --limits none 18", [2, 2, 4]), ("none 4 --limits none none", [4, 4])],
)
def test_limits_for_each(run, limits, sizes):
    _, out, said = run(f"partition flat.txt --weights step.txt --limits {limits}")
    assert sorted(np.bincount(cells_of(out))[1:]) == sizes
    assert "missed" not in said


@pytest.mark.parametrize(
    ("flags", "text", "said"),
    [
        ("--weights step.txt --tolerance 0,0,0", "", "--tolerance has 3 values for 2 weights"),
        ("--limits 1 2 --limits 1 3", "", "--limits has 2 values for 1 weight"),
        ("--weights flat.txt", "", "named twice"),
        ("--weights bad.txt", "1 1 1\n", "bad.txt is 1 x 3, but flat.txt is 1 x 8"),
        ("--weights bad.txt", "1 1 -3 1 1 1 1 1\n", "bad.txt"),
    ],
)
def test_bad_input_is_refused(run, flags, text, said):
    Path("bad.txt").write_text(text)
    status, out, message = run(f"partition flat.txt {flags}")
    assert (status > 0, out) == (True, "")
    assert said in message


@pytest.mark.parametrize("command", ["grow", "rebalance"])
def test_other_commands_take_one(run, command):
    status, _, said = run(f"{command} --weights flat.txt --weights step.txt")
    assert status == 2
    assert "takes one --weights" in said


def test_no_data_in_any_raster_is_outside(run):
    Path("holed.txt").write_text("1 1 1 -9 1 1 1 1\n")
    out = run("partition flat.txt --weights holed.txt --nodata -9 --no-connected")[1]
    assert np.flatnonzero(cells_of(out) == 0).tolist() == [3]


def test_geojson_has_each_weight(run):
    pytest.importorskip("rasterio")
    for name, row in ("a", FLAT), ("b", STEP):
        Path(f"{name}.asc").write_text(
            f"ncols 8\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n{row}"
        )
    assert run("partition a.asc --weights b.asc --strict --no-connected -o out.geojson")[0] == 0
    found = json.loads(Path("out.geojson").read_text())["features"][0]["properties"]
    assert found == {"label": 1, "cells": 4, "a.asc": 4, "b.asc": 20}

"""Runs every job and command of an installed gridfast. It needs only NumPy.

A format whose extra is installed must work, and any other must be refused with the extra's name.
"""

import contextlib
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec

import numpy as np

import gridfast
from gridfast import generate
from gridfast.cli._arguments import COMMANDS

EXTRAS = {"geo": ("rasterio", "tif"), "netcdf": ("netCDF4", "nc"), "plot": ("matplotlib", "png")}
LINES = {
    "generate": "assemble 20 30 -o links.txt",
    "assemble": "links.txt -o grid.txt",
    "check": "assemble links.txt grid.txt",
    "locate": "links.txt --conflicts drop",
    "cut": "grid.txt --parts 3",
    "partition": "grid.txt --parts 3 --style round -o parts.txt",
    "rebalance": "parts.txt --weights grid.txt --parts 4",
    "box-cut": "grid.txt --parts 3",
    "grow": "seeds.txt --shape 20 30",
    "fill": "diagonal.txt",
    "bench": "cut --cells 1e3 --repeats 1",
}


def assert_balanced(labels: np.ndarray, parts: int, weights: np.ndarray, **space: object) -> None:
    found = gridfast.measure(labels, weights, **space)
    assert found.pieces.tolist() == [1] * parts
    assert found.imbalance <= 0.01


def exact_jobs() -> None:
    print(gridfast.bench.compare(cells=10**5, repeats=1))  # raises if the answers differ
    links = generate.links((200, 300), rng=0)
    grid = gridfast.assemble(links)
    assert np.array_equal(gridfast.locate(links).grid(), grid)
    links[grid[9, 9] - 1, 0] = grid[50, 50]
    assert np.array_equal(gridfast.locate(links, conflicts="drop").grid(), grid)
    assert gridfast.io.read_weights(b"CD\nDC\n").tolist() == [[1, 0], [0, 1]]


def region_jobs() -> None:
    flat = np.ones((200, 300))
    slope = flat * np.linspace(1, 2, 300)
    parts = gridfast.partition(flat, 7, workers=2)
    assert_balanced(parts, 7, flat)
    assert_balanced(gridfast.partition(slope, 7, style="round"), 7, slope)
    assert_balanced(gridfast.rebalance(parts, slope), 7, slope)
    assert_balanced(gridfast.grow(flat.shape, [(5, 5), (99, 200)], weights=slope), 2, slope)
    volume = np.ones((20, 30, 40))
    assert_balanced(gridfast.partition(volume, 5), 5, volume)
    land = (flat > 0) & (np.arange(300) != 100)
    bridges = gridfast.find_bridges(land)
    assert_balanced(
        gridfast.partition(flat, 2, mask=land, bridges=bridges), 2, flat, bridges=bridges
    )
    regions = gridfast.measure(gridfast.grow((200, 300), [(5, 5), (100, 200)], [900, 20_000]))
    assert (regions.cells.tolist(), regions.pieces.tolist()) == ([900, 20_000], [1, 1])
    assert gridfast.box_cut(flat, 6).weights.tolist() == [10_000] * 6
    assert gridfast.halos([[1, 1, 2]])[1, 2].tolist() == [1]


def command(line: str) -> subprocess.CompletedProcess[str]:
    words = [sys.executable, "-m", "gridfast", *line.split()]
    return subprocess.run(words, input="", capture_output=True, text=True)


def commands() -> None:
    assert set(LINES) == set(COMMANDS)
    np.savetxt("seeds.txt", [(5, 5), (15, 25)], "%d")
    gridfast.io.write_diagonal("diagonal.txt", generate.diagonal(9, rng=0))
    for name, rest in LINES.items():
        done = command(f"{name} {rest}")
        assert done.returncode == 0, (name, done.stderr)
    for extra, (library, suffix) in EXTRAS.items():
        done = command(f"partition grid.txt --parts 3 -o parts.{suffix}")
        if not find_spec(library):
            assert (done.returncode, f"[{extra}]" in done.stderr) == (1, True), done.stderr
            continue
        assert done.returncode == 0, done.stderr
        values = np.unique(gridfast.io.read_raster(f"parts.{suffix}")).tolist()
        assert len(values) > 3 if suffix == "png" else values == [1, 2, 3]
        print(f"The {extra} extra works.")


exact_jobs()
region_jobs()
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    assert not sys._is_gil_enabled()
    print("The GIL stayed off.")
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    commands()
print(f"Every job of gridfast {gridfast.__version__} ran, with NumPy {np.__version__}.")

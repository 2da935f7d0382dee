"""Each function of release 0.2.0 takes the values that it took, and returns the same kind of thing.

A heuristic's labels may change between releases, so only their type and shape are pinned.
"""

import io
from collections.abc import Mapping
from operator import attrgetter

import numpy as np
import pytest

import gridfast

ONES = np.ones((2, 4))
LABELS = [[1, 1, 2, 2], [1, 1, 2, 2]]
ISLANDS = np.array([[1, 1, 0, 1], [1, 1, 0, 1]], bool)
LINKS = [[-1, -1, -1, 2], [-1, -1, 1, -1]]
SEEDS = [(0, 0), (0, 3)]
FERRY = [[(0, 1), (0, 3)]]
LINK_TEXT = b"1 2\n-1 -1 -1 2\n-1 -1 1 -1\n"


def kind(array):
    assert type(array) is np.ndarray
    return array.dtype.name, array.shape


def kinds(result, names):
    return [kind(getattr(result, name)) for name in names.split()]


@pytest.mark.filterwarnings("ignore::gridfast.BalanceWarning")
@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("snake_cut", (ISLANDS, [1, 2]), {"out": np.empty((2, 4), np.int32), "workers": -1}),
        ("partition", (ONES, [0.25, 0.75]), {"tolerance": 0.5, "wrap": (True, False)}),
        ("partition", (ONES, 2), {"style": "round", "roughness": 0.5, "rng": 1, "workers": 2}),
        ("partition", (ONES, 2), {"mask": ISLANDS, "wrap": True, "islands": "error"}),
        ("partition", (ONES, 2), {"mask": ISLANDS, "islands": "drop", "style": "short"}),
        ("partition", (ONES, 3), {"mask": ISLANDS, "islands": "attach"}),
        ("partition", (ONES, 3), {"mask": ISLANDS, "islands": "split"}),
        ("partition", (ONES, 2), {"mask": ISLANDS, "bridges": "auto"}),
        ("partition", (np.where(ISLANDS, 1, np.nan), 2), {"bridges": FERRY}),
        ("partition", (np.ma.masked_array(ONES, ~ISLANDS), 2), {"bridges": FERRY}),
        ("grow", ((2, 4), SEEDS, 2), {"roughness": 1, "rng": np.random.default_rng(0)}),
        ("grow", ((2, 4), SEEDS), {"shares": [1, 3], "wrap": True, "cost": ONES}),
        ("grow", (ISLANDS, SEEDS, [2.5, 2.5]), {"weights": ONES, "tolerance": 0.3}),
        ("grow", (ISLANDS, SEEDS), {"bridges": "auto"}),
        ("rebalance", (LABELS, ONES), {}),
        ("rebalance", (LABELS, ONES, [1, 3]), {"tolerance": 0.1, "wrap": True}),
        ("rebalance", (LABELS, ONES, 3), {"mask": ISLANDS, "bridges": FERRY}),
    ],
)
def test_labels_are_c_ordered_int32(name, arguments, options):
    labels = getattr(gridfast, name)(*arguments, **options)
    assert kind(labels) == ("int32", (2, 4))
    assert labels.flags.c_contiguous
    assert labels.flags.writeable


@pytest.mark.parametrize(
    ("name", "arguments", "dtype", "shape"),
    [
        ("fill_triangle", ([2, 1],), "int32", (2, 2)),
        ("fill_triangle", ([[2, 1]] * 3,), "int32", (3, 2, 2)),
        ("assemble", (LINKS,), "int32", (1, 2)),
        ("partition", (np.ones((2, 2, 2)), 2), "int32", (2, 2, 2)),
        ("find_bridges", (ISLANDS[:1],), "int32", (1, 2, 2)),
        ("generate.diagonal", (3,), "int32", (3,)),
        ("generate.links", ((2, 3),), "int32", (6, 4)),
        ("generate.outline", ((8, 9),), "bool", (8, 9)),
        ("generate.pieces", (ISLANDS,), "int32", (6, 4)),
        ("generate.weights", ((2, 3),), "int32", (2, 3)),
        ("io.read_board", (b"2\n2 1\n",), "int32", (2, 2)),
        ("io.read_diagonal", (b"2\n2 1\n",), "int32", (2,)),
        ("io.read_grid", (b"1 2 3\n",), "int32", (1, 3)),
        ("io.read_labels", (b"112\n",), "int32", (1, 3)),
        ("io.read_links", (LINK_TEXT,), "int32", (2, 4)),
        ("io.read_raster", (b"1 2 3\n",), "int64", (1, 3)),
        ("io.read_raster", (b"1 2 3.5\n",), "float64", (1, 3)),
        ("io.read_weights", (b"CDC\n",), "int32", (1, 3)),
    ],
)
def test_arrays_keep_their_types(name, arguments, dtype, shape):
    assert kind(attrgetter(name)(gridfast)(*arguments)) == (dtype, shape)


def test_plain_results():
    assert gridfast.reference.fill_triangle([2, 1]) == [[2, 0], [2, 1]]
    assert gridfast.reference.snake_cut([[1, 1]]) == [[1, 2]]
    assert gridfast.reference.assemble(LINKS) == [[1, 2]]
    assert gridfast.check.fill_triangle([2, 1], [[2, 0], [2, 1]]) is None
    assert gridfast.check.snake_cut([[1, 1]], [[1, 2]]) is None
    assert gridfast.check.assemble(LINKS, [[1, 2]]) is None
    assert gridfast.io.write_grid(io.BytesIO(), LABELS) is None
    links, ids = gridfast.io.read_pieces(b"id,east\n7,9\n9,\n")
    assert (kind(links), kind(ids)) == (("int64", (2, 4)), ("int64", (2,)))
    assert gridfast.io.read_pieces(LINK_TEXT)[1] is None
    assert type(gridfast.__version__) is str


@pytest.mark.parametrize(
    ("weights", "dtype"), [(None, "int64"), (LABELS, "int64"), (ONES, "float64")]
)
def test_a_measurement(weights, dtype):
    found = gridfast.measure(LABELS, weights, wrap=True, bridges=FERRY)
    assert type(found) is gridfast.Measurement
    assert kinds(found, "labels weights") == [("int32", (2,)), (dtype, (2,))]
    assert kinds(found, "cells pieces") == [("int64", (2,))] * 2
    assert kinds(found, "start stop") == [("int64", (2, 2))] * 2
    assert kinds(found, "centres neighbours") == [("float64", (2, 2)), ("int64", (1, 3))]
    assert (type(found.boundary), type(found.imbalance)) == (int, float)


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize(("outside", "dtype"), [(1, "int64"), (0.5, "float64")])
def test_boxes(outside, dtype, aligned):
    boxes = gridfast.box_cut(LABELS, 2, mask=ISLANDS, outside=outside, aligned=aligned)
    assert (type(boxes), len(boxes)) == (gridfast.Boxes, 2)
    assert kinds(boxes, "start stop weights") == [("int64", (2, 2))] * 2 + [(dtype, (2,))]
    assert [type(boxes.slices), type(boxes.slices[0]), type(boxes.slices[0][0])] == [
        tuple,
        tuple,
        slice,
    ]
    assert kind(boxes.grid()) == ("int32", (2, 4))


def test_halos():
    halos = gridfast.halos(LABELS, 2, corners=True, wrap=True, bridges=FERRY)
    assert isinstance(halos, Mapping)
    assert list(halos) == [(1, 2), (2, 1)]
    assert {type(label) for pair in halos for label in pair} == {int}
    assert kind(halos[1, 2]) == ("int64", (4,))


@pytest.mark.parametrize("conflicts", ["error", "drop"])
def test_a_placement(conflicts):
    found = gridfast.locate(LINKS, conflicts=conflicts)
    assert type(found) is gridfast.Placement
    assert kinds(found, "row col group dropped") == [("int32", (2,))] * 3 + [("int32", (0, 2))]
    assert kind(found.grid()) == ("int32", (1, 2))
    assert kind(gridfast.locate([[-1] * 4], ids=[2**40]).grid()) == ("int64", (1, 1))


def test_errors_and_warnings():
    with pytest.raises(gridfast.GridError) as caught:
        gridfast.partition([[1, -1]], 2)
    error = caught.value
    assert (error.argument, error.index, error.item) == ("weights", (0, 1), None)
    assert error.pieces == error.links == ()
    with pytest.raises(gridfast.GridError) as caught:
        gridfast.partition(ONES, 2, mask=ISLANDS)
    assert (caught.value.argument, caught.value.index) == ("islands", (0, 3))
    with pytest.raises(TypeError):
        gridfast.box_cut(ONES, "2")
    with pytest.warns(gridfast.BalanceWarning):
        gridfast.grow((1, 6), [(0, 0), (0, 1)], 3)


def test_a_report():
    steps = []
    report = gridfast.bench.compare("fill", 10, repeats=1, progress=steps.append)
    assert type(report) is gridfast.bench.Report
    assert {type(step) for step in steps} == {str}
    assert (type(report.timings), type(report.timings[0])) == (tuple, gridfast.bench.Timing)
    found = report.as_dict()
    types = {"timings": list, "repeats": int, "cpu": str, "code_path": str, "versions": dict}
    assert {name: type(found[name]) for name in types} == types
    figures = "python_seconds", "compiled_seconds", "speedup", "cells_per_second"
    types = {"job": str, "cells": int} | dict.fromkeys(figures, float)
    assert {name: type(found["timings"][0][name]) for name in types} == types


def test_pictures():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    axes = figure.subplots()
    assert gridfast.plot([LABELS] * 2, axes, layer=1, wrap=True, bridges="auto") is axes
    report = gridfast.bench.Report((gridfast.bench.Timing("cut", 9, 4.0, 2.0),), 1, "", "", {})
    assert type(report.figure()) is type(figure)

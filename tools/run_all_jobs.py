"""Runs every job of an installed gridfast, with NumPy as the only other package."""

import sys
import sysconfig

import numpy as np

import gridfast
from gridfast import generate

print(gridfast.bench.compare(cells=10**5, repeats=1))  # raises if the answers differ

links = generate.links((200, 300), rng=0)
assert np.array_equal(gridfast.locate(links).grid(), gridfast.assemble(links))
parts = gridfast.measure(gridfast.partition(np.ones((200, 300)), 7))
assert parts.pieces.tolist() == [1] * 7
assert parts.imbalance <= 0.01
regions = gridfast.measure(gridfast.grow((200, 300), [(5, 5), (100, 200)], [900, 20_000]))
assert (regions.cells.tolist(), regions.pieces.tolist()) == ([900, 20_000], [1, 1])
assert gridfast.io.read_weights(b"CD\nDC\n").tolist() == [[1, 0], [0, 1]]

if sysconfig.get_config_var("Py_GIL_DISABLED"):
    assert not sys._is_gil_enabled()
    print("The GIL stayed off.")

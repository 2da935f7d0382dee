"""The three jobs in NumPy, Numba, SciPy and plain C. None of them checks its input.

Each takes the input and an `out` of the right shape, and so is even told the jigsaw's shape.
"""

import ctypes
import functools
import subprocess
import tempfile
from pathlib import Path

import numba
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

NORTH, SOUTH, WEST, EAST = range(4)
_FOLDER = tempfile.TemporaryDirectory()


@functools.cache
def compile_c(name, *flags):
    built = Path(_FOLDER.name, name)
    subprocess.run(
        ["cc", "-O2", *flags, Path(__file__).with_name("plain.c"), "-o", built], check=True
    )
    return built


@functools.cache
def _c_function(name, sizes):
    function = getattr(ctypes.CDLL(compile_c("plain.so", "-shared", "-fPIC")), name)
    function.argtypes = [ctypes.c_void_p, *[ctypes.c_long] * sizes, ctypes.c_void_p]
    return function


def _in_c(name, sizes):
    def call(array, out):
        array = array.astype(np.int32, copy=False)
        _c_function(name, sizes)(array.ctypes.data, *array.shape[:sizes], out.ctypes.data)

    return call


def numpy_fill(diagonal, out):
    """Each diagonal is the one before it without its least value."""
    side, flat = len(diagonal), out.reshape(-1)
    out.fill(0)
    for offset in range(side):
        flat[offset * side :: side + 1] = diagonal
        diagonal = diagonal[diagonal != offset + 1]


def numpy_cut(weights, out):
    """Row sums find the row that holds the end; the other rows are constant."""
    running = weights.sum(axis=1).cumsum()
    half = (running[-1] + 1) // 2
    row = running.searchsorted(half)
    order = -1 if row % 2 else 1
    step = weights[row, ::order].cumsum().searchsorted(half - (running[row - 1] if row else 0))
    out[:row], out[row:] = 1, 2
    out[row, ::order][: step + 1] = 1


def _corner(links):
    piece = 1
    for side in (NORTH, WEST):
        while (further := links.item(piece - 1, side)) != -1:
            piece = further
    return piece


def numpy_assemble(links, out):
    """One edge link by link, then one gather for each row (or column, if those are fewer)."""
    tall = out.shape[0] > 8 * out.shape[1]
    lines, along, across = (out.T, SOUTH, EAST) if tall else (out, EAST, SOUTH)
    edge = [_corner(links)]
    while (piece := links.item(edge[-1] - 1, along)) != -1:
        edge.append(piece)
    lines[0] = edge
    onward = np.empty(len(links) + 1, np.int32)  # a quarter of the table, indexed by id
    onward[1:] = links[:, across]
    for line in range(1, len(lines)):
        onward.take(lines[line - 1], out=lines[line], mode="wrap")


def numpy_rows(links, out):
    """The top row link by link, then each row straight from the table."""
    top = [_corner(links)]
    while (piece := links.item(top[-1] - 1, EAST)) != -1:
        top.append(piece)
    out[0] = top
    south = links[:, SOUTH]
    for row in range(1, len(out)):
        out[row] = south[out[row - 1] - 1]


def scipy_assemble(links, out):
    """With east links listed before south ones, the search meets the cells diagonal by diagonal."""
    count = len(links)
    onward = np.maximum(links[:, [EAST, SOUTH]], 0).astype(np.int32, copy=False).ravel()
    starts = np.maximum(np.arange(-2, 2 * count + 1, 2, dtype=np.int32), 0)
    graph = sparse.csr_array((np.ones(2 * count), onward, starts), shape=(count + 1, count + 1))
    order = breadth_first_order(graph, _corner(links), return_predecessors=False)
    diagonals = np.add.outer(*(np.arange(side, dtype=np.int32) for side in out.shape))
    out.reshape(-1)[diagonals.argsort(axis=None, kind="stable")] = order[order > 0]


@numba.njit
def numba_fill(diagonal, out):
    """The greedy walk."""
    out[:] = 0
    for start in range(len(diagonal)):
        r = c = start
        value = out[r, c] = diagonal[start]
        for _ in range(value - 1):
            if c > 0 and out[r, c - 1] == 0:
                c -= 1
            else:
                r += 1
            out[r, c] = value


@numba.njit
def numba_cut(weights, out):
    """The snake walk."""
    rows, cols = weights.shape
    half, running = (weights.sum() + 1) // 2, 0
    for r in range(rows):
        for step in range(cols):
            c = cols - 1 - step if r % 2 else step
            out[r, c] = 1 if running < half else 2
            running += weights[r, c]


@numba.njit
def numba_assemble(links, out):
    """Breadth-first from the corner, with arrays for the queue and the pieces seen."""
    piece = 1
    for side in (NORTH, WEST):
        while links[piece - 1, side] != -1:
            piece = links[piece - 1, side]
    queue = np.empty((len(links), 3), np.int32)
    seen = np.zeros(len(links) + 1, np.bool_)
    queue[0, 0], queue[0, 1], queue[0, 2], seen[piece] = piece, 0, 0, True
    head, tail = 0, 1
    while head < tail:
        piece, r, c = queue[head, 0], queue[head, 1], queue[head, 2]
        head += 1
        out[r, c] = piece
        for side in range(4):
            other = links[piece - 1, side]
            if other != -1 and not seen[other]:
                seen[other] = True
                queue[tail, 0] = other
                queue[tail, 1] = r + (side == SOUTH) - (side == NORTH)
                queue[tail, 2] = c + (side == EAST) - (side == WEST)
                tail += 1


@numba.njit
def _numba_new_board(diagonal):
    out = np.empty((len(diagonal), len(diagonal)), np.int32)
    numba_fill(diagonal, out)
    return out


@numba.njit
def _numba_new_labels(weights):
    out = np.empty(weights.shape, np.int32)
    numba_cut(weights, out)
    return out


@numba.njit
def _numba_new_square(links):
    side = int(np.sqrt(len(links)))
    out = np.empty((side, side), np.int32)
    numba_assemble(links, out)
    return out


# These allocate their result, as a call without `out=` does.
NUMBA_NEW = {"fill": _numba_new_board, "cut": _numba_new_labels, "assemble": _numba_new_square}

PEERS = {
    "fill": {"NumPy": numpy_fill, "Numba": numba_fill, "C": _in_c("fill", 1)},
    "cut": {"NumPy": numpy_cut, "Numba": numba_cut, "C": _in_c("cut", 2)},
    "assemble": {
        "NumPy": numpy_assemble,
        "NumPy rows": numpy_rows,
        "Numba": numba_assemble,
        "C": _in_c("assemble", 1),
        "SciPy": scipy_assemble,
    },
}

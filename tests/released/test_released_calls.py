"""Calls written against releases 0.1.0 and 0.2.0 still bind as they did."""

import inspect
from operator import attrgetter

import pytest

import gridfast
import gridfast.cli

# Release 0.1.0.
FIRST = {
    "GridError": "message, *, item=None, pieces=(), links=()",
    "Placement": "row, col, group",
    "Placement.grid": "self, group=1",
    "Measurement": "labels, cells, weights, pieces, boundary, imbalance, _starts",
    "assemble": "links, *, base=1, out=None, workers=1",
    "fill_triangle": "diagonal, *, out=None, workers=1",
    "grow": "space, seeds, sizes, *, roughness=0.0, rng=None",
    "locate": "links, *, ids=None, base=1",
    "measure": "labels, weights=None, *, wrap=False",
    "partition": "weights, parts, *, mask=None, tolerance=0.01, wrap=False, islands='error'",
    "plot": "labels, ax=None",
    "snake_cut": "weights, parts=2, *, out=None, workers=1",
    "io.read_board": "source",
    "io.read_diagonal": "source",
    "io.read_grid": "source",
    "io.read_labels": "source",
    "io.read_links": "source, *, base=1",
    "io.read_pieces": "source, *, base=1",
    "io.read_raster": "source",
    "io.read_weights": "source",
    "io.write_board": "target, board, *, format=None",
    "io.write_diagonal": "target, diagonal, *, format=None",
    "io.write_grid": "target, grid, *, format=None",
    "io.write_labels": "target, labels, *, format=None",
    "io.write_links": "target, links, *, format=None",
    "io.write_weights": "target, weights, *, format=None",
    "check.assemble": "links, grid, base=1",
    "check.fill_triangle": "diagonal, board",
    "check.snake_cut": "weights, labels, parts=2",
    "generate.diagonal": "n, *, rng=None",
    "generate.links": "shape, *, base=1, shuffle=True, rng=None",
    "generate.outline": "shape, *, holes=0.02, rng=None",
    "generate.pieces": "mask, *, missing=0.0, base=1, shuffle=True, rng=None",
    "generate.weights": "shape, *, density=0.3, heaviest=1, rng=None",
    "reference.assemble": "links, *, base=1",
    "reference.fill_triangle": "diagonal",
    "reference.snake_cut": "weights, parts=2",
    "bench.Report": "timings, repeats, cpu, code_path, versions",
    "bench.Report.as_dict": "self",
    "bench.Report.figure": "self",
    "bench.Timing": "job, cells, python_seconds, compiled_seconds",
    "bench.compare": (
        "jobs=('fill', 'cut', 'assemble'), cells=10 ** 6, *, repeats=3, seed=0, progress=None"
    ),
    "cli.main": "argv=None",
}

# What release 0.2.0 added or extended.
SECOND = {
    "Boxes": "start, stop, weights, _inside",
    "Boxes.grid": "self",
    "GridError": "message, *, argument=None, index=None, item=None, pieces=(), links=()",
    "Measurement": "labels, cells, weights, pieces, boundary, imbalance, _starts=None, _runs=None",
    "Placement": "row, col, group, _ids=1, *, dropped=...",
    "box_cut": "weights, parts, *, mask=None, outside=0.0, aligned=False",
    "find_bridges": "mask, *, wrap=False",
    "grow": (
        "space, seeds, sizes=None, *, shares=None, weights=None, tolerance=0.01, cost=None, "
        "wrap=False, bridges=None, roughness=0.0, rng=None"
    ),
    "halos": "labels, width=1, *, corners=False, wrap=False, bridges=None",
    "locate": "links, *, ids=None, base=1, conflicts='error'",
    "measure": "labels, weights=None, *, wrap=False, bridges=None",
    "partition": (
        "weights, parts, *, mask=None, tolerance=0.01, wrap=False, islands='error', bridges=None, "
        "style='short', roughness=0.0, rng=None, workers=1"
    ),
    "plot": "labels, ax=None, *, layer=None, wrap=False, bridges=None",
    "rebalance": (
        "labels, weights, parts=None, *, mask=None, tolerance=0.01, wrap=False, bridges=None"
    ),
    "io.read_raster": "source, *, variable=None",
    "io.write_grid": "target, grid, *, format=None, like=None",
}


@pytest.mark.parametrize(
    ("name", "parameters"),
    [*FIRST.items(), *SECOND.items()],
    ids=[*FIRST, *(f"{name}-0.2" for name in SECOND)],
)
def test_every_released_call_still_binds_the_same_way(name, parameters):
    released = inspect.signature(eval(f"lambda {parameters}: 0")).parameters
    current = inspect.signature(attrgetter(name)(gridfast)).parameters
    for position, old in enumerate(released.values()):
        new = current[old.name]
        assert new.kind in (old.kind, new.POSITIONAL_OR_KEYWORD)
        assert old.kind == old.KEYWORD_ONLY or list(current).index(old.name) == position
        if old.default is ...:  # a default that a factory makes
            assert new.default is not new.empty
        else:
            assert old.default in (old.empty, new.default)
    assert all(new.default is not new.empty for new in current.values() if new.name not in released)


def test_released_names_are_still_exported():
    for name in [*FIRST, *SECOND, "BalanceWarning"]:
        first, _, rest = name.partition(".")
        assert first in gridfast.__all__ or first == "cli"
        if inspect.ismodule(module := getattr(gridfast, first)):
            assert rest.partition(".")[0] in module.__all__
    assert issubclass(gridfast.GridError, ValueError)
    assert issubclass(gridfast.BalanceWarning, UserWarning)
    timing = gridfast.bench.Timing("cut", 100, 4.0, 2.0)
    assert (timing.speedup, timing.cells_per_second) == (2, 50)

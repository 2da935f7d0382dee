"""Programs written against release 0.1.0, and the data that they stored, keep working."""

import base64
import inspect
import io
import pickle
import sys
import zlib
from operator import attrgetter

import pytest

import gridfast
import gridfast.cli

SIGNATURES = {
    "GridError": lambda message, *, item=None, pieces=(), links=(): 0,
    "Placement": lambda row, col, group: 0,
    "Placement.grid": lambda self, group=1: 0,
    "Measurement": lambda labels, cells, weights, pieces, boundary, imbalance, _starts: 0,
    "assemble": lambda links, *, base=1, out=None, workers=1: 0,
    "fill_triangle": lambda diagonal, *, out=None, workers=1: 0,
    "grow": lambda space, seeds, sizes, *, roughness=0.0, rng=None: 0,
    "locate": lambda links, *, ids=None, base=1: 0,
    "measure": lambda labels, weights=None, *, wrap=False: 0,
    "partition": (
        lambda weights, parts, *, mask=None, tolerance=0.01, wrap=False, islands="error": 0
    ),
    "plot": lambda labels, ax=None: 0,
    "snake_cut": lambda weights, parts=2, *, out=None, workers=1: 0,
    "io.read_board": lambda source: 0,
    "io.read_diagonal": lambda source: 0,
    "io.read_grid": lambda source: 0,
    "io.read_labels": lambda source: 0,
    "io.read_links": lambda source, *, base=1: 0,
    "io.read_pieces": lambda source, *, base=1: 0,
    "io.read_raster": lambda source: 0,
    "io.read_weights": lambda source: 0,
    "io.write_board": lambda target, board, *, format=None: 0,
    "io.write_diagonal": lambda target, diagonal, *, format=None: 0,
    "io.write_grid": lambda target, grid, *, format=None: 0,
    "io.write_labels": lambda target, labels, *, format=None: 0,
    "io.write_links": lambda target, links, *, format=None: 0,
    "io.write_weights": lambda target, weights, *, format=None: 0,
    "check.assemble": lambda links, grid, base=1: 0,
    "check.fill_triangle": lambda diagonal, board: 0,
    "check.snake_cut": lambda weights, labels, parts=2: 0,
    "generate.diagonal": lambda n, *, rng=None: 0,
    "generate.links": lambda shape, *, base=1, shuffle=True, rng=None: 0,
    "generate.outline": lambda shape, *, holes=0.02, rng=None: 0,
    "generate.pieces": lambda mask, *, missing=0.0, base=1, shuffle=True, rng=None: 0,
    "generate.weights": lambda shape, *, density=0.3, heaviest=1, rng=None: 0,
    "reference.assemble": lambda links, *, base=1: 0,
    "reference.fill_triangle": lambda diagonal: 0,
    "reference.snake_cut": lambda weights, parts=2: 0,
    "bench.Report": lambda timings, repeats, cpu, code_path, versions: 0,
    "bench.Report.as_dict": lambda self: 0,
    "bench.Report.figure": lambda self: 0,
    "bench.Timing": lambda job, cells, python_seconds, compiled_seconds: 0,
    "bench.compare": (
        lambda jobs=("fill", "cut", "assemble"), cells=10**6, *, repeats=3, seed=0, progress=None: 0
    ),
    "cli.main": lambda argv=None: 0,
}

FILES = {
    "diagonal": "2\n2 1\n",
    "board": "2\n2 1\n",
    "cities": "CD\nDC\n",
    "links": "-1 -1 -1 1\n-1 -1 0 -1\n",
    "raster": "1 1 1 -9\n",
    "mask": "1 1 1 0\n",
    "seeds": "0 0\n0 2\n",
}

# A batch's GridError, a BalanceWarning, a Measurement and a Placement, as 0.1.0 pickled them.
PICKLES = b"""
eNp1k2lT1EAQhncX5IgXnngbD3RRQcD7xAtRIojjFQ9ck+ywiebYN5mIq0WVfgDkJ+g/8lfp9CSpxaLMh90k0/08PT2db5U5lKpO
I/bq81YitEl5MxHHUayhbH4tlUq2JRxX9wQP9JGrunC5zmWc7nvhRz2a15sed7g+qnuJPnZGt1OhQhb4upAxChkavab7kWMJrjd9
y+FJtpjo83EU6F7oREHT53KVchNUltDB0LmIDVWzU9ZCVaDLKJld8iHLRLdRNirL6DE3yHdZWq9RVuFUKDSjsoKNRkW9obqwaeqP
vFaweRlbUru99TuWb4UOf2nFoRc2NGxVmsBLEl5H3xK2MWxvR09LehrzgIdCw47B79i5iF1VleJbNvcT7HbCNGi2hmtOFPPhIPWF
Z8Wx1dJqMXeiMBFx6sjc/ixMC+vZKvYYpSXsdWRanTuJxkO60bDPLNNxYH/uEF44igPLOMhwaAWHGfQqtWIJR3JgXbSaMu+oWaHW
ncex1R8rOM4wUDU6FOs6TszMzKhuqB+jJHDSXnX3mT1ylSIoE1VXWgYZTgmctlWbHe7L/Z1x+11V65ArCxhmOJsXMOLmzssYJecY
wznpdNfbzitbX26iqyP/xwWyXmS4JHDZNrvV4XkNVyS4Univkvcaw/Xce8M991/cTcKNM9wSuG273QXiDiHuMtzLERNtRDlPLVC4
T4hJhgcCD23VIjtK6dRamJLz1Us7DuxsiGBMjv/+SdcvVXstEVYsa39UiKdJPMPwWIlpgmfdgUJdWqOmHeAJqRnDU4Fn9tqZnaWv
KJvB53IGXyziZdWklDhagFnIXpHsNcObfJdvM1XPGhXmSPGOoSbw3lYIJ/JhFQibEA5DPUfwfxHULMwTosHgCnjZoDTiKG3iQwH5
SBCfIcghYRtSLiARQZoMEIht9dHWvHqCpGAIYqQMn3LGQvvEuvNieos9fSZWi+GLwFfZNj78F41ibMA=
"""


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_released_call_still_binds_the_same_way(name):
    released = inspect.signature(SIGNATURES[name]).parameters
    current = inspect.signature(attrgetter(name)(gridfast)).parameters
    for position, old in enumerate(released.values()):
        new = current[old.name]
        assert new.kind in (old.kind, new.POSITIONAL_OR_KEYWORD)
        assert old.kind == old.KEYWORD_ONLY or list(current).index(old.name) == position
        assert old.default in (old.empty, new.default)
    assert all(new.default is not new.empty for new in current.values() if new.name not in released)


def test_released_names_are_still_exported():
    for name in [*SIGNATURES, "BalanceWarning"]:
        first, _, rest = name.partition(".")
        assert first in gridfast.__all__ or first == "cli"
        if inspect.ismodule(module := getattr(gridfast, first)):
            assert rest.partition(".")[0] in module.__all__
    assert issubclass(gridfast.GridError, ValueError)
    assert issubclass(gridfast.BalanceWarning, UserWarning)
    timing = gridfast.bench.Timing("cut", 100, 4.0, 2.0)
    assert (timing.speedup, timing.cells_per_second) == (2, 50)


def test_released_pickles_open_whole():
    stored = zlib.decompress(base64.b64decode(PICKLES))
    error, warning, found, placement = pickle.loads(stored)
    assert str(error).startswith("batch item 0: the east link of piece 1 is 2")
    assert (error.item, error.pieces) == (0, (1, 2))
    assert error.links == ((1, "east", 2), (2, "west", -1))
    assert (type(warning), str(warning)) == (gridfast.BalanceWarning, "missed")
    arrays = found.labels, found.cells, found.weights, found.pieces
    assert [array.tolist() for array in arrays] == [[1, 2], [2, 3], [2, 3], [1, 2]]
    assert (found.boundary, found.imbalance) == (2, 0.2)
    assert str(found).startswith("2 regions, 1 not connected")
    arrays = placement.row, placement.col, placement.group
    assert [array.tolist() for array in arrays] == [[0, 0], [0, 1], [1, 1]]
    assert placement.grid().tolist() == [[7, 9]]
    assert (placement.dropped.shape, placement.dropped.dtype) == ((0, 2), "int32")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("--version", 0),
        ("--help", 0),
        ("fill diagonal --output out.csv", 0),
        ("cut cities --parts 1,1 -o out.npy", 0),
        ("cut", 0),
        ("assemble links --base 0 -o -", 0),
        ("partition raster --parts 3 --nodata -9 --tolerance 0 --wrap --islands drop", 0),
        ("partition raster --parts 1,2 --mask mask --islands attach -o out.tsv", 0),
        ("partition raster --mask mask --islands error", 0),
        ("grow seeds --shape 2 3 --size 2 --roughness 0.5 --seed 1 -o out.txt", 0),
        ("grow seeds --mask mask", 0),
        ("locate links --base 0 --grid --group 1 -o out.csv", 0),
        ("check fill diagonal board --parts 2 --base 1", 0),
        ("generate cut 2 3 --density 0.5 --heaviest 4 --seed 1 -o out.txt", 0),
        ("generate locate 3 --missing 0.1 --base 0", 0),
        ("generate fill 3", 0),
        ("generate assemble 3", 0),
        ("bench fill cut assemble --cells 10 20 --repeats 1 --seed 1 --json", 0),
        ("bench --plot chart.txt", 2),
        ("fill cities", 1),
        ("fill absent", 1),
        ("check cut cities board", 1),
        ("", 2),
        ("cut --parts 0", 2),
        ("grow seeds", 2),
    ],
)
def test_released_commands_keep_their_flags_and_statuses(line, status, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FILES["cities"].encode())))
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    try:
        found = gridfast.cli.main(line.split())
    except SystemExit as stop:
        found = stop.code
    assert found == status

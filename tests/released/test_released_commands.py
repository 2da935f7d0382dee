"""The commands of releases 0.1.0 and 0.2.0 keep their flags and exit statuses."""

import io
import subprocess
import sys

import pytest

import gridfast.cli

FILES = {
    "diagonal": "2\n2 1\n",
    "board": "2\n2 1\n",
    "cities": "CD\nDC\n",
    "links": "-1 -1 -1 1\n-1 -1 0 -1\n",
    "raster": "1 1 1 -9\n",
    "mask": "1 1 1 0\n",
    "seeds": "0 0\n0 2\n",
    "labels": "1 1 2 2\n",
    "weights": "3 1 1 1\n",
    "islands": "1 1 0 1\n",
    "ferry": "0 1 0 3\n",
    "table": "name,a,b\nx,1,1\ny,1,1\n",
    "halves": "12\n12\n",
    "pair": "0 1\n",
    "wrong": "id,south,east\n1,3,2\n2,4,\n3,,4\n4,1,\n",
}

# Release 0.1.0.
FIRST = [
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
]

# What release 0.2.0 added, and the flags that the lines above leave out.
COMMANDS = "fill cut assemble partition rebalance box-cut grow locate check generate bench"
RASTER_FLAGS = "--mask islands --inside 1 1 --nodata -9 --no-header --no-index --output out.npy"
SECOND = [
    *((f"{command} {flag}", 0) for command in COMMANDS.split() for flag in ("-h", "--help")),
    *((f"{command} --unknown", 2) for command in COMMANDS.split()),
    ("-h", 0),
    ("fill diagonal -o out.txt", 0),
    ("cut table --header --index --output out.txt", 0),
    ("cut weights --no-header --no-index", 0),
    ("assemble links --base 0 --output out.tsv", 0),
    ("assemble links --base 1", 1),
    (f"partition weights {RASTER_FLAGS} --bridges auto", 0),
    ("partition table --header --index --parts 0.25,0.75 --wrap 1,1", 0),
    ("partition islands --inside 1 1 --bridges ferry --style short --workers -1", 0),
    ("partition weights --mask islands --islands split", 0),
    ("partition weights --style round --roughness 0.5 --seed 1 --workers 2 --nodata nan", 0),
    ("partition --wrap weights", 0),
    ("partition weights --mask islands", 1),
    ("partition weights --variable absent", 1),
    ("partition weights --style square", 2),
    ("partition weights -o out.xlsx", 2),
    ("rebalance labels", 0),
    (f"rebalance labels --weights weights {RASTER_FLAGS} --bridges ferry", 0),
    ("rebalance labels --parts 3 --tolerance 0.5 --wrap --bridges auto -o out.csv", 0),
    ("rebalance table --header --index --parts 2 --wrap 0,1", 0),
    ("rebalance labels --parts 0.25,0.75", 0),
    ("rebalance labels --parts 1,1,1", 1),
    ("rebalance labels --variable absent", 1),
    ("rebalance labels --inside 1 1", 2),
    (f"box-cut weights {RASTER_FLAGS} --outside 0.5", 0),
    ("box-cut table --header --index --parts 4 --aligned --grid -o out.csv", 0),
    ("box-cut weights --parts 5", 1),
    ("box-cut weights --variable absent", 1),
    ("box-cut weights --outside -1", 2),
    (f"grow seeds --weights weights {RASTER_FLAGS.replace('islands', 'mask')}", 0),
    ("grow seeds --weights weights --size 1.5 --tolerance 0.5 --wrap --bridges ferry", 0),
    ("grow seeds --cost weights --shares 1,3 --wrap 0,1 --bridges auto", 0),
    ("grow pair --weights table --header --index", 0),
    ("grow seeds --shape 1 6 --size 3", 0),
    ("grow seeds --shape 1 2", 1),
    ("grow seeds --weights weights --variable absent", 1),
    ("grow seeds --shape 1 4 --mask mask", 2),
    ("locate wrong --conflicts drop --dropped dropped.csv --output out.tsv", 0),
    ("locate wrong --conflicts error --base 1", 1),
    ("locate wrong --dropped dropped.csv", 2),
    ("check cut table halves --header --index", 0),
    ("check cut cities halves --no-header --no-index --parts 1,1", 0),
    ("check assemble links pair --base 0", 0),
    ("generate assemble 2 3 --base 1 --output out.csv", 0),
]


@pytest.mark.parametrize(("line", "status"), FIRST + SECOND)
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


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "jpg", "jpeg"])
def test_released_pictures_are_still_drawn(suffix, tmp_path):
    pytest.importorskip("matplotlib")
    weights, out = tmp_path / "weights", tmp_path / f"out.{suffix}"
    weights.write_text(FILES["weights"])
    assert gridfast.cli.main(["partition", str(weights), "-o", str(out)]) == 0
    start = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.get(suffix, b"\xff\xd8")
    assert out.read_bytes().startswith(start)


def test_bench_still_draws_its_chart(tmp_path):
    pytest.importorskip("matplotlib")
    out = tmp_path / "chart.svg"
    assert gridfast.cli.main(["bench", "fill", "--cells", "10", "--plot", str(out)]) == 0
    assert out.exists()


@pytest.mark.parametrize(("stop", "status"), [(KeyboardInterrupt, 130), (BrokenPipeError, 0)])
def test_an_interrupted_command_keeps_its_status(stop, status, monkeypatch):
    class Stopping(io.StringIO):
        def read(self):
            raise stop

    monkeypatch.setattr(sys, "stdin", Stopping())
    assert gridfast.cli.main(["fill"]) == status


def test_the_package_still_runs_as_a_module():
    line = [sys.executable, "-m", "gridfast", "--version"]
    assert subprocess.check_output(line).startswith(b"gridfast ")

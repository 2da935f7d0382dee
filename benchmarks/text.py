"""Reading and writing text, and the commands as whole processes."""

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars
import pyarrow.csv
from peers import compile_c
from timing import markdown_table, medians, milliseconds

import gridfast
from gridfast import generate, io

COMMAND = str(Path(sys.executable).with_name("gridfast"))


def reading(folder, links):
    clean, untidy, wide = (folder / name for name in ("links.txt", "untidy.csv", "wide.txt"))
    order = np.random.default_rng(0).permutation(len(links))
    rows = (
        f'"{row + 1}"; {e}.0; {n} ;{w};{s}\r\n'.replace("-1.0", "").replace("-", "\u2212")
        for row, (n, s, w, e) in zip(order.tolist(), links[order].tolist(), strict=True)
    )
    untidy.write_bytes(("\ufeffTiles\r\nID;East;North;West;South\r\n" + "".join(rows)).encode())
    wide.write_bytes(clean.read_text().replace("\n", "\r\n").encode("utf-16"))
    int32s = dict.fromkeys("nswe", pyarrow.int32())
    calls = {
        "`read_links`": partial(io.read_links, clean),
        "Polars, all cores": partial(
            polars.read_csv,
            clean,
            has_header=False,
            skip_lines=1,
            separator=" ",
            quote_char=None,
            schema=dict.fromkeys("nswe", polars.Int32),
        ),
        "PyArrow, all cores": partial(
            pyarrow.csv.read_csv,
            clean,
            pyarrow.csv.ReadOptions(skip_rows=1, column_names=list("nswe")),
            pyarrow.csv.ParseOptions(delimiter=" ", quote_char=False),
            pyarrow.csv.ConvertOptions(column_types=int32s),
        ),
        "`np.loadtxt`": partial(np.loadtxt, clean, np.int32, skiprows=1),
        "`read_links`, untidy CSV": partial(io.read_links, untidy),
        "`read_links`, UTF-16": partial(io.read_links, wide),
    }
    for name, call in calls.items():
        assert np.array_equal(np.asarray(call()), links), name
    return medians(calls)


def writing(folder, grid):
    ours, theirs = folder / "ours.txt", folder / "theirs.txt"

    def afresh(write, path, *options):
        path.unlink(missing_ok=True)  # on ext4, overwriting waits for the disk
        write(path, grid, *options)

    times = medians(
        {
            "`write_grid`": partial(afresh, io.write_grid, ours),
            "`np.savetxt`": partial(afresh, np.savetxt, theirs, "%d"),
        }
    )
    assert ours.read_bytes() == theirs.read_bytes()
    return times


def process(line, source, output=subprocess.DEVNULL):
    with source.open("rb") as file:
        done = subprocess.run(line, stdin=file, stdout=output, stderr=subprocess.PIPE, check=True)
    return done.stdout


def processes(folder):
    # As pip does for a wheel; an editable install may have no bytecode yet.
    compileall.compile_dir(Path(gridfast.__file__).parent, quiet=1)
    links, cities = folder / "links.txt", folder / "cities.txt"
    io.write_weights(cities, generate.weights(1000, rng=0))
    calls = {
        "`gridfast assemble`": partial(process, [COMMAND, "assemble"], links),
        "C, scanf and printf": partial(process, [compile_c("plain")], links),
        "`gridfast cut`": partial(process, [COMMAND, "cut"], cities),
        '`python -c "import numpy"`': partial(
            process, [sys.executable, "-c", "import numpy"], cities
        ),
    }
    ours, theirs = (call(subprocess.PIPE) for call in list(calls.values())[:2])
    assert ours == theirs
    return medians(calls, rounds=15)


def report():
    links = generate.links(1000, rng=0)
    with tempfile.TemporaryDirectory() as name:
        io.write_links(Path(name, "links.txt"), links)
        read, written = reading(Path(name), links), writing(Path(name), gridfast.assemble(links))
        whole = processes(Path(name))
    groups = {"read 10^6 pieces": read, "write 1000 x 1000": written, "whole process": whole}
    rows = [
        [work, who, milliseconds(t)] for work, times in groups.items() for who, t in times.items()
    ]
    return markdown_table(["work", "by", "ms"], rows)

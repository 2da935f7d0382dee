"""Each job beside its fastest peer, alone and beside a process that keeps the memory busy."""

import contextlib
import subprocess
import sys
from functools import partial

import numpy as np
import partitioners
import region_inputs as inputs
from kernels import KERNELS, SLOW_RIVALS, instance
from locate import numba_locate
from peers import PEERS
from timing import markdown_table, medians

import gridfast

NEIGHBOUR = "import numpy\nblock = numpy.ones(1 << 25)\nprint(flush=True)\nwhile True: block += 1"


@contextlib.contextmanager
def busy_memory():
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR], stdout=subprocess.PIPE) as neighbour:
        neighbour.stdout.readline()
        try:
            yield
        finally:
            neighbour.kill()


def contests():
    """A name, gridfast's call, and the peers' calls."""
    for job, name in KERNELS.items():
        array, kernel = instance(job, 10**6), getattr(gridfast, name)
        out = kernel(array)
        rivals = {k: partial(f, array, out) for k, f in PEERS[job].items() if k not in SLOW_RIVALS}
        yield f"`{name}`", partial(kernel, array, out=out), rivals
    numba_locate(links := instance("assemble", 10**6))
    yield "`locate`", partial(gridfast.locate, links), {"Numba": partial(numba_locate, links)}
    ocean = inputs.ocean()
    graph = partitioners.CellGraph(ocean)
    makers = {"METIS": partitioners.metis, "Scotch": partitioners.scotch}
    rivals = {name: partial(make(graph, 0.01), 256) for name, make in makers.items()}
    ours = partial(gridfast.partition, ocean, 256, mask=ocean)
    yield "`partition`, the ocean in 256", ours, rivals
    square = np.ones((1000, 1000), bool)
    seeds = inputs.random_seeds(square, 16, np.random.default_rng(0))
    yield "`grow`, 16 seeds", partial(gridfast.grow, square, seeds), {}


def span(values):
    """Two digits are all that hold from one run to the next."""
    ends = (f"{float(f'{each:.2g}'):g}" for each in (min(values), max(values)))
    return " to ".join(dict.fromkeys(ends))


def report():
    rows = []
    for name, ours, rivals in contests():
        runs = []
        for conditions in (contextlib.nullcontext, busy_memory) * 2:
            with conditions():
                runs.append(medians({"ours": ours} | rivals, rounds=5))
        rows.append([name, span([1e3 * run["ours"] for run in runs]), "none", ""])
        if rivals:
            peer = min(rivals, key=lambda rival: sum(run[rival] for run in runs))
            rows[-1][2:] = peer, span([run[peer] / run["ours"] for run in runs])
    return markdown_table(["10^6 cells", "ms", "fastest peer", "times its speed"], rows)

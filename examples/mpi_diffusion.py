"""Diffuses a dye through a periodic ocean: mpiexec -n 4 python mpi_diffusion.py [PICTURE].

Only the first rank sees the whole grid. To try several nodes on one machine, set RANKS_PER_NODE.
"""

import os
import sys

import numpy as np
from mpi4py import MPI

import gridfast


def make_ocean():
    lat, lon = np.meshgrid(np.linspace(-1, 1, 90), np.arange(180) * np.pi / 90, indexing="ij")
    height = np.sin(2 * lon + 3 * lat) * np.cos(4 * lat) + 0.4 * np.sin(5 * lon)
    sea = (height < 0.5) & (abs(lat) < 0.9)
    return sea, np.where(sea, np.maximum(np.cos(3 * lon) * np.cos(6 * lat), 0), np.nan)


def by_node(world):
    """A communicator in which each node's ranks are consecutive, and how many each node has."""
    node = world.Split_type(MPI.COMM_TYPE_SHARED).bcast(world.rank)
    if "RANKS_PER_NODE" in os.environ:
        node = world.rank // int(os.environ["RANKS_PER_NODE"])
    return world.Split(0, node), np.unique(world.allgather(node), return_counts=True)[1]


def decompose(sea, ranks_per_node):
    """Nodes first, so that few ghosts cross the network, and then the ranks within each."""
    space = gridfast.Space.grid(sea, wrap=True, bridges="auto")
    nodes = gridfast.partition(sea, ranks_per_node, space=space, tolerance=0.001)
    return gridfast.partition(sea, ranks_per_node.sum(), space=space, within=nodes)


def subdomains(labels, dye):
    """What each rank keeps: its own cells and then its ghosts, numbered from 0."""
    # Each cell's four neighbours, with itself in place of land, so that nothing flows ashore.
    index = np.arange(labels.size).reshape(labels.shape)
    beside = np.array([np.roll(index, step, axis).ravel() for axis in (0, 1) for step in (1, -1)])
    beside = np.where(labels.ravel()[beside] > 0, beside, index.ravel())
    halos = gridfast.halos(labels, wrap=True)
    for me in range(1, labels.max() + 1):
        own = np.flatnonzero(labels == me)
        sent = {to - 1: cells for (by, to), cells in halos.items() if by == me}
        ghosts = {by - 1: cells for (by, to), cells in halos.items() if to == me}
        kept = np.concatenate([own, *ghosts.values()])
        local = np.full(labels.size, len(kept))  # a cell that the halos lack is out of range
        local[kept] = np.arange(len(kept))
        sends, receives = (
            {rank: local[at] for rank, at in each.items()} for each in (sent, ghosts)
        )
        yield dye.ravel()[kept], local[beside[:, own]], sends, receives


def diffuse(comm, labels, dye, steps=40):
    """`labels`, `dye` and the result matter only on the first rank."""
    field, beside, sends, receives = comm.scatter(None if comm.rank else subdomains(labels, dye))
    own = field[: beside.shape[1]]
    for _ in range(steps):
        requests = [comm.isend(field[cells], rank) for rank, cells in sends.items()]
        for rank, cells in receives.items():
            field[cells] = comm.recv(source=rank)
        MPI.Request.waitall(requests)
        own += 0.2 * sum(field[cells] - own for cells in beside)
    if (parts := comm.gather(own)) is None:
        return None
    whole = dye.copy()
    for label, values in enumerate(parts, 1):
        whole[labels == label] = values
    return whole


comm, ranks_per_node = by_node(MPI.COMM_WORLD)
cuts, dye = dict.fromkeys(["partition", "box_cut"]), None
if comm.rank == 0:
    sea, dye = make_ocean()
    cuts["partition"] = decompose(sea, ranks_per_node)
    cuts["box_cut"] = gridfast.box_cut(sea, comm.size, mask=sea).grid()
fields = {name: diffuse(comm, labels, dye) for name, labels in cuts.items()}

if comm.rank == 0:
    print("ranks on each node:", *ranks_per_node)
    serial = diffuse(MPI.COMM_SELF, sea.astype(int), dye)
    for name, field in fields.items():
        print(f"{name}: same as serial: {np.array_equal(field[sea], serial[sea])}")
        print(f"{name}: ghosts on each rank:", *gridfast.measure(cuts[name], wrap=True).ghosts)
    if len(sys.argv) > 1:
        from matplotlib.figure import Figure

        *axes, last = Figure((10, 2.1), layout="constrained").subplots(1, 3)
        for ax, name in zip(axes, cuts, strict=True):
            gridfast.plot(cuts[name], ax).set_title(name)
        last.imshow(serial).axes.set_title("the dye after 40 steps")
        last.figure.savefig(sys.argv[1])

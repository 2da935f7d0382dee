"""Diffuses a dye through a periodic ocean: mpiexec -n 4 python mpi_diffusion.py [PICTURE]."""

import sys

import numpy as np
from mpi4py import MPI

import gridfast

world = MPI.COMM_WORLD
lat, lon = np.meshgrid(np.linspace(-1, 1, 90), np.arange(180) * np.pi / 90, indexing="ij")
sea = (np.sin(2 * lon + 3 * lat) * np.cos(4 * lat) + 0.4 * np.sin(5 * lon) < 0.5) & (abs(lat) < 0.9)
dye = np.where(sea, np.maximum(np.cos(3 * lon) * np.cos(6 * lat), 0), np.nan).ravel()
# Each cell's four neighbours, with itself in place of land, so that nothing flows ashore.
index = np.arange(sea.size).reshape(sea.shape)
beside = np.array([np.roll(index, step, axis).ravel() for axis in (0, 1) for step in (1, -1)])
beside = np.where(sea.ravel()[beside], beside, index.ravel())


def diffuse(labels, comm, steps=40):
    me, halos = comm.rank + 1, gridfast.halos(labels, wrap=True)
    mine = np.flatnonzero(labels == me)
    field = np.where(labels.ravel() == me, dye, np.nan)  # a cell that the halos lack would spread
    for _ in range(steps):
        sends = [comm.isend(field[cells], to - 1) for (by, to), cells in halos.items() if by == me]
        for (by, to), cells in halos.items():
            if to == me:
                field[cells] = comm.recv(source=by - 1)
        MPI.Request.waitall(sends)
        field[mine] += 0.2 * sum(field[cells[mine]] - field[mine] for cells in beside)
    for cells, values in comm.allgather((mine, field[mine])):
        field[cells] = values
    return field.reshape(sea.shape)


# Every rank gets the same labels from the same input, so none need be sent.
cuts = {
    "partition": gridfast.partition(sea, world.size, mask=sea, wrap=True, bridges="auto"),
    "box_cut": gridfast.box_cut(sea, world.size, mask=sea).grid(),
}
fields = {name: diffuse(labels, world) for name, labels in cuts.items()}
if world.rank == 0:
    serial = diffuse(sea.astype(int), MPI.COMM_SELF)
    for name, field in fields.items():
        print(f"{name}: same as serial: {np.array_equal(field[sea], serial[sea])}")
    if len(sys.argv) > 1:
        from matplotlib.figure import Figure

        *axes, last = Figure((10, 2.1), layout="constrained").subplots(1, 3)
        for ax, name in zip(axes, cuts, strict=True):
            gridfast.plot(cuts[name], ax).set_title(name)
        last.imshow(serial).axes.set_title("the dye after 40 steps")
        last.figure.savefig(sys.argv[1])

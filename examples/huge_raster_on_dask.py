"""Divides a raster that is too large for one call, on a Dask cluster.

Sums of blocks are cut into districts, and a worker then cuts each district at full resolution. A
task holds one tile or the box round one district, and the client only the sums. Districts go by
weight, so empty land makes large boxes: if one is too large for a worker, ask for more districts.

Each of the two cuts may miss by 0.5%, so a part is within 1.005^2 - 1, or 1.0025%, of the mean.
That takes many blocks to a district and many cells to a part, and the script fails if it is missed.

Every part is connected. There is no mask, so give the sea a weight of 0, and parts will cross it.
With a mask, a block could hold two shores, and its district could then be in pieces.

A worker writes each district to district-N.npz, in a folder that all machines must see. `labels` is
the district's box, with 0 outside the district, and `corner` is the box's first row and column.
"""

import argparse
from pathlib import Path

import numpy as np
from dask.distributed import Client
from scipy import ndimage

import gridfast

BLOCK = 16  # cells along the side of a block
TILE = 64 * BLOCK
TOLERANCE = 0.005  # of each cut
LOCAL = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}


def read(rows, cols):
    """Made-up people, for two slices. A window of a GeoTIFF or Zarr file will do in its place."""
    y, x = np.ogrid[rows, cols]
    return (10 * (2 + np.sin(y / 170) * np.cos(x / 230) + np.sin((x + y) / 900)) ** 2).astype(int)


def block_sums(rows, cols):
    """The blocks along the raster's last row and column may be smaller."""
    tile = read(rows, cols)
    bands = np.add.reduceat(tile, range(0, tile.shape[0], BLOCK), axis=0, dtype=float)
    return np.add.reduceat(bands, range(0, tile.shape[1], BLOCK), axis=1)


def cut_district(box, blocks, parts, labels_before, path):
    """Writes the district's labels, and returns what its parts weigh."""
    people = read(*box)
    inside = blocks.repeat(BLOCK, 0).repeat(BLOCK, 1)[: people.shape[0], : people.shape[1]]
    labels = gridfast.partition(people, parts, mask=inside, tolerance=TOLERANCE, strict=True)
    loads = gridfast.measure(labels, people).weights
    labels[inside] += labels_before
    np.savez_compressed(path, labels=labels, corner=[side.start for side in box])
    return loads


def divide(client, shape, parts, districts, folder):
    """Writes labels from 1 to `parts`, and returns what each part weighs."""
    bands, strips = ([slice(at, min(at + TILE, n)) for at in range(0, n, TILE)] for n in shape)
    tiles = [[client.submit(block_sums, rows, cols) for cols in strips] for rows in bands]
    sums = np.block(client.gather(tiles))

    # A district's share of the weight is its number of parts, and its labels follow the last one's.
    labels_before = parts * np.arange(districts + 1) // districts
    counts = np.diff(labels_before)
    coarse = gridfast.partition(sums, counts, tolerance=TOLERANCE, strict=True)

    tasks = []
    for at, blocks in enumerate(ndimage.find_objects(coarse)):
        box = [
            slice(side.start * BLOCK, min(side.stop * BLOCK, cells))
            for side, cells in zip(blocks, shape, strict=True)
        ]
        district = box, coarse[blocks] == at + 1, counts[at], labels_before[at]
        tasks.append(client.submit(cut_district, *district, folder / f"district-{at + 1}.npz"))
    return np.concatenate(client.gather(tasks))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scheduler", nargs="?", help="its address; by default two local processes")
    parser.add_argument("--shape", type=int, nargs=2, default=(6000, 8000))
    parser.add_argument("--parts", type=int, default=1000)
    parser.add_argument("--districts", type=int, default=24)
    parser.add_argument("--folder", type=Path, default="districts", help="must not exist yet")
    args = parser.parse_args()
    if not 1 <= args.districts <= args.parts:
        parser.error("--districts must be from 1 to --parts")
    args.folder.mkdir()  # an earlier run's districts would pass for this one's

    # Given options in place of an address, a Client starts a LocalCluster and stops it again.
    with Client(args.scheduler) if args.scheduler else Client(**LOCAL) as client:
        loads = divide(client, args.shape, args.parts, args.districts, args.folder.resolve())
    miss = abs(loads / loads.mean() - 1).max()
    print(f"{len(loads):,} parts, each within {miss:.2%} of the mean")
    if miss > (1 + TOLERANCE) ** 2 - 1:
        raise SystemExit("the tolerance is missed; try smaller blocks, or fewer districts or parts")


if __name__ == "__main__":
    main()

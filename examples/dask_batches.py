"""Cuts a batch of grids on a Dask cluster: two local processes here, or any number of machines."""

import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

import gridfast


def cut_block(weights, parts, block_info=None):
    try:
        return gridfast.snake_cut(weights, parts)
    except gridfast.GridError as error:
        if error.item is None:
            raise
        # The error counts items within this block; the caller counts them in the whole batch.
        item = block_info[0]["array-location"][0][0] + error.item
        cause = str(error).partition(": ")[2]
        raise gridfast.GridError(f"batch item {item}: {cause}", item=item) from None


def cut_batch(weights, parts):
    """A block must hold whole grids, so only the batch axis stays chunked."""
    whole_grids = weights.rechunk({1: -1, 2: -1})
    return whole_grids.map_blocks(cut_block, parts, meta=np.empty((0, 0, 0), np.int32))


def main():
    weights = np.random.default_rng(0).integers(10, size=(1000, 16, 16), dtype=np.int32)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster):
        labels = cut_batch(da.from_array(weights, chunks=(250, 8, 16)), 4).compute()
        print("same as one call:", np.array_equal(labels, gridfast.snake_cut(weights, 4)))

        weights[777, 2, 3] = -1
        try:
            cut_batch(da.from_array(weights, chunks=(250, 16, 16)), 4).compute()
        except gridfast.GridError as error:
            print(f"item {error.item} was refused:", error)


if __name__ == "__main__":
    main()

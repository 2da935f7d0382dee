import numpy as np
import pytest

import gridfast

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")


def cut_in_blocks(weights):
    blocks = da.from_array(weights, chunks=(250, -1, -1))
    return blocks.map_blocks(gridfast.snake_cut, 4, meta=weights[:0]).compute()


def test_a_batch_and_its_error_come_back_from_a_worker():
    weights = np.random.default_rng(0).integers(10, size=(1000, 16, 16), dtype=np.int32)
    # Over TCP, arrays and errors are serialised as they are between machines.
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(n_workers=1, processes=False, **local):
        assert np.array_equal(cut_in_blocks(weights), gridfast.snake_cut(weights, 4))
        weights[777, 2, 3] = -1
        with pytest.raises(gridfast.GridError, match=r"item 27: .*cell \(2, 3\) is -1") as caught:
            cut_in_blocks(weights)
    assert caught.value.item == 27

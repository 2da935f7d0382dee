"""The batch axis, workers, callers' own threads, fork and Ctrl-C."""

import multiprocessing
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gridfast import GridError, assemble, fill_triangle, generate, snake_cut
from gridfast._core.workers import run_chunks
from gridfast._exact import kernels

JOBS = {
    fill_triangle: lambda seed: generate.diagonal(100, rng=seed),
    snake_cut: lambda seed: generate.weights((90, 110), rng=seed),
    assemble: lambda seed: generate.links((90, 110), rng=seed),
}


def batch_for(job):
    """Enough items for several chunks."""
    return np.stack([JOBS[job](seed) for seed in range(7)])[np.arange(200) % 7]


@pytest.mark.parametrize("job", JOBS)
def test_a_batch_equals_a_loop_for_any_workers(job, code_path):
    batch = batch_for(job)
    expected = np.stack([job(item) for item in batch])
    for workers in (1, 2, 5, -1):
        assert np.array_equal(job(batch, workers=workers), expected)
    assert np.array_equal(job(batch, out=np.zeros_like(expected), workers=2), expected)
    assert np.array_equal(job(batch[:1]), expected[:1])


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("first", [0, 77, 199])
def test_the_first_bad_item_is_named(job, first):
    batch = batch_for(job)
    batch[first:, 3] = -5
    for workers in (1, 4):
        with pytest.raises(GridError, match=f"^batch item {first}: ") as refusal:
            job(batch, workers=workers)
        assert refusal.value.item == first


def test_the_items_of_a_jigsaw_batch_share_one_shape():
    tables = [generate.links(shape, rng=0) for shape in [(2, 6), (2, 6), (3, 4)]]
    with pytest.raises(GridError, match=r"item 2: .* 3 x 4, but item 0 is 2 x 6"):
        assemble(tables)


def test_one_large_board_split_among_workers(code_path):
    diagonal = generate.diagonal(2600, rng=0)
    assert np.array_equal(fill_triangle(diagonal, workers=3), fill_triangle(diagonal))


@pytest.mark.parametrize("shape", [(901, 900), (4, 200_000), (200_000, 4)])
def test_one_large_jigsaw_split_among_workers(shape, code_path):
    links = generate.links(shape, rng=0)
    picture = assemble(links)
    assert np.array_equal(assemble(links, workers=3), picture)
    seam = -(-shape[0] // 3)
    for row, side in [(seam - 1, 1), (seam, 0), (seam - 1, 0), (seam - 2, 1), (seam, 3)]:
        broken = links.copy()
        broken[picture[row, 2] - 1, side] = picture[0, 0]
        with pytest.raises(GridError, match="link of piece"):
            assemble(broken, workers=3)


@pytest.mark.parametrize("workers", [0, -2])
def test_bad_workers(workers):
    with pytest.raises(GridError, match="-1 for every core"):
        snake_cut([[1, 1]], workers=workers)


def test_callers_own_threads():
    cases = [(job, batch_for(job)) for job in JOBS] * 3
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda case: case[0](case[1], workers=2), cases))
    assert all(
        np.array_equal(r, job(batch)) for r, (job, batch) in zip(results, cases, strict=True)
    )


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_a_child_forked_after_threads_were_used():
    batch = batch_for(snake_cut)
    expected = snake_cut(batch, workers=2)

    def in_child():
        assert np.array_equal(snake_cut(batch, workers=2), expected)

    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    with warnings.catch_warnings(action="ignore"):  # about other libraries' threads
        child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_a_batch_between_chunks(workers, monkeypatch):
    calls, kernel, interrupted = [], kernels.cut, threading.Event()

    def cut_and_interrupt(*arguments):
        calls.append(arguments[-2:])
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            signal.raise_signal(signal.SIGINT)
        interrupted.wait(60)
        return kernel(*arguments)

    monkeypatch.setattr(kernels, "cut", cut_and_interrupt)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            snake_cut(np.zeros((4000, 100, 100), bool), workers=workers)
    finally:
        signal.signal(signal.SIGINT, before)
    assert sum(last - first for first, last in calls) < 2000
    assert not [thread for thread in threading.enumerate() if thread.name == "gridfast"]


def test_work_goes_on_when_no_thread_can_start(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    done = []
    assert run_chunks(lambda first, last: done.append((first, last)), 5, 2, 4) is None
    assert done == [(0, 2), (2, 4), (4, 5)]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs an interval timer")
def test_ctrl_c_while_waiting_for_a_helper_still_waits_for_it():
    ended, has_begun = [], threading.Event()

    def task(first, last):
        if threading.current_thread() is threading.main_thread():
            has_begun.wait()
            signal.setitimer(signal.ITIMER_REAL, 0.05)
        else:
            has_begun.set()
            time.sleep(0.4)
            ended.append(first)

    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_chunks(task, 2, 1, workers=2)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert ended

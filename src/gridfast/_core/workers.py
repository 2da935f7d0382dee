"""Runs a kernel over a range in chunks: so that Ctrl-C gets through, and on several threads.

Threads live for one call. With no pool, there is nothing for a forked child to inherit and
nothing for callers' own threads to share.
"""

from __future__ import annotations

import os
from _thread import get_ident

from gridfast._core.errors import GridError
from gridfast._core.scalars import as_int

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    Failure = TypeVar("Failure")
    Item = TypeVar("Item")
    Result = TypeVar("Result")

CHUNK_CELLS = 1 << 19
"""Enough work to hide the cost of a call, and little enough to answer Ctrl-C at once."""

# For each running helper, what its call has raised so far.
_raised_by_helper: dict[int, list[BaseException]] = {}


def as_workers(workers: object) -> int:
    if type(workers) is int and workers > 0:
        return workers
    count = as_int(workers, "workers")
    if count == -1:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if count < 1:
        raise GridError(f"workers must be positive, or -1 for every core, not {count}")
    return count


def items_per_chunk(cells: int) -> int:
    return max(1, CHUNK_CELLS // cells)


def chunks(count: int, size: int = CHUNK_CELLS) -> list[slice]:
    """Slices of 0..count, for a NumPy call that would otherwise keep Ctrl-C waiting."""
    return [slice(first, first + size) for first in range(0, count, size)]


def map_chunks(task: Callable[[slice], Result], count: int, workers: int) -> list[Result]:
    """The results of `task` on each slice of 0..count."""
    if count <= CHUNK_CELLS:
        return [task(slice(None))]
    return map_tasks(task, chunks(count), workers)


def map_tasks(task: Callable[[Item], Result], items: list[Item], workers: int) -> list[Result]:
    """The results of `task` on each item, in their order."""
    results: dict[int, Result] = {}
    run_chunks(lambda at, _: results.update({at: task(items[at])}), len(items), 1, workers)
    return [results[at] for at in range(len(items))]


def stop_if_abandoned() -> None:
    """Only the main thread sees Ctrl-C, so a helper with a long task asks here now and then."""
    if _raised_by_helper.get(get_ident()):
        raise KeyboardInterrupt


def run_chunks(
    task: Callable[[int, int], Failure | None], count: int, step: int, workers: int
) -> Failure | None:
    """Call `task(first, last)` over 0..count in steps, and return the earliest failure.

    Chunks start in order and every started chunk finishes, so the earliest failure does not
    depend on the number of workers.
    """
    if count <= step:
        return task(0, count)
    import threading  # only here, for the commands' start-up time

    starts = iter(range(0, count, step))
    lock, finished = threading.Lock(), threading.Semaphore(0)
    failures: dict[int, Failure] = {}
    raised: list[BaseException] = []

    def work() -> None:
        try:
            while not (failures or raised):
                with lock:
                    first = next(starts, None)
                if first is None:
                    return
                failure = task(first, min(first + step, count))
                if failure is not None:
                    failures[first] = failure
        except BaseException as error:
            raised.append(error)

    def help() -> None:
        _raised_by_helper[get_ident()] = raised
        work()
        del _raised_by_helper[get_ident()]
        finished.release()

    helpers = []
    try:
        for _ in range(min(workers, -(-count // step)) - 1):
            helper = threading.Thread(target=help, name="gridfast")
            try:
                helper.start()
            except RuntimeError:  # no more threads to be had: the rest do the work
                break
            helpers.append(helper)
        work()
        for _ in helpers:  # not `join`: once interrupted, it may take a thread for ended
            finished.acquire()
    except BaseException as error:
        raised.append(error)
    for helper in helpers:
        helper.join()
    if raised:
        raise raised[0]
    return failures[min(failures)] if failures else None

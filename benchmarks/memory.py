"""Peak memory beyond the input, with the result included. Linux only."""

import ctypes
import multiprocessing
import re
from pathlib import Path

import numpy as np
from kernels import KERNELS, instance
from peers import PEERS
from timing import markdown_table

import gridfast


def status_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_of(call):
    """In a child, so that no call finds memory that an earlier one left behind."""
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()

    def in_child():
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before = status_bytes("VmRSS")
        kept = call()  # noqa: F841
        results.put(status_bytes("VmHWM") - before)

    child = context.Process(target=in_child)
    child.start()
    child.join()
    assert child.exitcode == 0
    return results.get()


def row(job, power):
    array, kernel = instance(job, 10**power), getattr(gridfast, KERNELS[job])
    answer = kernel(array)
    peaks = {"gridfast": peak_of(lambda: kernel(array))}
    for name, peer in PEERS[job].items():
        peer(array, answer)  # compiles it
        peaks[name] = peak_of(lambda peer=peer: peer(array, np.empty_like(answer)))
    sizes = [answer.nbytes, *map(peaks.get, ("gridfast", "C", "Numba", "NumPy", "SciPy"))]
    return [job, f"10^{power}", *("-" if size is None else f"{size / 2**20:.0f}" for size in sizes)]


def report():
    header = ["job", "cells", "the result", "gridfast", "C", "Numba", "NumPy", "SciPy"]
    return markdown_table(header, [row(job, power) for job in KERNELS for power in (6, 7)])

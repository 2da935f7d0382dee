"""Time the compiled kernels beside `gridfast.reference` on this machine."""

import platform
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from math import isqrt
from typing import TYPE_CHECKING, Any

import numpy as np

import gridfast
from gridfast import generate, reference
from gridfast._core.cpu import current_path
from gridfast._core.errors import GridError
from gridfast._core.machine import cpu_name
from gridfast._core.scalars import as_int
from gridfast._core.tables import tabulated
from gridfast._core.types import Grid
from gridfast._inspect.plot import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["BatchTiming", "Report", "Timing", "compare"]

_KERNELS = {"fill": "fill_triangle", "cut": "snake_cut", "assemble": "assemble"}
_MAKERS: dict[str, Callable[..., Grid]] = {
    "fill": generate.diagonal,
    "cut": generate.weights,
    "assemble": generate.links,
}
_BATCH, _BATCH_SIDE = 2000, 10
# A quicker call is timed in a loop of about this length, since one alone is mostly clock noise.
_SHORTEST_SAMPLE = 0.02


@dataclass(frozen=True)
class Timing:
    """Median seconds for one call, in pure Python and compiled."""

    job: str
    cells: int
    python_seconds: float
    compiled_seconds: float

    @property
    def speedup(self) -> float:
        return self.python_seconds / self.compiled_seconds

    @property
    def cells_per_second(self) -> float:
        """For the compiled kernel."""
        return self.cells / self.compiled_seconds


@dataclass(frozen=True)
class BatchTiming:
    """Instances a second, of `side` x `side` cells: in a Python loop, and compiled in one call."""

    job: str
    side: int
    instances: int
    python_per_second: float
    compiled_per_second: float

    @property
    def speedup(self) -> float:
        return self.compiled_per_second / self.python_per_second


@dataclass(frozen=True)
class Report:
    """Timings, and what they were measured on. Printing it gives a table."""

    timings: tuple[Timing, ...]
    repeats: int
    cpu: str
    code_path: str
    versions: dict[str, str]
    batches: tuple[BatchTiming, ...] = ()

    def __str__(self) -> str:
        header = ["job", "cells", "pure Python", "compiled", "speed-up", "cells/s"]
        rows = [
            [
                each.job,
                f"{each.cells:,}",
                _duration(each.python_seconds),
                _duration(each.compiled_seconds),
                _times(each.speedup),
                f"{each.cells_per_second / 1e6:,.1f} M",
            ]
            for each in self.timings
        ]
        batches = [
            [
                each.job,
                f"{each.instances:,} of {each.side} x {each.side}",
                f"{each.python_per_second:,.0f}",
                f"{each.compiled_per_second:,.0f}",
                _times(each.speedup),
            ]
            for each in self.batches
        ]
        per_second = ["instances a second", "batch", *header[2:5]]
        tables = [
            tabulated(*each, left=1) for each in ((header, rows), (per_second, batches)) if each[1]
        ]
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        return "\n\n".join(tables) + (
            f"\n\nBoth gave the same answers. Medians of {self.repeats}, on one thread.\n"
            f"{self.cpu}, {self.code_path} path; {versions}"
        )

    def as_dict(self) -> dict[str, Any]:
        """Everything in the report, ready for `json.dumps`."""
        timings = [
            asdict(each) | {"speedup": each.speedup, "cells_per_second": each.cells_per_second}
            for each in self.timings
        ]
        batches = [asdict(each) | {"speedup": each.speedup} for each in self.batches]
        return asdict(self) | {"timings": timings, "batches": batches}

    def figure(self) -> "Figure":
        """A bar chart of the timings. Needs the `plot` extra."""
        figure = new_figure(7, 1.4 + 0.6 * len(self.timings))
        ax = figure.subplots()
        places = np.arange(len(self.timings))
        python, compiled = np.transpose(
            [(t.python_seconds, t.compiled_seconds) for t in self.timings]
        )
        slow = ax.barh(places - 0.2, python, 0.38, color="#a8adb5", label="pure Python")
        fast = ax.barh(places + 0.2, compiled, 0.38, color="#2b7bc4", label="compiled")
        ax.bar_label(slow, [_duration(seconds) for seconds in python], padding=3)
        notes = [f"{_duration(t.compiled_seconds)}, {t.speedup:,.1f} x" for t in self.timings]
        ax.bar_label(fast, notes, padding=3)
        ax.set_yticks(places, [f"{each.job}\n{each.cells:,} cells" for each in self.timings])
        ax.set(xscale="log", xlabel="seconds for one call")
        ax.set_xlim(compiled.min() / 3, max(python.max(), compiled.max()) * 10)
        ax.set_title(f"{self.cpu}, {self.code_path} path", fontsize=10, parse_math=False)
        ax.invert_yaxis()
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
        return figure


def compare(
    jobs: str | Iterable[str] = ("fill", "cut", "assemble"),
    cells: int | Iterable[int] = 10**6,
    *,
    repeats: int = 3,
    seed: int = 0,
    progress: Callable[[str], object] | None = None,
) -> Report:
    """Run each job at each size both ways, confirm that the answers agree, and time them.

    The pure-Python kernels get lists and the compiled ones arrays, both made beforehand. Each side
    allocates its result and validates its input. Each job also runs on a batch of small instances.

    Parameters
    ----------
    jobs : str or iterable of str
        Any of "fill", "cut" and "assemble".
    cells : int or iterable of int
        Sizes, each rounded to a square grid, or for the fill to a triangle.
    repeats : int
        The samples behind each median.
    seed : int
        For the instances.
    progress : callable, optional
        Called with a few words before each step.

    Examples
    --------
    >>> compare("cut", 10_000, repeats=1).timings[0].cells
    10000
    """
    names = [jobs] if isinstance(jobs, str) else list(jobs)
    sizes = [
        as_int(n, "cells", least=1) for n in (cells if isinstance(cells, Iterable) else [cells])
    ]
    repeats, seed = as_int(repeats, "repeats", least=1), as_int(seed, "seed", least=0)
    if not names or not sizes or not set(names) <= set(_KERNELS):
        raise GridError(
            f"give at least one size, and jobs among {', '.join(_KERNELS)}: not {names}"
        )
    tell = progress or (lambda step: None)
    return Report(
        tuple(_time_job(job, size, repeats, seed, tell) for job in names for size in sizes),
        repeats,
        cpu_name(),
        current_path(),
        {
            "gridfast": gridfast.__version__,
            "Python": platform.python_version(),
            "NumPy": np.__version__,
        },
        tuple(_time_batch(job, repeats, seed, tell) for job in dict.fromkeys(names)),
    )


def _time_job(
    job: str, size: int, repeats: int, seed: int, tell: Callable[[str], object]
) -> Timing:
    tell(f"{job}: generating about {size:,} cells")
    array, cells = _instance(job, size, seed)
    python = getattr(reference, _KERNELS[job])
    return Timing(job, cells, *_race(job, f"{cells:,} cells", python, array, repeats, tell))


def _time_batch(job: str, repeats: int, seed: int, tell: Callable[[str], object]) -> BatchTiming:
    random, kernel = np.random.default_rng(seed), getattr(reference, _KERNELS[job])
    batch = np.stack([_MAKERS[job](_BATCH_SIDE, rng=random) for _ in range(_BATCH)])
    seconds = _race(job, "a batch", lambda items: [*map(kernel, items)], batch, repeats, tell)
    return BatchTiming(job, _BATCH_SIDE, _BATCH, *(_BATCH / each for each in seconds))


def _race(
    job: str,
    what: str,
    python: Callable[[Any], object],
    array: Grid,
    repeats: int,
    tell: Callable[[str], object],
) -> list[float]:
    """Median seconds in pure Python, and compiled."""
    lists, compiled = array.tolist(), getattr(gridfast, _KERNELS[job])
    tell(f"{job}, {what}: comparing the answers")
    if compiled(array).tolist() != python(lists):
        raise RuntimeError(f"{job}: pure Python and compiled disagree at {what}")
    samples = []
    for repeat in range(1, repeats + 1):
        tell(f"{job}, {what}: run {repeat} of {repeats}")
        samples.append((_seconds(python, lists), _seconds(compiled, array)))
    return [statistics.median(each) for each in zip(*samples, strict=True)]


def _instance(job: str, cells: int, seed: int) -> tuple[Grid, int]:
    if job == "fill":
        side = isqrt(2 * cells)
        return generate.diagonal(side, rng=seed), side * (side + 1) // 2
    side = max(2, isqrt(cells))
    return _MAKERS[job](side, rng=seed), side * side


def _seconds(kernel: Callable[[Any], object], argument: object) -> float:
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < _SHORTEST_SAMPLE or not calls:
        kernel(argument)
        calls += 1
    return elapsed / calls


def _times(speedup: float) -> str:
    return f"{speedup:,.{0 if speedup >= 10 else 1}f} x"


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    value = seconds * scale
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"

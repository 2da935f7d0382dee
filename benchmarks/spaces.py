"""Times partition on masks with islands, and on threads at 10^7 cells."""

import warnings
from functools import partial

import numpy as np
import region_inputs
import space_inputs as inputs
from memory import peak_of
from partition import TOLERANCE, judge
from scipy import ndimage
from timing import markdown_table, medians, milliseconds

import gridfast
from gridfast._core.types import Array, Grid, Mask

CHOICES = {"drop": {"islands": "drop"}, "auto": {"bridges": "auto"}, "split": {"islands": "split"}}
WITH_ISLANDS = {
    "Italy": lambda: inputs.country("IT"),
    "Indonesia": lambda: inputs.country("ID"),
    "ocean and lakes": lambda: (region_inputs.water(),) * 2,
    "archipelago": lambda: (inputs.archipelago(1500),) * 2,
    "large archipelago": lambda: (inputs.archipelago(3400, islet=1.2),) * 2,
}
LARGE = {
    "uniform": lambda: (np.ones((3163, 3163), np.int32), None),
    "gaussians": lambda: (region_inputs.gaussians(3163), None),
    "ocean": lambda: (region_inputs.ocean(8),) * 2,
}


def split_miss(labels: Grid, weights: Array, pieces: Grid) -> float:
    """The worst distance of a part from the mean of its piece's, over what is allowed."""
    inside = labels > 0
    loads = np.bincount(labels[inside], weights[inside])
    piece_of, part_of = np.divmod(
        np.unique(pieces[inside] * np.int64(2**31) + labels[inside]), 2**31
    )
    counts = np.bincount(piece_of)
    piece_weights = np.bincount(pieces[inside], weights[inside])
    heaviest = max(piece_weights[counts == 1].max(initial=0), weights[inside].max())
    shared = counts[piece_of] > 1
    piece_of, held = piece_of[shared], loads[part_of[shared]]
    means = np.bincount(piece_of, held)[piece_of] / counts[piece_of]
    return (abs(held - means) / np.maximum(TOLERANCE * means, heaviest)).max(initial=0)


def island_rows(name: str, weights: Array, mask: Mask) -> list[str]:
    pieces, count = ndimage.label(mask)
    kept = np.bincount(pieces[mask]).max() / mask.sum()
    rows = []
    for parts in 12, 200, 10_000:
        run = partial(gridfast.partition, weights, parts, mask=mask)
        calls = {choice: partial(run, **options) for choice, options in CHOICES.items()}
        times = medians(calls, rounds=3)
        assert judge(calls["auto"](), weights, parts, 0, bridges="auto").valid
        assert split_miss(calls["split"](), weights, pieces) <= 1
        rows.append(times)
    columns = [" / ".join(milliseconds(times[choice]) for times in rows) for choice in CHOICES]
    return [name, f"{count:,}", f"{kept:.0%}", *columns]


def large_rows(name: str, weights: Array, mask: Mask | None) -> list[list[str]]:
    rows = []
    for parts in 256, 10_000:
        run = partial(gridfast.partition, weights, parts, mask=mask)
        assert (run() == run(workers=2)).all()
        times = medians({"one": run, "two": partial(run, workers=2)}, rounds=7)
        gain, peak = times["one"] / times["two"], peak_of(run) / weights.size
        rows.append([name, f"{parts:,}", milliseconds(times["one"]), f"{gain:.2f}", f"{peak:.0f}"])
    return rows


def report() -> str:
    warnings.simplefilter("ignore", gridfast.BalanceWarning)
    large = [row for name, make in LARGE.items() for row in large_rows(name, *make())]
    islands = [island_rows(name, *make()) for name, make in WITH_ISLANDS.items()]
    choices = ['`"drop"`', '`bridges="auto"`', '`"split"`']
    return "\n\n".join(
        [
            markdown_table(["mask", "pieces", "in the largest", *choices], islands),
            markdown_table(
                ["10^7 cells", "parts", "ms", "gain from 2 workers", "bytes a cell"], large
            ),
        ]
    )

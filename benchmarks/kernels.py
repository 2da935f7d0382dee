"""The exact kernels beside every peer and the memory floor, on friendly and hostile inputs."""

from functools import cache, partial
from pathlib import Path

import numpy as np
from peers import PEERS
from timing import Target, markdown_table, medians, milliseconds, targets_table

import gridfast
from gridfast import generate, reference
from gridfast.bench import _KERNELS as KERNELS
from gridfast.bench import _instance

COLUMNS = ["gridfast", "no out=", "floor", "C", "Numba", "NumPy", "NumPy rows", "SciPy", "Python"]
RIVALS = COLUMNS[3:]
POWERS = range(2, 8)


def instance(job, cells):
    return _instance(job, cells, seed=1)[0]


def other_inputs(job):
    """All of 10^6 cells."""
    usual = instance(job, 10**6)
    yield "int64", usual.astype(np.int64)
    if job == "fill":
        yield "sorted", np.sort(usual)
        yield "reversed", np.sort(usual)[::-1].copy()
        return
    if job == "cut":
        yield "bool", usual.astype(bool)
    else:
        in_order = generate.links(1000, shuffle=False)
        yield "sorted ids", in_order
        yield "reversed ids", np.where(in_order == -1, -1, 10**6 + 1 - in_order)[::-1].copy()
    for shape in ((250_000, 4), (4, 250_000)):
        make = generate.weights if job == "cut" else generate.links
        yield "{:,} x {:,}".format(*shape), make(shape, rng=1)


def floor_of(job, array, answer, out):
    """The least memory traffic that the job could need."""
    if job == "fill":
        return partial(out.fill, 7)
    if job == "cut":
        return lambda: (array.max(), out.fill(1))
    order = answer.ravel().astype(np.intp) - 1
    return partial(array.take, order, axis=0, out=np.empty_like(array), mode="wrap")


def contest(job, array):
    """Median seconds for each contestant, once all have given the same answer."""
    kernel = getattr(gridfast, KERNELS[job])
    answer = kernel(array)
    out = np.empty_like(answer)
    calls = {"gridfast": partial(kernel, array, out=out)}
    calls |= {name: partial(peer, array, out) for name, peer in PEERS[job].items()}
    for name, call in calls.items():
        out.fill(-5)
        call()
        assert np.array_equal(out, answer), f"{name} disagrees on {job}"
    calls |= {"no out=": partial(kernel, array), "floor": floor_of(job, array, answer, out)}
    times = medians(calls, rounds=15)
    if answer.size < 3 * 10**6:  # 10^7 pieces as lists take gigabytes
        # Apart from the rest, whose caches its lists would disturb.
        python = partial(getattr(reference, KERNELS[job]), array.tolist())
        assert python() == answer.tolist(), f"Python disagrees on {job}"
        times |= medians({"Python": python}, rounds=3)
    return times


@cache
def results(job):
    by_size = {f"10^{power}": contest(job, instance(job, 10**power)) for power in POWERS}
    return by_size | {name: contest(job, array) for name, array in other_inputs(job)}


def table(job):
    columns = [name for name in COLUMNS if name in results(job)["10^2"]]
    rows = []
    for name, times in results(job).items():
        winners = [rival for rival in RIVALS if times.get(rival, np.inf) < times["gridfast"]]
        cells = [milliseconds(times.get(column)) for column in columns]
        rows.append([name, *cells, ", ".join(winners)])
    return markdown_table(["input", *columns, "faster than gridfast"], rows)


def targets():
    def over(job, one, other, size="10^6"):
        return results(job)[size][one] / results(job)[size][other]

    def over_usual(job, name):
        return results(job)[name]["gridfast"] / results(job)["10^6"]["gridfast"]

    goals = {
        "fill": (2.5, 1.25, 3, None),
        "cut": (1.5, 1.1, 3, None),
        "assemble": (1.25, None, 8, 15),
    }
    found = []
    for job, (floor, floor_aim, numba, numba_aim) in goals.items():
        over_floor = over(job, "gridfast", "floor")
        found += [
            Target(f"{job}: time over the floor", over_floor, at_most=floor, aim=floor_aim),
            Target(
                f"{job}: faster than Numba", over(job, "Numba", "gridfast"), numba, aim=numba_aim
            ),
            Target(
                f"{job}: time over the floor, 10^7 over 10^6",
                over(job, "gridfast", "floor", "10^7") / over_floor,
                at_most=1.5,
            ),
            Target(f"{job}: int64 over int32", over_usual(job, "int64"), at_most=3),
        ]
    return targets_table(
        *found,
        Target("assemble: faster than NumPy rows", over("assemble", "NumPy rows", "gridfast"), 2.5),
        Target("assemble: faster than the best NumPy", over("assemble", "NumPy", "gridfast"), 2.5),
        Target("cut: bool over int32", over_usual("cut", "bool"), at_most=1),
    )


def chart(path):
    from matplotlib.figure import Figure

    styles = {
        "gridfast": {"color": "#1466b8", "linewidth": 3, "zorder": 5},
        "floor": {"color": "black", "linestyle": ":"},
        "C": {"color": "#2a9d5c"},
        "Numba": {"color": "#e08a1e"},
        "NumPy": {"color": "#9b59b6"},
        "SciPy": {"color": "#d9534f"},
        "Python": {"color": "#8a8f98"},
    }
    figure = Figure((10, 3.6), dpi=100, layout="constrained")
    axes = figure.subplots(1, 3, sharey=True)
    for ax, job in zip(axes, KERNELS, strict=True):
        for name, style in styles.items():
            times = [results(job)[f"10^{power}"].get(name, np.nan) for power in POWERS]
            cells = 10.0 ** np.array(POWERS)
            ax.loglog(cells, times / cells * 1e9, label=name, **style)
        ax.set(title=KERNELS[job], xlabel="cells")
        ax.grid(alpha=0.25)
    axes[0].set_ylabel("nanoseconds a cell (lower is faster)")
    figure.legend(*axes[2].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path)


def report():
    chart(Path(__file__).parents[1] / "docs" / "images" / "performance.png")
    print(targets())
    return "\n\n".join(map(table, KERNELS))

"""The exact kernels beside every peer and the memory floor, on friendly and hostile inputs."""

from functools import cache, partial
from pathlib import Path

import numpy as np
from peers import NUMBA_NEW, PEERS
from timing import (
    Result,
    figure,
    figures_table,
    markdown_table,
    medians,
    milliseconds,
)

import gridfast
from gridfast import generate, reference
from gridfast.bench import _KERNELS as KERNELS
from gridfast.bench import _instance

RIVALS = ["C", "Numba", "NumPy", "NumPy rows", "SciPy", "Python"]
# These are far behind at 10^6 cells, and take seconds a call beyond that or on thin grids.
SLOW_RIVALS = RIVALS[3:]
POWERS = range(2, 8)
SIZES = [f"10^{power}" for power in POWERS]
THIN = {"4 wide": (250_000, 4), "4 high": (4, 250_000), "1 wide": (10**6, 1)}
# Either side of where ranking the long edge takes over from walking it.
OTHER_WIDTHS = [1, 2, 8, 16, 32, 80, 81, 128]


def instance(job, cells):
    return _instance(job, cells, seed=1)[0]


def other_inputs(job):
    """All of 10^6 cells."""
    usual = instance(job, 10**6)
    yield "int64", usual.astype(np.int64)
    if job == "fill":
        yield "in order", np.sort(usual)
        yield "reversed", np.sort(usual)[::-1].copy()
        return
    if job == "cut":
        yield "bool", usual.astype(bool)
    else:
        in_order = generate.links(1000, shuffle=False)
        yield "in order", in_order
        yield "reversed", np.where(in_order == -1, -1, 10**6 + 1 - in_order)[::-1].copy()
    for name, shape in THIN.items():
        yield name, (generate.weights if job == "cut" else generate.links)(shape, rng=1)


def floor_of(job, array, answer, out):
    """The least memory traffic that the job could need."""
    if job == "fill":
        return partial(out.fill, 7)
    if job == "cut":
        return lambda: (array.max(), out.fill(1))
    order = answer.ravel().astype(np.intp) - 1
    return partial(array.take, order, axis=0, out=np.empty_like(array), mode="wrap")


def contest(job, array, *, everyone):
    """Median seconds for each contestant, once all have given the same answer."""
    kernel = getattr(gridfast, KERNELS[job])
    answer = kernel(array)
    out = np.empty_like(answer)
    # A lambda for each, so that all pay the same for being called.
    calls = {"gridfast": lambda: kernel(array, out=out)}
    for name, peer in PEERS[job].items():
        if everyone or name not in SLOW_RIVALS:
            calls[name] = lambda peer=peer: peer(array, out)
    for name, call in calls.items():
        out.fill(-5)
        call()
        assert np.array_equal(out, answer), f"{name} disagrees on {job}"
    calls["floor"] = floor_of(job, array, answer, out)
    if not everyone:
        return medians(calls)
    numba_new = NUMBA_NEW[job]
    assert np.array_equal(numba_new(array), answer), f"Numba disagrees on {job}"
    calls |= {"no out=": lambda: kernel(array), "Numba, no out=": lambda: numba_new(array)}
    # Many short turns, since a microsecond's difference is less than the drift between long ones.
    times = medians(calls, rounds=61, burst=0.001) if answer.size < 10**5 else medians(calls)
    # Apart from the rest, whose caches its lists would disturb.
    python = partial(getattr(reference, KERNELS[job]), array.tolist())
    assert python() == answer.tolist(), f"Python disagrees on {job}"
    return times | medians({"Python": python}, rounds=3)


@cache
def results(job):
    by_size = {
        size: contest(job, instance(job, 10**power), everyone=power < 7)
        for size, power in zip(SIZES, POWERS, strict=True)
    }
    return by_size | {name: contest(job, each, everyone=False) for name, each in other_inputs(job)}


def full_table(job):
    columns = list(results(job)["10^2"])
    rows = [
        [name, *(milliseconds(times.get(column)) for column in columns)]
        for name, times in results(job).items()
    ]
    return markdown_table([f"{job}, ms", *columns], rows)


def peers_table():
    columns = ["gridfast", "floor", "C", "Numba", "NumPy", "SciPy", "Python"]
    rows = [
        [f"`{name}`", *(milliseconds(results(job)["10^6"].get(column)) for column in columns)]
        for job, name in KERNELS.items()
    ]
    return markdown_table(["ms at 10^6 cells", *columns], rows)


def against(ours, rival, theirs):
    """Two cells: microseconds, and the rival's time over that, in bold where the rival wins."""
    lead = f"{theirs / ours:.{1 if theirs > 2 * ours else 2}f} x {rival}"
    return [figure(ours * 1e6), lead if ours <= theirs else f"**{lead}**"]


def leads_table():
    def cells(job, name):
        if (times := results(job).get(name)) is None:
            return ["", ""]
        rival = min((each for each in RIVALS if each in times), key=times.get)
        return against(times["gridfast"], rival, times[rival])

    def allocating(job):
        times = results(job)["10^2"]
        return against(times["no out="], "Numba", times["Numba, no out="])

    names = [*SIZES, "int64", "bool", "in order", "reversed", *THIN]
    rows = [[name, *(cell for job in KERNELS for cell in cells(job, name))] for name in names]
    rows.insert(0, ["10^2, no `out=`", *(cell for job in KERNELS for cell in allocating(job))])
    titles = [title for name in KERNELS.values() for title in (f"`{name}`, µs", "lead")]
    return markdown_table(["input", *titles], rows)


def worst_shape():
    """The jigsaw of about 10^6 pieces that takes longest, and its time over the square's."""
    thin = [(10**6 // width, width) for width in OTHER_WIDTHS]
    shapes = [*THIN.values(), *thin, *(shape[::-1] for shape in thin)]

    def call(shape):
        links, out = generate.links(shape, rng=1), np.empty(shape, np.int32)
        return partial(gridfast.assemble, links, out=out)

    square, ratios = call((1000, 1000)), {}
    for shape in dict.fromkeys(shapes):
        times = medians({"thin": call(shape), "square": square}, rounds=5)
        ratios[shape] = times["thin"] / times["square"]
    shape = max(ratios, key=ratios.get)
    what = "assemble: the worst shape, {} x {}, over the square".format(*shape)
    return Result(what, ratios[shape])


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
    picture = Figure((10, 3.6), dpi=100, layout="constrained")
    axes = picture.subplots(1, 3, sharey=True)
    for ax, job in zip(axes, KERNELS, strict=True):
        for name, style in styles.items():
            times = [results(job)[f"10^{power}"].get(name, np.nan) for power in POWERS]
            cells = 10.0 ** np.array(POWERS)
            ax.loglog(cells, times / cells * 1e9, label=name, **style)
        ax.set(title=KERNELS[job], xlabel="cells")
        ax.grid(alpha=0.25)
    axes[0].set_ylabel("nanoseconds a cell (lower is faster)")
    picture.legend(*axes[2].get_legend_handles_labels(), loc="outside right center", frameon=False)
    picture.savefig(path)


def report():
    for job in KERNELS:
        print(full_table(job), end="\n\n", flush=True)
    chart(Path(__file__).parents[1] / "docs" / "images" / "performance.png")
    return f"{peers_table()}\n\n{leads_table()}\n\n{figures_table(worst_shape())}"

"""Draws cases on one sheet."""

import math
from pathlib import Path

import numpy as np
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure

from . import figures
from .cases import Case
from .report import Row
from .runner import Outcome

# The first of these that a family has says which of its cases is the worst.
_TELLING = (
    *("walk_over_least", "seeds_lost", "halo_over_no_fold", "boundary_over_fresh"),
    *("walk", "spread", "boundary"),
)
_CAPTION = "balance", "boundary", "tendrils", "brickwork", "walk", "moved"


def badness(row: Row) -> tuple[float, ...]:
    """Faults come first. Then comes the loss to the other build, or else what the eye would see."""
    found = row.ours.figures
    if row.theirs is not None:
        ratios = [row.ratio(name) or 0 for name in ("boundary", "walk", "moved")]
        return bool(row.ours.fault), row.theirs.solved and not row.ours.solved, max(ratios)
    lost_its_style = "spread" in found and found["brickwork"] > 0.55
    telling = next((found[name] for name in _TELLING if name in found), 0)
    tendrils = found.get("tendrils", 0)
    return bool(row.ours.fault), not row.ours.solved, lost_its_style, tendrils, telling


def _colours(labels: np.ndarray) -> np.ndarray:
    steps = np.arange(max(labels.max(), 0) + 1)[:, None] * [0.618034, 0.414214, 0.732051] % 1
    palette = hsv_to_rgb(steps * [1, 0.45, 0.25] + [0, 0.3, 0.75])
    palette[0] = 1
    return palette[labels.clip(0)]


def _draw(axes, case: Case, labels: np.ndarray) -> None:
    """Cells that have moved are darker, and those left over are grey. A volume shows one layer."""
    image, mask = _colours(labels), case.mask
    if case.call.job == "rebalance" and case.series is None:
        image[labels != case.get("labels")] *= 0.6
    image[mask & (labels == 0)] = 0.85
    if case.points is not None:
        axes.scatter(*case.points.T, s=2, c=image[mask], linewidths=0)
        return
    if labels.ndim == 3:
        layer = mask.sum(axis=(1, 2)).argmax()
        image, labels = image[layer], labels[layer]
    if np.count_nonzero(mask) > 400 * len(case.shares) and min(labels.shape) > 150:
        image.reshape(-1, 3)[figures.cut_pairs(labels)[0]] *= 0.55
    axes.imshow(image, interpolation="antialiased")
    seeds, bridges = case.get("seeds"), case.get("bridges")
    if mask.ndim == 2 and seeds is not None and len(seeds) <= 500:
        axes.scatter(*seeds.T[::-1], s=5, c="black", linewidths=0)
    if bridges is not None and not case.get("wrap"):
        axes.plot(bridges[..., 1].T, bridges[..., 0].T, color="black", linewidth=0.3, alpha=0.25)


def _caption(name: str, case: Case, outcome: Outcome) -> str:
    found = outcome.figures
    shown = [f"{each} {round(found[each], 2):g}" for each in _CAPTION if found.get(each)]
    said = outcome.fault[:60] or f"{', '.join(shown[:3])}\n{', '.join(shown[3:])}"
    return f"{name}\n{case.ground}, {len(case.shares):,} regions\n{said}"


def save(path: Path, cases: list[tuple[Case, Row]]) -> None:
    """With two builds, the other's labels are to the right of this one's."""
    panels = [
        (row.name + suffix, case, outcome)
        for case, row in cases
        for suffix, outcome in (("", row.ours), (", the other build", row.theirs))
        if outcome is not None
    ]
    columns = min(len(panels), 2 * math.ceil(math.sqrt(len(panels)) / 2))
    rows, inches = math.ceil(len(panels) / columns), 8 if len(panels) <= 2 else 4
    figure = Figure((inches * columns, inches * rows), dpi=120, layout="constrained")
    for place, (name, case, outcome) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_axis_off()
        axes.set_title(_caption(name, case, outcome), fontsize=9)
        if outcome.labels is not None and outcome.labels.shape == case.mask.shape:
            _draw(axes, case, outcome.labels)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)

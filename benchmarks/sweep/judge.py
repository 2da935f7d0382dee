"""Checks a reply against the promises of its job, and works out its figures."""

from functools import cached_property
from pathlib import Path

import numpy as np

from . import cache, figures, walks
from .builds import Reply
from .cases import Case

# Figures that were kept are stale once the code behind them has changed.
VERSION = cache.digest(
    [
        Path(__file__).with_name(f"{name}.py").read_text("utf-8")
        for name in ("judge", "figures", "walks", "runner", "cases")
    ]
)
_ROUNDING = 1e-9


class Judge:
    def __init__(self, case: Case) -> None:
        self.case, self.mask, self.links = case, case.mask, case.links
        self.count, self.seeds = len(case.shares), case.get("seeds")
        self.weights = case.get("weights", self.mask) * self.mask.astype(float)
        self.total = self.weights.sum() if case.get("sizes") is None else case.get("sizes").sum()
        self.targets = case.shares / case.shares.sum() * self.total
        if case.get("weights") is None:
            self.allowed = 0 if case.get("sizes") is not None else 1
        else:
            self.allowed = np.maximum(
                case.get("tolerance", 0.01) * self.targets, self.weights.max()
            )

    @cached_property
    def has_islets(self) -> bool:
        if self.case.call.job == "rebalance" and not self.mask.all():
            return figures.broken_regions(self.mask.view(np.uint8), self.links) > 0
        return self.case.get("islands") is not None

    def _loads(self, labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels.ravel(), self.weights.ravel(), self.count + 1)[1:]

    def _beyond(self, labels: np.ndarray) -> float:
        """The most that a region misses by, beyond what is allowed, as a share of its target."""
        beyond = ((abs(self._loads(labels) - self.targets) - self.allowed) / self.targets).max()
        return float(beyond) if beyond > _ROUNDING else 0.0

    def _seeds_lost(self, labels: np.ndarray) -> int:
        return int(np.count_nonzero(labels[tuple(self.seeds.T)] != np.arange(1, self.count + 1)))

    def fault(self, reply: Reply) -> str:
        """The first promise that is broken, if any is."""
        labels, has_sizes = reply.result, self.case.get("sizes") is not None
        if reply.fault:
            return reply.fault
        if labels.shape != self.mask.shape or labels.dtype != np.int32:
            return f"the result is {labels.dtype} of shape {labels.shape}"
        if labels.min() < 0 or labels.max() > self.count:
            return "a label is out of range"
        if labels[~self.mask].any():
            return "a cell outside has a label"
        if not has_sizes and not labels[self.mask].all():
            return "a cell inside has no label"
        if not np.bincount(labels.ravel(), minlength=self.count + 1)[1:].all():
            return "a region is empty"
        if broken := figures.broken_regions(labels, self.links, islets=self.has_islets):
            return f"regions in pieces: {broken}"
        if (self.case.call.job == "grow" or "seeds" in reply.taken) and self._seeds_lost(labels):
            return "a region lacks its seed"
        if has_sizes and (self._loads(labels) > (self.targets + self.allowed) + 1e-6).any():
            return "a region is above its size"
        if not reply.warning and not self.has_islets and self._beyond(labels):
            return "the balance is missed without a warning"
        return ""

    def is_solved(self, reply: Reply) -> bool:
        return not reply.warning and not self._beyond(reply.result)

    def figures(self, reply: Reply, rival: Reply | None) -> dict[str, float]:
        """Of a valid reply."""
        labels, case = reply.result, self.case
        cells, ndim = np.count_nonzero(self.mask), labels.ndim
        # What the faces of as many equal squares or cubes would come to.
        faces = ndim * self.count * (cells / self.count) ** (1 - 1 / ndim)
        found = {
            "balance": 100 * self._beyond(labels),
            "deviation": 100 * abs(self._loads(labels) / self.targets - 1).mean(),
            "boundary": figures.boundary(labels, self.links) / faces,
        }
        if ndim == 2 and case.points is None:
            found |= {"tendrils": figures.tendrils(labels), "brickwork": figures.brickwork(labels)}
        if case.call.job == "grow":
            walk = self._walk(labels)
            found["walk"] = walk / self._nearest_walk()
        if case.call.job == "rebalance":
            found["moved"] = 100 * figures.moved(case.get("labels"), labels, self.weights)

        def over_rival(figure, links: figures.Links = self.links) -> float:
            return figure(labels, self.links) / figure(rival.result, links)

        extras = {
            "spread": lambda: figures.spread(labels),
            "walk_over_least": lambda: walk / self._least_walk(),
            "seeds_lost": lambda: self._seeds_lost(labels),
            "detour_over_before": lambda: self._detour_over_before(labels),
            "boundary_over_fresh": lambda: over_rival(figures.boundary),
            "halo_over_fresh": lambda: over_rival(figures.worst_halo),
            "halo_over_withheld": lambda: over_rival(figures.worst_halo),
            "halo_over_no_fold": lambda: over_rival(figures.worst_halo, figures.Links(wrap=True)),
            "time_over_fresh": lambda: reply.seconds / rival.seconds,
        }
        found |= {name: extras[name]() for name in case.extras}
        found["time"] = 1e9 * reply.seconds / cells
        return {name: float(value) for name, value in found.items() if value is not None}

    def _walk(self, labels: np.ndarray) -> float:
        found = walks.distances(labels, self.seeds, self.links, self.case.get("cost"))
        return float(np.average(found, weights=self.weights[labels > 0]))

    def _free_walks(self, *, each: bool) -> np.ndarray:
        return walks.distances(self.mask, self.seeds, self.links, self.case.get("cost"), each=each)

    def _kept(self, name: str, make) -> float:
        return cache.kept("bounds", (VERSION, name, self.case.call), make)

    def _nearest_walk(self) -> float:
        weights = self.weights[self.mask]
        return self._kept(
            "nearest", lambda: walks.nearest_walk(self._free_walks(each=False), weights, self.total)
        )

    def _least_walk(self) -> float:
        given = self.weights[self.mask], self.targets / self.total, self.case.get("tolerance")
        return self._kept("least", lambda: walks.least_walk(self._free_walks(each=True), *given))

    def _detour_over_before(self, labels: np.ndarray) -> float | None:
        """A detour is the walk over the least for regions of the same loads."""
        if self._seeds_lost(labels):
            return None
        free, weights = self._free_walks(each=True), self.weights[self.mask]

        def detour(grid: np.ndarray) -> float:
            return self._walk(grid) / walks.least_walk(
                free, weights, self._loads(grid) / self.total
            )

        return detour(labels) / self._kept("before", lambda: detour(self.case.get("labels")))

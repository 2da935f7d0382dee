from typing import Self, final

from gridfast._core.types import Array, Index

def weight_range(values: Array, inside: Array) -> tuple[int, int]: ...
def whole_weights(
    values: Array,
    inside: Array,
    is_float: bool,
    scale: float,
    rescale: float,
    heaviest: int,
    whole: Array,
) -> int: ...
def adopt_labels(
    given: Array, inside: Array, narrows: bool, labels: Array
) -> tuple[int, int, int]: ...

@final
class Engine:
    def __new__(
        cls,
        inside: Array,
        shape: Index,
        wrap: tuple[bool, ...],
        bridges: Array | None,
        workers: int,
        checked: bool,
    ) -> Self: ...
    def components(self, labels: Array) -> bytes | None: ...
    def bridges(self, components: Array, sizes: Array) -> bytes: ...
    def anchors(self, islets: Array, components: Array, distances: Array, ends: Array) -> None: ...
    def spread_anchors(self, capacity: int, weights: Array, ends: Array) -> None: ...
    def partition(
        self,
        weights: Array | None,
        groups: Array,
        targets: Array,
        slacks: Array,
        low: Array,
        high: Array,
        seed: int,
        first_sweep: int,
        diffuses: bool,
        insists: bool,
        is_uneven: bool,
        labels: Array,
        loads: Array,
    ) -> int: ...
    def grow(
        self,
        weights: Array | None,
        cost: Array | None,
        demands: Array,
        noise: Array | None,
        shifts: Array | None,
        total: int,
        shift: int,
        is_open: bool,
        trims: bool,
        first_trial: int,
        seed: int,
        labels: Array,
        loads: Array,
    ) -> int: ...
    def round(
        self,
        weights: Array | None,
        low: Array,
        high: Array,
        noise: Array | None,
        shifts: Array | None,
        levels: int,
        labels: Array,
        loads: Array,
    ) -> int: ...
    def mend(self, weights: Array | None, regions: int, inside: int, labels: Array) -> None: ...
    def rebalance(
        self,
        weights: Array | None,
        home: Array,
        targets: Array,
        allowed: Array,
        low: Array,
        high: Array,
        inside: int,
        seed: int,
        recuts: bool,
        labels: Array,
        loads: Array,
        partners: Array,
    ) -> float: ...
    def partner_borders(
        self, partners: Array, inside: int, labels: Array, lengths: Array
    ) -> None: ...

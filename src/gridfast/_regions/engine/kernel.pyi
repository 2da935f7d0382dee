from gridfast._core.types import Array, Index

class Engine:
    def __init__(
        self, inside: Array, shape: Index, wrap: tuple[bool, ...], bridges: Array, checked: bool
    ) -> None: ...
    def partition(
        self,
        weights: Array | None,
        targets: Array,
        slacks: Array,
        low: Array,
        high: Array,
        seed: int,
        first_sweep: int,
        diffuses: bool,
        labels: Array,
        loads: Array,
    ) -> int: ...
    def grow(
        self,
        seeds: Array,
        noise: Array,
        seed: int,
        contrary: bool,
        clearance: int,
        labels: Array,
        sizes: Array,
    ) -> int: ...

from gridfast._core.types import Array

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

"""The door for several weights: a mapping of names to arrays, or a data frame's columns."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import frames
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Mask
from gridfast._space.places import aligned
from gridfast._space.rasters import admit_weights
from gridfast._space.space import Space

Weights: TypeAlias = ArrayLike | Mapping[Any, ArrayLike]


def named_weights(weights: Any, space: Any) -> dict[Any, Any] | None:
    """None for one weight. Only where cells have one axis is a frame not a raster."""
    named = dict(weights) if isinstance(weights, Mapping) else None
    if named is None and isinstance(space, Space) and len(space.shape) == 1:
        named = frames.all_columns(weights, "weights")
    if named is not None and not named:
        raise GridError("weights is empty; give a name and an array for each", argument="weights")
    if named and None in named:
        raise TypeError("weights has None for a name")
    return named


def refuse_several(weights: Any, space: Any, job: str) -> None:
    if named_weights(weights, space) is not None:
        raise TypeError(
            f"{job} takes one weight, as an array; only partition and measure take several"
        )


def argument_for(name: Any) -> str:
    return f"weights[{name!r}]"


def naming(name: Any) -> AbstractContextManager[None]:
    """Say in any error which weight it is about, unless the name is None."""
    return nullcontext() if name is None else _about(argument_for(name))


@contextmanager
def _about(argument: str) -> Iterator[None]:
    try:
        yield
    except (GridError, TypeError) as error:
        rest = str(error).removeprefix("weights")
        error.args = (argument + (f": {rest}" if rest == str(error) else rest),)
        if isinstance(error, GridError) and error.argument == "weights":
            error.argument = argument
        raise


def admit_named(
    named: dict[Any, Any], mask: ArrayLike | None, cells: Mask | None
) -> tuple[dict[Any, Array], Mask]:
    """As `admit_weights`. A cell that is NaN or masked in any of them is outside.

    The name None stands for a plain array.
    """
    first_name, first = next(iter(named.items()))
    if first_name is None:
        array, inside = admit_weights(first, mask, cells)
        return {None: array}, inside
    arrays, masks = {}, list[Mask]()
    for name, given in named.items():
        with naming(name):
            given = aligned(given, "weights", first, argument_for(first_name))
            arrays[name], inside = admit_weights(given, None, cells)
            if masks and inside.shape != masks[0].shape:
                raise GridError(
                    f"weights has the shape {inside.shape}, but {argument_for(first_name)} has "
                    f"the shape {masks[0].shape}",
                    argument="weights",
                )
        masks.append(inside)
    if mask is not None:
        masks.append(admit_weights(first, mask, cells)[1])
    if not (inside := np.logical_and.reduce(masks)).any():
        raise GridError("every cell is masked out, or NaN in some weight", argument="weights")
    return arrays, inside

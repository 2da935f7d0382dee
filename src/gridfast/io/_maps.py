"""Writes a grid in a format that has coordinates."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from gridfast._core.arrays import Form, integers
from gridfast._core.errors import GridError, by
from gridfast._core.extras import require_extra
from gridfast._core.types import Buffer, Index
from gridfast.io import _features
from gridfast.io._folder import write_by_name
from gridfast.io._formats import LAYERS, RASTERS, module_for
from gridfast.io._georeference import TAKEN_AS_DEGREES, Georeference


def check_fit(format: str, shape: Index, where: Georeference) -> None:
    """Refuse what the format cannot hold. The commands call this before they work."""
    if len(shape) == 3 and shape[0] > 1 and format != "nc":
        raise GridError(f"a volume of {by(shape)} needs .npy or .nc")
    if format in LAYERS:
        require_extra(f"writing .{format}", "geo", "rasterio shapely")
        from gridfast.io._outlines import plane_for

        plane_for(format, where)
    elif format != "nc" and (where.is_placed or where.doubt):
        where.regular(RASTERS[format][0])


def save_map(
    target: Any, labels: Buffer, format: str, where: Georeference | None = None, **details: Any
) -> None:
    """0 is no data. `details` are what only a layer holds: see `_features.write`."""
    grid = integers(np.asarray(labels), Form("grid", volumes=True))
    where = where or Georeference.nowhere(grid.shape)
    check_fit(format, grid.shape, where)
    grid = grid if format == "nc" else grid.reshape(grid.shape[-2:])
    if format == "geojson" and not where.on_globe().crs:
        warnings.warn(TAKEN_AS_DEGREES, stacklevel=2)
    write = partial(_features.write, format=format, **details)
    write = write if format in LAYERS else module_for(format).write
    write_by_name(target, format, partial(write, grid=grid, where=where))

"""Writes a grid in a format that has coordinates, by way of a folder of its own."""

import errno
import os
import shutil
import tempfile
from typing import Any

import numpy as np

from gridfast._core.arrays import Form, integers
from gridfast._core.errors import GridError, by
from gridfast._core.types import Buffer, Index
from gridfast._space.named import Weights
from gridfast.io._formats import RASTERS, module_for
from gridfast.io._georeference import Georeference
from gridfast.io._raster import side_file
from gridfast.io._replace import is_replaceable, replace_file


def check_fit(format: str, shape: Index, where: Georeference | None) -> None:
    """Refuse what the format cannot hold. The commands call this before they work."""
    if len(shape) == 3 and shape[0] > 1 and format != "nc":
        raise GridError(f"a volume of {by(shape)} needs .npy or .nc")
    if format == "geojson":
        module_for(format).plane_of(where, shape)
    elif format != "nc" and where and where.centres:
        where.regular(RASTERS[format][0])


def save_map(
    target: Any,
    labels: Buffer,
    format: str,
    where: Georeference | None = None,
    weights: Weights | None = None,
) -> None:
    """0 is no data. GeoJSON gives each region's share of `weights`."""
    module = module_for(format)
    grid = integers(np.asarray(labels), Form("grid", volumes=True))
    check_fit(format, grid.shape, where)
    if format != "nc":
        grid = grid.reshape(grid.shape[-2:])
        where = where if where and (where.transform is not None or where.centres) else None
    path = os.fsdecode(target) if isinstance(target, str | os.PathLike) else ""
    try:
        final = os.path.realpath(path) if path and is_replaceable(path) else ""
        with tempfile.TemporaryDirectory(
            ".tmp", ".gridfast-", os.path.dirname(final) or None
        ) as folder:
            made = os.path.join(folder, f"grid.{format}")
            module.write(made, grid, where, weights)
            if final:
                _move(made, final, path, module.SIDE_FILES)
            else:
                with open(made, "rb") as file:
                    _pour(file, path or target)
    except (GridError, MemoryError, ImportError):
        raise
    except Exception as error:  # each library has errors of its own for a full disk
        number, words = getattr(error, "errno", None), getattr(error, "strerror", None)
        raise OSError(
            number or errno.EIO, words or f"it could not be written: {error}", path or None
        ) from error


def _move(made: str, final: str, path: str, sides: tuple[str, ...]) -> None:
    """The file and its side files, which stand beside the name given. Stale ones are removed."""
    replaces = os.path.exists(final)
    if replaces:
        shutil.copymode(final, made)
    moves = [(side_file(made, side), side_file(path, side)) for side in sides]
    for _, old in moves:
        if os.path.isdir(old):
            raise OSError(errno.EISDIR, f"its side file {old} is a folder")
    for new, old in moves:
        if os.path.exists(new):
            shutil.move(new, old)
        elif replaces and os.path.exists(old):
            os.remove(old)
    os.replace(made, final)


def _pour(file: Any, target: Any) -> None:
    if isinstance(target, str):
        replace_file(target, lambda stream: shutil.copyfileobj(file, stream))
    else:
        shutil.copyfileobj(file, target)

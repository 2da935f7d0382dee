"""NetCDF's variables. netCDF4 unpacks them and finds their no-data, and xarray writes them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import netCDF4
import numpy as np
import xarray

from gridfast._core.no_data import equal_to
from gridfast._core.types import Array, Index, Mask
from gridfast._space.places import kind_of
from gridfast.io import _cf
from gridfast.io._document import Document
from gridfast.io._georeference import Georeference
from gridfast.io._library import choose, private_copy
from gridfast.io._raster import Raster, check_size

_MARKS = {"_FillValue", "missing_value", "valid_range", "valid_min", "valid_max"}
_PACKING = {"scale_factor", "add_offset", "_Unsigned"}


def read(document: Document, variable: str | None) -> Raster:
    with _opened(document) as (path, found):
        name = _chosen(document, found, variable)
        stored, sizes = found[name], _sizes(found[name])
        for dim, size in sizes.items():
            if size > 1 and kind_of(dim, _attrs(_named(stored, dim))) == "time":
                message = f"{name} has {size:,} steps of {dim}; save one, or their mean"
                raise document.error(None, message)
        if len(sizes) not in (2, 3):
            message = f"{name} has the dimensions {tuple(sizes)}; a raster needs two axes, or three"
            raise document.error(None, message)
        check_size(document, shape := tuple(sizes.values()))
        _check_whole(document, path, name)
        cells, missing = (each.reshape(shape) for each in _values(stored))
        return Raster(document, cells, missing, variable if _answers_to(name, variable) else name)


def describe(document: Document, chosen: str | Index | None) -> Georeference:
    """Of the variable named, or the first with that shape, or else those rows and columns."""
    with _opened(document) as (_, found):
        if isinstance(chosen, tuple):
            shapes = {name: tuple(_sizes(found[name]).values()) for name in _rasters(found)}
            fits = {name: (own == chosen, own[-2:] == chosen[-2:]) for name, own in shapes.items()}
            chosen = max(fits, key=fits.__getitem__, default=None)
        stored = found[_chosen(document, found, chosen)]
        sizes, attrs = _sizes(stored), _attrs(stored)
        check_size(document, tuple(sizes.values())[-2:])
        cells = np.broadcast_to(0, tuple(sizes.values()))
        array = xarray.DataArray(cells, _coordinates(stored, sizes), tuple(sizes))
        mapping = _named(stored, _cf.mapping_named(str(attrs.get("grid_mapping", "")), array))
        return _cf.georeference(array, None if mapping is None else _attrs(mapping))


def write(path: str, grid: Array, where: Georeference) -> None:
    dims, coordinates, mapping = where.netcdf or _cf.coordinates_for(where)
    if grid.shape != where.places.shape:  # the same rows and columns, in other layers
        dims = dims[-2:]
        coordinates = {name: c for name, c in coordinates.items() if set(c.dims) <= set(dims)}
    # As an attribute: given as an encoding, the fill value makes xarray copy the grid.
    attrs = {"long_name": "region", "_FillValue": np.int32(0)}
    labels = xarray.Variable(("layer", *dims)[-grid.ndim :], grid, attrs)
    dataset = xarray.Dataset({"labels": labels}, coordinates, {"Conventions": "CF-1.8"})
    if mapping is not None:
        dataset["crs"] = xarray.Variable((), np.int32(0), mapping)
        dataset["labels"].attrs["grid_mapping"] = "crs"
    whole = {name: {"_FillValue": None} for name, c in coordinates.items() if c.notnull().all()}
    dataset.to_netcdf(path, engine="netcdf4", encoding=whole)


@contextmanager
def _opened(document: Document) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each variable of numbers, by its path. netCDF4 warns of the attributes that it ignores."""
    with (
        private_copy(document) as path,
        warnings.catch_warnings(action="ignore"),
        netCDF4.Dataset(path) as root,
    ):
        groups, found = [root], {}
        for group in groups:
            groups += group.groups.values()
            for name, each in group.variables.items():
                if np.dtype(each.dtype).kind in "iuf":
                    found[f"{group.path}/{name}".lstrip("/")] = each
        yield path, found


def _attrs(variable: Any) -> dict[str, Any]:
    return {} if variable is None else dict(variable.__dict__)


def _sizes(variable: Any, kept: int = 2) -> dict[str, int]:
    """Of its axes, less the first of those of length 1 while it has more than `kept`."""
    sizes = dict(zip(variable.dimensions, variable.shape, strict=True))
    single = [dim for dim, size in sizes.items() if size == 1][: max(len(sizes) - kept, 0)]
    return {dim: size for dim, size in sizes.items() if dim not in single}


def _answers_to(path: str, name: str | None) -> bool:
    return name is not None and name.strip("/") in (path, path.rpartition("/")[2])


def _chosen(document: Document, found: dict[str, Any], wanted: str | None) -> str:
    named = [path for path in found if _answers_to(path, wanted)]
    wanted = named[0] if len(named) == 1 else (wanted or "").strip("/")
    return wanted if wanted in found else choose(document, _rasters(found), wanted, "variable")


def _rasters(found: dict[str, Any]) -> list[str]:
    """Not the coordinates of other variables, nor the bounds of those."""
    lists = (
        _attrs(each).get(key, "") for each in found.values() for key in ("bounds", "coordinates")
    )
    listed = {name.rpartition("/")[2] for names in lists for name in str(names).split()}
    return [
        path
        for path, each in found.items()
        if each.ndim >= 2
        and each.name not in listed
        and kind_of(each.name, _attrs(each)) not in ("lon", "lat")
    ]


def _visible(variable: Any) -> dict[str, Any]:
    """The variables of its group, and of those above."""
    group, found = variable.group(), dict[str, Any]()
    while group is not None:
        group, found = group.parent, group.variables | found
    return found


def _named(variable: Any, name: str) -> Any:
    """The variable that another's attribute means by a name or a path, or None."""
    if "/" not in name:
        return _visible(variable).get(name)
    group = variable.group()
    while name.startswith("/") and group.parent is not None:
        group = group.parent
    *steps, last = name.strip("/").split("/")
    for step in steps:
        group = group and (group.parent if step == ".." else group.groups.get(step))
    return group and group.variables.get(last)


def _coordinates(variable: Any, sizes: dict[str, int]) -> dict[str, Any]:
    """Those of its axes, those that it lists, and any longitude and latitude that fit it."""
    listed = [*sizes, *str(_attrs(variable).get("coordinates", "")).split()]
    found, kinds = {}, set[str | None]()
    for name in [*listed, *_visible(variable)]:
        if (each := _named(variable, name)) is None or np.dtype(each.dtype).kind not in "iuf":
            continue
        attrs, own = _attrs(each), _sizes(each, kept=each.ndim)
        own = {dim: size for dim, size in own.items() if dim in sizes or size > 1}
        kind = kind_of(each.name, attrs)
        is_wanted = name in listed or kind in {"lon", "lat"} - kinds
        if is_wanted and own and own.items() <= sizes.items() and each.name not in found:
            values, missing = _values(each)
            values = np.where(missing, np.nan, values) if missing.any() else values
            attrs = {key: attrs[key] for key in attrs if key not in {*_MARKS, *_PACKING, "bounds"}}
            found[each.name] = xarray.Variable(own, values.reshape(*own.values()), attrs)
            kinds.add(kind)
    return found


def _values(variable: Any) -> tuple[Array, Mask]:
    attrs = _attrs(variable)
    if variable.dtype.itemsize == 1 and not attrs.keys() & _MARKS:
        variable.set_auto_mask(False)  # bytes have no default fill, so that a mask may hold 255
    values = variable[...]
    cells, missing = np.ma.getdata(values), np.ma.getmaskarray(values)
    # netCDF4 ignores a mark that the cells' type cannot hold exactly, such as 1e20 for float32.
    for mark in np.ravel(attrs.get("missing_value", ())):
        if mark.dtype.kind == variable.dtype.kind == "f" and mark.dtype != variable.dtype:
            unpacked = mark * attrs.get("scale_factor", 1) + attrs.get("add_offset", 0)
            missing |= equal_to(cells, float(unpacked))
    if cells.dtype.kind == "f" and np.isnan(cells.max()):
        missing |= np.isnan(cells)
    return cells, missing


def _check_whole(document: Document, path: str, name: str) -> None:
    """A classic file reads as zeros beyond its end, except from memory, where that is an error."""
    if document.data[0] != ord("C"):
        return
    image: Any = np.memmap(path, mode="r")
    try:
        file = netCDF4.Dataset(path, memory=image)
    except OSError:  # from memory, some whole files with little data do not open
        return
    with file:
        stored = [file[each] for each in (name, *file[name].dimensions) if each in file.variables]
        for each in stored:
            try:
                each[(-1,) * each.ndim]
            except RuntimeError:
                raise ValueError(f"it ends before {each.name} does") from None

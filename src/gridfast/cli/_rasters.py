"""The rasters of a command, from its files to the library and back to its output."""

from argparse import Namespace
from typing import Any

import numpy as np

import gridfast
from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, by
from gridfast._core.no_data import equal_to, with_zeros
from gridfast._core.scalars import as_shape
from gridfast._core.types import Array, Index
from gridfast._space.named import argument_for
from gridfast._space.places import turn_onto
from gridfast.cli import _points
from gridfast.cli._inputs import Files, Inputs, telling_warnings
from gridfast.cli._streams import read_with
from gridfast.io._formats import LAYERS, MAPS, SEPARATORS, module_for
from gridfast.io._georeference import Georeference
from gridfast.io._output import save
from gridfast.io._raster import Raster, georeference_of, load

_SQUARE = 0.01  # cells whose sides differ by less count as square


class Rasters(Inputs):
    """Lays the files of the flags on each other. Without any file, --shape gives the shape."""

    def __init__(self, options: Namespace, files: Files, *, saves_labels: bool = True) -> None:
        super().__init__(options, files)
        self._rasters: dict[str, Raster] = {}  # by the argument that each gives
        self.where: Georeference | None = None
        self._placed_by = ""  # the file that gave `where`
        self._space: gridfast.Space | None = None  # if the flags ask for more than a plain grid
        names = _files_by_role(options)
        layers = {
            role: names.pop(role)
            for role in ("units", "within")
            if role in names and files.open(names[role])[0].format in LAYERS
        }
        for role, name in names.items():
            self._add(role, self._read(name, takes_nodata=role != "mask" or len(names) == 1))
        is_used = any(raster.variable == options.variable for raster in self._rasters.values())
        layer_name = None if is_used else options.variable
        if layer_name and not layers:
            raise GridError(f"no file has a variable or band named {options.variable!r}")
        self.shape = self._shape()
        self.is_on_map = bool(self.where and self.where.is_placed)
        if self.where and self.where.transform is not None:
            self.is_south_first = self.where.transform[1, 1] > 0
        if self.format not in LAYERS:
            self._refuse("simplify dissolve", f"needs -o with a layer: .{', .'.join(LAYERS)}")
        if saves_labels:
            self._check_fit()
        self._take_values()
        for role, name in layers.items():
            setattr(self, role, self._laid_over(name, layer_name))
        self.bridges: Any = options.bridges
        if self.bridges not in (None, "auto"):
            self._tables["bridges"], self.bridges = _points.bridges(self.bridges, len(self.shape))

    def touching(self, *, on_ground: bool = False) -> dict[str, Any]:
        spacing = self.options.spacing or (self._on_ground() if on_ground else None)
        if not spacing and not self.options.corners:
            return {"wrap": self.options.wrap, "bridges": self.bridges}
        settings = {"wrap": self.options.wrap, "corners": self.options.corners, "spacing": spacing}
        space = gridfast.Space.grid(self._cells(), bridges=self.bridges, **settings)
        self._space = space if self.options.spacing or self.options.corners else None
        return {"space": space}

    def touching_among(self, labels: Array) -> dict[str, Any]:
        """Only bridges whose ends both have labels, as dropped islands have not."""
        if self._space is not None:
            return {"space": self._space}
        if isinstance(self.bridges, str):
            self.bridges = gridfast.find_bridges(self._cells(), wrap=self.options.wrap)
        if (bridges := self.bridges) is not None:
            bridges = bridges[(labels[tuple(np.moveaxis(bridges, 2, 0))] > 0).all(axis=1)]
        return {"wrap": self.options.wrap, "bridges": bridges}

    def _cells_of(self, seeds: _points.Seeds) -> Array:
        return seeds.on_raster(self._cells(), self.where if self.is_on_map else None)

    def _check_fit(self) -> None:
        """Refuse an output that cannot hold the labels, before the work and not after it."""
        if self.format in MAPS:
            from gridfast.io._maps import check_fit

            check_fit(self.format, self.shape, self.where or Georeference.nowhere(self.shape))
        elif len(self.shape) == 3 and self.format in SEPARATORS:
            raise GridError(f"a volume of {by(self.shape)} needs -o with .npy or .nc")

    def _write(self, out: Any, labels: Array) -> None:
        """With the input's coordinates, or in .npy its shape."""
        if self.format == "npy" and self._rasters:
            labels = labels.reshape(self._stored_shape)
        weights, simplify = self.several or self.weights, self.options.simplify or 0
        save(out, labels, where=self.where, weights=weights, names=self.names, simplify=simplify)

    def _cells(self) -> Array:
        """Those that the job will divide."""
        cells = np.ones(self.shape, bool) if self.inside is None else self.inside
        if self.labels is not None and self.mask is None:
            cells = cells & (self.labels > 0)
        return cells if self.within is None else cells & (self.within > 0)

    def _on_ground(self) -> tuple[float, ...] | None:
        """A volume's layers are taken to be as thick as its cells are large."""
        sides = self.where.spacing() if self.where else None
        if sides is None or abs(np.log(ratio := sides[0] / sides[1])) < _SQUARE:
            return None
        return (1.0, ratio**0.5, ratio**-0.5)[-len(self.shape) :]

    def _read(self, name: str, *, takes_nodata: bool) -> Raster:
        options, (document, chosen) = self.options, self.files.open(name)
        variable, nodata = ":".join(chosen), options.nodata if takes_nodata else None
        empty_is_nan = nodata != nodata
        settings = variable or options.variable, options.header, options.index, empty_is_nan
        raster = read_with(document, load, *settings)
        raster.check_named(variable or None)
        if not self._rasters:
            self._stored_shape = raster.cells.shape
        if raster.cells.ndim == 3 and len(raster.cells) == 1:
            raster.cells = raster.cells[0]
        if document.format == "map":
            raster.missing = ~raster.cells
        elif nodata is not None:
            marked = equal_to(raster.cells, nodata)
            raster.missing = marked if raster.missing is None else raster.missing | marked
        return raster

    def _add(self, role: str, raster: Raster) -> None:
        """Lay a raster on those before it."""
        name, where = raster.document.name, georeference_of(raster.document, raster.variable)
        if where and self.where:
            try:
                raster = raster.turned(turn_onto(where.places, self.where.places))
            except GridError as error:
                raise GridError(f"{self._placed_by} and {name} have {error}") from None
        self._rasters[role] = raster
        self._check_shape(name, raster.cells.shape)
        if where is None:
            return
        if self.where is None or (where.is_placed and not self.where.is_placed):
            self.where, self._placed_by = where, name
        elif where.crs and not self.where.on_globe().crs:  # they fit, so they share a system
            places = self.where.places._replace(crs=where.crs)
            self.where = self.where._replace(places=places, doubt="")

    def _laid_over(self, name: str, layer_name: str | None) -> Array:
        """The ids in a column of a layer, or else one for each feature, at the cells' centres."""
        document, chosen = self.files.open(name)
        if not self.is_on_map:
            raise document.error(None, "a layer can be laid only over a georeferenced raster")
        module_for(document.format)
        from gridfast.io._overlay import ids_over

        with telling_warnings():
            ids = read_with(document, ids_over, chosen, layer_name, self.where)
        return np.broadcast_to(ids, self.shape)

    @property
    def _first(self) -> Raster:
        return next(iter(self._rasters.values()))

    def _check_shape(self, name: str, shape: Index) -> None:
        if self._rasters and shape != (first := self._first).cells.shape:
            theirs = f"{first.document.name} is {by(first.cells.shape)}"
            raise GridError(f"{name} is {by(shape)}, but {theirs}")

    def _shape(self) -> Index:
        if not self.options.shape:
            return self._first.cells.shape
        self._check_shape("--shape", shape := as_shape(self.options.shape))
        return shape

    def _take_values(self) -> None:
        self.mask = self.inside = self._mask() if "mask" in self._rasters else None
        self.weights = self._amounts("weights", "a weight")
        self.cost = self._amounts("cost", "a cost")
        if (names := self.options.weights) and self.weights is None:  # their file is the mask
            self.weights = self.mask
        more = {name: self._amounts(argument_for(name), "a weight") for name in names[1:]}
        self.several = {names[0]: self.weights, **more} if more else {}
        for role in self._rasters.keys() & {"labels", "units", "within"}:
            raster = self._rasters[role]
            setattr(self, role, with_zeros(raster.cells, raster.missing))

    def _mask(self) -> Any:
        raster = self._rasters["mask"]
        cells = raster.cells
        present = cells == cells if raster.missing is None else ~raster.missing
        if self.options.inside:
            low, high = self.options.inside
            mask = present & (cells >= low) & (cells <= high)
            if not mask.any():
                message = f"no value lies from {low} to {high}; {_commonest(cells[present])}"
                raise raster.error(None, message)
            return mask
        mask = present & (cells != 0)
        value = cells.flat[mask.argmax()]
        stray = mask & (cells != value)
        if stray.any() or (mask.any() and value not in (1, 255) and (present & ~mask).any()):
            raise raster.error(
                first_index(mask & (cells != 1)),
                f"a mask holds 0 and 1, or 0 and 255, but here {_commonest(cells[present])}; "
                "pick the inside values with --inside LOW HIGH",
            )
        return mask

    def _amounts(self, role: str, noun: str) -> Any:
        if not (raster := self._rasters.get(role)):
            return None
        cells, missing = raster.cells, raster.missing
        if self.mask is None and cells.dtype.kind == "f":
            missing = np.isnan(cells) if missing is None else missing | np.isnan(cells)
        missing = missing if missing is not None and missing.any() else None
        if missing is not None:
            self.inside = ~missing if self.inside is None else self.inside & ~missing
        bad = ~((cells >= 0) & (cells < np.inf))
        if (bad := bad if self.inside is None else bad & self.inside).any():
            index = first_index(bad)
            raise raster.error(
                index,
                f"{cells[index]} at cell {index} cannot be {noun}; "
                "if it marks cells with no data, name it with --nodata",
            )
        return cells if missing is None else np.ma.masked_array(cells, missing)

    def _placed(self, error: GridError) -> GridError:
        if str(error).startswith("weights["):  # and so names its file
            return error
        role = "mask" if error.argument in ("islands", "space") else error.argument or ""
        if role not in self._rasters and "seeds" in self._tables and self.labels is None:
            return self._tables["seeds"].placed(None, error)
        is_cell = error.argument in self._rasters and len(error.index or ()) == len(self.shape)
        raster = self._rasters.get(role) or self._first
        return raster.error(error.index if is_cell else None, str(error))


def _files_by_role(options: Namespace) -> dict[str, str]:
    """The first gives the shape and the place."""
    first, *others = options.weights or [None]
    given = {"labels": options.labels, "weights": first}
    given |= {role: getattr(options, role) for role in ("cost", "mask", "units", "within")}
    given |= {argument_for(name): name for name in others}
    names = {role: name for role, name in given.items() if name is not None}
    if options.inside and "mask" not in names:
        if "weights" not in names:
            options.refuse("--inside needs --mask")
        names["mask"] = names.pop("weights")
    return names


def _commonest(values: Array) -> str:
    found, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:5]
    listed = ", ".join(f"{found[at]:g} ({counts[at]:,})" for at in order)
    return f"the commonest values, with their cells, are {listed}" if listed else "no cell has data"

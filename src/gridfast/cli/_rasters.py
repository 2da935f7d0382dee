"""The rasters of a command, from its files to the library and back to its output."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np

import gridfast
from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, by
from gridfast._core.no_data import equal_to, with_zeros
from gridfast._core.scalars import as_shape
from gridfast._core.types import Array
from gridfast._space.named import argument_for
from gridfast._space.places import turn_onto
from gridfast.cli import _points
from gridfast.cli._inputs import Files, Inputs, telling_warnings
from gridfast.cli._streams import read_with, target
from gridfast.io._document import Document
from gridfast.io._formats import LAYERS, MAPS, PICTURES, SEPARATORS, format_of, module_for
from gridfast.io._georeference import Georeference
from gridfast.io._output import save
from gridfast.io._raster import Raster, georeference_of, load

_SQUARE = 0.01  # cells whose sides differ by less count as square


class Rasters(Inputs):
    """Reads the files named, and those of the flags. Without any file, --shape gives the shape."""

    def __init__(
        self, options: Namespace, files: Files, labels: str | None, weights: Sequence[str]
    ) -> None:
        super().__init__(options, files)
        given = {"labels": labels, "weights": weights[0] if weights else None}
        given |= {
            role: getattr(options, role, None) for role in ("cost", "mask", "units", "within")
        }
        given |= {argument_for(name): name for name in weights[1:]}
        names = {role: name for role, name in given.items() if name is not None}
        if options.inside and "mask" not in names:
            if "weights" not in names:
                options.refuse("--inside needs --mask")
            names["mask"] = names.pop("weights")
        self._files: dict[str, tuple[Document, Raster]] = {}
        self.where: Georeference | None = None
        self._placed_by = ""
        layers = {
            role: names.pop(role)
            for role in ("units", "within")
            if role in names and files.open(names[role])[0].format in LAYERS
        }
        for role, name in names.items():
            self._add(role, *self._read(name, takes_nodata=role != "mask" or len(names) == 1))
        is_used = any(raster.variable == options.variable for _, raster in self._files.values())
        self._layer_name = None if is_used else options.variable
        if self._layer_name and not layers:
            raise GridError(f"no file has a variable or band named {options.variable!r}")
        self._settle(bool(weights))
        for role, name in layers.items():
            setattr(self, role, self._laid_over(name))
        more = {name: self._amounts(argument_for(name), "a weight") for name in weights[1:]}
        self.several = {weights[0]: self.weights, **more} if more else {}
        self.wrap = getattr(options, "wrap", False)
        self.bridges: Any = getattr(options, "bridges", None)
        if self.bridges not in (None, "auto"):
            self._tables["bridges"], self.bridges = _points.bridges(self.bridges, len(self.shape))
        self._space: gridfast.Space | None = None

    def touching(self, *, on_ground: bool = False) -> dict[str, Any]:
        spacing = self.options.spacing or (self._on_ground() if on_ground else None)
        if not spacing and not self.options.corners:
            return {"wrap": self.wrap, "bridges": self.bridges}
        settings = {"wrap": self.wrap, "corners": self.options.corners, "spacing": spacing}
        space = gridfast.Space.grid(self._cells(), bridges=self.bridges, **settings)
        self._space = space if self.options.spacing or self.options.corners else None
        return {"space": space}

    def touching_among(self, labels: Array) -> dict[str, Any]:
        """Only bridges whose ends both have labels, as dropped islands have not."""
        if self._space is not None:
            return {"space": self._space}
        if isinstance(self.bridges, str):
            self.bridges = gridfast.find_bridges(self._cells(), wrap=self.wrap)
        if (bridges := self.bridges) is not None:
            bridges = bridges[(labels[tuple(np.moveaxis(bridges, 2, 0))] > 0).all(axis=1)]
        return {"wrap": self.wrap, "bridges": bridges}

    def seeds(self, name: str) -> tuple[Array, Array | None]:
        where = self.where if self.where and self.where.is_placed else None
        seeds = _points.Seeds(name, len(self.shape), on_map=bool(where))
        self._tables["seeds"] = self._tables["sizes"] = seeds.table
        self.names = seeds.names
        return seeds.on_raster(self._cells(), where), seeds.sizes

    def check_output(self) -> None:
        """Refuse an output that cannot hold the labels, before the work and not after it."""
        format = format_of(self.options.output)
        if format not in LAYERS:
            self._refuse("simplify dissolve", f"needs -o with a layer: .{', .'.join(LAYERS)}")
        if format in MAPS:
            from gridfast.io._maps import check_fit

            check_fit(format, self.shape, self.where or Georeference.nowhere(self.shape))
        elif len(self.shape) == 3 and format in SEPARATORS:
            raise GridError(f"a volume of {by(self.shape)} needs -o with .npy or .nc")

    def save(self, labels: Array) -> None:
        """With the input's coordinates."""
        out, format = target(self.options.output), format_of(self.options.output)
        if format in MAPS:
            weights, simplify = self.several or self.weights, self.options.simplify or 0
            with telling_warnings():
                save(
                    out,
                    labels,
                    where=self.where,
                    weights=weights,
                    names=self.names,
                    simplify=simplify,
                )
        elif format in PICTURES:
            transform = self.where.transform if self.where else None
            self._draw(out, labels, is_south_first=transform is not None and transform[1, 1] > 0)
        else:
            save(out, labels.reshape(self._stored_shape) if format == "npy" else labels)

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

    def _read(self, name: str, *, takes_nodata: bool) -> tuple[Document, Raster]:
        options, (document, chosen) = self.options, self.files.open(name)
        own, nodata = ":".join(chosen), options.nodata if takes_nodata else None
        settings = own or options.variable, options.header, options.index, nodata != nodata
        raster = read_with(document, load, *settings)
        if own and raster.variable != own:
            raise document.error(None, f"it has no variable or band named {own!r}")
        if not self._files:
            self._stored_shape = raster.cells.shape
        if raster.cells.ndim == 3 and len(raster.cells) == 1:
            raster.cells = raster.cells[0]
        if nodata is not None or document.format == "map":
            marked = (
                ~raster.cells if document.format == "map" else equal_to(raster.cells, nodata or 0)
            )
            raster.missing = marked if raster.missing is None else raster.missing | marked
        return document, raster

    def _add(self, role: str, document: Document, raster: Raster) -> None:
        """Lay a raster on those before it."""
        where = georeference_of(document, raster.variable)
        if where and self.where:
            try:
                turn = turn_onto(where.places, self.where.places)
            except GridError as error:
                raise GridError(f"{self._placed_by} and {document.name} have {error}") from None
            raster.cells = turn(raster.cells)
            raster.missing = None if raster.missing is None else turn(raster.missing)
        first = next(iter(self._files.values()), None)
        if first and raster.cells.shape != first[1].cells.shape:
            shapes = by(raster.cells.shape), by(first[1].cells.shape)
            raise GridError(f"{document.name} is {shapes[0]}, but {first[0].name} is {shapes[1]}")
        self._files[role] = document, raster
        if where is None:
            return
        if self.where is None or (where.is_placed and not self.where.is_placed):
            self.where, self._placed_by = where, document.name
        elif where.crs and not self.where.on_globe().crs:  # they fit, so they share a system
            places = self.where.places._replace(crs=where.crs)
            self.where = self.where._replace(places=places, doubt="")

    def _laid_over(self, name: str) -> Array:
        """The ids in a column of a layer, or else one for each feature, at the cells' centres."""
        document, chosen = self.files.open(name)
        if not (self.where and self.where.is_placed):
            raise document.error(None, "a layer can be laid only over a georeferenced raster")
        module_for(document.format)
        from gridfast.io._overlay import ids_over

        with telling_warnings():
            ids = read_with(document, ids_over, chosen, self._layer_name, self.where)
        return np.broadcast_to(ids, self.shape)

    def _settle(self, has_weights: bool) -> None:
        shapes = [raster.cells.shape for _, raster in self._files.values()]
        if opened := getattr(self.options, "shape", None):
            shapes.append(as_shape(opened))
        if shapes[-1] != shapes[0]:
            name = next(iter(self._files.values()))[0].name
            raise GridError(f"--shape is {by(shapes[-1])}, but {name} is {by(shapes[0])}")
        self.shape = shapes[0]
        self._stored_shape = self._stored_shape if self._files else self.shape
        self.check_output()
        self.mask = self.inside = self._mask() if "mask" in self._files else None
        self.weights = self._amounts("weights", "a weight")
        self.cost = self._amounts("cost", "a cost")
        if has_weights and self.weights is None:  # the input is the mask
            self.weights = self.mask
        for role in self._files.keys() & {"labels", "units", "within"}:
            raster = self._files[role][1]
            setattr(self, role, with_zeros(raster.cells, raster.missing))

    def _mask(self) -> Any:
        document, raster = self._files["mask"]
        cells = raster.cells
        present = cells == cells if raster.missing is None else ~raster.missing
        if self.options.inside:
            low, high = self.options.inside
            mask = present & (cells >= low) & (cells <= high)
            if not mask.any():
                raise document.error(
                    None, f"no value lies from {low} to {high}; {_commonest(cells[present])}"
                )
            return mask
        mask = present & (cells != 0)
        value = cells.flat[mask.argmax()]
        stray = mask & (cells != value)
        if stray.any() or (mask.any() and value not in (1, 255) and (present & ~mask).any()):
            odd = mask & (cells != 1)
            raise document.error(
                raster.offset_of(int(odd.argmax())),
                f"a mask holds 0 and 1, or 0 and 255, but here {_commonest(cells[present])}; "
                "pick the inside values with --inside LOW HIGH",
            )
        return mask

    def _amounts(self, role: str, noun: str) -> Any:
        if role not in self._files:
            return None
        document, raster = self._files[role]
        cells, missing = raster.cells, raster.missing
        if self.mask is None and cells.dtype.kind == "f":
            missing = np.isnan(cells) if missing is None else missing | np.isnan(cells)
        if missing is not None and missing.any():
            self.inside = ~missing if self.inside is None else self.inside & ~missing
        bad = ~((cells >= 0) & (cells < np.inf))
        if (bad := bad if self.inside is None else bad & self.inside).any():
            index = first_index(bad)
            raise document.error(
                raster.offset_of(int(bad.argmax())),
                f"{cells[index]} at cell {index} cannot be {noun}; "
                "if it marks cells with no data, name it with --nodata",
            )
        return (
            np.ma.masked_array(cells, missing) if missing is not None and missing.any() else cells
        )

    def _placed(self, error: GridError) -> GridError:
        if str(error).startswith("weights["):  # and so names its file
            return error
        role = "mask" if error.argument in ("islands", "space") else error.argument or ""
        if role not in self._files and "seeds" in self._tables and self.labels is None:
            return self._tables["seeds"].placed(None, error)
        document, raster = self._files.get(role) or next(iter(self._files.values()))
        offset = None
        if error.index and error.argument in self._files and len(error.index) == len(self.shape):
            offset = raster.offset_of(int(np.ravel_multi_index(error.index, self.shape)))
        return document.error(offset, str(error))


def _commonest(values: Array) -> str:
    found, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:5]
    listed = ", ".join(f"{found[at]:g} ({counts[at]:,})" for at in order)
    return f"the commonest values, with their cells, are {listed}" if listed else "no cell has data"

"""The one door for array input: any array-like in, a checked C-ordered array out.

`admit` settles the kind and shape without copying. `integers`, `weights` and `flags` then convert
the values, and copy only what the kernels cannot read as it is.
"""

import math
import numbers
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridfast._core import frames
from gridfast._core.columns import LINK_COLUMNS, Columns
from gridfast._core.cpu import narrow
from gridfast._core.errors import MAX_CELLS, GridError, by, check_cell_count, in_item
from gridfast._core.links import DIRECTIONS
from gridfast._core.no_data import marked_by
from gridfast._core.types import Array, Index, Mask
from gridfast._core.workers import CHUNK_CELLS, items_per_chunk

BOOL = np.dtype(np.bool_)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)

_LARGEST_EXACT_FLOAT = 2**53


def _name_cell(index: Index) -> str:
    return f"cell {index}" if len(index) > 1 else f"entry {index[0]}"


@dataclass(frozen=True, slots=True)
class Form:
    """What one argument must look like, and how messages speak of it."""

    name: str
    ndim: int = 2
    layout: str = "rows x columns"
    width: int | None = None
    batches: bool = False
    volumes: bool = False  # whether one more axis is part of the grid, not a batch
    cells: Callable[[Index], int] = math.prod
    place: Callable[[Index], str] = _name_cell
    safe_size: int = MAX_CELLS  # with no more entries than this, `cells` is within the limit
    columns: Columns | None = None  # where a data frame's column names matter

    def item_of(self, index: Index) -> int | None:
        return index[0] if len(index) > self.ndim + self.volumes else None

    def within_item(self, index: Index) -> Index:
        """An index or a shape without its batch axis."""
        return index[-self.ndim - self.volumes :]

    def error(self, index: Index, complaint: str) -> GridError:
        """An error about the entry at `index`."""
        message = f"{self.name}: {self.place(self.within_item(index))} {complaint}"
        return in_item(GridError(message, argument=self.name, index=index), self.item_of(index))

    def refuse(self, faulty: Mask, values: Array, rule: str) -> None:
        """Raise an error about the first faulty entry, if there is one."""
        if faulty.any():
            index = first_index(faulty)
            raise self.error(index, f"is {values[index]}, but {rule}")


def diagonal_form(*, batches: bool = False) -> Form:
    return Form(
        "diagonal",
        1,
        "n numbers",
        batches=batches,
        cells=lambda shape: shape[0] ** 2,
        safe_size=math.isqrt(MAX_CELLS),
    )


def links_form(*, batches: bool = False) -> Form:
    return Form(
        "links",
        layout="N x 4 (north, south, west, east)",
        width=4,
        batches=batches,
        cells=lambda shape: shape[0],
        place=lambda index: f"the {DIRECTIONS[index[1]]} link in row {index[0]}",
        columns=LINK_COLUMNS,
    )


def admit(value: Any, form: Form) -> Array:
    """`value` as a plain ndarray of a fitting shape, with no masked entry."""
    # The common case in one test: on a small grid, each Python call is a tenth of the whole job.
    if (
        type(value) is np.ndarray
        and value.ndim == form.ndim
        and 0 < value.size <= form.safe_size
        and (form.width is None or value.shape[-1] == form.width)
    ):
        return value
    array, masked = _admit_unmarked(value, form)
    if masked is not None:
        raise form.error(first_index(masked), "is masked; give it a value with .filled()")
    return array


def admit_masked(value: Any, form: Form) -> tuple[Array, Mask | None]:
    """As `admit`, with the cells that have no data beside it, or None if all have.

    Those are the masked ones, and those with a mark that xarray was not asked to decode.
    """
    array, masked = _admit_unmarked(value, form)
    if hasattr(value, "dims") and masked is None:
        masked = marked_by(getattr(value, "attrs", {}), array)
    return array, masked


def _admit_unmarked(value: Any, form: Form) -> tuple[Array, Mask | None]:
    if type(value) is np.ndarray:
        _check_shape(value.shape, form)
        return value, None
    if isinstance(value, str | bytes) or not _is_array_like(value):
        raise TypeError(
            f"{form.name} must be an array or a list of numbers, not {type(value).__name__}"
        )
    if form.columns and (table := frames.table(value, form.columns, form.name)) is not None:
        value = table
    shape = _peek_shape(value)
    # Before converting, since a list of shared rows or a lazy array can describe terabytes.
    if len(shape) >= form.ndim:
        _check_size(shape, form)
    value = _loaded(value)
    try:
        array = np.asarray(value)
    except ValueError:
        _check_not_ragged(value, shape, form, ())
        raise
    if array.dtype.kind in "US" and isinstance(value, Sequence):
        array = np.asarray(value, dtype=object)  # so that the error can name the entry
    _check_shape(array.shape, form)
    return array, _masked_entries(value, array.shape)


def integers(
    array: Array, form: Form, dtype: np.dtype[Any] = INT32, *, bools: bool = False
) -> Array:
    """The same values as aligned, C-ordered `dtype` (int32 or int64): never wrapped or rounded."""
    if array.dtype is dtype or array.dtype == dtype:
        return contiguous(array)
    kind = array.dtype.kind
    if kind == "O":
        return _integers_from_objects(array, form, dtype)
    if kind not in "iuf" and not (bools and kind == "b"):
        raise TypeError(f"{form.name} must hold whole numbers, not {array.dtype}")
    if np.can_cast(array.dtype, dtype):
        return _cast(array, dtype)
    if array.dtype == INT64 and array.flags.c_contiguous and array.flags.aligned:
        narrowed = np.empty(array.shape, INT32)
        if narrow(array, narrowed):
            return narrowed
    with np.errstate(invalid="ignore", over="ignore"):
        converted = _cast(array, dtype)
        changed = converted != array
        if kind == "f" and dtype == INT64:
            changed |= (converted >= _LARGEST_EXACT_FLOAT) | (converted <= -_LARGEST_EXACT_FLOAT)
    if changed.any():
        index = first_index(changed)
        raise form.error(index, _why_not_integer(array[index].item(), dtype))
    return converted


def weights(array: Array, form: Form, ignored: Mask | None = None) -> Array:
    """Non-negative finite weights: int32 where they fit, else int64 or float64.

    Cells marked in `ignored` may hold anything, such as NaN, and come back as 0.
    """
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{form.name} must hold numbers, not {array.dtype}")
    if ignored is not None:
        array = np.where(ignored, np.zeros((), array.dtype), array)
    if array.dtype.kind == "O":
        array = _reals_from_objects(array, form)
    if array.dtype.kind == "f":
        with np.errstate(over="ignore"):
            # The view, as a long double of 8 bytes passes for float64 but keeps its scalar type.
            array = contiguous(array.astype(np.float64, copy=False)).view(np.float64)
    lightest, heaviest = array.min().item(), array.max().item()
    if not (lightest >= 0 and heaviest < math.inf):
        is_sound = (array >= 0) & np.isfinite(array)
        form.refuse(~is_sound, array, "weights must be finite and not negative")
    if array.dtype.kind != "f" and heaviest <= MAX_CELLS:
        return integers(array, form, bools=True)
    limit = sys.float_info.max if array.dtype.kind == "f" else 2**63 - 1
    if heaviest * array.size > limit and _exact_total(array) > limit:
        raise GridError(f"{form.name} sum to more than 64 bits hold; scale them down")
    return array if array.dtype.kind == "f" else integers(array, form, INT64)


def flags(array: Array, form: Form) -> Mask:
    """A boolean mask, from booleans, from 0 and 1, or from 0 and 255 as in a picture."""
    if array.dtype == BOOL:
        # A view of other bytes as booleans can hold more than 0 and 1.
        return contiguous(array.view(np.uint8) != 0)
    values = integers(array, form)
    stray = values.view(np.uint32) > 1
    if stray.any() and not (stray & (values == 255) | (values == 0)).all():
        form.refuse(stray, values, "a mask holds booleans, 0 and 1, or 0 and 255")
    return values.astype(BOOL)


def contiguous(array: Array) -> Array:
    """The array itself if the kernels can read it, else an aligned C-ordered copy."""
    layout = array.flags
    return array if layout.c_contiguous and layout.aligned else _cast(array, array.dtype)


def check_same_shape(array: Array, name: str, other: Array, other_name: str) -> None:
    if array.shape != other.shape:
        raise GridError(f"{name} is {by(array.shape)}, but {other_name} is {by(other.shape)}")


def check_out(out: Any, shape: Index | None, source: Array) -> None:
    """Refuse an `out=` that cannot take the result. `shape` is None where it is not yet known."""
    if type(out) is not np.ndarray and (not isinstance(out, np.ndarray) or hasattr(out, "mask")):
        raise TypeError(f"out must be a plain NumPy array, not {type(out).__name__}")
    if out.dtype is not INT32 and out.dtype != INT32:
        raise GridError(f"out must have dtype int32, not {out.dtype}")
    if shape is not None and out.shape != shape:
        raise GridError(f"out has shape {out.shape}, but the result has shape {shape}")
    if not out.flags.carray:
        if not out.flags.writeable:
            raise GridError("out is read-only")
        raise GridError("out must be C-contiguous and aligned, as np.empty makes it")
    if out.base is None and source.base is None and out is not source:
        return
    if np.may_share_memory(out, source) and np.shares_memory(out, source):
        raise GridError("out overlaps the input, which is never changed; give it its own memory")


def as_generator(rng: Any) -> "np.random.Generator":
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else GridError
        raise kind(f"rng must be a seed or a generator for default_rng: {error}") from None


def check_memory(size: int) -> None:
    """Ask for a job's bytes at once, untouched, so that one too large fails before it works."""
    try:
        np.empty(size, np.uint8)
    except MemoryError:
        raise MemoryError(f"this needs about {size / 1e9:,.1f} GB") from None


def first_index(marks: Mask) -> Index:
    """The index of the first true entry."""
    return tuple(map(int, np.unravel_index(marks.argmax(), marks.shape)))


def neighbours_of(grid: Array) -> tuple[Array, ...]:
    """What lies north, south, west and east of each cell, with -1 beyond the edge."""
    padded = np.pad(grid, 1, constant_values=-1)
    return padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]


def _cast(array: Array, dtype: np.dtype[Any]) -> Array:
    """A C-ordered copy. A large array goes in chunks, so that Ctrl-C gets through."""
    if array.size <= CHUNK_CELLS:
        return array.astype(dtype, order="C")
    cast, step = np.empty(array.shape, dtype), items_per_chunk(array.size // len(array))
    for first in range(0, len(array), step):
        cast[first : first + step] = array[first : first + step]
    return cast


def _is_array_like(value: Any) -> bool:
    return isinstance(value, Sequence) or (
        not isinstance(value, np.generic)
        and (hasattr(value, "__array__") or hasattr(value, "__array_interface__"))
    )


def _loaded(value: Any) -> Any:
    """A lazy array in memory, with the mask that `np.asarray` would drop."""
    if hasattr(type(value), "__dask_graph__"):
        value = value.compute()
    if hasattr(type(value), "isna") and np.asarray(value).dtype == object:  # pandas' NA is a NaN
        return np.where(value.isna(), np.nan, value)
    return np.asanyarray(value) if hasattr(value, "__array__") else value


def _peek_shape(value: Any) -> Index:
    """The shape that `value` will have unless it is ragged, from its first entries alone."""
    shape: Index = ()
    while len(shape) < 8:  # a list can contain itself
        if hasattr(value, "shape"):
            return shape + tuple(value.shape)
        if isinstance(value, str | bytes) or not isinstance(value, Sequence):
            break
        shape += (len(value),)
        value = value[0] if value else None
    return shape


def _check_size(shape: Index, form: Form) -> None:
    one = form.within_item(shape)
    cells = form.cells(one)
    if cells > MAX_CELLS:
        check_cell_count(cells, f"{form.name} of shape {one}")


def _check_shape(shape: Index, form: Form) -> None:
    if 0 in shape:
        raise GridError(f"{form.name} is empty: its shape is {shape}")
    batch_axes = len(shape) - form.ndim
    if not 0 <= batch_axes <= form.batches + form.volumes or (
        form.width and shape[-1] != form.width
    ):
        batch = ", or a batch of those" if form.batches else ""
        raise GridError(f"{form.name} must be {form.layout}{batch}, but its shape is {shape}")
    _check_size(shape, form)


def _check_not_ragged(value: Any, shape: Index, form: Form, path: Index) -> None:
    found = _peek_shape(value)
    if found[:1] != shape[:1]:
        sizes = [f"length {s[0]}" if s else "a single value" for s in (found, shape)]
        where, first = ("".join(f"[{i}]" for i in p) for p in (path, (0,) * len(path)))
        raise GridError(
            f"{form.name} is ragged: {form.name}{where} has {sizes[0]}, "
            f"but {form.name}{first} has {sizes[1]}"
        ) from None
    for position, entry in enumerate(value if shape else ()):
        _check_not_ragged(entry, shape[1:], form, (*path, position))


def _masked_entries(value: Any, shape: Index) -> Mask | None:
    """What a masked array hides, also where such arrays are the rows or items of a list."""
    if "numpy.ma" not in sys.modules:
        return None
    if isinstance(value := _loaded(value), np.ma.MaskedArray):
        return np.ma.getmaskarray(value) if np.ma.is_masked(value) else None
    if len(shape) < 2 or not isinstance(value, list | tuple):
        return None
    masked = None
    for position, entry in enumerate(value):
        if len(shape) > 2 or type(entry) is not list:
            inner = _masked_entries(entry, shape[1:])
            if inner is not None:
                masked = np.zeros(shape, BOOL) if masked is None else masked
                masked[position] = inner
    return masked


def _real_entries(array: Array, form: Form) -> list[Any]:
    entries = array.ravel().tolist()
    for position, entry in enumerate(entries):
        if not isinstance(entry, int | float | numbers.Real | np.bool_):
            index = tuple(map(int, np.unravel_index(position, array.shape)))
            error = form.error(index, f"is {entry!r:.40}, not a number")
            # pandas' missing value is a bad value, like NaN; anything else is the wrong kind.
            raise error if type(entry).__name__ == "NAType" else TypeError(str(error))
    return entries


def _integers_from_objects(array: Array, form: Form, dtype: np.dtype[Any]) -> Array:
    entries = _real_entries(array, form)
    bound = 2 ** (8 * dtype.itemsize - 1)
    for position, entry in enumerate(entries):
        limit = bound if isinstance(entry, numbers.Integral) else min(bound, _LARGEST_EXACT_FLOAT)
        if not (-limit <= entry < limit and entry == int(entry)):
            index = tuple(map(int, np.unravel_index(position, array.shape)))
            raise form.error(index, _why_not_integer(entry, dtype))
    return np.array([int(entry) for entry in entries], dtype).reshape(array.shape)


def _reals_from_objects(array: Array, form: Form) -> Array:
    entries = _real_entries(array, form)
    if all(isinstance(entry, numbers.Integral | np.bool_) for entry in entries):
        return _integers_from_objects(array, form, INT64)
    try:
        return array.astype(np.float64)
    except OverflowError:
        raise form.error(first_index(abs(array) > sys.float_info.max), "is too large") from None


def _why_not_integer(value: Any, dtype: np.dtype[Any]) -> str:
    if value != value or abs(value) == math.inf or value != int(value):
        return f"is {value}, not a whole number"
    if dtype == INT64 and abs(value) < 2**63:
        return f"is {value}, a float too large to be exact; pass integers"
    shown = value if abs(value) < 1e40 else "a number of over 40 digits"
    return f"is {shown}, which does not fit in {dtype}"


def _exact_total(array: Array) -> float:
    if array.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return float(array.sum())
    wide = array.astype(np.uint64)
    return (int((wide >> 32).sum()) << 32) + int((wide & 0xFFFFFFFF).sum())

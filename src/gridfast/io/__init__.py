"""Read and write text, CSV, .npy, METIS graphs and the formats of maps.

A source is a path, bytes, or a binary or text file object; its format is found from its contents.
A target is a path or a file object. A path's suffix picks the format, and the file is replaced
only once it is whole.
"""

from gridfast._core.lazy import lazy_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast.io._read import (
        read_board,
        read_diagonal,
        read_graph,
        read_grid,
        read_labels,
        read_links,
        read_pieces,
        read_raster,
        read_weights,
    )
    from gridfast.io._write import (
        write_board,
        write_diagonal,
        write_grid,
        write_labels,
        write_links,
        write_weights,
    )

__all__ = [
    "read_board",
    "read_diagonal",
    "read_graph",
    "read_grid",
    "read_labels",
    "read_links",
    "read_pieces",
    "read_raster",
    "read_weights",
    "write_board",
    "write_diagonal",
    "write_grid",
    "write_labels",
    "write_links",
    "write_weights",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(
        globals(), **{name: "_" + name.partition("_")[0] for name in __all__}
    )

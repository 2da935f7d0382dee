"""Fill, cut and assemble large grids at memory speed.

Connected means 4-connected. Coordinates are (row, column) from 0, north at the top. Grids come
back as C-ordered int32 arrays whose labels count from 1.
"""

from gridfast._lazy import lazy_names

# Not typing's constant: importing typing would add a tenth to the run time of a text command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast import bench, check, generate, io, reference
    from gridfast._assemble import assemble
    from gridfast._cut import snake_cut
    from gridfast._errors import BalanceWarning, GridError
    from gridfast._fill import fill_triangle
    from gridfast._grow import grow
    from gridfast._locate import locate
    from gridfast._measure import Measurement, measure
    from gridfast._partition import partition
    from gridfast._placement import Placement
    from gridfast._plot import plot

__version__ = "0.1.0"

__all__ = [
    "BalanceWarning",
    "GridError",
    "Measurement",
    "Placement",
    "assemble",
    "bench",
    "check",
    "fill_triangle",
    "generate",
    "grow",
    "io",
    "locate",
    "measure",
    "partition",
    "plot",
    "reference",
    "snake_cut",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(
        globals(),
        BalanceWarning="_errors",
        GridError="_errors",
        Measurement="_measure",
        Placement="_placement",
        assemble="_assemble",
        fill_triangle="_fill",
        grow="_grow",
        locate="_locate",
        measure="_measure",
        partition="_partition",
        plot="_plot",
        snake_cut="_cut",
    )

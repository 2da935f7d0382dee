"""Fill, cut and assemble large grids at memory speed.

Connected means through faces. Coordinates follow the array's axes from 0, north at the top. Grids
come back as C-ordered int32 arrays whose labels count from 1.
"""

from gridfast._core.lazy import lazy_names

# Not typing's constant: importing typing would add a tenth to the run time of a text command.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast import bench, check, generate, io, reference
    from gridfast._core.errors import BalanceWarning, GridError
    from gridfast._exact.assemble import assemble
    from gridfast._exact.cut import snake_cut
    from gridfast._exact.fill import fill_triangle
    from gridfast._inspect.halos import halos
    from gridfast._inspect.measure import measure
    from gridfast._inspect.measurement import Measurement
    from gridfast._inspect.plot import plot
    from gridfast._locate.facade import locate
    from gridfast._locate.placement import Placement
    from gridfast._regions.box_cut import Boxes, box_cut
    from gridfast._regions.bridges import find_bridges
    from gridfast._regions.grow import grow
    from gridfast._regions.partition import partition
    from gridfast._regions.rebalance import rebalance
    from gridfast._space.space import Space

__version__ = "0.3.0"

__all__ = [
    "BalanceWarning",
    "Boxes",
    "GridError",
    "Measurement",
    "Placement",
    "Space",
    "assemble",
    "bench",
    "box_cut",
    "check",
    "fill_triangle",
    "find_bridges",
    "generate",
    "grow",
    "halos",
    "io",
    "locate",
    "measure",
    "partition",
    "plot",
    "rebalance",
    "reference",
    "snake_cut",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(
        globals(),
        BalanceWarning="_core.errors",
        Boxes="_regions.box_cut",
        GridError="_core.errors",
        Measurement="_inspect.measurement",
        Placement="_locate.placement",
        Space="_space.space",
        assemble="_exact.assemble",
        box_cut="_regions.box_cut",
        fill_triangle="_exact.fill",
        find_bridges="_regions.bridges",
        grow="_regions.grow",
        halos="_inspect.halos",
        locate="_locate.facade",
        measure="_inspect.measure",
        partition="_regions.partition",
        plot="_inspect.plot",
        rebalance="_regions.rebalance",
        snake_cut="_exact.cut",
    )

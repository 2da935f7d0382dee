"""From the arguments that say where a job works, to the domain that it works on."""

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.errors import GridError
from gridfast._core.remedies import in_command
from gridfast._core.types import Mask
from gridfast._space.domain import Districts, Domain
from gridfast._space.graph_domain import GraphDomain
from gridfast._space.grid_domain import GridDomain
from gridfast._space.ids import admit_ids
from gridfast._space.network import Lattice
from gridfast._space.places import aligned
from gridfast._space.rasters import Bridges, Wrap
from gridfast._space.space import Space, as_space
from gridfast._space.units import with_units


class Where(NamedTuple):
    space: Space | None
    wrap: Wrap
    bridges: Bridges
    units: ArrayLike | None
    within: ArrayLike | None

    @classmethod
    def of(
        cls, space: Any, wrap: Wrap, bridges: Bridges, units: Any, within: Any, reference: Any
    ) -> "Where":
        """Ids that are xarray's arrays are laid on the `reference`: an array, and its name."""
        units, within = aligned(units, "units", *reference), aligned(within, "within", *reference)
        return cls(as_space(space, wrap, bridges), wrap, bridges, units, within)

    @property
    def cells(self) -> Mask | None:
        """Those of the space, if one is given."""
        return None if self.space is None else self.space._inside

    def domain(self, inside: Mask, *, needs_points: bool, workers: int = 1) -> Domain:
        """`inside` narrows in place to the cells that lie in a district."""
        domain = self._cells(inside, needs_points, workers)
        if self.units is not None:
            domain = with_units(domain, *admit_ids(self.units, "units", inside))
        domain.workers, domain.takes_bridges = workers, self.within is None and self._takes_bridges
        return domain

    @property
    def _takes_bridges(self) -> bool:
        """A command gives its --bridges to the space that it makes, unless that is a graph."""
        if self.space is None:
            return True
        given = self.space._given
        return in_command.get() and (isinstance(given, Lattice) or given.outlines is not None)

    def _cells(self, inside: Mask, needs_points: bool, workers: int) -> Domain:
        if self.space is None:
            # Bridges that are found join the cells in districts. Given ones may end in others.
            districts = self._districts(inside) if isinstance(self.bridges, str) else None
            plain = GridDomain.of(inside, self.wrap, self.bridges, workers)
            if self.within is None:
                return plain
            districts = districts or self._districts(inside)
            return GridDomain(inside, plain.wrap, plain.bridges, workers, None, districts)
        given, districts = self.space._given, self._districts(inside)
        if isinstance(given, Lattice) and not given.corners:
            return GridDomain(inside, given.wrap, given.bridges, workers, given.spacing, districts)
        return _narrowed(self.space._graph(needs_points), inside, districts)

    def _districts(self, inside: Mask) -> Districts | None:
        if self.within is None:
            return None
        districts = Districts(*admit_ids(self.within, "within", inside))
        if not len(districts.ids):
            message = "within puts no inside cell in a district; ids count from 1, and 0 is outside"
            raise GridError(message, argument="within")
        np.greater(districts.grid, 0, out=inside)
        return districts


def _narrowed(graph: GraphDomain, inside: Mask, districts: Districts | None) -> Domain:
    """A space's graph serves many calls at once, so it is never changed."""
    graph = copy.copy(graph)
    assert graph.nodes is not None
    graph.nodes = graph.nodes.reshape(inside.shape)
    if districts is not None:
        graph.districts = districts._replace(grid=graph.on_nodes(districts.grid))
    elif inside.all():
        return graph
    return graph.subdomain(graph.on_nodes(inside))

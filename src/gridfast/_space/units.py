"""Makes each unit one node, so that no job can divide it."""

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Grid
from gridfast._space.domain import Districts, Domain
from gridfast._space.graph_domain import GraphDomain
from gridfast._space.grid_domain import GridDomain
from gridfast._space.numbering import number_units
from gridfast._space.rasters import cell_name

_FEW = 0.25  # of a lattice's cells; with more in units, a graph is quicker than all their bridges


def with_units(cells: Domain, units: Grid, ids: Array) -> Domain:
    """`units` numbers them from 1 for each of the user's cells, and `ids` has their names."""
    if not len(ids):
        return cells
    merged: Domain
    if isinstance(cells, GridDomain) and np.count_nonzero(units) <= _FEW * cells.node_count:
        merged = _lattice_with(cells, units, len(ids))
    else:
        merged = _graph_with(cells, units, len(ids))
    merged.has_units = True
    if (districts := cells.districts) is not None:
        own = cells.on_cells(districts.grid)
        merged.districts = districts._replace(grid=merged.on_nodes(own))
        of_units = merged.on_cells(merged.districts.grid)
        _check_districts(districts._replace(grid=own), of_units, units, ids)
    return merged


def _graph_with(cells: Domain, units: Grid, count: int) -> GraphDomain:
    nodes, flags = cells.on_nodes(units).flatten(), cells.inside.ravel().view(np.uint8)
    size = number_units(nodes, flags, np.zeros(count + 1, np.int32))
    merged = GraphDomain(np.ones(size, bool), cells.adjacency, nodes)
    merged.nodes = cells.on_cells(nodes.reshape(cells.inside.shape))
    merged.has_bridges = cells.has_bridges or (isinstance(cells, GridDomain) and any(cells.wrap))
    return merged


def _lattice_with(cells: GridDomain, units: Grid, count: int) -> GridDomain:
    """One cell stands for each unit, and has the edges of the others as its bridges."""
    members = np.flatnonzero(units.ravel() > 0).astype(np.int32)
    heads = np.zeros(count + 1, np.int32)
    np.maximum.at(heads, units.take(members), members)
    nodes, inside = np.arange(1, units.size + 1, dtype=np.int32), cells.inside.copy()
    nodes *= inside.ravel()
    nodes[members] = heads[units.take(members)] + 1
    others = members[nodes[members] != members + 1]
    inside.ravel()[others] = False
    places, far = cells.beside(others)
    near = others[places]
    ends = np.column_stack([nodes[near], nodes[far]])[inside.take(far) | (near < far)] - 1
    merged = cells.subdomain(inside, ends[ends[:, 0] != ends[:, 1]])
    merged.nodes = nodes.reshape(units.shape)
    return merged


def _check_districts(districts: Districts, of_units: Grid, units: Grid, ids: Array) -> None:
    if (strays := of_units != districts.grid).any():
        cell = first_index(strays)
        both = sorted(districts.ids[[districts.grid[cell] - 1, of_units[cell] - 1]].tolist())
        raise GridError(
            f"unit {ids[units[cell] - 1]} lies in districts {both[0]} and {both[1]}, as at "
            f"{cell_name(cell)}; no region can hold it whole: divide it, or join the districts",
            argument="units",
            index=cell,
        )

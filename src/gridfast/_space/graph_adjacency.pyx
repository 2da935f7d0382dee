"""Any graph as compressed rows: from a list of edges, or by merging the cells of another space."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from gridfast._core.arena cimport Arena, hold, release, take, take_unset
from gridfast._core.common cimport CACHE_MISS, require, spend
from gridfast._core.containers cimport List, append
from gridfast._space.adjacency cimport Adjacency, edges_of, place_of
from gridfast._space.edges cimport Edge, Neighbours, Rows, end_row, merge_edge, neighbour, open_rows
from gridfast._space.geometry cimport AXES, Point, length_of, move_towards, scaled, step_between
from gridfast._space.lattice cimport flag_rims
from gridfast._space.runs cimport end_of_run


@cython.final
cdef class GraphAdjacency(Adjacency):
    """It has a node for each entry of `mask`. Fill it once, before any job sees it."""

    def __cinit__(self, const uint8_t[::1] mask not None, int64_t inside):
        self.mask, self.count, self.inside = mask, mask.shape[0], inside
        self.geometry.axes, self.mean_area = 2, 1
        require(0 <= inside <= self.count > 0)

    def link(self, const int32_t[:, ::1] edges not None, const float[::1] lengths):
        """`edges` has each pair of nodes once. `lengths` are about 1, or None for exactly that."""
        cdef Py_ssize_t count = edges.shape[0], at, spent = 0
        cdef bint is_plain = lengths is None
        cdef int end
        require(edges.shape[1] == 2 and (is_plain or lengths.shape[0] == count))
        open_rows(&self.arena, &self.rows, self.count, 2 * count)
        self.rows.count, self.rows.edges = self.count, 2 * count
        self.outline = max(2.0 * count / self.count, 1)
        cdef Py_ssize_t* first = self.rows.first
        with nogil:
            for at in range(self.count + 1):
                first[at] = 0
            for at in range(count):
                first[edges[at, 0]] += 1
                first[edges[at, 1]] += 1
                spend(&spent, CACHE_MISS)
            for at in range(self.count):
                first[at + 1] += first[at]
            for at in range(count - 1, -1, -1):
                for end in range(2):
                    first[edges[at, end]] -= 1
                    self.rows.edge[first[edges[at, end]]] = Edge(
                        edges[at, 1 - end], 1 if is_plain else lengths[at]
                    )
                spend(&spent, 2 * CACHE_MISS)

    def merge(
        self, Adjacency source not None, const int32_t[::1] nodes not None,
        const int32_t[::1] districts, Adjacency further,
    ):
        """Each cell of `source` goes to its node, from 1, or with 0 is left out.

        So are the edges between cells of different `districts`, unless that is None. The edges of
        `further` count as those of `source` do.
        """
        cdef Arena arena = Arena(NULL, 0, 0)
        cdef const int32_t* district = NULL
        if districts is not None:
            district = &districts[0]
        require(nodes.shape[0] == source.count)
        require(further is None or further.count == source.count)
        require(districts is None or districts.shape[0] == source.count)
        self.geometry.axes = source.geometry.axes
        self.geometry.is_sketch = source.geometry.is_sketch
        try:
            with nogil:
                join_rows(self, source, further, &arena, &nodes[0], district)
                if source.lattice != NULL or source.point != NULL:
                    merge_points(self, source, &nodes[0])
        finally:
            release(&arena)

    def place(
        self, const float[:, ::1] points not None, const float[::1] areas, int axes, bint is_sketch
    ):
        """`areas` is None for all 1. Walks on a sketch count edges."""
        require(points.shape[0] == self.count and points.shape[1] == AXES and 2 <= axes <= AXES)
        self.geometry.axes, self.geometry.is_sketch = axes, is_sketch
        self.point = <Point*>take_unset(&self.arena, self.count, sizeof(Point))
        memcpy(self.point, &points[0, 0], self.count * sizeof(Point))
        if areas is not None:
            require(areas.shape[0] == self.count)
            self.area = <float*>take_unset(&self.arena, self.count, sizeof(float))
            memcpy(self.area, &areas[0], self.count * sizeof(float))
            average_areas(self)

    def points(self, const int32_t[::1] nodes not None):
        """Theirs as float32 bytes, or None."""
        if self.point == NULL or self.geometry.is_sketch:
            return None
        found = bytearray(nodes.shape[0] * sizeof(Point))
        cdef Point* point = <Point*><char*>found
        cdef Py_ssize_t at
        for at in range(nodes.shape[0]):
            require(0 <= nodes[at] < self.count)
            point[at] = self.point[nodes[at]]
        return found

    def widths(self, const float[:, ::1] points not None, float[::1] found not None):
        """The harmonic mean of the steps from each node, which a long bridge hardly changes."""
        cdef const Point* point = <const Point*>&points[0, 0]
        cdef Py_ssize_t node, i, steps, spent = 0
        cdef Neighbours around
        cdef double total, step
        cdef Point there
        require(points.shape[0] == found.shape[0] == self.count and points.shape[1] == AXES)
        with nogil:
            for node in range(self.count):
                around, total, steps = edges_of(self, node), 0, 0
                for i in range(around.count):
                    there = point[neighbour(around, i)]
                    step = length_of(step_between(&self.geometry, point[node], there))
                    if step:
                        total, steps = total + 1 / step, steps + 1
                found[node] = <float>(steps / total) if steps else 0
                spend(&spent, CACHE_MISS + around.count)

    def search(
        self, const int32_t[::1] starts not None, int32_t[::1] order not None,
        int32_t[::1] hops not None
    ):
        """Breadth-first from each start in turn that is not yet reached. Returns how many are.

        `order` gets the nodes as they are reached. `hops` must be all -1.
        """
        cdef Py_ssize_t count = 0, done = 0, at, i, spent = 0
        cdef Neighbours around
        cdef int32_t node, other
        require(order.shape[0] == hops.shape[0] == self.count)
        with nogil:
            for at in range(starts.shape[0]):
                if hops[starts[at]] < 0:
                    hops[starts[at]], order[count], count = 0, starts[at], count + 1
                while done < count:
                    node, done = order[done], done + 1
                    around = edges_of(self, node)
                    for i in range(around.count):
                        other = neighbour(around, i)
                        if hops[other] < 0:
                            hops[other], order[count], count = hops[node] + 1, other, count + 1
                    spend(&spent, CACHE_MISS + around.count)
        return count


cdef int join_rows(
    Adjacency graph, Adjacency source, Adjacency further, Arena* arena, const int32_t* nodes,
    const int32_t* district,
) except -1 nogil:
    cdef int32_t* end = <int32_t*>take(arena, graph.count + 2, sizeof(int32_t))
    cdef int32_t* slot = <int32_t*>take(arena, graph.count, sizeof(int32_t))
    cdef const List* rims = find_rims(source, arena, nodes)
    cdef const int32_t* member = sort_by_node(arena, rims, nodes, end, graph.count)
    cdef Py_ssize_t edges = source.rows.edges * graph.count // source.count, node, at, spent = 0
    cdef Neighbours around
    cdef int32_t cell
    cdef double length = 0
    open_rows(&graph.arena, &graph.rows, graph.count, edges)
    for node in range(1, graph.count + 1):
        for at in range(end[node - 1], end[node]):
            cell, around = member[at], edges_of(source, member[at])
            merge_row(&graph.rows, slot, nodes, district, cell, around)
            if further is not None:
                merge_row(&graph.rows, slot, nodes, district, cell, edges_of(further, cell))
            spend(&spent, CACHE_MISS + around.count)
        end_row(&graph.rows)
    for at in range(graph.rows.edges if graph.count < source.count else 0):
        length += graph.rows.edge[at].length
    graph.outline = <float>(length / graph.inside) if length else source.outline
    return 0


cdef inline int merge_row(
    Rows* rows, int32_t* slot, const int32_t* nodes, const int32_t* district, int32_t cell,
    Neighbours around,
) except -1 nogil:
    cdef Py_ssize_t i
    cdef int32_t other
    for i in range(around.count):
        other = neighbour(around, i)
        if district != NULL and district[other] != district[cell]:
            continue
        if nodes[other] and nodes[other] != nodes[cell]:
            merge_edge(rows, slot, nodes[other] - 1, around.edge[i].length)
    return 0


cdef List* find_rims(Adjacency source, Arena* arena, const int32_t* nodes) except NULL nogil:
    """The cells that have a node, but for those that a lattice shows to lie deep inside one."""
    cdef List* rims = <List*>take(arena, 1, sizeof(List))
    cdef Py_ssize_t cell, spent = 0
    cdef uint8_t* flags = NULL
    hold(arena, &rims.item)
    if source.lattice != NULL:
        flags = <uint8_t*>take(arena, source.count, 1)
        flag_rims(source.lattice, nodes, flags, 0, source.count)
    for cell in range(source.count):
        if (flags == NULL or flags[cell]) and nodes[cell]:
            append(rims, <int32_t>cell)
            spend(&spent, 2)
    return rims


cdef int32_t* sort_by_node(
    Arena* arena, const List* cells, const int32_t* nodes, int32_t* end, Py_ssize_t count
) except NULL nogil:
    """`end`, from zeros, gets where each node's cells end."""
    cdef int32_t* member = <int32_t*>take_unset(arena, cells.count, sizeof(int32_t))
    cdef Py_ssize_t at, spent = 0
    for at in range(cells.count):
        end[nodes[cells.item[at]] + 1] += 1
        spend(&spent, CACHE_MISS)
    for at in range(count):
        end[at + 1] += end[at]
    for at in range(cells.count):
        member[end[nodes[cells.item[at]]]] = cells.item[at]
        end[nodes[cells.item[at]]] += 1
        spend(&spent, CACHE_MISS)
    return member


cdef int merge_points(Adjacency graph, Adjacency source, const int32_t* nodes) except -1 nogil:
    """A node lies at the centre of its cells, on the side of any seam where the first is."""
    cdef Py_ssize_t line = 1 if source.lattice == NULL else source.lattice.shape[AXES - 1]
    cdef Py_ssize_t cell, stop = 0, end = 0, node, spent = 0
    cdef Point middle
    cdef float area
    graph.point = <Point*>take(&graph.arena, graph.count, sizeof(Point))
    graph.area = <float*>take(&graph.arena, graph.count, sizeof(float))
    while stop < source.count:
        end += line if stop == end else 0
        cell, stop = stop, end_of_run(nodes, stop, end)
        node, middle = nodes[cell] - 1, place_of(source, cell)
        if node >= 0:
            middle.at[AXES - 1] += (stop - cell - 1) / 2.0
            area = stop - cell if source.area == NULL else source.area[cell]
            graph.area[node] += area
            if graph.area[node] == area:
                graph.point[node] = middle
            move_towards(&source.geometry, &graph.point[node], middle, area / graph.area[node])
        spend(&spent, CACHE_MISS)
    for node in range(graph.count):
        graph.point[node] = scaled(&source.geometry, graph.point[node])
    average_areas(graph)
    return 0


cdef void average_areas(Adjacency graph) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t node
    for node in range(graph.count):
        total += graph.area[node]
    graph.mean_area = <float>(total / max(graph.inside, 1))

"""Clears the links that lie on no loop, by Tarjan's depth-first search for a graph's bridges."""

from libc.stdint cimport int8_t, int32_t, uint32_t

from gridfast._core.common cimport CACHE_MISS, prefetch, spend
from gridfast._core.link_table cimport NONE
from gridfast._locate.scratch cimport reserve_filled


cdef struct Visit:
    uint32_t time  # 0 until the piece is reached
    uint32_t earliest  # the least time that its subtree links to, but for the link to its parent
    int8_t way_back, next_side


cdef inline int keep_loops(int32_t* links, Py_ssize_t pieces, list scratch) except -1 nogil:
    """Every link must have its opposite."""
    cdef Visit* visits = <Visit*>reserve_filled(scratch, pieces, sizeof(Visit), 0)
    cdef Visit* visit
    cdef Py_ssize_t first, piece, neighbour, spent = 0
    cdef uint32_t time = 0
    cdef int side
    for first in range(pieces):
        if visits[first].time:
            continue
        time += 1
        piece, visits[first] = first, Visit(time, time, NONE, 0)
        while piece != first or visits[first].next_side < 4:
            spend(&spent, CACHE_MISS)
            visit = visits + piece
            side = visit.next_side
            if side == 4:
                neighbour = links[4 * piece + visit.way_back]
                if visit.earliest == visit.time:
                    links[4 * piece + visit.way_back] = NONE
                    links[4 * neighbour + (visit.way_back ^ 1)] = NONE
                visits[neighbour].earliest = min(visits[neighbour].earliest, visit.earliest)
                piece = neighbour
                continue
            visit.next_side += 1
            neighbour = links[4 * piece + side]
            if neighbour == NONE or side == visit.way_back:
                continue
            prefetch(links + 4 * neighbour)
            if visits[neighbour].time:
                visit.earliest = min(visit.earliest, visits[neighbour].time)
            else:
                time += 1
                piece, visits[neighbour] = neighbour, Visit(time, time, side ^ 1, 0)
    return 0

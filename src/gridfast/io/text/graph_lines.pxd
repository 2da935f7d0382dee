"""The lines of a METIS graph: their numbers, and the edges that they list at both ends."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from gridfast._core.common cimport OVERLAPPED_MISS, spend
from gridfast.io.text.lines cimport Text, is_break, is_digit, peek, skip_blanks
from gridfast.io.text.numeral cimport read_word


cdef struct Listing:
    Py_ssize_t vertices
    const int64_t* value
    const int64_t* first  # of each vertex's values, and the end of the last
    Py_ssize_t lead, stride  # the values before its neighbours, and those for each
    int64_t* end  # of the edges from each vertex to higher ones
    int64_t* place  # of the edge from the vertex in hand to each other, from 1
    int32_t* edge  # pairs
    int64_t* length
    int64_t vertex, other  # at fault: the first lists the second


cdef inline bint read_whole(const Text* text, Py_ssize_t* at, int64_t* value) noexcept nogil:
    """Move past a number of up to 18 digits and the blanks after it, if one stands there."""
    cdef Py_ssize_t end = at[0]
    cdef uint64_t number = 0
    if not is_digit(peek(text, end)):
        return False
    if end + 8 <= text.size:
        end += read_word(text.data + end, &number)
    while is_digit(peek(text, end)):
        number = 10 * number + (text.data[end] - c"0")
        end += 1
    cdef Py_ssize_t after = end + 1
    if peek(text, end) != c" " or not is_digit(peek(text, after)):
        after = skip_blanks(text, end)
    if end - at[0] > 18 or (after == end and not is_break(peek(text, end))):
        return False
    at[0], value[0] = after, number
    return True


cdef inline int gather_edges(Listing* graph) except -1 nogil:
    """Those that their higher ends list, by a counting sort. False at a neighbour that is none."""
    cdef int64_t vertex, other, at, slot
    cdef Py_ssize_t spent = 0
    cdef int is_placing
    for is_placing in range(2):
        for vertex in range(graph.vertices):
            at = graph.first[vertex] + graph.lead
            while at < graph.first[vertex + 1]:
                other = graph.value[at] - 1
                if not 0 <= other < graph.vertices or other == vertex:
                    return blame(graph, vertex, other)
                if not is_placing:
                    graph.end[other + 1] += other < vertex
                elif other < vertex:
                    slot, graph.end[other] = graph.end[other], graph.end[other] + 1
                    graph.edge[2 * slot], graph.edge[2 * slot + 1] = other, vertex
                    if graph.stride > 1:
                        graph.length[slot] = graph.value[at + 1]
                at += graph.stride
                spend(&spent, OVERLAPPED_MISS)
        for vertex in range(0 if is_placing else graph.vertices):
            graph.end[vertex + 1] += graph.end[vertex]
    return True


cdef inline int match_edges(Listing* graph) except -1 nogil:
    """Whether their lower ends list just those, each once and with the same length."""
    cdef int64_t vertex, other, at, slot, start = 0
    cdef Py_ssize_t spent = 0
    for vertex in range(graph.vertices):
        for slot in range(start, graph.end[vertex]):
            other = graph.edge[2 * slot + 1]
            if graph.place[other]:
                return blame(graph, other, vertex)
            graph.place[other] = slot + 1
        at = graph.first[vertex] + graph.lead
        while at < graph.first[vertex + 1]:
            other = graph.value[at] - 1
            if other > vertex:
                slot, graph.place[other] = graph.place[other] - 1, 0
                if slot < 0 or (graph.stride > 1 and graph.length[slot] != graph.value[at + 1]):
                    return blame(graph, vertex, other)
            at += graph.stride
            spend(&spent, OVERLAPPED_MISS)
        for slot in range(start, graph.end[vertex]):
            if graph.place[graph.edge[2 * slot + 1]]:
                return blame(graph, graph.edge[2 * slot + 1], vertex)
        start = graph.end[vertex]
    return True


cdef inline bint blame(Listing* graph, int64_t vertex, int64_t other) noexcept nogil:
    graph.vertex, graph.other = vertex, other
    return False

"""Connected pieces, from runs: stretches of one label along a row.

Each run is a node of a union-find in which a parent always precedes its children, so the root of
a piece is its first run.
"""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from gridfast._core.common cimport count_bits, lowest_bit, read_once
from gridfast._core.containers cimport find_root
from gridfast._inspect.faces cimport (
    Faces, Labels, all_faces, between_labelled, between_unlike, bit_at, bits_from, differing,
    next_faces, poll_at, set_bit
)


cdef struct Runs:
    Py_ssize_t count
    int32_t* start  # the first cell of each, and then the number of cells
    int32_t* label
    int32_t* parent
    uint64_t* heads  # the plane of the cells that start a run
    int32_t* before  # the runs that start before each word of that plane
    int32_t least, largest  # of the labels
    int64_t cut[4]  # between regions: the faces across each axis, and then the bridges


cdef inline int mark_heads(Runs* runs, const Labels* labels) except -1 nogil:
    """Find where runs start, and count the boundary between those of one row."""
    cdef Py_ssize_t word, row, cell, words = (labels.count + 63) >> 6, cols = labels.shape[2]
    cdef const uint64_t* labelled = labels.labelled
    cdef const int32_t* here = labels.cell
    cdef uint64_t heads = differing(here + 1, here, min(63, labels.count - 1)) << 1
    cdef uint64_t left = labelled[0] << 1
    for word in range(words):
        poll_at(word)
        if word:
            here += 64
            heads = differing(here, here - 1, min(64, labels.count - 64 * word))
            left = bits_from(labelled, 64 * word - 1)
        runs.heads[word] = heads
        runs.cut[2] += count_bits(heads & labelled[word] & left)
    for row in range(labels.count // cols):
        poll_at(row)
        cell = row * cols
        if bit_at(runs.heads, cell):  # the end of a row does not touch the start of the next
            runs.cut[2] -= bit_at(labelled, cell) & bit_at(labelled, cell - 1)
        set_bit(runs.heads, cell)
    for word in range(words):
        runs.before[word] = <int32_t>runs.count
        runs.count += count_bits(runs.heads[word])
    return 0


cdef inline int list_runs(Runs* runs, const Labels* labels) except -1 nogil:
    """Copy each run's label, with 0 for no region. From here on, labels are safe as indices."""
    cdef Py_ssize_t word, cell, run = 0
    cdef int32_t label, least = 0, largest = 0, i
    cdef int32_t* starts = runs.start
    cdef int32_t* copies = runs.label
    cdef int32_t* parents = runs.parent
    cdef uint64_t heads
    for word in range((labels.count + 63) >> 6):
        poll_at(64 * word + 63)
        heads = runs.heads[word]
        if not ~heads:  # a run for each cell, in loops that compilers vectorize
            memcpy(copies + run, labels.cell + 64 * word, 64 * sizeof(int32_t))
            for i in range(64):
                label = copies[run + i]
                least, largest = min(least, label), max(largest, label)
                copies[run + i] = max(label, 0)
            for i in range(64):
                starts[run + i], parents[run + i] = <int32_t>(64 * word) + i, <int32_t>run + i
            run, heads = run + 64, 0
        while heads:
            cell = 64 * word + lowest_bit(heads)
            heads &= heads - 1
            label = read_once(labels.cell + cell)
            least, largest = min(least, label), max(largest, label)
            starts[run], copies[run], parents[run] = <int32_t>cell, max(label, 0), <int32_t>run
            run += 1
    starts[run] = <int32_t>labels.count
    runs.least, runs.largest = least, largest
    return 0


cdef inline int32_t run_at(const Runs* runs, Py_ssize_t cell) noexcept nogil:
    return runs.before[cell >> 6] + count_bits(runs.heads[cell >> 6] << (63 - (cell & 63))) - 1


cdef inline void join(int32_t* parent, int32_t earlier, int32_t later) noexcept nogil:
    if parent[later] == later and earlier < later:  # most contacts are a run's first: no search
        parent[later] = parent[earlier]
    elif parent[later] != parent[earlier]:
        earlier, later = find_root(parent, earlier), find_root(parent, later)
        parent[max(earlier, later)] = min(earlier, later)


cdef inline int join_runs(Runs* runs, const Labels* labels) except -1 nogil:
    """Join the runs of one label that touch, and count the boundary between the others."""
    cdef Faces faces = all_faces(along_rows=False)
    cdef uint64_t both, unlike, alike, contacts, carry = 0
    cdef Py_ssize_t cell, bridge
    cdef int32_t one, other
    while next_faces(&faces, labels):
        both = between_labelled(&faces, labels)
        unlike = between_unlike(&faces, labels) & both if both else 0
        alike = both ^ unlike
        runs.cut[faces.kind >> 1] += count_bits(unlike)
        # Two runs are joined once, where their contact begins.
        contacts = alike & (bits_from(runs.heads, faces.first) | ~(alike << 1 | carry))
        carry = alike >> 63 if faces.first + 64 < faces.end else 0
        while contacts:
            cell = faces.first + lowest_bit(contacts)
            contacts &= contacts - 1
            join(runs.parent, run_at(runs, cell - faces.offset), run_at(runs, cell))
    for bridge in range(labels.bridges):
        poll_at(bridge)
        one = run_at(runs, labels.bridge_ends[2 * bridge])
        other = run_at(runs, labels.bridge_ends[2 * bridge + 1])
        if runs.label[one] == runs.label[other]:
            join(runs.parent, min(one, other), max(one, other))
        else:
            runs.cut[3] += 1
    return 0

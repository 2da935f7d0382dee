"""What it costs to hold loads outside their bounds: an augmented Lagrangian.

After Hestenes, "Multiplier and gradient methods" (1969). A load is free between its bounds, and
stretches a spring beyond them. Each stretch moves the spring's rest a little further in, so a load
comes to rest within its bounds under any pressure, and passes that on to the regions beside it.
"""

from libc.stdint cimport int64_t

from gridfast._regions.engine.bounds cimport beyond
from gridfast._regions.engine.state cimport Load


cdef struct Spring:
    # Lengths are in usual nodes.
    double per_weight
    float stiffness
    float longest  # stretch, beyond which it pulls no harder
    float margin  # by which it begins inside the bounds, since loads move in steps
    float shift  # which is added to the load: its Lagrange multiplier, over twice the stiffness
    float above, below  # how far the shifted load is beyond either end, or negative


cdef inline void open_spring(
    Spring* spring, const Load* load, double node, float stiffness, float force
) noexcept nogil:
    spring.per_weight, spring.stiffness, spring.shift = 1 / node, stiffness, 0
    spring.longest = force / (2 * stiffness)
    spring.margin = <float>min((load.high - load.low) / node / 4, 1.0)
    follow_load(spring, load)


cdef inline void follow_load(Spring* spring, const Load* load) noexcept nogil:
    spring.above = <float>(beyond(load, 1) * spring.per_weight) + spring.margin + spring.shift
    spring.below = <float>(beyond(load, -1) * spring.per_weight) + spring.margin - spring.shift
    spring.above = min(spring.above, spring.longest)
    spring.below = min(spring.below, spring.longest)


cdef inline float stretch_with(const Spring* spring, float nodes) noexcept nogil:
    return max(max(spring.above + nodes, spring.below - nodes), <float>0)


cdef inline float pull_of(const Spring* spring) noexcept nogil:
    """No move gains more than this for each usual node."""
    return 2 * spring.stiffness * stretch_with(spring, 0)


cdef inline float cost_of_adding(const Spring* spring, int64_t weight) noexcept nogil:
    cdef float before = stretch_with(spring, 0)
    cdef float after = stretch_with(spring, <float>(weight * spring.per_weight))
    return spring.stiffness * (after - before) * (after + before)


cdef inline void tighten(Spring* spring, float stiffness) noexcept nogil:
    """The multiplier takes over the force that the spring now bears."""
    cdef float stretch = max(spring.above, <float>0) - max(spring.below, <float>0)
    cdef float ratio = spring.stiffness / stiffness
    spring.shift, spring.longest = stretch * ratio, spring.longest * ratio
    spring.stiffness = stiffness

"""What each seed asks for, and the state of one call of `grow`."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free

from gridfast._regions.engine.growing.grading cimport Grading
from gridfast._regions.engine.growing.market cimport Market, close_market
from gridfast._regions.engine.growing.terrain cimport Terrain, close_terrain
from gridfast._regions.engine.pyramid.coarsening cimport top_node_of
from gridfast._regions.engine.scratch cimport Scratch, close_scratch
from gridfast._regions.engine.space.topology cimport Point
from gridfast._regions.engine.state cimport Partition, close_partition


cdef struct Demand:
    int64_t label  # that it gets in the end
    int64_t cell  # the seed
    int64_t target, slack, low, high
    int64_t fills  # whether the seeds of its component are to claim all of it, or nearly
    int64_t spare  # its share of what they are then to leave


cdef struct GrowJob:
    Partition state
    Scratch scratch
    Market market
    Terrain terrain
    Grading grading
    const Demand* demand  # demand[j - 1] is region j's
    Point* seed  # seed[j] is region j's
    int levels
    bint halves  # whether the first level has nodes of half the usual side
    int trial
    char* best  # the bidders and the top labels of the best trial
    int64_t total  # weight
    bint open  # whether every walk is straight
    bint trims  # whether a region that stays too heavy is cut back
    # For each node of the top level:
    float* traffic
    float* worth
    int32_t* draft


cdef inline void close_grow_job(GrowJob* job) noexcept nogil:
    close_market(&job.market)
    close_terrain(&job.terrain)
    close_scratch(&job.scratch)
    close_partition(&job.state)
    free(job.grading.ceiling)
    free(job.seed)
    free(job.best)
    free(job.traffic)


cdef inline void pin_seeds(GrowJob* job) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(1, job.state.count):
        job.state.region[index].pin = top_node_of(
            &job.state.pyramid, <int32_t>job.demand[index - 1].cell
        )

from gridfast._kernels.common cimport Fault
from gridfast._kernels.link_table cimport Table


cdef int diagnose(const Table* table, Fault* fault) except -1

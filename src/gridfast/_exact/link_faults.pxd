from gridfast._core.common cimport Fault
from gridfast._core.link_table cimport Table


cdef int diagnose(const Table* table, Fault* fault) except -1

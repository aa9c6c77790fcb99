cimport cython

from opselect.core.choice cimport Choice, make_choice
from opselect.core.kernel cimport Kernel
from opselect.core.parameter cimport Parameters
from opselect.core.state cimport Answer
from opselect.core.table cimport Column


@cython.final
cdef class Guard:
    cdef object lock
    cdef int depth, loans


cdef class SelectorBase:
    cdef readonly Kernel _kernel
    cdef readonly Guard _guard
    cdef readonly list _operators
    cdef dict positions
    cdef public object _record, _drawn, _watcher
    cdef public unsigned long long _token

    cdef tuple _read_observed(self, object name, object params, object context)
    cdef void _observe(self, Py_ssize_t index, Answer* answer, Column positions, Column codes)
    cdef object _mask(self, object allowed)
    cdef object _mask_without_lock(self, object allowed)
    cdef Choice _choice(self, long long id, Py_ssize_t index)
    cdef list _read(self, list contexts)
    cdef Choice _issue_in(self, object mask, list context)
    cdef Choice _issue(self, object mask, double* codes)
    cdef long long _id_of(self, object choice) except -2
    cdef object _ids_of(self, object choices)
    cdef int _settle(self, long long id, Answer* answer, bint alone) except -1 nogil
    cdef int _settle_recorded(self, long long id, Answer* answer) except -1 with gil

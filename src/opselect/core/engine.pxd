cimport cython

from opselect.core.choice cimport Choice, make_choice
from opselect.core.ledger cimport Ledger
from opselect.core.state cimport State
from opselect.core.table cimport Column, Table, address


@cython.final
cdef class Guard:
    cdef object lock
    cdef int depth


@cython.final
cdef class Totals(Table):
    cdef public Column uses, successes, gain, cost, discards


cdef class Engine:
    cdef readonly object _policy, _seed, _stream
    cdef readonly Guard _guard
    cdef readonly State _state
    cdef readonly Totals _totals
    cdef public Ledger _ledger
    cdef public list _names, _operators
    cdef public dict _positions
    cdef public object _record
    cdef public unsigned long long _token
    cdef object _maps
    cdef Py_ssize_t* _rows
    cdef Py_ssize_t* _indices

    cdef Choice _issue(self, unsigned char* allowed)
    cdef Py_ssize_t _locate(self, object choice) except -2
    cdef void _answer(self, object choice, double reward, double cost, double fitness)
    cdef void _settle(self, Py_ssize_t place, double reward, double cost, double fitness)
    cdef void _count(self, long long id, Py_ssize_t index, double reward, double cost)

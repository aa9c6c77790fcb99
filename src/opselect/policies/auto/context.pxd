cimport cython

from opselect.core.constants cimport Numbers
from opselect.core.table cimport Column, Table


cdef struct Cell:  # One operator's outcomes in one group.
    double gain, calls


cdef struct Group:
    double code  # That of the label or the stretch that its cells are of, or 0.
    double log_unit, sizes  # The log of its usual reward, and how many rewards that rests on.


@cython.final
cdef class Groups(Table):
    cdef public Column cells, groups
    cdef public double log_odds
    cdef Py_ssize_t count
    cdef Numbers constants

    cdef Cell* cell(self, Py_ssize_t row, Py_ssize_t place) noexcept nogil
    cdef Py_ssize_t find(self, double code) noexcept nogil
    cdef Cell total(self, Py_ssize_t place, double* costs) noexcept nogil
    cdef void add(
        self, double code, Py_ssize_t row, double reward, double calls, double* costs, double rival
    ) noexcept nogil
    cdef double add_scores(
        self, double code, double* costs, double optimism, double* sums
    ) noexcept nogil

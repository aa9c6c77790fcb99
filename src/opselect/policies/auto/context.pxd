cimport cython

from opselect.core.constants cimport Numbers
from opselect.core.table cimport Column, Table


cdef struct Cell:  # One operator's outcomes in one group, or in all.
    double gain, calls


cdef struct Group:
    double code  # That of the label or the stretch that its cells are of, or 0.
    double unit, recent  # The dispersion of its rewards, and their recent sum in that unit.
    double usual  # The mean of the operators' values in it.
    double odds  # That its cells are out of date.
    double due  # The successes that it would have had, going by the other groups.


@cython.final
cdef class Groups(Table):
    cdef public Column cells, groups
    cdef public double log_odds
    cdef Py_ssize_t count
    cdef Numbers constants

    cdef inline Cell* cell(self, Py_ssize_t row, Py_ssize_t place) noexcept nogil
    cdef inline Group* group(self, Py_ssize_t place) noexcept nogil
    cdef Py_ssize_t find(self, double code) noexcept nogil
    cdef inline double here(self, Py_ssize_t row, Py_ssize_t place, double cost) noexcept nogil
    cdef inline double elsewhere(self, Py_ssize_t row, Py_ssize_t place, double cost) noexcept nogil
    cdef void add(
        self, double code, Py_ssize_t row, double reward, double calls, double* costs
    ) noexcept nogil
    cdef double in_unit(self, Group* group, double reward) noexcept nogil
    cdef double survey(self, Py_ssize_t place, double* costs) noexcept nogil
    cdef void fade(self, Py_ssize_t place, double keep) noexcept nogil
    cdef double add_scores(
        self, double code, double* costs, double optimism, double* sums
    ) noexcept nogil

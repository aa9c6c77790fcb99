from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers
from opselect.policies.auto.effects cimport Effects
from opselect.policies.auto.gains cimport Belief, Gains
from opselect.policies.auto.pooling cimport Departure, Evidence, Spread


cdef struct Call:  # One outcome.
    Py_ssize_t row
    double* context
    double reward
    double cost  # As a multiple of the operator's mean cost, or 0 if that says nothing.


cdef struct Verdict:  # What all features say of one operator in one context.
    Departure effect  # Of the context. Its variance is that of the least known group.
    Departure whole  # The operator's own value in the whole, by the fixed reference.
    double fixed  # The weight of that value against the moving one, from 0 to 1.


cdef class AllEffects(Table):
    cdef public double noise, noise_weight
    cdef list tables
    cdef Gains gains
    cdef Numbers constants

    cdef void meet(self, list features)
    cdef void recall(self, object experience, list names)
    cdef void _clear(self)
    cdef double offset(self, Effects table) noexcept nogil
    cdef double fixed_size(self, Effects table, double reward, double log_size) noexcept nogil
    cdef Verdict look(
        self, Py_ssize_t row, double* context, double rate, double edge, double least
    ) noexcept nogil
    cdef void consult(
        self, Effects table, double code, Py_ssize_t row, double rate, double edge
    ) noexcept nogil
    cdef Departure recorded(
        self, Py_ssize_t feature, double code, Py_ssize_t row, double edge
    ) noexcept nogil
    cdef void judge(self, Call call, Belief belief, double edge) noexcept nogil
    cdef void judge_one(
        self, Effects moving, Effects fixed, Call call, Belief belief, Departure total
    ) noexcept nogil
    cdef void add_to(self, Effects table, Call call, Belief belief) noexcept nogil
    cdef void add_noise(self, double size, Belief belief) noexcept nogil
    cdef void add(self, Call call, Belief belief) noexcept nogil
    cdef double likelihood(self, Call call, Belief belief, Departure by) noexcept nogil


cdef Departure against(Verdict verdict, double value, double variance) noexcept nogil

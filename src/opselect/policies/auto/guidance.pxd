from opselect.core.table cimport Column, Table
from opselect.policies.auto.constants cimport Numbers
from opselect.policies.auto.context cimport AllEffects, Call
from opselect.policies.auto.costs cimport Costs
from opselect.policies.auto.gains cimport Gains
from opselect.policies.auto.odds cimport StartingOdds
from opselect.policies.auto.phases cimport Phases
from opselect.policies.auto.prior cimport EarlierRuns
from opselect.policies.auto.shares cimport Estimate


cdef struct Request:  # What the odds are asked for with: see `weigh` in shares.py.
    unsigned char* allowed
    double* context
    double* edges
    double* waiting  # Each operator's pending and discarded choices, and `tries` its outcomes.
    double* tries
    double floor, spread, stall


cdef class Guidance(Table):
    cdef readonly AllEffects effects
    cdef readonly EarlierRuns prior
    cdef readonly StartingOdds odds
    cdef Gains gains
    cdef Costs costs
    cdef Phases phases
    cdef Column room
    cdef bint active
    cdef Numbers constants

    cdef void _inherit(self, Table old, object kept)
    cdef void _restore(self, object saved)
    cdef void meet(self, list features)
    cdef void recall(self, object experience, list names)
    cdef void take_parts(self, object names)
    cdef void activate(self)
    cdef double judge(self, Call* call, double cost, double edge) noexcept nogil
    cdef void add(self, Call call, double edge) noexcept nogil
    cdef double* expected_costs(self) noexcept nogil
    cdef Estimate* inform(self, Estimate* cold, double* edges) noexcept nogil
    cdef void weigh(self, Estimate* cold, Request request, double* out, double* work) noexcept nogil

# Users' type checkers cannot follow `cython.cimports`, so public types are cimported here.
from opselect.core.choice cimport Choice
from opselect.core.selector_base cimport SelectorBase
from opselect.core.state cimport Answer
from opselect.rewards.profile cimport Profile
from opselect.rewards.credit cimport Credit
from opselect.rewards.outcome cimport Outcome


cdef class ReportingSelector(SelectorBase):
    cdef Profile profile
    cdef Credit credit
    cdef bint spawned
    cdef double sign, step, open_gain
    cdef Py_ssize_t open_index

    cdef void _report_fronts(
        self, object batch, object parents, object children, object costs, object verdicts
    )
    cdef double _sign_of(self, object goal) except 0.0
    cdef int _report_one(self, long long id, Outcome* outcome, double cost) except -1 nogil
    cdef bint _fits(self, int levels) noexcept nogil
    cdef void _check_profile(self, int levels)
    cdef bint _follow(self, Outcome* outcomes, Py_ssize_t count) noexcept nogil
    cdef int _settle_outcome(
        self, long long id, Outcome* outcome, double cost, bint alone
    ) except -1 nogil
    cdef int _pay(self, Py_ssize_t index, Outcome* outcome, Answer* answer) except -1 nogil
    cdef void _advise(self, double sign)


cdef str name_of(double sign)

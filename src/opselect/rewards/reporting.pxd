# Users' type checkers cannot follow `cython.cimports`, so public types are cimported here.
from opselect.core.choice cimport Choice
from opselect.core.selector_base cimport SelectorBase
from opselect.rewards.accounts cimport Accounts
from opselect.rewards.course cimport Course
from opselect.rewards.outcome cimport Outcome


cdef class ReportingSelector(SelectorBase):
    cdef Course course
    cdef Accounts accounts
    cdef bint spawned
    cdef double step

    cdef int _report_one(self, long long id, Outcome* outcome, double cost) except -1 nogil
    cdef bint _fits(self, int levels) noexcept nogil
    cdef void _check_course(self, int levels)
    cdef bint _follow(self, Outcome* outcomes, Py_ssize_t count, long long newest) noexcept nogil
    cdef int _settle_outcome(
        self, long long id, Outcome* outcome, double cost, bint alone
    ) except -1 nogil
    cdef void _check_goal(self, object goal)

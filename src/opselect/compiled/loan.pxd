cimport cython

from opselect.compiled.header cimport *
from opselect.core.kernel cimport Kernel
from opselect.core.parameter cimport Parameter, Parameters
from opselect.core.table cimport Column
from opselect.rewards.course cimport Course
from opselect.rewards.reporting cimport ReportingSelector


cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    #define opselect_seize(flag) (!_InterlockedExchange(flag, 1))
    #define opselect_free(flag) _InterlockedExchange(flag, 0)
    #else
    #define opselect_seize(flag) (!__atomic_exchange_n(flag, 1, __ATOMIC_ACQUIRE))
    #define opselect_free(flag) __atomic_store_n(flag, 0, __ATOMIC_RELEASE)
    #endif
    """
    bint seize "opselect_seize"(long* flag)
    void set_free "opselect_free"(long* flag)


@cython.final
cdef class Loan:
    cdef readonly object owner
    cdef ReportingSelector selector
    cdef Course course
    cdef Kernel kernel
    cdef Column mask
    cdef long* busy
    cdef bint is_open, had_expired, maximise

    cpdef void close(self) noexcept
    cdef int begin(self) noexcept nogil
    cdef int end(self, int status) noexcept nogil
    cdef int select(self, const unsigned char* allowed, opselect_choice* choice) noexcept nogil
    cdef int check(self, const opselect_choice* choice) noexcept nogil
    cdef int update(self, const opselect_choice* choice, double reward, double cost) noexcept nogil
    cdef int report(
        self, const opselect_choice* choice, const double* before, const double* after, int levels,
        double cost, bint maximise
    ) noexcept nogil
    cdef int discard(self, const opselect_choice* choice) noexcept nogil
    cdef int parameter(
        self, const opselect_choice* choice, const char* name, double* value
    ) noexcept nogil
    cdef int tell_choice(self, opselect_choice* choice) noexcept with gil
    cdef int tell_step(self, const double* better, int levels, double cost) noexcept with gil

cimport cython

from opselect.compiled.features cimport Given
from opselect.compiled.header cimport *
from opselect.core.kernel cimport Kernel
from opselect.core.parameter cimport Parameter, Parameters
from opselect.core.table cimport Column
from opselect.rewards.profile cimport Profile
from opselect.rewards.reporting cimport ReportingSelector


@cython.final
cdef class Loan:
    cdef readonly object owner
    cdef readonly size_t handle
    cdef object failure
    cdef dict refusals
    cdef Loan earlier
    cdef ReportingSelector selector
    cdef Profile profile
    cdef Kernel kernel
    cdef bytearray mask
    cdef unsigned char* mask_data
    cdef bint is_open, had_expired
    cdef double sign

    cpdef void close(self) noexcept
    cpdef int finish(self, object error=*) except -1
    cdef int select(
        self, const unsigned char* allowed, Given context, opselect_choice* choice
    ) noexcept nogil
    cdef int encode_in_python(self, Given context, double* codes) noexcept with gil
    cdef int check(self, const opselect_choice* choice) noexcept nogil
    cdef int update(self, const opselect_choice* choice, double reward, double cost) noexcept nogil
    cdef int report(
        self, const opselect_choice* choice, const double* before, const double* after,
        const double* drops, int levels, double cost, double sign, int accepted
    ) noexcept nogil
    cdef int discard(self, const opselect_choice* choice) noexcept nogil
    cdef int parameter(
        self, const opselect_choice* choice, const char* name, double* value
    ) noexcept nogil
    cdef int tell_choice(self, opselect_choice* choice) noexcept with gil
    cdef int tell_step(self, const double* better, int levels, double cost) noexcept with gil

from cpython.ref cimport PyObject

from opselect.compiled.features cimport Spelling
from opselect.compiled.header cimport opselect_api, opselect_choice, opselect_feature, opselect_selector
from opselect.compiled.loan cimport Loan


# The public table, then three functions for Numba alone. `numba_support/calls.py` lists them all.
cdef struct Table:
    opselect_api api
    int (*report_exactly)(
        opselect_selector*, const opselect_choice*, const double*, const double*, const double*,
        int, double, int, int
    ) noexcept nogil
    int (*select_spelled)(
        opselect_selector*, const unsigned char*, const opselect_feature*, const Spelling*, size_t,
        opselect_choice*
    ) noexcept nogil
    void (*note)(size_t, int) noexcept nogil


cdef Table table

cdef opselect_selector* open_loan(PyObject* selector) except NULL
cdef void close_loan(opselect_selector* handle) noexcept
cdef int choose(opselect_selector* handle, const unsigned char* allowed, opselect_choice* choice) noexcept nogil
cdef int select_in_context(
    opselect_selector* handle, const unsigned char* allowed, const opselect_feature* context,
    size_t count, opselect_choice* choice
) noexcept nogil
cdef int select_spelled(
    opselect_selector* handle, const unsigned char* allowed, const opselect_feature* context,
    const Spelling* spellings, size_t count, opselect_choice* choice
) noexcept nogil
cdef int update(opselect_selector* handle, const opselect_choice* choice, double reward, double cost) noexcept nogil
cdef int report(
    opselect_selector* handle, const opselect_choice* choice, const double* before,
    const double* after, int levels, double cost, int maximise
) noexcept nogil
cdef int report_exactly(
    opselect_selector* handle, const opselect_choice* choice, const double* before,
    const double* after, const double* drops, int levels, double cost, int sign, int accepted
) noexcept nogil
cdef int report_accepted(
    opselect_selector* handle, const opselect_choice* choice, const double* before,
    const double* after, int levels, double cost, int accepted
) noexcept nogil
cdef int discard(opselect_selector* handle, const opselect_choice* choice) noexcept nogil
cdef int parameter(
    opselect_selector* handle, const opselect_choice* choice, const char* name, double* value
) noexcept nogil
cdef const char* message(int status) noexcept nogil
cdef int begin(opselect_selector* handle, bint complete, void** loan) noexcept nogil
cdef int end(opselect_selector* handle, int status) noexcept nogil

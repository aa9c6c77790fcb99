from cpython.ref cimport PyObject

from opselect.compiled.header cimport opselect_api, opselect_choice, opselect_selector
from opselect.compiled.loan cimport Loan


cdef opselect_api table

cdef opselect_selector* open_loan(PyObject* selector) except NULL
cdef void close_loan(opselect_selector* loan) noexcept
cdef int choose(opselect_selector* loan, const unsigned char* allowed, opselect_choice* choice) noexcept nogil
cdef int update(opselect_selector* loan, const opselect_choice* choice, double reward, double cost) noexcept nogil
cdef int report(
    opselect_selector* loan, const opselect_choice* choice, const double* before,
    const double* after, int levels, double cost, int maximise
) noexcept nogil
cdef int discard(opselect_selector* loan, const opselect_choice* choice) noexcept nogil
cdef int parameter(
    opselect_selector* loan, const opselect_choice* choice, const char* name, double* value
) noexcept nogil
cdef const char* message(int status) noexcept nogil

# opselect.h for Cython. Add opselect.get_include() to the C compiler's include path.

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t


cdef extern from "opselect.h":
    int OPSELECT_API_VERSION
    const char* OPSELECT_CAPSULE

    enum:
        OPSELECT_OK, OPSELECT_BAD_REWARD, OPSELECT_BAD_COST, OPSELECT_BAD_OBJECTIVE
        OPSELECT_NEEDS_FITNESS, OPSELECT_NONE_ALLOWED, OPSELECT_UNKNOWN_CHOICE
        OPSELECT_UNKNOWN_PARAMETER, OPSELECT_NOT_A_NUMBER, OPSELECT_BUSY, OPSELECT_CLOSED
        OPSELECT_NO_MEMORY, OPSELECT_PYTHON_ERROR, OPSELECT_NULL_POINTER, OPSELECT_OTHER_GOAL
        OPSELECT_BAD_CONTEXT, OPSELECT_OTHER_KIND

    ctypedef struct opselect_selector:
        pass

    ctypedef struct opselect_choice:
        int64_t id, index
        uint64_t token

    ctypedef struct opselect_feature:
        const char* name
        const char* label
        double quantity

    ctypedef struct opselect_api:
        int version
        opselect_selector* (*open)(PyObject*) except NULL
        void (*close)(opselect_selector*) noexcept
        int (*select)(opselect_selector*, const unsigned char*, opselect_choice*) noexcept nogil
        int (*update)(opselect_selector*, const opselect_choice*, double, double) noexcept nogil
        int (*report)(
            opselect_selector*, const opselect_choice*, const double*, const double*, int, double, int
        ) noexcept nogil
        int (*discard)(opselect_selector*, const opselect_choice*) noexcept nogil
        int (*parameter)(
            opselect_selector*, const opselect_choice*, const char*, double*
        ) noexcept nogil
        const char* (*message)(int) noexcept nogil
        int (*report_accepted)(
            opselect_selector*, const opselect_choice*, const double*, const double*, int, double, int
        ) noexcept nogil
        int (*select_in_context)(
            opselect_selector*, const unsigned char*, const opselect_feature*, size_t, opselect_choice*
        ) noexcept nogil

    const opselect_api* opselect_import() except NULL

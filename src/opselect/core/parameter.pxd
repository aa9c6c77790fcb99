cimport cython

from opselect.core.state cimport Answer
from opselect.core.stream cimport Stream


cdef class Parameter:
    cdef readonly str name
    cdef readonly object range
    cdef Stream random
    cdef double low, high, start, end
    cdef bint logarithmic, whole
    cdef tuple labels

    cdef void open(self, Stream random)
    cdef void clear(self)
    cdef void meet(self, list features)
    cdef void recall(self, object experience)
    cdef double draw(self, double* context) noexcept
    cdef void learn(self, double position, Answer* answer) noexcept
    cdef void conclude(self) noexcept
    cdef object outlook(self, double* context)
    cdef double number(self, double position) noexcept
    cpdef object value(self, double position, object operator)


@cython.final
cdef class Parameters:
    cdef readonly tuple members
    cdef public double trial
    cdef bint taught
    cdef Parameters taught_before

    cdef void draw(self, double* positions, double* context) noexcept
    cdef void learn(self, double* positions, Answer* answer) noexcept
    cdef void conclude(self) noexcept
    cdef dict values(self, double* positions, object operator)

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
    cdef double draw(self) noexcept
    cdef void learn(self, double position, Answer* answer) noexcept
    cdef void conclude(self) noexcept
    cdef double number(self, double position) noexcept
    cpdef object value(self, double position, object operator)


@cython.final
cdef class Parameters:
    cdef readonly tuple members
    cdef public double trial
    cdef bint taught
    cdef Parameters taught_before

    cdef void draw(self, double* positions) noexcept
    cdef void learn(self, double* positions, Answer* answer) noexcept
    cdef void conclude(self) noexcept
    cdef dict values(self, double* positions, object operator)

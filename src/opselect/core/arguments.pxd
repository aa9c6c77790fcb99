from opselect.core.kernel cimport Kernel
from opselect.core.state cimport Answer


cdef double as_float(object value) except? -1.0
cdef double as_amount(object value, str name) except -1.0
cdef double as_fitness(object fitness, bint needed) except? -1.0
cdef Answer as_answer(object reward, object cost, object fitness, bint needed)
cdef object as_mask(object allowed, object positions, Kernel kernel)

from opselect.core.kernel cimport Kernel


cdef double as_amount(object value, str name) except -1.0
cdef double as_fitness(object fitness, bint needed) except? -1.0
cdef object as_mask(object allowed, object positions, Kernel kernel)

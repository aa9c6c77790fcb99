# The limits of a context, and the meaning of its codes: see context.py.

cdef enum:
    MOST_FEATURES = 32
    LABELS = 64  # The most groups of a feature that has labels.
    BINS = 8  # The groups of a quantity.


cdef inline Py_ssize_t group_of(double code) noexcept nogil:
    return (<long long>code - 1) % LABELS

from opselect.policies.auto.constants cimport Numbers


cdef struct Estimate:
    double value  # The log of the operator's gain for each unit of cost.
    double variance  # Of `value`.
    double cost  # As a multiple of the usual cost.
    double last_value  # Its gain per cost if its sizes were all like its last; 0 if it has had none.
    double ties  # What `report` last said of it: see `Advice`.
    double successes  # Of late.
    double warming  # If its cost is an outlier, 1 / the square of its calls. Otherwise 0.
    double largest  # Its largest gain of late, for each unit of cost.


cdef void weigh(
    Estimate* estimates,
    Py_ssize_t size,
    unsigned char* allowed,
    double floor,
    double spread,
    double stall,
    Numbers* constants,
    double* weights,
    double* work,
) noexcept nogil
cdef double kept(Estimate own, Estimate leader, double start, double seen, Numbers* constants) noexcept nogil

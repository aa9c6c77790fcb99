cdef struct Outcome:
    # The objectives, signed so that lower is better. A number is a tuple of one level.
    double before[16]
    double after[16]
    int levels
    int level  # The first at which the two differ.
    double gain  # At that level; negative for a loss, and infinite if either objective is.
    double before_key, after_key  # Equal objectives have equal keys.


cdef void read(Outcome* outcome, object before, object after, double sign)
cdef void read_floats(
    Outcome* outcome, const double* before, const double* after, int levels, double sign
) noexcept nogil
cdef bint is_better(double* one, double* other, int levels) noexcept nogil

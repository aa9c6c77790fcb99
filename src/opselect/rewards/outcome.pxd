from libc.math cimport INFINITY


cdef enum:
    UNKNOWN = -1


cdef struct Outcome:
    # The objectives, signed so that lower is better. A number is a tuple of one level.
    double before[16]
    double after[16]
    int levels
    int level  # The first at which the two differ.
    double gain  # At that level; negative for a loss, and infinite if either objective is.
    int accepted  # 1, 0 or UNKNOWN.


cdef void read(Outcome* outcome, object before, object after, double sign, object accepted)
cdef void read_floats(
    Outcome* outcome, const double* before, const double* after, const double* drops, int levels,
    double sign
) noexcept nogil
cdef int as_verdict(object accepted) except -2
cdef bint is_same(double* one, double* other, int levels) noexcept nogil


cdef inline bint is_kept(Outcome* outcome) noexcept nogil:
    """Whether the child was accepted. Until that is known, one that is no worse counts as such."""
    return outcome.gain >= 0.0 if outcome.accepted == UNKNOWN else outcome.accepted


cdef inline bint is_sideways(Outcome* outcome) noexcept nogil:
    """Whether the search went on from a feasible child that is as good as its parent."""
    return not outcome.gain and is_kept(outcome) and outcome.after[0] < INFINITY

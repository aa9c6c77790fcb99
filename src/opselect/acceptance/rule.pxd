from opselect.core.stream cimport Stream
from opselect.rewards.outcome cimport Outcome


cdef struct Memory:
    # For each level of a tuple. A number has one level.
    double log_gain[16]  # The log of the usual gain.
    double log_change[16]  # That of the usual change, whatever its sign and its verdict.
    double gains[16]  # How many there have been, and `changes` likewise.
    double changes[16]
    double excess[16]  # How much worse the current solution is than the record.

    double gain_level  # That of the latest gain.
    double since_record  # In steps, as is `since_move`: the latest gain or accepted loss.
    double since_move
    double moved_at  # The progress at that move.


cdef class Rule:
    cdef Memory memory
    cdef Stream stream
    cdef double sign
    cdef readonly double heat
    cdef public double _most_climb, _patience, _reheat_steps  # Only the ablation varies them.

    cdef bint decide(self, Outcome* outcome, double progress) noexcept nogil
    cdef bint is_rounding(self, int level, double log_size) noexcept nogil
    cdef void learn_gain(self, int level, double log_size) noexcept nogil
    cdef bint allows_loss(self, int level, double loss, double progress) noexcept nogil
    cdef void move(self, Outcome* outcome) noexcept nogil


cdef int decide_floats(
    void* rule, const double* before, const double* after, const double* drops, int levels,
    double progress
) noexcept nogil

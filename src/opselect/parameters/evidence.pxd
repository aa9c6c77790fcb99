from opselect.core.state cimport Answer


cdef double SHRUNK


cdef struct Evidence:  # What one generation says about where to draw.
    double weight  # Of its successes. A usual one has about 1.
    double pull  # Σ (weight − charge) z, where z is a draw's distance from the centre, in widths.
    double stretch  # Σ (weight − charge) (z² − 1).


cdef struct Usual:  # What an operator's outcomes are usually like.
    double generations  # That had a success.
    double log_size  # Of a success near the centre.
    double log_last  # The last size.
    double log_level, log_peak  # The largest size that two in a row have had: of late, and ever.
    double log_low, stagnation  # Where the level last fell by e, and the successes since.
    double weights, successes, calls  # Recent sums.
    double rate  # The weight of a call, as of the last success.
    double drought  # The weight that was expected of the recent failures, less what has come.
    double surplus  # How much more weight the far draws have had of late than others would have.
    double priced, cost  # The mean cost, and how many calls it is the mean of.


cdef struct Sums:  # Over the outcomes of the generation under way.
    double successes, failures
    double near_successes, near_gains
    Evidence rewards, charges


cdef void take(Sums* sums, Usual* usual, double z, bint far, Answer* answer) noexcept nogil
cdef Evidence weigh(Sums* sums, Usual* usual) noexcept nogil

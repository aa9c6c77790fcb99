from opselect.core.state cimport Answer


cdef struct Evidence:  # What one generation says about where to draw.
    double weight  # Of its successes. A usual one has about 1.
    double pull  # Σ (weight − charge) z, where z is a draw's distance from the centre, in widths.
    double stretch  # Σ (weight − charge) (z² − 1).


cdef struct Usual:  # What an operator's outcomes are usually like, at any value.
    double generations  # That had a success.
    double log_size  # Of a success.
    double weights, calls  # Recent sums, and `rate` their ratio as of the last success.
    double rate
    double drought  # The weight that was expected of the recent failures, less what has come.
    double priced, cost  # The mean cost, and how many calls it is the mean of.


cdef struct Sums:  # Over the outcomes of the generation under way.
    double successes, failures
    Evidence rewards, charges


cdef void take(Sums* sums, Usual* usual, double z, Answer* answer) noexcept
cdef Evidence weigh(Sums* sums, Usual* usual) noexcept

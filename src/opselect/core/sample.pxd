# Some values of a quantity, none of them NaN, kept so that one search ranks another among them.

from libc.string cimport memmove


cdef enum:
    SAMPLE = 255  # The most values that it holds.

cdef struct Sample:
    int different
    double distinct[SAMPLE]  # So many `different` values, in rising order.
    double below[SAMPLE + 1]  # How many of all the values lie below each; after them, the size.


cdef inline int count_below(double* rising, int size, double value) noexcept nogil:
    """A binary search with no branch on the values, which a processor could not predict."""
    cdef int low = 0, half
    while size:
        half = size >> 1
        low += (size - half) & -<int>(rising[low + half] < value)
        size = half
    return low


cdef inline double rank(Sample* sample, double value) noexcept nogil:
    """The share of the values that lie below, between 0 and 1. Equal ones count half.

    The share of the distinct values counts as much, or all rare ones would have one rank.
    """
    cdef int count = sample.different, low = count_below(sample.distinct, count, value)
    cdef int high = low + (low < count and sample.distinct[low] == value)
    cdef double of_all = (
        (sample.below[low] + sample.below[high] + 1.0) / (2.0 * sample.below[count] + 2.0)
    )
    return 0.5 * (of_all + (low + high + 1.0) / (2.0 * count + 2.0))


cdef inline void insert(Sample* sample, double value) noexcept nogil:
    """The caller sees that there is room."""
    cdef int place = count_below(sample.distinct, sample.different, value), later
    cdef int moved = sample.different - place
    if not (moved and sample.distinct[place] == value):
        memmove(sample.distinct + place + 1, sample.distinct + place, moved * sizeof(double))
        memmove(sample.below + place + 1, sample.below + place, (moved + 1) * sizeof(double))
        sample.distinct[place] = value
        sample.different += 1
    for later in range(place + 1, sample.different + 1):
        sample.below[later] += 1.0


cdef inline void remove(Sample* sample, int lower) noexcept nogil:
    """Take out the value that comes after so many `lower` ones."""
    cdef int place = count_below(sample.below, sample.different, lower + 1.0) - 1, later
    cdef int moved = sample.different - place - 1
    for later in range(place + 1, sample.different + 1):
        sample.below[later] -= 1.0
    if sample.below[place] == sample.below[place + 1]:
        memmove(sample.distinct + place, sample.distinct + place + 1, moved * sizeof(double))
        memmove(sample.below + place, sample.below + place + 1, (moved + 1) * sizeof(double))
        sample.different -= 1


cdef inline list values_of(Sample* sample):
    """All of them, in rising order."""
    cdef int place
    values = []
    for place in range(sample.different):
        values += [sample.distinct[place]] * <int>(sample.below[place + 1] - sample.below[place])
    return values

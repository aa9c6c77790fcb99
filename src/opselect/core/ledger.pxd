cimport cython


cdef enum:  # A ticket's status.
    GONE, PENDING, DISCARDED


cdef struct Ticket:
    long long id
    double issued  # The clock when it was issued.
    double chance  # The probability with which its operator was drawn.
    int index  # Its operator.
    int status
    # Floats follow: `extra` for the positions of its parameters, and `features` for its context.


@cython.final
cdef class Ledger:
    cdef Ticket* tickets
    cdef Py_ssize_t extra, features, stride, length, capacity, oldest, stale, pending
    cdef Py_ssize_t* rows
    cdef double* waiting
    cdef double* tries
    cdef bint reopened
    cdef double grace, clock, delay
    cdef long long next_id, expired, restarted

    cdef Ticket* at(self, Py_ssize_t place) noexcept nogil
    cdef double* context(self, Ticket* ticket) noexcept nogil
    cdef void count_in(self, double* waiting, double* tries, Py_ssize_t size) noexcept nogil
    cdef Ticket* issue(self, Py_ssize_t index, double chance) noexcept nogil
    cdef void expire_oldest(self) noexcept nogil
    cdef Ticket* find(self, long long id) noexcept nogil
    cdef void close(self, Ticket* ticket, bint discarded) noexcept nogil
    cdef inline bint is_fresh(self, Ticket* ticket) noexcept nogil
    cdef inline void withdraw(self, Ticket* ticket) noexcept nogil
    cdef void age(self, double before) noexcept nogil
    cdef inline void stop_counting(self, Ticket* ticket) noexcept nogil
    cdef bint make_room(self, Py_ssize_t more) noexcept nogil
    cdef void widen(self, Py_ssize_t extra, Py_ssize_t features)
    cdef dict snapshot(self)
    cdef void restore(self, object saved, Py_ssize_t operators)


cdef inline double* extras(Ticket* ticket) noexcept nogil:
    return <double*>(ticket + 1)


cdef inline bint has_room(Ledger ledger) noexcept nogil:
    """Make sure of room for one more ticket. Returns whether there was memory for it."""
    return ledger.length < ledger.capacity or ledger.make_room(0)

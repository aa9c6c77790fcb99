cimport cython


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
    cdef double* extras(self, Py_ssize_t place) noexcept nogil
    cdef double* context(self, Py_ssize_t place) noexcept nogil
    cdef void count_in(self, double* waiting, double* tries, Py_ssize_t size) noexcept nogil
    cdef Ticket* issue(self, Py_ssize_t index, double chance) noexcept nogil
    cdef Py_ssize_t find(self, long long id) noexcept nogil
    cdef void close(self, Py_ssize_t place, bint discarded) noexcept nogil
    cdef void withdraw(self, Py_ssize_t place) noexcept nogil
    cdef void age(self, double before) noexcept nogil
    cdef void stop_counting(self, Ticket* ticket) noexcept nogil
    cdef bint reserve(self) noexcept nogil
    cdef bint make_room(self, Py_ssize_t more) noexcept nogil
    cdef void widen(self, Py_ssize_t extra, Py_ssize_t features)
    cdef dict snapshot(self)
    cdef void restore(self, object saved, Py_ssize_t operators)

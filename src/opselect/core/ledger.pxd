cimport cython


cdef struct Entry:
    long long id
    double issued
    double chance
    int index
    int status


@cython.final
cdef class Ledger:
    cdef Entry* entries
    cdef Py_ssize_t length, capacity, oldest, fresh
    cdef Py_ssize_t* rows
    cdef double* waiting
    cdef double grace, clock, delay
    cdef readonly Py_ssize_t pending
    cdef long long next_id, expired, restarted

    cdef void attach(self, Py_ssize_t* rows, double* waiting, Py_ssize_t size) noexcept
    cdef long long issue(self, Py_ssize_t index, double chance) except *
    cdef Py_ssize_t find(self, long long id) noexcept
    cdef void close(self, Py_ssize_t place, bint discarded) noexcept
    cdef void age(self, double before) noexcept
    cdef void make_room(self, Py_ssize_t extra)

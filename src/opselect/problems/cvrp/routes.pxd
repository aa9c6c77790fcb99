cimport cython

from opselect.core.stream cimport Stream


@cython.final
cdef class Routes:
    cdef readonly long long length, work
    cdef readonly Py_ssize_t size, waiting, most_waiting
    cdef Py_ssize_t count, kept_count
    cdef long long capacity, kept_length, reach
    cdef bint ceiling
    cdef Stream stream
    cdef list arrays
    cdef double* points
    cdef long long* matrix
    cdef long long* demand
    # A solution is these seven arrays, which lie in one block that starts at `following`.
    cdef long long* following  # by customer; 0 is the depot
    cdef long long* previous
    cdef long long* route
    cdef long long* arrival    # the length of the edge from `previous`
    cdef long long* first      # by route
    cdef long long* load
    cdef long long* home       # the length of the edge back to the depot
    cdef long long* kept
    cdef long long* seen
    cdef long long* removed
    # Working space for the operators.
    cdef long long* keys
    cdef long long* items
    cdef long long* prices
    cdef long long* places

    cdef long long* own(self, object values) except NULL
    cdef void construct(self) noexcept
    cdef long long distance(self, long long a, long long b) noexcept
    cdef void remove(self, long long customer) noexcept
    cdef void insert(self, long long customer, long long route, long long after) noexcept
    cdef void drop_empty(self) noexcept
    cdef long long cheapest(self, long long customer, long long route, long long* after) noexcept
    cdef void insert_cheapest(self, long long customer) noexcept

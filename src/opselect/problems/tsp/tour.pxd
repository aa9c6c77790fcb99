cimport cython

from opselect.core.stream cimport Stream


@cython.final
cdef class Tour:
    cdef readonly int size, width
    cdef readonly long long length
    cdef int metric, logged, first, waiting
    cdef long long work
    cdef Stream stream
    cdef list arrays
    cdef double* data
    cdef int* near
    cdef int* order
    cdef int* place
    cdef int* log
    cdef int* queue
    cdef int* queued

    cdef int* integers(self, object array) except NULL
    cdef void shuffle(self) noexcept
    cdef long long distance(self, int a, int b) noexcept
    cdef int walk(self, int city, int steps) noexcept
    cdef void flip(self, int a, int b, int c) noexcept
    cdef void reverse(self, int start, int count) noexcept
    cdef void wake(self, int city) noexcept
    cdef int next_awake(self) noexcept

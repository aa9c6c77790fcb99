from opselect.core.table cimport Column, Table


cdef struct Prior:
    # The symbols are those of docs/auto-model.md.
    double successes, failures  # a, b
    double size, sizes  # m, κ
    double usual, log_usual  # √r and its log
    double within, between, tails  # W, B, τ
    double fading, size_fading  # φ, ψ


cdef class Hypotheses(Table):
    cdef public Column successes, failures, sizes, log_total, total, weight, age, changes
    cdef public double clock
    cdef Py_ssize_t count
    cdef double hazard, prior_changes, drift_weight, drift_onset, rate_drift, size_drift
    cdef Prior prior
    cdef double mean, deviation, barren, rate, noise, noise_weight, surprise

    cdef void _clear(self)
    cdef void estimate(self, Py_ssize_t row) noexcept
    cdef void observe(self, Py_ssize_t row, bint success, double size, double excess) noexcept
    cdef void rescale(self, double shift) noexcept
    cdef void advance(self, double time) noexcept
    cdef Py_ssize_t vacate(self) noexcept
    cdef void pour(self, Py_ssize_t source, Py_ssize_t target, double weight) noexcept

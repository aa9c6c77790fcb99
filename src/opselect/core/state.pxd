cimport cython

from opselect.core.drawing cimport Drawings
from opselect.core.scale cimport Scale
from opselect.core.stream cimport Stream
from opselect.core.table cimport Column, Table


cdef struct Advice:  # What `report` knows of the search besides the reward. `update` gives zeros.
    double caution  # How poor a guide a step's gain is to the final result, from 0 to 1.
    double keep  # The part of its starting share that each operator should keep.
    double helps  # How far this operator works by ties, which earn nothing, from 0 to 1.
    double hold  # How far it should hold any odds that it was given, from 0 to 1.


cdef struct Answer:
    double reward, cost, fitness
    double gain  # For the totals. It is the reward, unless `report` derived that.
    Advice advice
    double* context  # The code of each feature when the choice was made, or NULL: see context.py.
    void* outcome  # Under `report`, the `Outcome` and the `Profile`; otherwise NULL.
    void* profile


cdef inline Answer plain_answer(double reward, double cost, double fitness) noexcept nogil:
    return Answer(reward, cost, fitness, reward, Advice(0.0, 0.0, 0.0, 0.0), NULL, NULL, NULL)


cdef enum Hook:
    LEARN, CONCLUDE, WEIGHTS, SCORES, NEITHER


cdef class State(Table):
    cdef readonly object policy
    cdef object name_list, indices
    cdef readonly Stream random
    cdef public bint normalised, bounded, averages_cost, opening, needs_fitness
    cdef public double low, high
    cdef readonly double cost, fitness, chance
    cdef Advice advice  # In `_learn`.
    cdef double* context  # Of the choice that is being made or learned from, or NULL.
    cdef readonly bint pools  # It makes use of a context and of a prior.
    cdef Scale scale
    cdef double* tries
    cdef double* waiting
    cdef double* out
    cdef double* work
    cdef unsigned char* allowed
    cdef Column scratch
    cdef Drawings drawings  # Only for a rule that says when its weights change.
    cdef bint all_tried
    cdef bint all_offered  # Each untried operator has a choice pending, as far as is known.
    cdef bint unmeasured  # In `_learn`: the cost was given as 0.
    cdef bint concludes  # It has something to do when a generation ends.
    cdef bint interpreted  # The rule or its credit scheme is in Python.

    cdef void _learn(self, Py_ssize_t row, double reward) noexcept nogil
    cdef void _conclude(self) noexcept nogil
    cdef double* _weights(self) noexcept nogil
    cdef double* _scores(self) noexcept nogil
    cdef object _estimates(self)
    cdef void open(self, Stream random, object names, object indices)
    cdef void _meet(self, list features)
    cdef void _recall(self, object experience)
    cdef void _clear(self)
    cdef void _restart(self)
    cdef void _inherit(self, Table old, object kept)
    cdef void _restore(self, object saved)
    cdef void take_outcome(self, Py_ssize_t row, Answer* answer, double chance) noexcept nogil
    cdef Py_ssize_t choose(self, unsigned char* allowed) noexcept nogil
    cdef object probabilities(self, double* context)
    @cython.final
    cdef Py_ssize_t any_untried(self) noexcept nogil
    @cython.final
    cdef inline Py_ssize_t draw_again(self) noexcept nogil
    @cython.final
    cdef double* untried(self) noexcept nogil
    @cython.final
    cdef inline double* masked_weights(self) noexcept nogil
    @cython.final
    cdef Py_ssize_t draw(self, double* weights) noexcept nogil
    cdef Py_ssize_t argmax(self, double* values) noexcept nogil
    @cython.final
    cdef Py_ssize_t break_tie(self, double* values, double top) noexcept nogil
    @cython.final
    cdef inline double largest(self, double* values) noexcept nogil
    @cython.final
    cdef inline bint reaches(self, double* values, Py_ssize_t row, double top) noexcept nogil
    cdef void give_to_best(self, double* values, double amount) noexcept nogil
    cdef void start_again(self, Table table) noexcept nogil
    cdef double* in_python_call(self, Hook hook, Py_ssize_t row, double reward) noexcept with gil
    cdef int raise_failure(self) except -1 with gil
    cdef double* checked(self, object values, bint weights) except? NULL

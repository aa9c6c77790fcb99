cimport cython

from opselect.core.context cimport Features
from opselect.core.ledger cimport Ledger, Ticket
from opselect.core.parameter cimport Parameter, Parameters
from opselect.core.state cimport Answer, State
from opselect.core.stream cimport Stream
from opselect.core.table cimport Column, address


cdef struct Totals:
    double uses, successes, gain, cost, discards, reward, judged, accepted, net


@cython.final
cdef class Kernel:
    cdef readonly object policy
    cdef readonly State state
    cdef Stream stream
    cdef readonly Features features
    cdef Ledger ledger
    cdef list names, parameters
    cdef void* taught
    cdef Column totals_table
    cdef object row_table, index_table
    cdef Totals* totals
    cdef Py_ssize_t* rows
    cdef Py_ssize_t* indices
    cdef bint idle, holds_trials, in_order

    cdef Ticket* issue(self, unsigned char* allowed, double* context) except NULL nogil
    cdef Py_ssize_t on_trial(self, unsigned char* allowed) noexcept nogil
    cdef double trial_chance(self, Py_ssize_t row) noexcept nogil
    cdef bytes copy_positions(self, long long id)
    cdef Py_ssize_t operator_of(self, long long id) noexcept nogil
    cdef Py_ssize_t settle(self, long long id, Answer* answer) except -2 nogil
    cdef inline int observe(
        self, Py_ssize_t index, Answer* answer, double chance, double* positions
    ) except -1 nogil
    cdef void judge(self, Py_ssize_t index, bint accepted, double gain) noexcept nogil
    cdef void* tuned(self, Py_ssize_t index) noexcept nogil
    cdef void teach(self, Parameters parameters, double* positions, Answer* answer) noexcept nogil
    cdef inline int end_of_rule(self) except -1 nogil
    cdef int conclude(self) except -1 nogil
    cdef int discard(self, long long id) except -1 nogil
    cdef void rerun(self, object seed)
    cdef void withdraw(self, long long id) noexcept nogil
    cdef void add(self, Py_ssize_t index, str name, Parameters parameters)
    cdef void prepare(self, Parameters parameters)
    cdef void meet(self, dict newcomers)
    cdef void remove(self, Py_ssize_t index)
    cdef inline bint check_idle(self) except False nogil
    cdef bint refuse_call(self) except False with gil
    cdef State open(self, object live, Features features)
    cdef Column codes(self, object context)
    cdef void change(self, object live, object kept, Features features)
    cdef void use_tables(self, Column totals, object row_table)
    cdef void install(self, State state, object live)

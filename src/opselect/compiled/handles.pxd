cdef extern from * nogil:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    #define opselect_seize(flag) (!_InterlockedExchange(flag, 1))
    #define opselect_free(flag) _InterlockedExchange(flag, 0)
    #else
    #define opselect_seize(flag) (!__atomic_exchange_n(flag, 1, __ATOMIC_ACQUIRE))
    #define opselect_free(flag) __atomic_store_n(flag, 0, __ATOMIC_RELEASE)
    #endif
    """
    bint seize "opselect_seize"(long* flag)
    void set_free "opselect_free"(long* flag)
    unsigned long this_thread "PyThread_get_thread_ident"()


cdef enum:
    SLOTS = 65536

cdef struct Slot:
    size_t handle  # 0 once it is released.
    void* loan  # NULL while the slot is free.
    long busy  # Held during a step, so that the loan cannot be closed under it.
    long* shared_busy  # The same for all related selectors, whose steps take turns.
    unsigned long opener  # The thread that claimed the slot.
    int missed  # The first status that was noted in any other thread.


cdef Slot slots[SLOTS]

cdef size_t claim(void* loan, long* shared_busy) except 0
cdef int release(size_t handle) noexcept
cdef void* find(size_t handle) noexcept nogil
cdef int enter(size_t handle, void** loan) noexcept nogil
cdef int leave(size_t handle, int status) noexcept nogil
cdef void note(size_t handle, int status) noexcept nogil

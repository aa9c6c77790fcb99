from opselect.compiled.header cimport opselect_feature
from opselect.core.context cimport Feature, Features


cdef extern from "Python.h" nogil:
    Py_ssize_t count_letters "PyUnicode_GET_LENGTH"(void* text)
    int width_of "PyUnicode_KIND"(void* text)
    void* letters_of "PyUnicode_DATA"(void* text)
    unsigned int letter_at "PyUnicode_READ"(int width, const void* letters, Py_ssize_t place)

cdef extern from "Python.h":
    str from_letters "PyUnicode_FromKindAndData"(int width, const void* letters, Py_ssize_t length)


# How Numba holds a text: so many letters of `width` bytes each. A width of 0 is a string of C.
cdef struct Spelling:
    Py_ssize_t length, width

cdef struct Given:
    const opselect_feature* features
    const Spelling* spellings  # Of each name and then its label; NULL if all are strings of C.
    size_t count


cdef bint is_complete(Given given) noexcept nogil
cdef bint recognise(Features known, Given given, double* readings) noexcept nogil
cdef dict as_dict(Given given)
cdef Spelling spelling_of(Given given, size_t entry, bint of_label) noexcept nogil
cdef str as_text(const char* letters, Spelling spelling)
cdef Py_ssize_t place_of(Features known, Given given, size_t entry, Py_ssize_t first) noexcept nogil
cdef double reading_of(Feature feature, Given given, size_t entry) noexcept nogil
cdef bint spells(const char* letters, Spelling spelling, void* text, bytes key) noexcept nogil

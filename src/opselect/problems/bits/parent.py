"""A bit string and the best of its mutated children."""

import cython
import numpy as np
from cython.cimports.opselect.core.stream import Stream


@cython.final
@cython.cclass
class Parent:
    """Starts from all zeros for OneMax, and from random bits for LeadingOnes."""

    value = cython.declare(cython.int, visibility="readonly")
    best_child = cython.declare(cython.int, visibility="readonly")  # its value, or -1
    size: cython.int
    leading: cython.bint
    no_flip: float
    stream: Stream
    string: object
    storage: object
    bits: cython.p_uchar
    places: cython.p_int  # a permutation, whose first entries are the latest child's flips
    kept: cython.p_int  # the best child's flips
    kept_count: cython.int

    def __init__(self, size: cython.int, leading: cython.bint, seed: object) -> None:
        """`__cinit__` does the work: unlike this method, it can be neither skipped nor repeated."""

    def __cinit__(self, size: cython.int, leading: cython.bint, seed: object) -> None:
        if not 2 <= size <= 100_000_000:  # twice as many must fit in a C int
            raise ValueError(f"size must be from 2 to 100,000,000, not {size}")
        self.size, self.leading, self.best_child, self.kept_count = size, leading, -1, 0
        self.no_flip = (1.0 - 1.0 / size) ** size
        self.stream = Stream(seed, "bits")
        self.string = string = np.zeros(size + 1, np.uint8)  # the last 0 ends every scan
        self.storage = storage = np.arange(2 * size, dtype=np.intc)
        self.bits = cython.cast(cython.p_uchar, cython.cast(cython.size_t, string.ctypes.data))
        self.places = cython.cast(cython.p_int, cython.cast(cython.size_t, storage.ctypes.data))
        self.kept = self.places + size
        place: cython.int
        for place in range(size if leading else 0):
            self.bits[place] = self.stream.below(2)
        self.value = self.first_zero(0)

    def copy(self) -> bytes:
        """The bits, a byte each."""
        return bytes(self.bits[: self.size])

    def breed(self, flips: cython.int, children: cython.int = 1) -> int:
        """Make children that differ in `flips` bits, and return the best of their values.

        With `flips` = 0, each bit flips with probability 1/size.
        """
        if not 0 <= flips <= self.size:
            raise ValueError(f"flips must be from 0 to {self.size}, not {flips}")
        best: cython.int = -1
        k: cython.int
        _child: cython.int
        for _child in range(children):
            count: cython.int = flips or self.binomial()
            for k in range(count):
                other: cython.int = k + self.stream.below(self.size - k)
                self.places[k], self.places[other] = self.places[other], self.places[k]
            value: cython.int = self.evaluate(count)
            best = max(best, value)
            if value > self.best_child:
                self.best_child, self.kept_count = value, count
                for k in range(count):
                    self.kept[k] = self.places[k]
        return best

    def settle(self, replace: cython.bint) -> None:
        """End the generation, in which the best child may replace the parent."""
        if replace and self.best_child >= 0:
            self.toggle(self.kept, self.kept_count)
            self.value = self.best_child
        self.best_child = -1

    @cython.cfunc
    def binomial(self) -> cython.int:
        left: float = self.stream.uniform()
        chance: float = self.no_flip
        count: cython.int = 0
        while left >= chance > 0.0 and count < self.size:
            left -= chance
            chance *= (self.size - count) / ((count + 1.0) * (self.size - 1.0))
            count += 1
        return count

    @cython.cfunc
    def evaluate(self, count: cython.int) -> cython.int:
        value: cython.int = self.value
        k: cython.int
        if not self.leading:
            for k in range(count):
                value += 1 - 2 * self.bits[self.places[k]]
            return value
        for k in range(count):
            value = min(value, self.places[k])
        self.toggle(self.places, count)
        value = self.first_zero(value)
        self.toggle(self.places, count)
        return value

    @cython.cfunc
    def first_zero(self, place: cython.int) -> cython.int:
        while self.bits[place]:
            place += 1
        return place

    @cython.cfunc
    @cython.exceptval(check=False)
    def toggle(self, places: cython.p_int, count: cython.int) -> cython.void:
        k: cython.int
        for k in range(count):
            self.bits[places[k]] ^= 1

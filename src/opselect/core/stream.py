"""A random stream that compiled code draws from without a call into Python.

The generator is Doty-Humphrey's SFC64, the same as `numpy.random.SFC64`.
"""

import hashlib
import operator
import secrets

import cython
from cython.cimports.libc.math import log, sqrt


def derive_key(seed: object, purpose: str) -> int:
    """A 64-bit key that is unrelated to any other use of the same seed. `None` gives a new one."""
    if seed is None:
        return secrets.randbits(64)
    try:
        number = operator.index(seed)  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"seed must be an integer or None, not {seed!r}") from None
    digest = hashlib.blake2b(f"opselect/{purpose}/{number}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


class Stream:
    """Random numbers for one `purpose`, so that streams with the same `seed` are independent."""

    def __init__(self, seed: object, purpose: str) -> None:
        self.restart(derive_key(seed, purpose))

    def restart(self, key: cython.ulonglong) -> cython.void:
        """Start again from a key of `derive_key`."""
        self.a = self.b = self.c = key
        self.counter = 1
        _round: cython.int
        for _round in range(12):
            self.bits()

    def bits(self) -> cython.ulonglong:
        result: cython.ulonglong = self.a + self.b + self.counter
        self.counter += 1
        self.a = self.b ^ (self.b >> 11)
        self.b = self.c + (self.c << 3)
        self.c = ((self.c << 24) | (self.c >> 40)) + result
        return result

    def uniform(self) -> float:
        """A number in [0, 1)."""
        return cython.cast(cython.longlong, self.bits() >> 11) * 1.1102230246251565e-16

    def below(self, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """An integer in [0, limit)."""
        return cython.cast(cython.Py_ssize_t, self.uniform() * limit)

    def normal(self) -> float:
        """A standard normal number, by Marsaglia's polar method."""
        while True:
            x: float = 2.0 * self.uniform() - 1.0
            y: float = 2.0 * self.uniform() - 1.0
            square: float = x * x + y * y
            if 0.0 < square < 1.0:
                return x * sqrt(-2.0 * log(square) / square)

    @property
    def position(self) -> tuple[int, ...]:
        """The four words that determine all later draws."""
        return (self.a, self.b, self.c, self.counter)

    @position.setter
    def position(self, words: tuple[int, ...]) -> None:
        self.a, self.b, self.c, self.counter = words

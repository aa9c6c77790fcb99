"""The state of a policy whose odds never change."""

import cython
from cython.cimports.opselect.core.drawing import Drawings
from cython.cimports.opselect.core.state import State
from cython.cimports.opselect.core.table import Column


@cython.final
@cython.cclass
class FixedState(State):
    """Its policy has a method `_odds(names, indices)`, which gives those of the live operators."""

    given: Column

    @cython.cfunc
    def _configure(self) -> cython.void:
        self.opening = self.normalised = self.bounded = False
        self.drawings = Drawings(self.size)
        self.given = Column(self.size)
        self.given.values[:] = self.policy._odds(self.name_list, self.indices)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        return self.given.data

# Users' type checkers cannot follow `cython.cimports`, so public types are cimported here.
from opselect.core.choice cimport Choice
from opselect.core.selector_base cimport SelectorBase

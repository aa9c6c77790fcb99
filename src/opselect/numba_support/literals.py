"""Turns a dict that is written out for `select(context=...)` into a tuple: name, value, name, ...

Left to itself, Numba would allocate a typed dict at each step, and cast its values to one type. The
bool in `{"left": 0.3, "feasible": True}` would then be a quantity, where Python has a label.
"""

# mypy: disable-error-code="untyped-decorator, misc"

from typing import Any

from numba import types
from numba.core import ir
from numba.core.rewrites import Rewrite, register_rewrite

from opselect.numba_support.structs import SELECTOR


@register_rewrite("before-inference")
class ContextsAsTuples(Rewrite):
    """Numba runs this on every function, so it leaves alone those that can have no selector."""

    def __init__(self, state: Any) -> None:
        concerned = any(map(_may_hold_selector, state.args or ()))
        self.variables = _contexts(state.func_ir) if concerned else set()

    def match(self, function: Any, block: Any, *_: Any) -> bool:
        self.block = block
        self.found = [
            line
            for line in block.find_insts(ir.Assign)
            if line.target.name in self.variables and _is(line.value, "build_map")
        ]
        return bool(self.found)

    def apply(self) -> Any:
        for line in self.found:
            items = [each for pair in line.value.items for each in pair]
            line.value = ir.Expr.build_tuple(items, line.loc)
        return self.block


def _may_hold_selector(kind: Any) -> bool:
    """The arguments of a function that is being inlined have no types yet."""
    return kind == types.pyobject or SELECTOR.name in str(kind)


def _is(value: Any, operation: str) -> bool:
    return isinstance(value, ir.Expr) and value.op == operation


def _is_select(function: Any, method: Any) -> bool:
    """Where there is an `if` among its arguments, a method is handed on from branch to branch."""
    visited = set()
    while isinstance(method, ir.Var) and method.name not in visited:
        visited.add(method.name)
        method = next(iter(function._definitions[method.name]), None)
    return _is(method, "getattr") and method.attr == "select"


def _contexts(function: Any) -> set[str]:
    """The variables that are the `context` of a `select`, and have no other use."""
    lines = [line for block in function.blocks.values() for line in block.body]
    contexts, others = set(), set()
    for line in lines:
        used = [variable.name for variable in line.list_vars()]
        if isinstance(line, ir.Assign):
            used.remove(line.target.name)
            selects = _is(line.value, "call") and _is_select(function, line.value.func)
            if selects and (context := dict(line.value.kws).get("context")):
                contexts.add(context.name)
                used.remove(context.name)
        others.update(used)
    return contexts - others

"""What mypy needs to know of Cython's Python syntax."""

import builtins
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeAlias, TypeVar

_T = TypeVar("_T")

bint: TypeAlias = bool
double: TypeAlias = float
int: TypeAlias = builtins.int
long: TypeAlias = builtins.int
longlong: TypeAlias = builtins.int
ulonglong: TypeAlias = builtins.int
uchar: TypeAlias = builtins.int
size_t: TypeAlias = builtins.int
Py_ssize_t: TypeAlias = builtins.int
void: TypeAlias = None

class _Pointer(list[_T]):
    def __add__(self, offset: builtins.int) -> _Pointer[_T]: ...  # type: ignore[override]

p_double: TypeAlias = _Pointer[float]
p_const_double: TypeAlias = _Pointer[float]
p_int: TypeAlias = _Pointer[builtins.int]
p_longlong: TypeAlias = _Pointer[builtins.int]
p_Py_ssize_t: TypeAlias = _Pointer[builtins.int]
p_uchar: TypeAlias = _Pointer[builtins.int]

p_char: TypeAlias = _Pointer[builtins.int]

p_void: TypeAlias = _Pointer[None]

NULL: Any
Py_buffer: Any
gil: AbstractContextManager[None]
pointer: Any

class _NoGil:
    """Both a decorator and a context."""

    def __call__(self, target: _T) -> _T: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...

nogil: _NoGil

def cclass(target: _T) -> _T: ...
def cfunc(target: _T) -> _T: ...
def ccall(target: _T) -> _T: ...
def final(target: _T) -> _T: ...
def inline(target: _T) -> _T: ...
def exceptval(value: Any = ..., *, check: bool = ...) -> Callable[[_T], _T]: ...
def nonecheck(enabled: bool) -> Callable[[_T], _T]: ...
def freelist(size: builtins.int) -> Callable[[_T], _T]: ...
def declare(kind: type[_T], value: Any = ..., *, visibility: str = ...) -> _T: ...
def cast(kind: type[_T], value: Any, *, typecheck: bool = ...) -> _T: ...
def address(value: Any) -> Any: ...
def sizeof(kind: Any) -> builtins.int: ...
def typeof(value: Any) -> Any: ...

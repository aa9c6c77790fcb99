from typing import Any

PyTypeObject: Any

def PyObject_GenericSetAttr(target: object, name: str, value: object) -> int: ...

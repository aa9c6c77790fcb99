"""The Numba types of a selector, a choice and its `params`, and how each is laid out."""

# mypy: disable-error-code="untyped-decorator, misc"

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import make_attribute_wrapper, models, register_model

# Numba finds a cached function by the names of its types. Raise this after any change to the code
# that this package generates, to the table or to the statuses, so that users' caches are renewed.
REVISION = 4
# What it takes to call C. It counts no references: a handle that outlives its loan is refused.
LINK = [("handle", types.uintp), ("table", types.voidptr)]


class SelectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"opselect.Selector(revision={REVISION})")


class ChoiceType(types.Type):
    def __init__(self) -> None:
        super().__init__("opselect.Choice")


class ParamsType(types.Type):
    """A choice's `params`, which is the same struct as the choice."""

    def __init__(self) -> None:
        super().__init__("opselect.Choice.params")


SELECTOR, CHOICE, PARAMS = SelectorType(), ChoiceType(), ParamsType()


@register_model(SelectorType)
class SelectorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        # `meminfo` keeps `loan` alive, which knows the Python object.
        owner = [("meminfo", types.MemInfoPointer(types.voidptr)), ("loan", types.voidptr)]
        super().__init__(manager, kind, [*owner, *LINK, ("operators", types.int64)])


@register_model(ChoiceType)
@register_model(ParamsType)
class ChoiceModel(models.StructModel):
    """It begins as `opselect_choice` does."""

    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [("id", types.int64), ("index", types.int64), ("token", types.uint64)]
        super().__init__(manager, kind, fields + LINK)


make_attribute_wrapper(SelectorType, "operators", "_mask_length")
make_attribute_wrapper(ChoiceType, "id", "id")
make_attribute_wrapper(ChoiceType, "index", "index")


def struct(context: Any, builder: Any, kind: Any, value: Any = None) -> Any:
    """The fields of `value` as attributes; without one, of a new struct of zeros."""
    return cgutils.create_struct_proxy(kind)(context, builder, value)

"""For the API page: shows a field's default, where the source wraps it in its check."""

import griffe

CHECKS = ("number", "option", "checked")


class PlainDefaults(griffe.Extension):
    def on_attribute_instance(self, *, attr, **_):
        if isinstance(attr.value, griffe.ExprCall) and str(attr.value.function) in CHECKS:
            attr.value = attr.value.arguments[0]

"""What a template looked at, which tells a fleet when it need not be rendered again."""

from collections.abc import Callable
from typing import Any, NamedTuple

from podfit.yamlio.blank import BlankRead
from podfit.yamlio.tree import Mapping


class Pure:
    """A function for templates whose result follows from its arguments and `depends_on()`."""

    def __init__(self, function: Callable[..., Any], depends_on: Callable[[], object]) -> None:
        self._function, self._depends_on = function, depends_on  # The sandbox hides these names.

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)


class Reads(NamedTuple):
    names: set[str]
    # The keys of `values` that were looked at.
    keys: set[str]

    def inputs(self, context: Mapping, values_by_key: bool) -> str | None:
        """What a rendering depends on. None where that holds a blank or has an effect."""
        inputs = {name: context.get(name) for name in self.names}
        if "values" in inputs and values_by_key:
            inputs["values"] = {k: v for k, v in context["values"].items() if k in self.keys}
        try:
            for name, value in inputs.items():
                if type(value) is Pure:
                    inputs[name] = value._depends_on()
                elif callable(value):
                    return None
            return repr((inputs, values_by_key))
        except BlankRead:
            return None

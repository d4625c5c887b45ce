"""What a template looked at, which tells a fleet when it need not be rendered again."""

from collections.abc import Callable
from typing import Any, NamedTuple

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
    # By placeholder, the texts that `{{ values.KEY }}` printed. Another text would do as well.
    copied: dict[int, str]

    def inputs(self, context: Mapping, values_by_key: bool) -> str | None:
        """What the template's YAML depends on, or None if it calls a function with an effect."""
        inputs: list[object] = [values_by_key]
        for name in self.names:
            value = context.get(name)
            if type(value) is Pure:
                value = value._depends_on()
            elif callable(value):
                return None
            elif name == "values" and values_by_key:
                value = self._seen_of(context[name])
            inputs.append(value)
        return repr(inputs)

    def _seen_of(self, values: Mapping) -> Mapping:
        copied = set(self.copied.values())
        return {
            key: value if key in self.keys else type(value) is str
            for key, value in values.items()
            if key in self.keys or key in copied
        }

    def reprinted(self, printed: list[Any], values: Mapping) -> list[Any]:
        """What the same rendering prints with these values: the very list, if nothing differs."""
        if all(printed[number] == values[key] for number, key in self.copied.items()):
            return printed
        printed = printed.copy()
        for number, key in self.copied.items():
            printed[number] = values[key]
        return printed

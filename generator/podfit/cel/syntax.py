"""Builds CEL expressions, and the JSONPatch operations that a policy returns.

An expression is a plain string of CEL source. A Python value becomes one only through `literal`.
The builders fold constants: `all_of("true", "x")` is `(x)`, so that a policy carries no code for
what its profile does not use. The text must compile on Kubernetes 1.34, which has no `flatten`
and no `cel.bind`.

Three CEL macros appear throughout:

    list.map(x, test, value)                 `value` for each item `x` that passes `test`
    list.transformList(i, x, value)          as `map`, with the item's index as `i`
    list.transformList(i, x, test, value)    the same, with a test

CEL wants the items of a list or a map to share one type, and `dyn(x)` lifts that check.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from podfit.profile.match import is_glob
from podfit.yamlio.scalars import double_quoted
from podfit.yamlio.tree import json_pointer

# The keys of these maps are the user's own text, so they need `["key"]` in place of `.key`.
_USER_MAPS = ("annotations", "labels", "limits", "nodeSelector", "requests")
# A longer chain of `+` comes too near the depth limit of the API server's parser.
_LONGEST_SUM = 16

# A fleet compiles a policy for each cluster, and they quote nearly the same strings.
_quoted = lru_cache(maxsize=1024)(double_quoted)

# One piece of a glob: a set such as `[a-c]` or `[!a-c]`, or else any one character. A set's first
# member may be `]`.
_PIECE = r"\[(?P<negated>!?+)(?P<members>.[^\]]*)\]|."
# The characters that are special inside a regex's set, but not inside a glob's.
_SPECIAL_IN_A_SET = r"[\\\[\]^]"
# All ASCII punctuation. `re.escape` is not used, since it writes for Python and not for RE2.
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_WITH_A_BACKSLASH = r"\\\g<0>"


def literal(value: Any) -> str:
    """A JSON value as CEL. This is the only way by which a profile's text enters an expression."""
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, dict):
        values = _literals_of_one_type(list(value.values()))
        entries = [f"{literal(key)}: {text}" for key, text in zip(value, values, strict=True)]
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_literals_of_one_type(value)) + "]"
    return json.dumps(value)


def _literals_of_one_type(values: Sequence[Any]) -> list[str]:
    if all(isinstance(value, str) for value in values):
        return [_quoted(value) for value in values]
    return [f"dyn({literal(value)})" for value in values]


def record(**fields: str) -> str:
    """A map whose values are expressions: `record(name="e.name")` is `{"name": dyn(e.name)}`."""
    entries = [f'"{name}": dyn({value})' for name, value in fields.items()]
    return "{" + ", ".join(entries) + "}"


def let(body: str, **bindings: str) -> str:
    """`body` with local names, each of which may use the ones before it.

    A name is bound by mapping over a list of one: `let("x + x", x="2")` is
    `[2].map(x, x + x)[0]`.
    """
    for name, value in reversed(bindings.items()):
        body = f"[{value}].map({name},\n{body})[0]"
    return body


def optional(root: str, *path: str) -> str:
    """The optional value at a path that may be absent, such as `c.spec.?resources.?limits`."""
    expression = root
    parent = ""
    for key in path:
        if parent in _USER_MAPS:
            expression += f"[?{literal(key)}]"
        else:
            expression += f".?{key}"
        parent = key
    return expression


def has(root: str, *path: str) -> str:
    """Whether the path exists. Unlike CEL's own `has`, it does not fail on a missing parent."""
    return f"{optional(root, *path)}.hasValue()"


def value_or(default: Any, root: str, *path: str) -> str:
    """The value at the path, or else `default`, which is a Python value."""
    return f"{optional(root, *path)}.orValue({literal(default)})"


def matches(text: str, pattern: str) -> str:
    """Whether the pattern matches at the start of `text`, as Python's `re.match` does."""
    anchored = f"^(?:{pattern})"
    return f"{text}.matches({literal(anchored)})"


def all_of(*conditions: str) -> str:
    """The conditions joined by `&&`, or "true" if there are none."""
    if "false" in conditions:
        return "false"
    undecided = [condition for condition in conditions if condition != "true"]
    if not undecided:
        return "true"
    return f"({' && '.join(undecided)})"


def any_of(*conditions: str) -> str:
    """The conditions joined by `||`, or "false" if there are none."""
    if "true" in conditions:
        return "true"
    undecided = [condition for condition in conditions if condition != "false"]
    if not undecided:
        return "false"
    return f"({' || '.join(undecided)})"


def negated(condition: str) -> str:
    if condition == "true":
        return "false"
    if condition == "false":
        return "true"
    return f"!({condition})"


def either(condition: str, then: str, otherwise: str) -> str:
    """`condition ? then : otherwise`, or one branch alone if the choice is known already."""
    if condition == "true" or then == otherwise:
        return then
    if condition == "false":
        return otherwise
    return f"({condition} ? {then} : {otherwise})"


def when(condition: str, value: str) -> str:
    """A list of the value if the condition holds, else an empty one."""
    return either(condition, f"[dyn({value})]", "[]")


def joined(lists: Iterable[str]) -> str:
    """The lists added together. Many are added in halves, which keeps the syntax tree shallow."""
    parts = [part for part in lists if part and part != "[]"]
    if len(parts) > _LONGEST_SUM:
        middle = len(parts) // 2
        return f"({joined(parts[:middle])})\n+ ({joined(parts[middle:])})"
    return "\n+ ".join(parts) or "[]"


class Field(NamedTuple):
    """A field that `set_fields` may write on each of its targets.

    `path` leads to the field from the target, such as `("securityContext", "runAsUser")`. Its
    parents need not exist.

    `new_value` is CEL for a list that holds the value, or is empty to leave the field alone.
    `when` builds one. It may read the target as `c`. It sees the Pod as it was before the whole
    mutation, so one field never sees another's new value.
    """

    path: tuple[str, ...]
    new_value: str


@lru_cache(maxsize=1024)
def _pointer(path: tuple[str, ...]) -> str:
    """The path as a quoted JSON pointer, to be added to a target's `c.at`."""
    return literal(json_pointer(path))


def set_fields(targets: str, fields: Sequence[Field]) -> str:
    """The operations that write the fields on each target, or "" if none can ever be written.

    The CEL first evaluates every `new_value` once, into the target's list `c.new`. Then it adds
    the missing parents, since JSONPatch does not create them, and last the fields.
    """
    fields = [field for field in fields if field.new_value != "[]"]
    if not fields:
        return ""
    writes = []
    tests_by_parent: dict[tuple[str, ...], list[str]] = {}
    for index, field in enumerate(fields):
        is_written = f"c.new[{index}].size() > 0"
        writes.append(_add_where(is_written, field.path, f"c.new[{index}][0]"))
        for length in range(1, len(field.path)):
            tests_by_parent.setdefault(field.path[:length], []).append(is_written)

    parents = []
    for parent, tests in tests_by_parent.items():
        is_needed = all_of(negated(has("c.spec", *parent)), any_of(*tests))
        parents.append(_add_where(is_needed, parent, "{}"))

    new_values = "[\n" + ",\n".join(f"dyn({field.new_value})" for field in fields) + "]"
    with_new_values = record(at="c.at", spec="c.spec", new=new_values)
    return let(joined(parents + writes), todo=f"{targets}.map(c, {with_new_values})")


def _add_where(test: str, path: tuple[str, ...], value: str) -> str:
    """An `add` operation for each target in `todo` that passes the test."""
    operation = f'JSONPatch{{op: "add", path: c.at + {_pointer(path)}, value: {value}}}'
    return f"todo.map(c, {test}, {operation})"


def remove_field(targets: str, path: tuple[str, ...]) -> str:
    """A `remove` operation for each target that has the field."""
    operation = f'JSONPatch{{op: "remove", path: c.at + {_pointer(path)}}}'
    return f"{targets}.map(c, {has('c.spec', *path)}, {operation})"


def append_to(pod: str, field: str, additions: list[str]) -> str:
    """The operations that add items to one of the pod's lists, or "" if there are none.

    Each addition is CEL for a list of new items, and may read the pod's present list as `own`.
    """
    if not additions:
        return ""
    extended = let(
        when("more.size() > 0", "own + more"),
        own=f"c.spec.?{field}.orValue([])",
        more=joined(additions),
    )
    return set_fields(pod, [Field((field,), extended)])


def matches_any_glob(text: str, globs: list[str]) -> str:
    """Whether the CEL string `text` matches one of the globs, from start to end."""
    tests = []
    for glob in globs:
        if is_glob(glob):
            tests.append(matches(text, regex_of(glob) + "$"))
        else:
            tests.append(f"{text} == {literal(glob)}")
    return any_of(*tests)


def regex_of(glob: str) -> str:
    """The glob as a regex without anchors, which RE2 and Python read alike."""
    return re.sub(_PIECE, _piece_as_regex, glob)


def _piece_as_regex(piece: re.Match[str]) -> str:
    if piece["members"]:
        return _set_as_regex(piece["members"], bool(piece["negated"]))
    character = piece[0]
    if character == "*":
        return ".*"
    if character == "?":
        return "."
    return re.sub(_PUNCTUATION, _WITH_A_BACKSLASH, character)


def _set_as_regex(members: str, is_negated: bool) -> str:
    """A backward range such as `z-a` holds nothing in a glob, and RE2 refuses it."""

    def unless_backward(span: re.Match[str]) -> str:
        return span[0] if span[1] <= span[2] else ""

    members = re.sub("(.)-(.)", unless_backward, members)
    if not members:
        return "." if is_negated else r"[^\s\S]"
    members = re.sub(_SPECIAL_IN_A_SET, _WITH_A_BACKSLASH, members)
    return f"[^{members}]" if is_negated else f"[{members}]"

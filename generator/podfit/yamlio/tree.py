"""Reads, changes and compares parsed YAML by field path.

A change copies what it touches and shares the rest, so a tree is never changed in place. Thus
`new is old` tells that a part is untouched, and a value that an alias shares can change in one
place without changing in the other.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

_PLAIN_KEY = re.compile(r"[\w-]+")


class Named(NamedTuple):
    """A path step to the list item with this `name`, as in `("env", Named("TZ"), "value")`.

    Unlike an index, it stays right when items are inserted. Of several items with the name it
    means the last, which is the one that counts in `env`. If there is none, `put` appends one.
    """

    name: str


# A mapping's key, a list's index, or a list item's name.
Step = str | int | Named
FieldPath = tuple[Step, ...]
JsonObject = dict[str, Any]

# The old and the new value of each child, by the path step that leads to it.
_Pairs = dict[Any, tuple[Any, Any]]

# No value at all, which None cannot mean because it is YAML's null. As a value for `put` it deletes
# the field or item. Compare it with `is`.
REMOVE: Any = object()


class Insert(NamedTuple):
    """As a value for `put`: add `item` before the list item that the path ends in.

    `put(["a", "c"], (1,), Insert("b"))` is `["a", "b", "c"]`. A bare "b" would replace "c".
    """

    item: Any


class Difference(NamedTuple):
    """One field that differs. `old` or `new` is REMOVE on the side that lacks the field."""

    path: FieldPath
    old: Any
    new: Any


def get(tree: Any, *path: Step) -> Any:
    """The value at `path`, or None where the path leads nowhere."""
    for step in path:
        if type(tree) is dict:
            tree = tree.get(step)
        elif type(tree) is list and (index := _index_of(tree, step)) < len(tree):
            tree = tree[index]
        else:
            return None
    return tree


def mapping_at(tree: Any, *path: Step) -> JsonObject:
    """The mapping at `path`, or an empty one if anything else or nothing is there."""
    value = get(tree, *path)
    return value if type(value) is dict else {}


def list_at(tree: Any, *path: Step) -> list[Any]:
    """The list at `path`, or an empty one if anything else or nothing is there."""
    value = get(tree, *path)
    return value if type(value) is list else []


def name_of(item: Any) -> str | None:
    """The `name` of a list item such as a container, or None if it has none."""
    name = item.get("name") if type(item) is dict else None
    return name if isinstance(name, str) else None


def _index_of(items: list[Any], step: Step) -> int:
    """The index that a step leads to, or the index after the last item if it leads to none."""
    if type(step) is int:
        return step
    if isinstance(step, Named):
        for index in reversed(range(len(items))):
            if name_of(items[index]) == step.name:
                return index
    return len(items)


def put(tree: Any, path: FieldPath, value: Any) -> Any:
    """A copy of `tree` with `value` at `path`. Missing and null parents are created.

    `value` may be REMOVE or an Insert. An index past the end of a list appends.
    """
    if not path:
        return value
    root = parent = _copy_for(path[0], tree)
    for step, next_step in pairwise(path):
        key: str | int
        if type(step) is str:
            key, child = step, parent.get(step)
        else:
            key = _existing_index(parent, step)
            child = parent[key]
        child = _copy_for(next_step, child)
        parent[key] = child
        parent = child
    _set_child(parent, path[-1], value)
    return root


def put_all(tree: Any, changes: Iterable[tuple[FieldPath, Any, *tuple[Any, ...]]]) -> Any:
    """`put` for each change in turn. A change is a tuple that starts with a path and a value."""
    for change in changes:
        tree = put(tree, change[0], change[1])
    return tree


def _copy_for(step: Step, collection: Any) -> Any:
    """A shallow copy of the mapping or list that `step` leads into, or a new one for None."""
    if type(step) is str:
        return {**collection} if collection else {}
    return [*collection] if collection else []


def _existing_index(items: list[Any], step: Step) -> int:
    """The index that a step leads to, after appending an item if it led to none."""
    index = _index_of(items, step)
    if index < len(items):
        return index
    items.append({"name": step.name} if type(step) is Named else None)
    return len(items) - 1


def _set_child(parent: Any, step: Step, value: Any) -> None:
    if type(step) is str:
        if value is REMOVE:
            parent.pop(step, None)
        else:
            parent[step] = value
        return
    # Slices, unlike indexes, may lie past the end of the list.
    index = _index_of(parent, step)
    if value is REMOVE:
        del parent[index : index + 1]
    elif type(value) is Insert:
        parent.insert(index, value.item)
    else:
        parent[index : index + 1] = [value]


def same(one: Any, other: Any) -> bool:
    """Equality as JSON sees it, in which `true` is not 1."""
    if one is other:
        return True
    if one != other:
        return False
    # They are equal to Python, so only a boolean in place of a number is left to find.
    if type(one) is dict:
        return all(same(value, other[key]) for key, value in one.items())
    if type(one) is list:
        return all(map(same, one, other))
    return (type(one) is bool) == (type(other) is bool)


def walk(tree: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Every value in the tree with its path, parents first."""
    yield path, tree
    if type(tree) is dict:
        for key, value in tree.items():
            yield from walk(value, (*path, key))
    elif type(tree) is list:
        for index, value in enumerate(tree):
            yield from walk(value, (*path, index))


def by_name(tree: Any, path: FieldPath) -> FieldPath:
    """The path with names in place of indexes, so that it survives insertions."""
    steps: list[Step] = []
    for step in path:
        tree = get(tree, step)
        name = name_of(tree) if isinstance(step, int) else None
        steps.append(step if name is None else Named(name))
    return tuple(steps)


def path_text(path: FieldPath) -> str:
    """A path as reports show it: `spec.containers[name=app].args[0]`."""
    parts = []
    for step in path:
        if isinstance(step, Named):
            parts.append(f"[name={step.name}]")
        elif isinstance(step, int):
            parts.append(f"[{step}]")
        elif _PLAIN_KEY.fullmatch(step):
            parts.append(f".{step}")
        else:
            # A key such as `app.kubernetes.io/name` would read as several steps.
            parts.append(f"[{json.dumps(step, ensure_ascii=False)}]")
    return "".join(parts).removeprefix(".")


def json_pointer(path: Sequence[Step]) -> str:
    """A path of keys and indexes as JSON Patch spells it: `/spec/containers/0`."""
    from jsonpointer import escape

    return "".join(f"/{escape(str(step))}" for step in path)


def differences(old: Any, new: Any, by_name: bool, path: FieldPath = ()) -> Iterator[Difference]:
    """The deepest fields that differ. A list whose items cannot be paired is one difference.

    With `by_name`, lists of named items are compared item by item while their order holds.
    """
    if same(old, new):
        return
    pairs = _paired_children(old, new, by_name)
    if not pairs:
        yield Difference(path, old, new)
        return
    for step, (old_child, new_child) in pairs.items():
        yield from differences(old_child, new_child, by_name, (*path, step))


def _paired_children(old: Any, new: Any, by_name: bool) -> _Pairs:
    if type(old) is dict and type(new) is dict:
        return _paired_by_key(old, new)
    if by_name and (pairs := _paired_by_name(old, new)):
        return pairs
    if type(old) is list and type(new) is list and len(old) == len(new):
        return dict(enumerate(zip(old, new, strict=True)))
    return {}


def _paired_by_key(old: dict[Any, Any], new: dict[Any, Any]) -> _Pairs:
    return {key: (old.get(key, REMOVE), new.get(key, REMOVE)) for key in (*old, *new)}


def _paired_by_name(old: Any, new: Any) -> _Pairs:
    old_items, new_items = _items_by_name(old), _items_by_name(new)
    if old_items is None or new_items is None:
        return {}
    # Order matters in `env` and `initContainers`, and pairing by name would hide a change in it.
    old_order = [name for name in old_items if name in new_items]
    new_order = [name for name in new_items if name in old_items]
    if old_order != new_order:
        return {}
    return _paired_by_key(old_items, new_items)


def _items_by_name(items: Any) -> dict[Named, Any] | None:
    """None unless this is a list whose items all have different names. A missing list is empty."""
    if items is REMOVE:
        return {}
    if type(items) is not list:
        return None
    named = {}
    for item in items:
        name = name_of(item)
        if name is None or Named(name) in named:
            return None
        named[Named(name)] = item
    return named

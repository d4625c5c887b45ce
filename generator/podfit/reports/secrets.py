"""Masks the secret values in a field that a report shows.

`podfit.masking` knows which names and texts look secret. This module knows where Kubernetes
objects keep them: in a Secret's data at any depth, in a variable's `value`, and after a flag.
`KnownSecrets` finds a Secret's values wherever else they stand.
"""

import json
import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from podfit.kube.objects import group_kind
from podfit.kube.server_fields import secret_content
from podfit.masking import MASK, names_a_secret
from podfit.masking.documents import LABEL_KEYS, mask_document, secret_words
from podfit.masking.text import is_harmless, is_in_a_secret_group
from podfit.yamlio.tree import REMOVE, FieldPath, JsonObject, Named, Step, get, mapping_at

_FLAGS_FOR_USER_AND_PASSWORD = ("-u", "--user", "--proxy-user")
# A shorter value would turn up by chance.
_SHORTEST_SECRET = 4
# A Secret also holds users, hosts and ports, which may well be a part of some other text.
_ORDINARY_VALUE = r".{,7}|[a-z.-]{,24}"


class _Secrecy(Enum):
    # Only what looks like a secret is masked.
    BY_SHAPE = auto()
    # The name suggests a secret, so a scalar is masked. A mapping is judged by its own keys.
    BY_NAME = auto()
    # Every scalar is masked, at any depth.
    WHOLE = auto()


class KnownSecrets:
    """The values in some objects' Secrets, which stay secret under any other name."""

    def __init__(self, objects: Iterable[JsonObject]) -> None:
        self._whole_values: set[str] = set()
        parts: set[str] = set()
        for obj in objects:
            if group_kind(obj) != ("", "Secret"):
                continue
            encoded = [(key, str(value)) for key, value in mapping_at(obj, "data").items()]
            for key, content in [*secret_content(obj).items(), *encoded]:
                text = content.strip()
                if len(text) < _SHORTEST_SECRET or is_harmless(text) or text in parts:
                    continue
                self._whole_values.add(text)
                if names_a_secret(str(key)) or not re.fullmatch(_ORDINARY_VALUE, text):
                    parts |= {text, *secret_words(text)}
        # One secret may hold another, so the longest goes first.
        self._parts = sorted(parts, key=lambda part: (-len(part), part))

    def masked(self, value: Any) -> Any:
        """A copy of the value without them. A text keeps its number of lines."""
        if type(value) is dict:
            return {key: self.masked(child) for key, child in value.items()}
        if type(value) is list:
            return [self.masked(item) for item in value]
        if not isinstance(value, str):
            return MASK if type(value) is int and str(value) in self._parts else value
        whole = [value.strip()] if value.strip() in self._whole_values else []
        for secret in whole or self._parts:
            if secret in value:
                value = value.replace(secret, re.sub(r"[^\r\n]+", MASK, secret))
        return value


def masked(kind: str, path: FieldPath, value: Any) -> Any:
    """A copy of the value that is safe to show, given its path in an object of this kind.

    An absent value (REMOVE) becomes None. A path cannot tell whether a nested `data` is a Secret's,
    so it is taken for one. `masked_field` has the whole object, and need not guess.
    """
    secrecy = _Secrecy.BY_SHAPE
    for depth in range(len(path)):
        # The keys of a ConfigMap's `data` hold strings, and never an object.
        may_be_nested = depth > 0 and path[0] != "data"
        parent = {"kind": "Secret" if may_be_nested else kind}
        secrecy = _secrecy_of(path[: depth + 1], parent, secrecy)
    return _masked(value, path, secrecy)


def masked_field(obj: JsonObject, path: FieldPath) -> Any:
    """The masked value at `path` in the object, judged by its parents and its neighbours too."""
    secrecy = _Secrecy.BY_SHAPE
    value: Any = obj
    for depth, step in enumerate(path):
        secrecy = _secrecy_of(path[: depth + 1], value, secrecy)
        value = get(value, step)
    return _masked(value, path, secrecy)


def with_changes_marked(old: Any, new: Any, old_shown: Any, new_shown: Any) -> Any:
    """`new_shown`, with `*** (changed)` on each line whose only change is hidden by its mask.

    A report cuts a long text down to the lines that differ, and would otherwise drop these.
    """
    if not all(isinstance(text, str) for text in (old, new, old_shown, new_shown)):
        return new_shown
    if "\n" not in new_shown:
        return new_shown
    old_lines, old_shown_lines = set(old.split("\n")), set(old_shown.split("\n"))
    lines = []
    for line, shown_line in zip(new.split("\n"), new_shown.split("\n"), strict=True):
        if line not in old_lines and shown_line in old_shown_lines:
            shown_line = shown_line.replace(MASK, f"{MASK} (changed)", 1)
        lines.append(shown_line)
    return "\n".join(lines)


def _secrecy_of(path: FieldPath, parent: Any, parent_secrecy: _Secrecy) -> _Secrecy:
    """How secret the value at `path` is. `parent` is the mapping or list that holds it."""
    step = path[-1]
    if parent_secrecy is _Secrecy.WHOLE:
        return _Secrecy.WHOLE
    if isinstance(step, Named):
        return _Secrecy.BY_NAME if names_a_secret(step.name) else _Secrecy.BY_SHAPE
    if not isinstance(step, str):
        return _Secrecy.BY_NAME if _follows_a_secret_flag(parent, step) else parent_secrecy

    if step == "stringData" or (step == "data" and get(parent, "kind") == "Secret"):
        return _Secrecy.WHOLE
    if step in ("value", "values", "default"):
        labels = [str(get(parent, key)) for key in LABEL_KEYS]
        if parent_secrecy is _Secrecy.BY_NAME or any(map(names_a_secret, labels)):
            return _Secrecy.BY_NAME
    group = path[-2] if len(path) > 1 else None
    if names_a_secret(step) or (isinstance(group, str) and is_in_a_secret_group(group, step)):
        return _Secrecy.BY_NAME
    return _Secrecy.BY_SHAPE


def _follows_a_secret_flag(items: Any, index: Step) -> bool:
    """Whether a list's item is the `x` of `[--token, x]` or the `me:x` of `[-u, me:x]`."""
    if type(items) is not list or type(index) is not int or not 0 < index < len(items):
        return False
    flag, argument = str(items[index - 1]), str(items[index])
    if flag in _FLAGS_FOR_USER_AND_PASSWORD:
        return ":" in argument
    is_bare_flag = flag.startswith("-") and "=" not in flag and " " not in flag
    return is_bare_flag and names_a_secret(flag) and not argument.startswith("--")


def _masked(value: Any, path: FieldPath, secrecy: _Secrecy) -> Any:
    if value is REMOVE or value is None:
        return None
    if type(value) is dict:
        return {key: _masked_child(value, (*path, key), secrecy) for key in value}
    if type(value) is list:
        return [_masked_child(value, (*path, index), secrecy) for index in range(len(value))]
    # A switch such as `automountServiceAccountToken: false` gives nothing away, nor does "".
    if type(value) is bool or value == "":
        return value
    if secrecy is _Secrecy.WHOLE:
        return MASK
    if secrecy is _Secrecy.BY_NAME:
        return value if is_harmless(str(value)) else MASK
    return _masked_text(value) if isinstance(value, str) else value


def _masked_child(parent: Any, path: FieldPath, parent_secrecy: _Secrecy) -> Any:
    return _masked(parent[path[-1]], path, _secrecy_of(path, parent, parent_secrecy))


# The containers of a cluster mostly have the same values.
@lru_cache(maxsize=1024)
def _masked_text(text: str) -> str:
    """One line of JSON is masked as data, which is exact. Other text is masked by pattern."""
    line = text.rstrip()
    if not line.startswith(("{", "[")) or "\n" in line:
        return mask_document(text)
    try:
        data = json.loads(line)
        masked_data = _masked(data, (), _Secrecy.BY_SHAPE)
    except (ValueError, RecursionError):
        return mask_document(text)
    if masked_data == data:
        return text
    return json.dumps(masked_data, ensure_ascii=False, separators=(",", ":")) + text[len(line) :]

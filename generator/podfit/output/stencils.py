"""Renders once for the profiles of a fleet that differ only in texts which podfit just copies.

Such profiles, with an ID or a proxy each, are siblings. One is rendered with blanks for those
texts. If nothing read a blank, that output is a stencil, and the others need only fill it in.
"""

import os
from functools import lru_cache
from typing import Any, NamedTuple

from podfit.bundles.fleet import Fleet
from podfit.diagnostics import Notice
from podfit.output.layout import Output, output_of
from podfit.profile.model import Profile
from podfit.profile.sourced import Sourced
from podfit.yamlio.blank import MARK, Blank, BlankRead
from podfit.yamlio.scalars import string_source

_LONGEST_TEXT = 256
# Each attempt costs a rendering, so a family that no stencil suits is soon left alone.
_ATTEMPTS = 3
_FAMILIES = 16


class _Sibling(NamedTuple):
    profile: Profile
    # The texts of its own file in which it may differ from a sibling.
    texts: list[Sourced]


class _Stencil(NamedTuple):
    model: _Sibling
    blanks: dict[int, Blank]
    output: Output

    def suits(self, sibling: _Sibling) -> bool:
        for number, (own, model) in enumerate(zip(sibling.texts, self.model.texts, strict=True)):
            blank = self.blanks.get(number)
            if not (blank.stands_for(own.value) if blank else own.value == model.value):
                return False
        return True

    def filled(self, sibling: _Sibling) -> Output:
        bodies = {}
        for path, body in self.output.bodies.items():
            pieces = body.split(MARK)
            pieces[1::2] = [string_source(sibling.texts[int(n)].value) for n in pieces[1::2]]
            bodies[path] = "".join(pieces)
        warnings = (self._moved(notice, sibling) for notice in self.output.warnings)
        return self.output._replace(bodies=bodies, warnings=sibling.profile.shown(warnings))

    def _moved(self, notice: Notice, sibling: _Sibling) -> Notice:
        """Siblings have their keys on the same lines."""
        if not notice.at or notice.at.file != self.model.profile.files[0]:
            return notice
        return notice._replace(at=notice.at._replace(file=sibling.profile.files[0]))


class _Family:
    def __init__(self) -> None:
        self.last: tuple[_Sibling, Output] | None = None
        self.stencil: _Stencil | None = None
        self.attempts = 0  # Since a stencil was last used.


class Stencils:
    def __init__(self, fleet: Fleet, as_charts: bool) -> None:
        self._fleet, self._as_charts = fleet, as_charts
        self._family = lru_cache(maxsize=_FAMILIES)(lambda _outline: _Family())

    def output(self, profile: Profile) -> Output:
        file, sibling = profile.files[0], _Sibling(profile, [])
        # Paths in a profile are relative to its folder.
        family = self._family((os.path.dirname(file), _outline(profile.tree, file, sibling.texts)))
        if family.stencil and family.stencil.suits(sibling):
            family.attempts = 0
            self._fleet.check_values(profile)
            return family.stencil.filled(sibling)
        output = self._rendered(profile)
        if family.last and family.attempts < _ATTEMPTS and not output.at_stake:
            family.attempts += 1
            family.stencil = self._cut(family.last, (sibling, output)) or family.stencil
        family.last = sibling, output
        return output

    def _rendered(self, profile: Profile) -> Output:
        return output_of(self._fleet.render(profile), self._as_charts)

    def _cut(self, *samples: tuple[_Sibling, Output]) -> _Stencil | None:
        """A stencil is trusted only if it gives what both siblings gave when rendered in full."""
        (other, _), (model, _) = samples
        blanks = {
            number: Blank(number, own.value)
            for number, (own, its) in enumerate(zip(model.texts, other.texts, strict=True))
            if own.value != its.value
        }
        tree = model.profile.tree.copied({model.texts[n]: blank for n, blank in blanks.items()})
        try:
            blanked = self._rendered(Profile(model.profile.name, tree, has_blanks=True))
            stencil = _Stencil(model, blanks, blanked)
            is_true = all(stencil.filled(sibling) == output for sibling, output in samples)
        except (BlankRead, Exception):  # Whatever needs a real string fails in its own way.
            return None
        return stencil if is_true else None


def _outline(node: Sourced, file: str, texts: list[Sourced]) -> object:
    """All that siblings have in common. The texts in which they may differ go into `texts`."""
    if node.at.file != file:
        return node  # Siblings share the very nodes that they inherit.
    value: Any = node.value
    if type(value) is dict:
        value = tuple([(key, _outline(child, file, texts)) for key, child in value.items()])
    elif type(value) is list:
        value = tuple([_outline(child, file, texts) for child in value])
    elif _may_differ(node):
        texts.append(node)
        value = None
    else:
        value = node.text
    return type(node.value), value, node.at.line, node.key_at.line


def _may_differ(node: Sourced) -> bool:
    text, keys = node.value, node.setting
    if type(text) is not str or not 0 < len(text) <= _LONGEST_TEXT or "\n" in text:
        return False
    return (
        keys in (("proxy", "http"), ("proxy", "https"))
        or keys[0] in ("env", "labels", "annotations", "namespaceLabels")
        or (keys[0] == "bundles" and keys[2:3] == ("values",))
    )

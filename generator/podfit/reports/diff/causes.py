"""Why objects change: a line of a profile, or, where none is known, the field that differs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from podfit.engine.result import Change, ObjectResult
from podfit.fleet.build import Generated
from podfit.fleet.parts import Part
from podfit.kube.objects import ObjectId, identify
from podfit.masking import MASK
from podfit.profile.catalog import SETTING_KEYS
from podfit.profile.node import ProfileNode
from podfit.reports.diff.sides import State
from podfit.reports.secrets import masked
from podfit.sources.base import ADMISSION
from podfit.yamlio.tree import Difference, FieldPath, Named, path_text, same, walk

# The labels in which a chart repeats its version on every object.
_VERSION_LABELS = ("helm.sh/chart", "app.kubernetes.io/version", "chart")
# The start of a path, up to its container or its pod.
_PATH_TO_THE_POD = r"^.*ontainers\[.*?\]\.|^.*template\.spec\."

# What `sources/hooks.py` adds to the name of a hook, so that a changed one runs again.
_HOOK_DIGEST = r"-[0-9a-f]{10}$"

_FLUX_PATCHES = ("spec", "postRenderers")

# A shorter value could turn up in a field by chance.
_SHORTEST_TRACED_VALUE = 4
_COMPILED_INTO_ADMISSION = (*SETTING_KEYS, "admission", "cluster", "defaults", "overrides")


class Cause(NamedTuple):
    """One reason for a change. The side that lacks the value has None.

    `subject` is a profile's key or an object's field, or, with `is_phrase`, plain words.
    `source` is the FILE:LINE in the profile.
    """

    subject: str
    old: Any = None
    new: Any = None
    source: str | None = None
    is_phrase: bool = False
    # A bundle's value, a patch or a variable can hold a secret under any name.
    is_free_form: bool = False

    def hidden(self) -> "Cause":
        """With its values masked if they are free-form, for when any of them may be a secret."""
        if not self.is_free_form:
            return self
        return self._replace(old=_hidden(self.old), new=_hidden(self.new))


NEW_OBJECTS = Cause("new objects", is_phrase=True)
REMOVED_OBJECTS = Cause("removed objects", is_phrase=True)
COMPILED_POLICY = Cause("the compiled policy", is_phrase=True)
CHART_LABELS = Cause("chart version labels", is_phrase=True)


class SettingChange(NamedTuple):
    """A value that differs between two merged profiles. The side that lacks it has None.

    Of a list that grew or shrank, `old` and `new` hold only the removed and the added items.
    Nothing here is masked.
    """

    path: FieldPath
    old: ProfileNode | None
    new: ProfileNode | None
    # The profile nodes, on either side, whose value changed or that now match other pods.
    affected: list[ProfileNode]

    @property
    def values(self) -> tuple[Any, Any]:
        return self.old.plain() if self.old else None, self.new.plain() if self.new else None


class Blame:
    """Traces changed objects and fields to the settings that differ between two profiles.

    A rule records the line behind each of its edits, so those are traced exactly. Templates record
    nothing, so a bundle's value is blamed if it appears in the field, or failing that, if it
    belongs to the object's bundle. With `sources_changed`, a chart or a file of values could be the
    cause as well, so that last guess is not made.
    """

    def __init__(
        self, old: Generated, new: Generated, settings: list[SettingChange], sources_changed: bool
    ) -> None:
        self._settings = settings
        self._sources_changed = sources_changed
        self._parts: dict[ObjectId, list[Part]] = {}
        for part in (*old.parts, *new.parts):
            for rendered in part.objects:
                self._parts.setdefault(lasting_identity(identify(rendered.obj)), []).append(part)
        self._edits: dict[ObjectId, list[Change]] = {}

    def for_object(self, identity: ObjectId) -> list[SettingChange]:
        """The settings that may have created or removed this object."""
        bundles = {part.bundle for part in self._parts.get(lasting_identity(identity), ())}
        if ADMISSION in bundles:
            return self._roots(self._under(*_COMPILED_INTO_ADMISSION) or self._under("bundles"))
        settings = self._under("bundles")
        own = [setting for setting in settings if bundles.intersection(setting.path[1:2])]
        if self._sources_changed:
            # Only `bundles.NAME` itself is certain: the whole bundle was added or removed.
            return [setting for setting in own if len(setting.path) == 2]
        # A variable can reach a chart through a values file, with no setting between them.
        return self._roots(own) or self._under("vars")

    def for_field(self, identity: ObjectId, field: Difference) -> list[SettingChange]:
        """The settings that changed this field. With none, the cause is outside the profile."""
        identity = lasting_identity(identity)
        edits = [edit for edit in self._edits_of(identity) if _overlaps(edit.steps, field.path)]
        is_admission = any(part.bundle == ADMISSION for part in self._parts.get(identity, ()))
        if is_admission and not edits:
            return self.for_object(identity)

        lines = {(edit.source, edit.setting) for edit in edits}
        sections = {edit.setting.partition(".")[0] for edit in edits}
        traced, related = [], []
        for setting in self._settings:
            if _shows_in(setting, field) or not lines.isdisjoint(_lines_of(setting)):
                traced.append(setting)
            elif edits and _affects_other_settings(setting, sections):
                related.append(setting)
        return self._roots(traced or related) or self.for_object(identity)

    def _roots(self, settings: list[SettingChange]) -> list[SettingChange]:
        """A changed variable stands for the settings that it fills in, however many they are."""
        variables = {each.new.at: each for each in self._under("vars") if each.new}
        roots = {}
        for setting in settings:
            root = setting
            if setting.new:
                root = variables.get(setting.new.changed_at(setting.old), setting)
            roots[root.path] = root
        return list(roots.values())

    def _under(self, *keys: str) -> list[SettingChange]:
        return [setting for setting in self._settings if setting.path[0] in keys]

    def _edits_of(self, identity: ObjectId) -> list[Change]:
        """What the old and the new profile did to the object."""
        if identity not in self._edits:
            edits = self._edits[identity] = []
            for part in self._parts.get(identity, ()):
                for result in part.results:
                    own = lasting_identity(result.identity)
                    # A result has its bundle's namespace, though the object itself may name none.
                    if identity in (own, own._replace(namespace=None)):
                        edits += result.changes()
                        edits += _static_pod_edits(result.inner)
                    elif part.delivered:
                        # A HelmRelease's patches make the edits of all its chart's objects.
                        edits += [edit._replace(steps=_FLUX_PATCHES) for edit in result.changes()]
        return self._edits[identity]


def lasting_identity(identity: ObjectId) -> ObjectId:
    """The identity without the digest in a hook's name."""
    if identity.kind not in ("Job", "Pod"):
        return identity
    return identity._replace(name=re.sub(_HOOK_DIGEST, "", identity.name))


def _static_pod_edits(static_pods: dict[FieldPath, ObjectResult]) -> Iterator[Change]:
    """To a diff, a static pod is one text, so each edit of the pod is an edit of that field."""
    for path, static_pod in static_pods.items():
        for edit in static_pod.changes():
            yield edit._replace(steps=path)


def _lines_of(setting: SettingChange) -> Iterator[tuple[str, str]]:
    for node in setting.affected:
        yield node.at.file_and_line, ".".join(node.keys)


def _affects_other_settings(setting: SettingChange, sections: set[str]) -> bool:
    """Whether this setting affects edits of these sections that are credited to other lines.

    For example, `cluster.domain` affects NO_PROXY, which is credited to a line of `proxy`.
    """
    if setting.path[0] == "cluster":
        return not sections.isdisjoint(("proxy", "security"))
    changed_sections = {node.keys[0] for node in setting.affected if node.keys}
    return "skip" in changed_sections or not changed_sections.isdisjoint(sections)


def _shows_in(setting: SettingChange, field: Difference) -> bool:
    """Whether the new value of a bundle's or the cluster's setting has appeared in the field."""
    if setting.path[0] not in ("bundles", "cluster"):
        return False
    _, new_value = setting.values
    for _, text in walk(new_value):
        is_traceable = isinstance(text, str) and len(text) >= _SHORTEST_TRACED_VALUE
        if is_traceable and text in str(field.new) and text not in str(field.old):
            return True
    return False


def _overlaps(one: FieldPath, other: FieldPath) -> bool:
    """Whether one path lies within the other. One may name a list item that the other numbers."""
    for step, other_step in zip(one, other, strict=False):
        if step != other_step and {type(step), type(other_step)} != {int, Named}:
            return False
    return True


def setting_changes(old: ProfileNode, new: ProfileNode) -> list[SettingChange]:
    changes = []
    for path, old_node, new_node in _differing_nodes(old, new, ()):
        roots = [old_node, new_node]
        if path[0] in ("overrides", "patches") and path[2:3] == ("match",):
            # Another `match` sends all of the entry's settings to other workloads.
            roots = [old.get(*path[:2]), new.get(*path[:2])]
        affected: list[ProfileNode] = []
        for root in roots:
            if root:
                affected += _nodes_under(root)
        changes.append(SettingChange(path, old_node, new_node, affected))
    return changes


def _differing_nodes(
    old: ProfileNode | None, new: ProfileNode | None, path: FieldPath
) -> Iterator[tuple[FieldPath, ProfileNode | None, ProfileNode | None]]:
    if old and new and same(old.plain(), new.plain()):
        return
    types = {type(node.value) for node in (old, new) if node}
    old_entries, new_entries = old.entries() if old else {}, new.entries() if new else {}
    # A bundle that comes or goes is one change, however many values it has.
    is_whole_bundle = len(path) == 2 and path[0] == "bundles" and not (old and new)
    if types == {dict} and (old_entries or new_entries) and not is_whole_bundle:
        for key in new_entries | old_entries:
            yield from _differing_nodes(old_entries.get(key), new_entries.get(key), (*path, key))
    elif types != {list} or not (old and new):
        yield path, old, new
    elif len(old.value) == len(new.value):
        for index, (old_item, new_item) in enumerate(zip(old.value, new.value, strict=True)):
            yield from _differing_nodes(old_item, new_item, (*path, index))
    else:
        gone, added = _items_not_in(old, new), _items_not_in(new, old)
        if gone or added:
            yield path, gone, added
        else:
            yield path, old, new  # An item is now repeated, or no longer is.


def _items_not_in(items: ProfileNode, others: ProfileNode) -> ProfileNode | None:
    """The items that `others` lacks, as a list with the location of the first of them."""
    other_values = {repr(item.plain()) for item in others.items()}
    lacking = [item for item in items.items() if repr(item.plain()) not in other_values]
    return lacking[0].with_value(lacking) if lacking else None


def _nodes_under(node: ProfileNode) -> Iterator[ProfileNode]:
    yield node
    children = node.value if type(node.value) is list else node.entries().values()
    for child in children:
        yield from _nodes_under(child)


def is_version_label(path: FieldPath) -> bool:
    return path[-3:-1] == ("metadata", "labels") and path[-1] in _VERSION_LABELS


def field_cause(path: FieldPath, old: Any, new: Any) -> Cause:
    """Names the field so that it is the same in every workload, as `env[name=TZ].value` is."""
    if is_version_label(path):
        return CHART_LABELS._replace(old=old, new=new)
    return Cause(re.sub(_PATH_TO_THE_POD, "", path_text(path)), old, new)


def setting_cause(setting: SettingChange, old_state: State) -> Cause:
    old, new = (masked("Profile", setting.path, value) for value in setting.values)
    is_bundle_value = setting.path[0] == "bundles" and setting.path[2:3] in ((), ("values",))
    is_free_form = is_bundle_value or setting.path[0] in ("patches", "vars")

    source = None
    if setting.new:
        source = setting.new.changed_at(setting.old).file_and_line
    elif setting.old:
        source = old_state.shown_file(setting.old.key_at.file_and_line)
    return Cause(path_text(setting.path), old, new, source, is_free_form=is_free_form)


def _hidden(value: Any) -> Any:
    if type(value) is dict:
        return {key: _hidden(child) for key, child in value.items()}
    return value if value is None or type(value) is bool else MASK

"""The changes in one cluster, each with its impact and its causes."""

import hashlib
import json
from collections import Counter
from typing import Any, NamedTuple, TypeVar

from podfit.diagnostics import first_names
from podfit.engine import impact
from podfit.fleet.layout import template_fields
from podfit.kube.immutable import leftover_hint
from podfit.kube.objects import HELM_HOOK, ObjectId, group_kind, identify
from podfit.kube.server_fields import real_differences
from podfit.masking import MASK
from podfit.operators.sites import PodFinder
from podfit.reports.diff.causes import (
    COMPILED_POLICY,
    NEW_OBJECTS,
    REMOVED_OBJECTS,
    Blame,
    Cause,
    SettingChange,
    field_cause,
    is_version_label,
    lasting_identity,
    setting_cause,
    setting_changes,
)
from podfit.reports.diff.orphans import orphans_if_removed
from podfit.reports.diff.sides import State
from podfit.reports.formats import code_span
from podfit.reports.secrets import KnownSecrets, masked_field, with_changes_marked
from podfit.yamlio.tree import (
    REMOVE,
    Difference,
    FieldPath,
    JsonObject,
    differences,
    get,
    path_text,
    put_all,
)

# After these impacts a workload has new Pods, which read their ConfigMaps and Secrets afresh.
_GIVES_NEW_PODS = (impact.RESTART, impact.RECREATE, impact.REPLACE_MACHINES, impact.CREATE)
_NAME = ("metadata", "name")
_MOST_NAMES = 5
# These can carry settings for the pods that they sync, but no Pod goes when they do.
_SYNCERS = (("argoproj.io", "Application"), ("kustomize.toolkit.fluxcd.io", "Kustomization"))


class FieldChange(NamedTuple):
    """One field that differs. The side that lacks it has None."""

    path: str
    old: Any
    new: Any
    is_version_label: bool
    # Whether it holds CEL that podfit compiled, for which digests stand in.
    is_compiled: bool


class ObjectChange(NamedTuple):
    """One object that differs between the two sides, in one profile."""

    identity: ObjectId
    # What applying the change does: one of `podfit.engine.impact.BY_SEVERITY`.
    impact: str
    # Empty if the object is created or deleted.
    fields: list[FieldChange]
    # None for plain manifests.
    profile: str | None
    # Each cause of the change, with the impact that it would have alone.
    causes: list[tuple[Cause, str]]
    is_workload: bool
    # What the user should know beyond the impact, or "".
    hint: str
    # Whether the object holds a secret that `fields` cannot show, as it is created or deleted.
    has_unlisted_secret: bool


class _ObjectKey(NamedTuple):
    """What makes an old and a new object the same one. Roles may be in different clusters.

    A side may hold one identity several times, as with two Jobs of one `generateName` or a folder
    for each cluster. Those are paired from the last, which is the one that `kubectl apply` leaves.
    """

    role: str | None
    group: str
    identity: ObjectId
    later_duplicates: int = 0


class _Outcome(NamedTuple):
    """How one object differs, and what applying that does."""

    impact: str
    differences: list[Difference]
    hint: str = ""


_Objects = dict[_ObjectKey, JsonObject]
_Pair = TypeVar("_Pair", FieldChange, Cause)


def diff_states(profile_name: str, old: State, new: State) -> list[ObjectChange]:
    """The changes are not safe to show until they have been through `without_secrets`."""
    comparison = _Comparison(old, new)
    outcomes = comparison.outcomes()
    if not outcomes:
        return []

    blame = _blame(old, new)
    changes = []
    for key, outcome in outcomes.items():
        fields = comparison.shown_fields(key, outcome)
        causes = []
        for cause, part in _causes(key, outcome, fields, blame):
            if isinstance(cause, SettingChange):
                cause = setting_cause(cause, old)
            causes.append((cause, comparison.impact_of_part(key, outcome, part)))
        obj = comparison.object_at(key)
        change = ObjectChange(
            identify(obj),
            outcome.impact,
            fields,
            profile_name or None,
            causes,
            is_workload=bool(comparison.finder.find(obj)) and group_kind(obj) not in _SYNCERS,
            hint=outcome.hint,
            has_unlisted_secret=bool(blame) and not fields and _holds_a_secret(obj),
        )
        changes.append(change)
    return changes


def without_secrets(changes: list[ObjectChange], secrets: KnownSecrets) -> list[ObjectChange]:
    """One cluster's changes, with the values of all the clusters' Secrets masked."""
    fields = [[_masked(field, secrets) for field in change.fields] for change in changes]
    may_be_secret = any(map(_may_hide_a_secret, changes, fields))
    shown = {}
    for change, own_fields in zip(changes, fields, strict=True):
        causes = []
        for cause, its_impact in change.causes:
            if may_be_secret:
                cause = cause.hidden()
            causes.append((_masked(cause, secrets), its_impact))
        # Two roles may share an object, such as their Namespace. Its change is listed once.
        key = json.dumps([change.identity, change.impact, own_fields])
        shown[key] = change._replace(fields=own_fields, causes=causes)
    return list(shown.values())


def _masked(pair: _Pair, secrets: KnownSecrets) -> _Pair:
    old, new = secrets.masked(pair.old), secrets.masked(pair.new)
    return pair._replace(old=old, new=with_changes_marked(pair.old, pair.new, old, new))


def _blame(old: State, new: State) -> Blame | None:
    """Lines can be blamed only where both sides are profiles."""
    if old.generated is None or new.generated is None:
        return None
    old_tree, new_tree = old.generated.profile.tree, new.generated.profile.tree
    in_both = old.source_digests.keys() & new.source_digests.keys()
    sources_changed = any(old.source_digests[key] != new.source_digests[key] for key in in_both)
    return Blame(old.generated, new.generated, setting_changes(old_tree, new_tree), sources_changed)


def _holds_a_secret(obj: JsonObject) -> bool:
    if obj["kind"] == "CustomResourceDefinition":
        return False  # It is only a schema, and would take long to search.
    # Flux may put any of a release's values into a Secret.
    return bool(obj["kind"] == "HelmRelease" or masked_field(obj, ()) != obj)


def _may_hide_a_secret(change: ObjectChange, fields: list[FieldChange]) -> bool:
    """Whether a value from the profile could have gone where the report would not show it."""
    return change.has_unlisted_secret or any(MASK in str((each.old, each.new)) for each in fields)


def _causes(
    key: _ObjectKey, outcome: _Outcome, fields: list[FieldChange], blame: Blame | None
) -> list[tuple[SettingChange | Cause, list[Difference]]]:
    """Each cause of an object's change, with the differences that it accounts for."""
    if not outcome.differences:
        settings = blame.for_object(key.identity) if blame else []
        if settings:
            return [(setting, []) for setting in settings]
        return [(NEW_OBJECTS if outcome.impact == impact.CREATE else REMOVED_OBJECTS, [])]

    causes: list[tuple[SettingChange | Cause, list[Difference]]] = []
    by_setting: dict[FieldPath, list[Difference]] = {}
    for difference, field in zip(outcome.differences, fields, strict=True):
        if difference.path == _NAME and len(fields) > 1:
            continue  # A hook's name follows from its other fields.
        settings = []
        if blame and not field.is_version_label:
            settings = blame.for_field(key.identity, difference)
        for setting in settings:
            if setting.path not in by_setting:
                by_setting[setting.path] = []
                causes.append((setting, by_setting[setting.path]))
            by_setting[setting.path].append(difference)
        if not settings and field.is_compiled:
            causes.append((COMPILED_POLICY, [difference]))
        elif not settings:
            causes.append((field_cause(difference.path, field.old, field.new), [difference]))
    return causes


class _Comparison:
    """The old and the new objects of one cluster, with all that is needed to judge a change."""

    def __init__(self, old: State, new: State) -> None:
        # Plain manifests have no roles, so a comparison with them must do without.
        use_roles = all(role for role, _ in old.objects + new.objects)
        self._states = old, new
        self._new = _by_key(new, use_roles)
        self._old = _with_hooks_paired(_by_key(old, use_roles), self._new)
        self._orphans_if_removed = {id(obj) for obj in orphans_if_removed(old, new)}
        self.finder = PodFinder([*old.custom_resources, *new.custom_resources])
        self._bootstrap_fields = old.bootstrap_fields + new.bootstrap_fields
        self._bootstrap_fields += template_fields(self._new.values())

    def object_at(self, key: _ObjectKey) -> JsonObject:
        return self._new.get(key) or self._old[key]

    def outcomes(self) -> dict[_ObjectKey, _Outcome]:
        """The outcome for each object in which the cluster would see a change."""
        outcomes = {}
        for key in self._new | self._old:
            if outcome := self._compare(key):
                outcomes[key] = outcome
        for key, outcome in outcomes.items():
            if outcome.impact == impact.IN_PLACE and self._leaves_stale_pods(key, outcomes):
                outcomes[key] = outcome._replace(impact=impact.NEEDS_RESTART)
        return outcomes

    def impact_of_part(self, key: _ObjectKey, whole: _Outcome, part: list[Difference]) -> str:
        """What some of an object's differences would do without the others."""
        if len(part) == len(whole.differences) or whole.impact == impact.IN_PLACE:
            return whole.impact
        old = self._old[key]
        if whole.impact == impact.RERUN or _upgrades_a_release(old, part):
            return whole.impact
        if whole.impact == impact.NEEDS_RESTART and impact.changes_content(old, part):
            return whole.impact
        partly_new = put_all(old, [(difference.path, difference.new) for difference in part])
        return self._impact(key, partly_new, part)

    def shown_fields(self, key: _ObjectKey, outcome: _Outcome) -> list[FieldChange]:
        fields = []
        for path, old_value, new_value in outcome.differences:
            old_shown = _safe_to_show(self._old[key], path, old_value)
            new_shown = _safe_to_show(self._new[key], path, new_value)
            field = FieldChange(
                path_text(path),
                old=old_shown,
                new=with_changes_marked(old_value, new_value, old_shown, new_shown),
                is_version_label=is_version_label(path),
                is_compiled=_is_compiled_cel(self._new[key], path),
            )
            fields.append(field)
        return fields

    def _compare(self, key: _ObjectKey) -> _Outcome | None:
        """What the change to one object does by itself."""
        is_on_both_sides = key in self._old and key in self._new
        if key.later_duplicates and not is_on_both_sides and _has_a_name(self.object_at(key)):
            # The object is neither created nor deleted: only its number of duplicates changes.
            return None
        if key not in self._old:
            return _Outcome(impact.CREATE, [])
        if key not in self._new:
            stays = id(self._old[key]) in self._orphans_if_removed
            return _Outcome(impact.ORPHAN if stays else impact.DELETE, [])
        old, new = self._old[key], self._new[key]
        if old == new:
            return None
        changes = real_differences(old, new)
        if not changes and leftover_hint(old, new):
            # Even dropping a field that has its default value can be refused.
            changes = list(differences(old, new, by_name=True))
        if not changes:
            return None
        if identify(old) != identify(new):
            return _Outcome(impact.RERUN, changes)  # Only a hook is paired under another name.
        if _upgrades_a_release(new, changes) and (upgrade := self._upgrade(key, changes)):
            return upgrade
        verdict = self._impact(key, new, changes)
        hint = "" if verdict == impact.RERUN else impact.hint_for(old, new)
        return _Outcome(verdict, changes, hint)

    def _upgrade(self, key: _ObjectKey, changes: list[Difference]) -> _Outcome | None:
        """The worst that Flux's upgrade does to the chart's objects, if both sides tell."""
        states = []
        for state in self._states:
            objects = state.delivered_by(key.role, key.identity)
            if objects is None:
                return None
            # Hooks run at every upgrade, and some have a new name each time.
            lasting = [obj for obj in objects if not get(obj, "metadata", "annotations", HELM_HOOK)]
            states.append(State([(None, obj) for obj in lasting], [], state.custom_resources, {}))

        names: dict[str, list[str]] = {}
        for inner_key, outcome in _Comparison(*states).outcomes().items():
            if outcome.impact not in (impact.IN_PLACE, impact.CREATE):
                names.setdefault(outcome.impact, []).append(code_span(str(inner_key.identity)))
        if not names:
            return _Outcome(impact.IN_PLACE, changes)
        worst_first = sorted(names, key=impact.BY_SEVERITY.index, reverse=True)
        listed = [f"{name}: {first_names(names[name], _MOST_NAMES)}" for name in worst_first]
        return _Outcome(worst_first[0], changes, f"In the release, {'; '.join(listed)}.")

    def _impact(self, key: _ObjectKey, new: JsonObject, changes: list[Difference]) -> str:
        paths = [field.path for field in self._bootstrap_fields if field.belongs_to(key.identity)]
        return impact.impact_of(self._old[key], new, changes, paths, self.finder)

    def _leaves_stale_pods(self, changed: _ObjectKey, outcomes: dict[_ObjectKey, _Outcome]) -> bool:
        """Whether a ConfigMap or a Secret gets new content while a reader keeps its old Pods."""
        if not impact.changes_content(self._new[changed], outcomes[changed].differences):
            return False
        kind, namespace, name = changed.identity
        for key, obj in self._new.items():
            if key.role != changed.role or key.identity.namespace != namespace:
                continue
            gets_new_pods = key in outcomes and outcomes[key].impact in _GIVES_NEW_PODS
            if not gets_new_pods and (kind, name) in impact.config_used_by(obj, self.finder):
                return True
        return False


def _by_key(state: State, use_roles: bool) -> _Objects:
    keys = []
    for role, obj in state.objects:
        group, _ = group_kind(obj)
        keys.append(_ObjectKey(role if use_roles else None, group, identify(obj)))

    still_to_come = Counter(keys)
    objects = {}
    for key, (_, obj) in zip(keys, state.objects, strict=True):
        still_to_come[key] -= 1
        objects[key._replace(later_duplicates=still_to_come[key])] = obj
    return objects


def _with_hooks_paired(old: _Objects, new: _Objects) -> _Objects:
    """The old objects. A hook whose digest changes runs again, so it gets the new one's key."""
    gone = {}
    for key in old:
        if key not in new and lasting_identity(key.identity) != key.identity:
            gone[key._replace(identity=lasting_identity(key.identity))] = key
    paired = dict(old)
    for key in new if gone else ():
        lasting_key = key._replace(identity=lasting_identity(key.identity))
        if key not in old and lasting_key in gone:
            paired[key] = paired.pop(gone.pop(lasting_key))
    return paired


def _upgrades_a_release(obj: JsonObject, changes: list[Difference]) -> bool:
    return any(impact.upgrades_a_release(obj, change.path) for change in changes)


def _has_a_name(obj: JsonObject) -> bool:
    return bool(get(obj, "metadata", "name"))


def _safe_to_show(obj: JsonObject, path: FieldPath, value: Any) -> Any:
    if _is_compiled_cel(obj, path) and value is not REMOVE:
        # Compiled CEL is unreadable and may hold secret values, so a digest stands in for it.
        digest = hashlib.sha256(json.dumps(value).encode()).hexdigest()
        return f"(CEL {digest[:8]})"
    return None if value is REMOVE else masked_field(obj, path)


def _is_compiled_cel(obj: JsonObject, path: FieldPath) -> bool:
    if obj["kind"] not in ("MutatingAdmissionPolicy", "MutatingPolicy"):
        return False
    return path[:2] in (("spec", "variables"), ("spec", "mutations"))

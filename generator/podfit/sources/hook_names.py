"""Names the hooks that become ordinary objects, and keeps them known to whatever waits for them.

The API server refuses a change to a Job's pod. So `migrate` becomes `migrate-3f9a0c41d2`, and a
change makes a new Job, which runs once. `kubectl wait job/migrate` in another object then gets the
new name too. Where a mention may or may not mean the Job, it is not safe to edit, so the Job keeps
its name and the GitOps tool is told to replace it.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from podfit.kube.inventory import is_crd
from podfit.kube.objects import CONTENT_FIELDS, ObjectId, group_kind, identify
from podfit.yamlio.tree import REMOVE, FieldPath, JsonObject, get, list_at, put, walk

# These run once, and the API server refuses a change to their pod.
RUN_ONCE = (("batch", "Job"), ("", "Pod"))
# A Job's name becomes the value of a label on its Pods.
_LONGEST_NAME = 63
_DIGEST_LENGTH = 10
# What stands before the name, in the words of kubectl and of k8s-wait-for.
_BEFORE_NAME = {
    "Job": r"(?<![-\w./])(?:jobs?(?:\.v1)?(?:\.batch)?|job-w[er])[/ ]+[\"']?|job-name==?",
    "Pod": r"(?<![-\w./])(?:pods?|pod-w[er])[/ ]+[\"']?",
}
_WAITS = re.compile(r"kubectl|wait|\boc ", re.IGNORECASE)
_REPLACE_ON_CHANGE = {
    "kustomize.toolkit.fluxcd.io/force": "enabled",
    # Argo CD forces only a client-side apply. `Replace=true` would run the Job at every sync.
    "argocd.argoproj.io/sync-options": "Force=true,ServerSideApply=false",
}
_CONFIG_FIELDS = {
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), "ConfigMap"),
    **dict.fromkeys(("secret", "secretRef", "secretKeyRef"), "Secret"),
}


class _Mention(NamedTuple):
    """A text that holds a hook's name. `owner` is the index of its object."""

    owner: int
    path: FieldPath
    is_certain: bool


def with_digest(obj: JsonObject, *causes: Any) -> JsonObject:
    """The object under a name that changes with its spec, and with any other `causes`.

    The digest covers the whole name too, so two names that are cut to the same stem stay apart.
    """
    name = identify(obj).name
    content = json.dumps([name, obj.get("spec"), *causes], sort_keys=True)
    digest = hashlib.sha256(content.encode()).hexdigest()[:_DIGEST_LENGTH]
    stem = name[: _LONGEST_NAME - _DIGEST_LENGTH - 1].rstrip("-.") or "hook"
    if get(obj, "metadata", "generateName"):
        obj = put(obj, ("metadata", "generateName"), REMOVE)
    return dict(put(obj, ("metadata", "name"), f"{stem}-{digest}"))


def with_final_names(objects: list[JsonObject], hooks: dict[int, bool]) -> list[JsonObject]:
    """`hooks` has the index of each Job or Pod to name, and whether Helm runs it at an upgrade."""
    texts = _texts_with(objects, {identify(objects[index]).name for index in hooks})
    mentions = {index: list(_mentions(objects, index, texts)) for index in hooks}
    finished = list(objects)
    new_names = {}
    for index, runs_at_upgrade in hooks.items():
        hook = objects[index]
        if not all(mention.is_certain for mention in mentions[index]):
            finished[index] = _replaced_on_change(hook)
            continue
        causes = list(_config_read_by(hook, objects)) if runs_at_upgrade else []
        # A hook's pod holds the names of those that it waits for, so it must change when they do.
        for awaited in sorted(_awaited_by(index, mentions)):
            causes += [objects[awaited].get("spec"), *_config_read_by(objects[awaited], objects)]
        finished[index] = with_digest(hook, *causes)
        new_names[index] = identify(finished[index]).name

    for index, new_name in new_names.items():
        for owner, path, _ in mentions[index]:
            finished[owner] = _following(finished[owner], path, objects[index], new_name)
    return finished


def _texts_with(objects: list[JsonObject], names: set[str]) -> list[tuple[int, FieldPath, str]]:
    """Each text that has one of these names in it, with its object's index and its path."""
    texts = []
    for index, obj in enumerate(objects if names else ()):
        if is_crd(*group_kind(obj)):
            continue
        # Few objects have such a text, and one search of the whole is quicker than a walk.
        whole = str(obj)
        if not any(name in whole for name in names):
            continue
        for path, value in walk(obj):
            if type(value) is str and path[0] != "metadata" and any(n in value for n in names):
                texts.append((index, path, value))
    return texts


def _mentions(
    objects: list[JsonObject], hook_index: int, texts: list[tuple[int, FieldPath, str]]
) -> Iterator[_Mention]:
    hook = objects[hook_index]
    kind, name = hook["kind"], get(hook, "metadata", "name")
    if not name:
        return
    for owner, path, text in texts:
        count = len(re.findall(_whole(str(name)), text))
        if owner == hook_index or not count:
            continue
        obj = objects[owner]
        if path[-2:-1] == ("resourceNames",):
            resources = list_at(obj, *path[:-2], "resources")
            if any(str(each).startswith((f"{kind.lower()}s", "*")) for each in resources):
                yield _Mention(owner, path, is_certain=True)
        elif str(path[-1]).endswith("job-name") and kind == "Job":
            yield _Mention(owner, path, is_certain=True)
        elif context := _program_around(obj, path):
            # In `args: [job, migrate]`, the item before says what the name is.
            before = (
                get(obj, *path[:-1], path[-1] - 1) if path[-1] and type(path[-1]) is int else ""
            )
            line = f"{before} {text}" if text == name else text
            waits = _WAITS.search(context) is not None
            if waits and len(_reference(hook).findall(line)) == count:
                yield _Mention(owner, path, is_certain=True)
            elif waits or kind.lower() in context.lower():
                yield _Mention(owner, path, is_certain=False)


def _program_around(obj: JsonObject, path: FieldPath) -> str:
    """The script or the container whose command has this text. It is "" for any other text."""
    if group_kind(obj) == ("", "ConfigMap"):
        return str(get(obj, *path))
    for depth, step in enumerate(path):
        if step in ("command", "args") or (step == "env" and path[-1] == "value"):
            return json.dumps(get(obj, *path[:depth]))
    return ""


def _whole(name: str) -> str:
    """A pattern for the name where it is no part of a longer one, nor of an image."""
    return rf"(?<![-\w.]){re.escape(name)}(?![-\w/@]|[.:]\w)"


def _reference(hook: JsonObject) -> re.Pattern[str]:
    return re.compile(f"({_BEFORE_NAME[hook['kind']]}){_whole(identify(hook).name)}")


def _following(obj: JsonObject, path: FieldPath, hook: JsonObject, new_name: str) -> JsonObject:
    if path[-2:-1] == ("resourceNames",):
        # The rule may also be for another kind of object that has the old name.
        return dict(put(obj, path[:-1], [*get(obj, *path[:-1]), new_name]))
    text = get(obj, *path)
    if text != identify(hook).name:
        return dict(put(obj, path, _reference(hook).sub(lambda found: found[1] + new_name, text)))
    return dict(put(obj, path, new_name))


def _awaited_by(waiter: int, mentions: dict[int, list[_Mention]]) -> set[int]:
    """The hooks that this one names, and those that they name in turn."""
    reached = [waiter]
    for current in reached:
        for hook, its_mentions in mentions.items():
            if hook not in reached and any(each.owner == current for each in its_mentions):
                reached.append(hook)
    return set(reached[1:])


def config_names(hook: JsonObject) -> set[ObjectId]:
    """The ConfigMaps and Secrets that the hook's pod reads."""
    names = set()
    for path, value in walk(hook.get("spec")):
        if path and path[-1] in _CONFIG_FIELDS:
            name = str(get(value, "name") or get(value, "secretName"))
            names.add(ObjectId(_CONFIG_FIELDS[str(path[-1])], identify(hook).namespace, name))
    return names


def _config_read_by(hook: JsonObject, objects: list[JsonObject]) -> Iterator[Any]:
    """The content of each of those that is among the chart's objects."""
    names = config_names(hook)
    for obj in objects if names else ():
        if identify(obj) in names:
            yield [obj.get(field) for field in CONTENT_FIELDS]


def _replaced_on_change(hook: JsonObject) -> JsonObject:
    for key, value in _REPLACE_ON_CHANGE.items():
        hook = put(hook, ("metadata", "annotations", key), value)
    return hook

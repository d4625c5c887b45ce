"""One input as a release, which brings the CA's ConfigMaps that its pods mount.

Helm lets only one release own an object, so they are named after the release.
"""

import re
import shlex
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain

from podfit.codes import Code
from podfit.diagnostics import Notice
from podfit.engine.config_maps import TrustFile, config_maps, trust_files
from podfit.engine.manifests import LazyObjects, objects_in, scan
from podfit.engine.streams import Mount, StreamTransformer
from podfit.kube.objects import HELM_HOOK, ObjectId, group_kind, identify, is_built_in
from podfit.kube.pods import POD_TEMPLATES
from podfit.kube.timing import as_helm_hook, in_time_for_argo, is_outside_the_release
from podfit.profile.model import Profile
from podfit.profile.settings import TRUST_VOLUME, Release
from podfit.yamlio.splice import splice
from podfit.yamlio.stream import Document, join_streams, split
from podfit.yamlio.tree import JsonObject, get, mapping_at, put
from podfit.yamlio.write import document_text

# The labels in which charts put the release's name, each with the one that then says "Helm".
_RELEASE_LABELS = {
    "app.kubernetes.io/instance": "app.kubernetes.io/managed-by",
    "release": "heritage",
}
_LONGEST_NAME = 63


def for_release(
    profile: Profile, streams: list[list[Document]], namespace: str | None, name: str | None
) -> Profile:
    """The profile, with the names that this input's ConfigMaps are to have."""
    if not profile.uses("trust", "file"):
        return profile
    objects = LazyObjects(scan(chain.from_iterable(streams))).objects_of(
        lambda *kind: kind in POD_TEMPLATES or not is_built_in(kind[0])
    )
    workloads = [obj for obj in objects if _has_pods(profile, obj)]
    # Helm 3 passes no hooks, so a name that came from one would differ between Helms.
    lasting = [obj for obj in workloads if not get(obj, "metadata", "annotations", HELM_HOOK)]
    if not name and not workloads:
        return profile
    namespaces = {identify(obj, namespace).namespace for obj in workloads}
    other = copy(profile)
    other.release = Release(
        _as_label(name or release_name(lasting or workloads)),
        # Helm 4 may pass the hooks in a call of their own, beside one that brings ConfigMaps too.
        is_hook=bool(workloads) and (not lasting or any(map(is_outside_the_release, workloads))),
        mixes_namespaces=None in namespaces and len(namespaces) > 1,
    )
    return other


def _has_pods(profile: Profile, obj: JsonObject) -> bool:
    return group_kind(obj) in POD_TEMPLATES or bool(profile.pod_finder.find(obj))


def _as_label(release: str) -> str:
    """The name as part of an object's. A checksum keeps apart those that had to be changed."""
    label = re.sub("[^a-z0-9]+", "-", release.lower())[:_LONGEST_NAME].strip("-")
    return label if label == release else f"{label}-{zlib.crc32(release.encode()):08x}"


def release_name(objects: list[JsonObject]) -> str:
    """A name that no other release in the namespace has, and that an upgrade leaves alone.

    Most charts label their objects with the release's name. Failing that, an object of the release
    stands for it, since no other release can own the same one. The workload with the shortest name
    is taken, as `web` is more likely to stay than `web-metrics`.
    """
    votes: Counter[str] = Counter()
    for obj in objects:
        labels = mapping_at(obj, "metadata", "labels")
        for name_label, manager_label in _RELEASE_LABELS.items():
            name = str(labels.get(name_label) or "")
            # Some charts have a fixed text there, such as `default`, which tells no release apart.
            if name and (labels.get(manager_label) == "Helm" or _is_named_after(obj, name)):
                votes[name] += 1
    if votes:
        return min(votes, key=lambda name: (-votes[name], name))

    workloads = [obj for obj in objects if group_kind(obj) in POD_TEMPLATES]
    identities = [identify(obj) for obj in workloads or objects]
    chosen = min(identities, key=lambda other: (len(other.name), other.name, other.kind))
    return f"{chosen.kind.lower()}/{chosen.name}"


def _is_named_after(obj: JsonObject, release: str) -> bool:
    return f"{identify(obj).name}-".startswith(f"{release}-")


def with_config_maps(
    stream: StreamTransformer, pieces: list[str], more_files: Iterable[TrustFile] = ()
) -> tuple[list[str], list[JsonObject]]:
    """The stream's output with its ConfigMaps up to date, and those that are to be added to it.

    `more_files` are for Pods that are not in the input.
    """
    transformer = stream.transformer
    profile = transformer.profile
    files = list(more_files)
    users: dict[ObjectId, list[JsonObject]] = {}
    for mount in stream.mounts:
        trust = profile.settings_for(mount.target).trust
        if mount.config_map and trust and not trust.config_map:
            for file in trust_files(trust, mount.target.namespace, mount.config_map):
                files.append(file)
                users.setdefault(file.identity, []).append(mount.head)

    added = []
    for identity, config_map in config_maps(files).items():
        heads = users.get(identity, [])
        if held := transformer.context.inventory.find(*identity):
            pieces = _refreshed(pieces, held, config_map)
            continue
        if heads and not any(get(head, "metadata", "namespace") for head in heads):
            # It goes wherever the tool that applies it puts the pods.
            config_map = {**config_map, "metadata": {"name": identity.name}}
        config_map = _in_time(config_map, heads)
        added.append(transformer.apply(config_map).after)
    of_the_users = [mount for mount in stream.mounts if not mount.config_map]
    stream.notices += missing_notices(stream, of_the_users)
    return pieces, added


def before_the_pods(pieces: list[str], added: list[JsonObject]) -> list[str]:
    """The text with these ConfigMaps ahead of its first pod, but after its Namespaces.

    kubectl and Helm 3 create objects in the order that they are given.
    """
    if not added:
        return pieces
    manifests = scan(split("".join(pieces), "<output>"))
    texts = [manifest.document.text for manifest in manifests]
    position = next((index for index, text in enumerate(texts) if TRUST_VOLUME in text), len(texts))
    for index, (document, kind, _) in enumerate(manifests):
        if kind == ("", "Namespace") or (kind is None and "Namespace" in document.text):
            position = max(position, index + 1)
    return join_streams([texts[:position], list(map(document_text, added)), texts[position:]])


def _in_time(config_map: JsonObject, users: list[JsonObject]) -> JsonObject:
    """A release holds the certificates once, so if any hook needs them early, they are a hook."""
    hooks = [user for user in users if get(user, "metadata", "annotations", HELM_HOOK)]
    is_hook = hooks and (len(hooks) == len(users) or any(map(is_outside_the_release, hooks)))
    return in_time_for_argo(as_helm_hook(config_map, hooks) if is_hook else config_map, users)


def _refreshed(pieces: list[str], held: JsonObject, wanted: JsonObject) -> list[str]:
    """The text, with today's certificates in a ConfigMap that an earlier run has added."""
    field = "data" if "data" in wanted else "binaryData"
    if held.get(field) == wanted[field]:
        return pieces
    texts = []
    for document in split("".join(pieces), "<output>"):
        if identify(held).name not in document.text:
            texts.append(document.text)
            continue
        parsed = document.parse()
        value = parsed.value
        for item in objects_in(document, value):
            if identify(item.obj) == identify(held):
                value = put(value, (*item.path, field), wanted[field])
        texts.append(splice(document, parsed, value).text)
    return texts


def missing_notices(stream: StreamTransformer, mounts: Sequence[Mount]) -> Iterator[Notice]:
    """Gives the command that prints the ConfigMaps which these pods mount and the output lacks."""
    profile, inventory = stream.transformer.profile, stream.transformer.context.inventory
    files = []
    for mount in mounts:
        files += trust_files(profile.settings_for(mount.target).trust, mount.target.namespace)
    files = [file for file in files if not inventory.find(*file.identity)]
    if not files:
        return
    names = ", ".join(dict.fromkeys(file.identity.name for file in files))
    message = f"the pods mount {names}, which this output does not hold"
    command = ["podfit", "trust", "-p", profile.files[0] if profile.files else "PROFILE"]
    for namespace in dict.fromkeys(file.identity.namespace for file in files):
        command += ["-n", namespace or "NAMESPACE"]
    hint = f"first apply what `{shlex.join(command)}` prints"
    yield Notice(Code.TRUST_CONFIG_MAP, message, files[0].setting.at, hint)

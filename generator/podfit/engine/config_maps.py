"""The ConfigMaps that `trust.file` asks for. Every route makes them with `config_maps`."""

from collections.abc import Iterable
from typing import NamedTuple

from podfit import limits
from podfit.diagnostics import error
from podfit.kube.objects import ObjectId
from podfit.profile.node import ProfileNode
from podfit.profile.settings import TRUST_FOLDER, Trust
from podfit.settings.certificates import bundle_of, java_store, read_certificates
from podfit.settings.trust import WGETRC, config_map_name, store_name
from podfit.yamlio.tree import JsonObject


class TrustFile(NamedTuple):
    """A key of a ConfigMap that some pod mounts, and the `trust` that is to fill it."""

    identity: ObjectId
    key: str
    trust: Trust

    @property
    def setting(self) -> ProfileNode:
        assert self.trust.file
        return self.trust.file

    @property
    def is_java_store(self) -> bool:
        return self.trust.java_store is not None and self.key == self.trust.java_store.value

    @property
    def slot(self) -> tuple[ObjectId, str]:
        return self.identity, self.key

    @property
    def names(self) -> str:
        """The paths as the profile has them, such as `corp.pem + public.pem`."""
        return " + ".join(item.value for item in self.setting.items())

    def content(self) -> str:
        """The key's value, which for Java's store is in base64. All namespaces share one text."""
        if self.trust.config_map:
            pem = read_certificates(self.setting, for_java=self.is_java_store)
        elif self.key == WGETRC:
            return f"ca_certificate = {TRUST_FOLDER}/{self.trust.key}\n"
        else:
            pem = bundle_of(self.trust)
        return java_store(pem.certificates) if self.is_java_store else pem.text


def trust_files(trust: Trust | None, namespace: str | None, name: str = "") -> list[TrustFile]:
    """What a pod in this namespace mounts. `name` is that of a release's own ConfigMap."""
    if not trust or not trust.file:
        return []
    name = name or config_map_name(trust, None)
    keys = {trust.key: name}
    if not trust.config_map:
        keys[WGETRC] = name
    if trust.java_store:
        keys[trust.java_store.value] = trust.config_map or store_name(name)
    return [
        TrustFile(ObjectId("ConfigMap", namespace, holder), key, trust)
        for key, holder in keys.items()
    ]


def config_maps(files: Iterable[TrustFile]) -> dict[ObjectId, JsonObject]:
    """The ConfigMaps of one cluster. Raises if two files are to fill the same key differently."""
    keys: dict[ObjectId, dict[str, TrustFile]] = {}
    for file in files:
        first = keys.setdefault(file.identity, {}).setdefault(file.key, file)
        if first.trust == file.trust or first.content() == file.content():
            continue
        message = (
            f"trust.file {file.names} and {first.names} ({first.setting.at.file_and_line}) "
            f"would both fill the key {file.key} of {file.identity}"
        )
        hint = "give one of them a trust.configMap of its own, or put both into one file"
        raise error(message, file.setting.at, hint)
    return {identity: _config_map(identity, held.values()) for identity, held in keys.items()}


def _config_map(identity: ObjectId, files: Iterable[TrustFile]) -> JsonObject:
    metadata = {"name": identity.name}
    if identity.namespace:
        metadata["namespace"] = identity.namespace
    config_map: JsonObject = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
    size = 0
    for file in files:
        content = file.content()
        # The server counts the bytes that base64 stands for.
        size += len(content.rstrip("=")) * 3 // 4 if file.is_java_store else len(content.encode())
        if size > limits.MIB:
            message = f"with trust.file {file.names}, {identity} would pass its limit of 1 MiB"
            raise error(message, file.setting.at, "leave out the certificates that no pod needs")
        field = "binaryData" if file.is_java_store else "data"
        config_map.setdefault(field, {})[file.key] = content
    return config_map

"""The short names that lead into the cluster, as far as the input shows them, for NO_PROXY."""

import re
from collections.abc import Iterator

from podfit.kube.inventory import short_service_names
from podfit.profile.settings import TRUST_VOLUME
from podfit.settings.base import Container, Pod
from podfit.settings.java import NAMES_THE_BYPASS, OPTION
from podfit.settings.probes import exec_commands
from podfit.settings.variables import JAVA_OPTIONS, LAUNCHER_OPTIONS, NO_PROXY_NAMES
from podfit.yamlio.tree import get, list_at, name_of

# A host of one or two labels: it is in a URL, has a port, or is a whole value.
_HOST = re.compile(
    r"(?:(?<=//)|(?<=@)|(?<![\w./-])(?=[a-z0-9.-]++:[0-9])|^(?=[a-z0-9.-]++$))"
    r"([a-z0-9-]++)(?:\.([a-z0-9-]++))?(?![\w.])",
    re.MULTILINE,
)


def service_entries(pod: Pod, services: dict[str, bool]) -> list[str]:
    """`db` and `db.shop` for each Service of the pod's namespace.

    Clients match an entry as a suffix, so these also cover a headless Service's `db-0.db`.
    """
    entries = []
    for name, namespace_is_known in services.items():
        entries.append(name)
        if namespace_is_known:
            entries.append(f"{name}.{pod.target.namespace}")
    return entries


def mentioned_services(pod: Pod, container: Container, covered: list[str]) -> list[str]:
    """`api.back` for each Service, beyond the `covered` ones, that the container mentions."""
    inventory = pod.context.inventory
    # Most inputs have one namespace, and then no ConfigMap needs to be parsed.
    if inventory.qualified_services <= set(covered):
        return []
    mentioned = short_service_names(" ".join(_own_texts(container)))
    for config_map in _config_maps(pod, container):
        mentioned |= inventory.services_in_config_map(pod.target.namespace, config_map)
    mentioned &= inventory.qualified_services
    if mentioned:
        # podfit itself writes the names of the proxy and the mirrors into the container, and a
        # second run must not take them for the container's own.
        for section in ("proxy", "registry"):
            mentioned -= short_service_names(str(container.settings.tree.plain(section)))
    return sorted(mentioned)


def operators_services(pod: Pod, container: Container) -> list[str]:
    """The hosts that the container calls, and that are named after an operator's resource.

    Operators name a Service for its resource or its kind: `db-rw` for the Cluster `db`, and
    `prometheus-operated` for any Prometheus.
    """
    resources = pod.context.inventory.operators_resources(pod.context.profile.pod_finder.entry)
    if not resources:
        return []
    hosts = set()
    for label, namespace in set(_HOST.findall(_all_text(pod, container))):
        wanted = namespace or pod.target.namespace
        for kind, its_namespace, name in resources:
            # A second label may also be a public domain, so only a known namespace counts.
            is_near = its_namespace == wanted or (not namespace and None in (its_namespace, wanted))
            if is_near and (f"-{name}-" in f"-{label}-" or label.startswith(f"{kind.lower()}-")):
                hosts.add(f"{label}.{namespace}" if namespace else label)
    return sorted(hosts)


def unmentioned(pod: Pod, container: Container, entries: list[str]) -> set[str]:
    """Those of the entries that stand nowhere in the container, nor in its ConfigMaps."""
    names: set[str] = set()
    for host in set(re.findall(r"[a-z0-9.-]+", _all_text(pod, container).lower())):
        labels = host.split(".")
        names.update((labels[-1], ".".join(labels[-2:])))
    return set(entries) - names


def _all_text(pod: Pod, container: Container) -> str:
    texts = list(_own_texts(container))
    for name in _config_maps(pod, container):
        texts += map(str, pod.context.inventory.config_data(pod.target.namespace, name).values())
    return "\n".join(texts)


def _own_texts(container: Container) -> Iterator[str]:
    """What the container says, apart from the lists of hosts that podfit adds to."""
    for field in ("command", "args"):
        yield from map(str, list_at(container.spec, field))
    for _, words in exec_commands(container):
        yield " ".join(words)
    # The profile's `env` is set after the proxy, so the container does not have it yet.
    profile_entries = [variable.entry for variable in container.settings.env]
    for entry in [*list_at(container.spec, "env"), *profile_entries]:
        value = str(get(entry, "value") or "")
        if name_of(entry) in (JAVA_OPTIONS, LAUNCHER_OPTIONS):
            options = re.findall(OPTION, value)
            yield from (option for option in options if not re.search(NAMES_THE_BYPASS, option))
        elif name_of(entry) not in NO_PROXY_NAMES:
            yield value


def _config_maps(pod: Pod, container: Container) -> set[str]:
    """The names of the ConfigMaps that the container reads, as variables or as files."""
    names = []
    for source in list_at(container.spec, "envFrom"):
        names.append(get(source, "configMapRef", "name"))
    for entry in list_at(container.spec, "env"):
        names.append(get(entry, "valueFrom", "configMapKeyRef", "name"))
    mounted = {name_of(mount) for mount in list_at(container.spec, "volumeMounts")}
    for volume in list_at(pod.spec, "volumes"):
        if name_of(volume) in mounted and name_of(volume) != TRUST_VOLUME:
            for source in [volume, *list_at(volume, "projected", "sources")]:
                names.append(get(source, "configMap", "name"))
    return {str(name) for name in names if name}

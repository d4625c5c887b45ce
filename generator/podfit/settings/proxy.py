"""The `proxy` setting: the proxy variables, and the hosts that NO_PROXY must keep off the proxy.

The CEL twin is `proxy_cel.py`. `java.py` turns both into Java's properties.
"""

import re
from collections.abc import Iterator

from podfit import limits
from podfit.codes import Code
from podfit.profile import hints
from podfit.profile.node import ProfileNode
from podfit.profile.settings import Cluster, Proxy, Settings, Variable, no_proxy_entries
from podfit.settings import java
from podfit.settings.base import Container, Outcome, Pod, override_for
from podfit.settings.gaps import Gap
from podfit.settings.probes import keep_probes_direct
from podfit.settings.services import (
    mentioned_services,
    operators_services,
    service_entries,
    unmentioned,
)
from podfit.settings.variables import (
    JAVA_OPTIONS,
    LAUNCHER_OPTIONS,
    NO_PROXY_NAMES,
    REFERENCE,
    SAVED_PREFIX,
    OwnValue,
    has_variable,
    hidden_notes,
    inherited_values,
    may_inherit,
    own_names,
    own_values,
    references,
    saved_variables,
    set_variables,
    value_in_effect,
)
from podfit.yamlio.tree import get, list_at, name_of

# The hosts at which clouds give a pod its metadata and credentials. Only the node or its
# hypervisor answers there, so a proxy would fail, or answer for itself.
_METADATA_HOSTS = (
    "169.254.169.254",
    # The EKS Pod Identity Agent, Azure's platform, and Alibaba Cloud's metadata.
    "169.254.170.23",
    "168.63.129.16",
    "100.100.100.200",
    "metadata.google.internal",
    # Some of Google's libraries end the name with a dot, to skip the search domains.
    "metadata.google.internal.",
)
# The further hosts of `cluster.cloud`.
# An IPv6 address has no brackets: with them, Python's httpx refuses to make any client.
_CLOUD_HOSTS = {"aws": ("fd00:ec2::254", "fd00:ec2::23"), "gcp": ("fd20:ce::254", "metadata")}
_PRIVATE_RANGES = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
# The fields that say where a pod and its node are. podfit gives one a variable of this name where
# the container's own stands too late in `env` to be referred to.
ADDRESS_FIELDS = {
    "status.hostIP": "PODFIT_HOST_IP",
    "status.podIP": "PODFIT_POD_IP",
    "spec.nodeName": "PODFIT_NODE_NAME",
}
# The variables that list hosts.
HOST_LISTS = (*NO_PROXY_NAMES, JAVA_OPTIONS, LAUNCHER_OPTIONS)
NODE_SWITCH = "NODE_USE_ENV_PROXY"
# What a `$(VAR)` is taken to expand to, which is room for an IPv6 address.
_EXPANDED = "x" * 39
# Charts often define one spelling by the other, as in `no_proxy: $(NO_PROXY)`.
NO_PROXY_ECHOES = ("$(NO_PROXY)", "$(no_proxy)")
# The kubelet expands this to the API server's address, for clients that don't read CIDRs.
API_SERVER = "$(KUBERNETES_SERVICE_HOST)"
# curl and Python take this for "every host" only when it is the whole value.
EVERY_HOST = "*"

# Either spelling may refer to the saved `valueFrom` of either, so those must stand before it.
_REFERRED_TO = {*(SAVED_PREFIX + name for name in NO_PROXY_NAMES), *ADDRESS_FIELDS.values()}
NO_PROXY_NEEDS = dict.fromkeys(HOST_LISTS, _REFERRED_TO)
_JAVA_BYPASS_HINT = (
    "list those hosts under `proxy.noProxy` by a name, a domain or an IPv4 range; "
    f"if Java needs none of them, {hints.ignore(Code.JAVA_BYPASS)}"
)


def apply_proxy(pod: Pod) -> Iterator[Outcome]:
    """`proxy.http` gives each container HTTP_PROXY and http_proxy, and NO_PROXY in both cases.

    A chart's own proxy URL is replaced, but its NO_PROXY is extended: `db` becomes
    `db,localhost,127.0.0.1,.svc,…`, so that traffic inside the cluster stays off the proxy.
    """
    for container in pod.containers:
        if proxy := container.settings.proxy:
            yield from _apply_to_container(pod, container, proxy)


def _apply_to_container(pod: Pod, container: Container, proxy: Proxy) -> Iterator[Outcome]:
    services = []
    if _names_services(pod, proxy):
        in_namespace = pod.context.inventory.services(pod.target.namespace)
        if len(in_namespace) > limits.SERVICE_NAMES:
            yield _too_many_services(pod, proxy)
        else:
            services = service_entries(pod, in_namespace)
        services += mentioned_services(pod, container, covered=services)
        services += operators_services(pod, container)
    standard = standard_no_proxy(proxy, pod.context.profile.cluster)
    addresses, copies = _own_addresses(container, proxy)
    bypass = _bypass_list(pod, container, standard + addresses + services)

    urls = _url_variables(pod, container, proxy)
    wanted = urls + copies + _no_proxy_variables(pod, container, proxy, bypass)
    for outcome in _java_variable(pod, container, proxy, bypass, standard, services):
        if isinstance(outcome, Variable):
            wanted.append(outcome)
        else:
            yield outcome
    if sets_node_switch(container.settings) and not has_variable(pod, container, NODE_SWITCH):
        wanted.append(Variable.of(NODE_SWITCH, "1", proxy.node or proxy.setting))
    yield from set_variables(pod, container, wanted, NO_PROXY_NEEDS)

    at_risk = [url for url in urls if url.setting.is_default]
    at_risk += [variable for variable in wanted if variable.name == LAUNCHER_OPTIONS]
    yield from hidden_notes(pod, container, at_risk, proxy.setting)
    if url := proxy.urls.get("HTTP_PROXY"):
        yield from keep_probes_direct(pod, container, standard + services, bypass, url.setting)


def sets_node_switch(settings: Settings) -> bool:
    """A variable that the profile names under `env` wins over the one that `proxy` makes."""
    is_in_env = any(variable.name == NODE_SWITCH for variable in settings.env)
    return bool(settings.proxy and settings.proxy.node) and not is_in_env


def _own_addresses(container: Container, proxy: Proxy) -> tuple[list[str], list[Variable]]:
    """`$(NODE_IP)` for a variable that holds the node's address, and any variables to add."""
    env = list_at(container.spec, "env")
    # The profile's `env` is set after the proxy, and a second run must not see more than the first.
    profiles_names = {variable.name for variable in container.settings.env}
    fields = [
        None
        if name_of(entry) in profiles_names
        else get(entry, "valueFrom", "fieldRef", "fieldPath")
        for entry in env
    ]
    addresses, copies = [], []
    for field, copy_name in ADDRESS_FIELDS.items():
        if field not in fields:
            continue
        index = fields.index(field)
        name = name_of(env[index])
        if any(_needs_the_hosts(entry) for entry in env[: index + 1]):
            name = copy_name
            copies.append(Variable.of(name, {"fieldRef": {"fieldPath": field}}, proxy.setting))
        addresses.append(f"$({name})")
    return addresses, copies


def _needs_the_hosts(entry: object) -> bool:
    return any(name in HOST_LISTS for name in (name_of(entry), *references(entry)))


def _url_variables(pod: Pod, container: Container, proxy: Proxy) -> list[Variable]:
    variables = []
    for name, url in proxy.urls.items():
        # A default yields to either spelling, so that the two never name different proxies.
        if url.setting.is_default and _has_either_case(pod, container, name):
            continue
        variables += url_variables(url, container.settings)
    return variables


def url_variables(url: Variable, settings: Settings) -> list[Variable]:
    """A proxy's variable in both cases. A spelling that the profile names under `env` wins."""
    variables = []
    for name in (url.name, url.name.lower()):
        variables.append(settings.fixed_env.get(name) or url.renamed(name))
    return variables


def _has_either_case(pod: Pod, container: Container, name: str) -> bool:
    return has_variable(pod, container, name) or has_variable(pod, container, name.lower())


def _no_proxy_variables(
    pod: Pod, container: Container, proxy: Proxy, bypass: list[str]
) -> list[Variable]:
    """NO_PROXY in both cases, after the variables that take over their `valueFrom`."""
    saved, variables = [], []
    for name in NO_PROXY_NAMES:
        # A variable that the profile names under `env` wins over the one that `proxy` makes.
        variable = container.settings.fixed_env.get(name)
        if variable is None:
            variable = Variable.of(name, ",".join(bypass), proxy.setting)
            saved += saved_variables(pod, container, variable)
        variables.append(variable)
    return saved + variables


def _bypass_list(pod: Pod, container: Container, added: list[str]) -> list[str]:
    """All the entries of NO_PROXY, without repeats."""
    entries = _with_plain_suffixes(_own_no_proxy(pod, container)) + added
    if EVERY_HOST in entries:
        return [EVERY_HOST]
    return list(dict.fromkeys(entries))


def standard_no_proxy(proxy: Proxy, cluster: Cluster) -> list[str]:
    """The NO_PROXY entries that every container gets: the profile's, and then the cluster's."""
    if EVERY_HOST in proxy.no_proxy:
        return [EVERY_HOST]
    entries = [
        *_with_plain_suffixes(proxy.no_proxy),
        *("localhost", "127.0.0.1", ".svc", f".{cluster.domain}", f".{cluster.domain}."),
        "kubernetes.default",
        *(_PRIVATE_RANGES if proxy.private_ranges else ()),
        *cluster.cidrs,
        *_METADATA_HOSTS,
        *_CLOUD_HOSTS.get(cluster.cloud or "", ()),
        # A client that proxies by itself, as axios does, would have Node proxy that request again.
        *java.proxy_hosts(proxy),
        API_SERVER,
    ]
    return list(dict.fromkeys(entries))


def _with_plain_suffixes(entries: list[str]) -> list[str]:
    """Adds `.corp.example` for `*.corp.example`, which curl and Python do not understand."""
    return entries + [entry[1:] for entry in entries if entry.startswith("*.")]


def _own_no_proxy(pod: Pod, container: Container) -> list[str]:
    """The entries that the container already has in NO_PROXY or no_proxy."""
    names = set(own_names(container))
    has_env_from = bool(container.spec.get("envFrom"))
    if not has_env_from and names.isdisjoint(NO_PROXY_NAMES):
        return []
    upper, lower = (_own_entries(pod, container, name) for name in NO_PROXY_NAMES)
    if not names.issuperset(NO_PROXY_NAMES):
        return upper + lower

    # An echo of the other spelling adds nothing to the union of the two. But one that stands in
    # both, or in the variable that it names, refers to the value from `envFrom`, so it stays.
    redundant_echoes = set()
    for echo, its_own_entries in zip(NO_PROXY_ECHOES, (upper, lower), strict=True):
        is_in_both = echo in upper and echo in lower
        refers_to_itself = has_env_from and echo in its_own_entries
        if not is_in_both and not refers_to_itself:
            redundant_echoes.add(echo)
    return [entry for entry in upper + lower if entry not in redundant_echoes]


def _own_entries(pod: Pod, container: Container, name: str) -> list[str]:
    """The entries of every value that the container gives one spelling."""
    values = own_values(pod, container, name)
    if may_inherit(pod, container, name):
        # If there is no such variable, the reference stays as text, which matches no host.
        values.append(OwnValue(f"$({name})", None))
    if not values:
        return []
    *hidden, in_effect = values
    inherited_count = len(inherited_values(pod, container, name))
    entries = []
    for index, value in enumerate(hidden):
        # A value that a later one hides may add hosts, but one from `envFrom` cannot add them all.
        if value.is_reference:
            continue
        for entry in no_proxy_entries(value.text):
            if entry != EVERY_HOST or index >= inherited_count:
                entries.append(entry)

    # A profile's `env` keeps its valueFrom where it is, so there is nothing to refer to.
    if in_effect.is_reference and name in container.settings.fixed_env:
        return entries
    if EVERY_HOST in no_proxy_entries(in_effect.content or ""):
        return [EVERY_HOST]
    return entries + no_proxy_entries(in_effect.text)


def _names_services(pod: Pod, proxy: Proxy) -> bool:
    return proxy.service_names and not pod.site.is_static and not pod.context.at_admission


def _too_many_services(pod: Pod, proxy: Proxy) -> Gap:
    reason = f"over {limits.SERVICE_NAMES} Services are in reach, so NO_PROXY names none"
    cure = hints.set_key("proxy", "serviceNames", False)
    if namespace := pod.target.namespace:
        # The pods of other namespaces still need their Services named.
        cure = hints.add_override({"namespace": namespace}, {"proxy": {"serviceNames": False}})
    hint = f"list the short names that are in use under `proxy.noProxy`, and {cure}"
    return Gap.of(Code.TOO_MANY_SERVICES, reason, proxy.setting, hint=hint)


def _java_variable(
    pod: Pod,
    container: Container,
    proxy: Proxy,
    bypass: list[str],
    standard: list[str],
    services: list[str],
) -> Iterator[Variable | Gap]:
    """The variable with Java's properties, if it can be set, and the warnings about it."""
    if not proxy.java:
        if (asked := container.settings.tree.get("proxy", "java")) and asked.value:
            # Loading refuses the two together, unless overrides with different matches bring them.
            reason = "Java needs the proxy's host and port, which podfit cannot read from a Secret"
            yield Gap.of(Code.JAVA_OPTIONS, reason, asked, container.name, _no_java(pod, container))
        return
    name = java.options_variable(pod, container)
    own = value_in_effect(pod, container, name)
    # An optional key that is missing would leave `$(VAR)` as text, and Java would not start.
    if own.is_reference and name in own_names(container):
        reason = f"{name} comes from a source that podfit cannot read"
        yield Gap.of(
            Code.JAVA_OPTIONS, reason, proxy.java, container.name, _no_java(pod, container)
        )
        return

    if pod.context.at_admission and set(java.java_bypass(standard)) <= set(
        java.own_hosts(own.text)
    ):
        # Post-rendering has made this list, and may have left Services out of it for its length.
        yield Variable.of(name, java.java_options(own.text, proxy, []), proxy.java)
        return

    options = java.java_options(own.text, proxy, bypass)
    if name == JAVA_OPTIONS and _expanded_length(options, own, container) >= java.TOO_LONG:
        spare = unmentioned(pod, container, services) - set(standard)
        options = java.java_options(own.text, proxy, [e for e in bypass if e not in spare])
        if _expanded_length(options, own, container) >= java.TOO_LONG:
            reason = f"{name} may reach {java.TOO_LONG} characters, and Java 8 then ignores it all"
            hint = (
                f"shorten proxy.noProxy; if nothing runs Java 8, {hints.ignore(Code.JAVA_LENGTH)}"
            )
            yield Gap.of(Code.JAVA_LENGTH, reason, proxy.java, container.name, hint)
    yield Variable.of(name, options, proxy.java)
    yield from _java_bypass_warnings(pod, container, bypass, proxy.java)


def _no_java(pod: Pod, container: Container) -> str:
    return f"to settle it, {override_for(pod, {'proxy': {'java': False}}, container)}"


def _expanded_length(options: str, own: OwnValue, container: Container) -> int:
    """The length that Java will see, once `trust` has added its option too."""
    if own.is_reference:
        options = options.replace(own.text, own.content or "")
    trust = container.settings.trust
    if trust and trust.java_store and java.store_option(trust.java_store.value) not in options:
        options += " " + java.store_option(trust.java_store.value)
    return len(re.sub(REFERENCE, _EXPANDED, options))


def _java_bypass_warnings(
    pod: Pod, container: Container, bypass: list[str], setting: ProfileNode
) -> Iterator[Gap]:
    """Warns of the hosts that other clients reach directly, and Java will not."""
    # An echo is also written in case `envFrom` has such a variable, which most have not.
    lost = [
        entry for entry in bypass if not java.java_hosts(entry) and entry not in NO_PROXY_ECHOES
    ]
    for value in _referenced_lists(pod, container, bypass):
        # Once the profile lists the same hosts, Java has them.
        is_covered = value.content and set(no_proxy_entries(value.content)) <= set(bypass)
        if is_covered and value.text in lost:
            lost.remove(value.text)
        elif not is_covered and value.text not in lost:
            lost.append(value.text)
    own_options = value_in_effect(pod, container, JAVA_OPTIONS)
    if own_options.is_reference and java.BYPASS_PROPERTY in (own_options.content or ""):
        lost.append(f"the nonProxyHosts in $({JAVA_OPTIONS})")
    if lost:
        reason = f"Java's bypass list cannot take {', '.join(lost)}, so Java uses the proxy there"
        yield Gap.of(Code.JAVA_BYPASS, reason, setting, container.name, _JAVA_BYPASS_HINT)


def _referenced_lists(pod: Pod, container: Container, bypass: list[str]) -> list[OwnValue]:
    """The container's own NO_PROXY values that the list holds only as `$(VAR)` references."""
    values = []
    for name in NO_PROXY_NAMES:
        for value in own_values(pod, container, name):
            if value.is_reference and value.text in bypass:
                values.append(value)
    return values

"""The typed settings for one pod or container, and the facts about its cluster."""

from typing import NamedTuple

from podfit.kube.resources import can_overcommit
from podfit.profile.catalog import SETTING_KEYS
from podfit.profile.merge import WHOLE_SECURITY_FIELDS
from podfit.profile.mirrors import mirrors_of
from podfit.profile.node import NOTHING, ProfileNode
from podfit.yamlio.tree import JsonObject

_EMPTY_SECTIONS = dict.fromkeys(SETTING_KEYS, NOTHING)
_ASSUMED_VERSION = "1.36"

# The fields of a security context by their paths, such as ("capabilities", "drop").
Fields = dict[tuple[str, ...], ProfileNode]


class Cluster:
    """The profile's `cluster` section, with its defaults filled in."""

    def __init__(self, node: ProfileNode) -> None:
        self.node = node
        self.version_given = node.plain("version") is not None
        # As the user wrote it, such as "1.34" or "v1.34.2".
        self.version: str = node.plain("version", default=_ASSUMED_VERSION)
        # The 34 of Kubernetes 1.34.
        self.minor = int(self.version.split(".")[1])
        self.api_versions: list[str] = node.plain("apiVersions", default=[])
        self.platform: str = node.plain("platform", default="kubernetes")
        self.cloud: str | None = node.plain("cloud")
        self.domain: str = node.plain("domain", default="cluster.local")
        self.service_cidrs: list[str] = node.plain("serviceCIDRs", default=[])
        self.pod_cidrs: list[str] = node.plain("podCIDRs", default=[])
        self.cidrs = self.service_cidrs + self.pod_cidrs + node.plain("nodeCIDRs", default=[])


class Variable(NamedTuple):
    """An environment variable that the profile's line `setting` asks for.

    `entry` is the item for a container's `env`: the `name`, and a `value` or a `valueFrom`.
    """

    name: str
    entry: JsonObject
    setting: ProfileNode

    @classmethod
    def of(cls, name: str, value: str | JsonObject, setting: ProfileNode) -> "Variable":
        source = "value" if isinstance(value, str) else "valueFrom"
        return cls(name, {"name": name, source: value}, setting)

    def renamed(self, name: str) -> "Variable":
        return Variable(name, {**self.entry, "name": name}, self.setting)


class Proxy(NamedTuple):
    """The `proxy` section."""

    # The line that a change to NO_PROXY is credited to.
    setting: ProfileNode
    # By variable name: a URL, or a reference to the Secret that holds it.
    urls: dict[str, Variable]
    no_proxy: list[str]
    service_names: bool
    private_ranges: bool
    # The lines that Java's properties and Node's switch are credited to, or None if they are off.
    java: ProfileNode | None
    node: ProfileNode | None


# Where a pod gets the certificates of `trust`.
TRUST_VOLUME = "podfit-trust"
TRUST_FOLDER = "/etc/podfit/trust"


class Trust(NamedTuple):
    """The `trust` section."""

    setting: ProfileNode
    # The user's ConfigMap. With None, podfit makes ConfigMaps of its own from `file`.
    config_map: str | None
    key: str
    mode: ProfileNode
    # One path, or a list of them.
    file: ProfileNode | None
    # The ConfigMap's key for Java's store.
    java_store: ProfileNode | None
    public_roots: ProfileNode | None

    @property
    def appends(self) -> bool:
        return bool(self.mode.value == "append")

    @property
    def is_partial(self) -> bool:
        """Whether the mounted file lacks the public roots, so that few clients can be given it."""
        return self.appends and self.config_map is not None


class Release(NamedTuple):
    """The input for which `post-render` makes the CA's ConfigMaps, as their names tell it."""

    name: str
    # Helm can neither turn an object into a hook nor adopt one, so a hook has a name of its own.
    is_hook: bool = False
    # Whether only some pods name a namespace. It may be the one that the others end up in.
    mixes_namespaces: bool = False


class Amounts(NamedTuple):
    """What the profile sets for one resource, such as memory. At least one of the two is set."""

    request: ProfileNode | None
    limit: ProfileNode | None


class Settings:
    """What applies to one pod or container, with defaults and overrides merged.

    `Profile.settings_for` makes one. `tree` holds every setting under its keys in the profile, and
    the plain settings are read from it. The other attributes are the remaining settings, in the
    form that their rules need. A setting that is not set is None or empty. Values stay
    ProfileNodes where a rule needs to know their line, or whether they are only defaults.

    With `skip`, the pod or container is to be left as it is, and nothing is set. Many pods share
    one Settings, so it must never be changed.
    """

    def __init__(self, tree: ProfileNode, skip: bool = False, platform: str = "") -> None:
        self.tree = tree
        self.skip = skip
        sections = {**_EMPTY_SECTIONS, **tree.entries()}

        self.proxy = _proxy(sections["proxy"])
        self.trust = _trust(sections["trust"])
        self.env = _variables(sections["env"])
        # The variables that are not defaults. They win over those of `proxy` and `trust`.
        self.fixed_env = {
            variable.name: variable for variable in self.env if not variable.setting.is_default
        }

        registry = sections["registry"]
        self.mirrors = mirrors_of(registry)
        self.rewrite_embedded: bool = registry.plain("rewriteEmbedded", default=True)
        self.pull_policy = registry.get("pullPolicy")
        self.pull_secrets = registry.items("pullSecrets")
        # OpenShift gives each account a pull secret, which a pod's first own would hide.
        holder = "serviceAccount" if platform == "openshift" else "pod"
        self.pull_secrets_on_account = registry.plain("pullSecretsOn", default=holder) != "pod"

        security = sections["security"]
        self.preset = security.get("preset")
        self.fallback_user = security.get("fallbackUser")
        self.pod_security = _security_fields(security.entries("pod"))
        self.container_security = _security_fields(security.entries("container"))
        self.writable = {path.value.rstrip("/"): path for path in security.items("writable")}

        self.resources = _amounts(sections["resources"])
        self.labels = sections["labels"].entries()
        self.annotations = sections["annotations"].entries()


def strength(setting: ProfileNode | None) -> int:
    """Ranks a value by precedence, and the higher number wins. None is the workload's own value."""
    if setting is None:
        return 1
    if setting.is_default:
        return 0
    if setting.is_override:
        return 3
    return 2


def no_proxy_entries(text: str) -> list[str]:
    """The entries of a NO_PROXY value, which commas or spaces separate."""
    return text.replace(",", " ").split()


def _variables(env: ProfileNode) -> list[Variable]:
    return [Variable.of(name, setting.plain(), setting) for name, setting in env.entries().items()]


def _proxy(proxy: ProfileNode) -> Proxy | None:
    urls = _proxy_urls(proxy)
    no_proxy = []
    for item in proxy.items("noProxy"):
        no_proxy += no_proxy_entries(item.value)
    if not urls and not no_proxy:
        return None
    # What is on by default goes with the first URL.
    first_url = next((url.setting for url in urls.values()), None)
    java = proxy.get("java") or first_url
    # Java needs the proxy's host and port, which podfit cannot read from a Secret.
    sets_java = proxy.plain("java", default=True) and not proxy.get("secretRef")
    return Proxy(
        setting=proxy.get("noProxy") or proxy,
        urls=urls,
        no_proxy=no_proxy,
        service_names=proxy.plain("serviceNames", default=True),
        private_ranges=proxy.plain("privateRanges", default=True),
        java=java if sets_java else None,
        node=first_url if proxy.plain("node", default=True) else None,
    )


def _proxy_urls(proxy: ProfileNode) -> dict[str, Variable]:
    urls = {}
    secret = proxy.get("secretRef")
    for scheme, name in (("http", "HTTP_PROXY"), ("https", "HTTPS_PROXY")):
        url = proxy.get(scheme)
        if url:
            urls[name] = Variable.of(name, url.value, url)
        elif secret:
            key = _secret_key(secret, scheme)
            if key:
                reference = {"secretKeyRef": {"name": secret.plain("name"), "key": key}}
                urls[name] = Variable.of(name, reference, secret)
    return urls


def _secret_key(secret: ProfileNode, scheme: str) -> str | None:
    """The Secret's key for this scheme. If the profile names only one key, the other is unset."""
    if not secret.get("httpKey") and not secret.get("httpsKey"):
        return scheme
    key: str | None = secret.plain(f"{scheme}Key")
    return key


def _trust(trust: ProfileNode) -> Trust | None:
    config_map = trust.plain("configMap")
    file, mode, store = trust.get("file"), trust.get("mode"), trust.get("javaStore")
    if file and not config_map:
        mode = mode or file.with_value("append")
        store = store or file.with_value(True)
    if store and store.value is True:
        store = store.with_value("truststore.p12")
    if not mode or not (config_map or file):
        return None
    key = trust.plain("key", default="ca.crt")
    java_store = store if store and store.value else None
    return Trust(trust, config_map, key, mode, file, java_store, trust.get("publicRoots"))


def _security_fields(context: dict[str, ProfileNode]) -> Fields:
    fields: Fields = {}
    for key, setting in context.items():
        if type(setting.value) is dict and key not in WHOLE_SECURITY_FIELDS:
            fields.update(setting.leaves(key))
        else:
            fields[(key,)] = setting
    return fields


def _amounts(resources: ProfileNode) -> dict[str, Amounts]:
    requests = resources.entries("requests")
    limits = resources.entries("limits")
    amounts = {}
    for name in (*requests, *limits):
        request, limit = requests.get(name), limits.get(name)
        if not can_overcommit(name):
            # Kubernetes wants the request and the limit of a GPU, say, to be equal. The stronger
            # one sets both, and the limit wins a tie.
            stated = [amount for amount in (limit, request) if amount]
            request = limit = max(stated, key=strength)
        amounts[name] = Amounts(request, limit)
    return amounts

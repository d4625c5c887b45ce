"""The `trust` setting: a site's own certificate authorities. The CEL twin is `trust_cel.py`."""

import re
import zlib
from collections.abc import Iterator

from podfit.codes import Code
from podfit.profile import hints
from podfit.profile.admission import AdmissionScope
from podfit.profile.settings import TRUST_FOLDER, TRUST_VOLUME, Release, Settings, Trust, Variable
from podfit.settings.base import Container, Edit, Outcome, Pod, override_for
from podfit.settings.gaps import Gap, State
from podfit.settings.java import OPTION, options_variable, store_option
from podfit.settings.variables import (
    JAVA_OPTIONS,
    has_variable,
    hidden_notes,
    inherited_values,
    own_names,
    saved_variables,
    set_variables,
    value_in_effect,
)
from podfit.yamlio.tree import JsonObject, Named, get, list_at, name_of

MOUNT = {"name": TRUST_VOLUME, "mountPath": TRUST_FOLDER, "readOnly": True}
# The names of podfit's own two ConfigMaps start with these. One would be too large for a
# client-side `kubectl apply`.
PEM_PREFIX, STORE_PREFIX = "podfit-trust", "podfit-java"
WGETRC = "wgetrc"
# Most programs read their roots once, so a new CA must restart the workloads that can roll.
DIGEST_ANNOTATION = "podfit.dev/trust"
_ROLLING_KINDS = ("DaemonSet", "Deployment", "StatefulSet")
_UNSERVED = "admission.namespaces does not name this namespace, so it lacks the ConfigMaps"

# Java's options for a trust store. The CEL twin uses the same patterns, so they keep
# to what RE2 has.
_STORE = "-Djavax[.]net[.]ssl[.]trustStore"
NAMES_A_STORE = f"""^["']?{_STORE}="""
# A store in our folder is from an earlier run, perhaps with another key.
NAMES_OUR_STORE = f"^{_STORE}={TRUST_FOLDER}/"
# The options that go when the container's own store does. Its password does no harm, and stays.
DESCRIBES_A_STORE = f"""^["']?{_STORE}(?:Type|Provider)?="""
_ANY_STORE_PATH = f"""{_STORE}=["']?([^\\s"']*)"""

CERT_DIR = "SSL_CERT_DIR"
# Setting SSL_CERT_DIR hides the folders that Debian and Red Hat images use, so they are named too.
SYSTEM_FOLDERS = "/etc/ssl/certs:/etc/pki/tls/certs"
# A client trusts the file that one of these names in place of the image's own roots.
_REPLACE_THE_ROOTS = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    "HTTPLIB2_CA_CERTS",
)
# Node.js trusts this file as well as its own roots.
_ADDS_TO_THE_ROOTS = "NODE_EXTRA_CA_CERTS"
# GNU's wget has no variable for its roots, but has one for a file of settings.
_WGET_SETTINGS = "SYSTEM_WGETRC"
TRUST_VARIABLES = (*_REPLACE_THE_ROOTS, _ADDS_TO_THE_ROOTS, _WGET_SETTINGS, CERT_DIR)


def apply_trust(pod: Pod) -> Iterator[Outcome]:
    """`trust.file: ca.pem` mounts the certificates at /etc/podfit/trust in every container.

    SSL_CERT_FILE and its like name the mounted file. Where that is the user's ConfigMap and lacks
    the public roots, SSL_CERT_DIR gains the folder instead.
    """
    trust = pod.settings.trust
    if not trust:
        return
    if refusal := pod.refusal("volumes", trust.setting):
        yield refusal
        return
    profile = pod.context.profile
    namespace = pod.target.namespace
    if pod.context.at_admission and is_unserved(pod.settings, profile.admission, namespace):
        if not own_config_map(pod.spec):
            hint = hints.add_items("admission.namespaces", namespace or "NAMESPACE")
            yield Gap.of(Code.NOT_COVERED, _UNSERVED, trust.setting, hint=hint)
        return

    needs_volume = False
    for container in pod.containers:
        container_trust = container.settings.trust
        if not container_trust:
            continue
        mounts = list_at(container.spec, "volumeMounts")
        at_folder = [mount for mount in mounts if get(mount, "mountPath") == TRUST_FOLDER]
        if any(mount.get("name") != TRUST_VOLUME for mount in at_folder):
            reason = f"another volume is mounted at {TRUST_FOLDER}"
            yield Gap.of(Code.TRUST_MOUNT, reason, trust.setting, container.name)
            continue
        needs_volume = True
        if not at_folder:
            yield container.edit(("volumeMounts", len(mounts)), MOUNT, trust.setting)
        yield from _set_trust_variables(pod, container, container_trust)
    if not needs_volume:
        return

    volume = trust_volume(trust, profile.release, namespace is not None)
    if not _has_volume(pod, volume):
        yield pod.edit(("volumes", Named(TRUST_VOLUME)), volume, trust.setting)
    if trust.config_map is None:
        yield from _digest_edits(pod, trust)
    elif trust.is_partial and Code.TRUST_PARTIAL not in profile.warnings.ignored:
        # Loading the profile gives the warning, once for all workloads.
        yield Gap(None, State.BLOCKED, "only Go and Node get the CA", trust.setting.keys)
    yield from _missing_store_warnings(pod, trust)


def served_namespaces(trust: Trust, scope: AdmissionScope) -> list[str] | None:
    """The only namespaces in which admission may mount the certificates, or None for all."""
    return scope.names if trust.config_map is None and scope.is_open_ended else None


def is_unserved(settings: Settings, scope: AdmissionScope, namespace: str | None) -> bool:
    """Whether admission leaves `trust` out in this namespace, even if it covers it."""
    namespaces = served_namespaces(settings.trust, scope) if settings.trust else None
    return namespaces is not None and namespace not in namespaces


def unserved_gaps(
    settings: Settings, scope: AdmissionScope, namespace: str | None, state: State
) -> Iterator[Gap]:
    """For the status of a workload that leaves every setting to admission."""
    if is_unserved(settings, scope, namespace):
        yield Gap(None, state, _UNSERVED, ("trust",))


def config_map_name(trust: Trust, release: Release | None, has_namespace: bool = True) -> str:
    """The ConfigMap with the PEM file, such as `podfit-trust-web` for the release `web`.

    The name does not follow the content. A Pod that outlives a change could not start again.
    """
    if trust.config_map:
        return trust.config_map
    name = PEM_PREFIX
    if release:
        name += f"-{release.name}"
        if release.is_hook:
            name += ".hook"
        if release.mixes_namespaces and not has_namespace:
            name += ".default"
    if any(node.is_override for node in trust.setting.entries().values()):
        # An override may give some pods of a namespace other certificates than the rest.
        written = repr(sorted(trust.setting.plain().items()))
        name += f".{zlib.crc32(written.encode()):08x}"
    return name


def store_name(config_map: str) -> str:
    """The name of the ConfigMap with Java's store that goes with one of podfit's own."""
    return config_map.replace(PEM_PREFIX, STORE_PREFIX, 1)


def trust_volume(trust: Trust, release: Release | None, has_namespace: bool = True) -> JsonObject:
    """The volume with the certificates and any store for Java, as files named by their keys."""
    name = config_map_name(trust, release, has_namespace)
    if trust.config_map is None:
        names = [name, store_name(name)] if trust.java_store else [name]
        sources = [{"configMap": {"name": name}} for name in names]
        return {"name": TRUST_VOLUME, "projected": {"sources": sources}}
    keys = [trust.key]
    if trust.java_store:
        keys.append(trust.java_store.value)
    items = [{"key": key, "path": key} for key in keys]
    return {"name": TRUST_VOLUME, "configMap": {"name": name, "items": items}}


def own_config_map(spec: JsonObject) -> str | None:
    """The ConfigMap of podfit's own that a pod mounts. kustomize may have given it a prefix."""
    name = get(spec, "volumes", Named(TRUST_VOLUME), "projected", "sources", 0, "configMap", "name")
    return name if isinstance(name, str) and PEM_PREFIX in name else None


def _has_volume(pod: Pod, volume: JsonObject) -> bool:
    """Only our own keys are compared, since the API server adds a `defaultMode`."""
    own = get(pod.spec, "volumes", Named(TRUST_VOLUME))
    if "configMap" in volume:
        return all(get(own, "configMap", key) == item for key, item in volume["configMap"].items())
    name = own_config_map(pod.spec)
    sources = volume["projected"]["sources"]
    if name is None or len(own["projected"]["sources"]) < len(sources):
        return False
    # Whoever mounted them has brought them. But a release cannot count on another's ConfigMaps.
    if pod.context.profile.release is None or own["projected"]["sources"] == sources:
        return True
    return pod.context.inventory.find("ConfigMap", pod.target.namespace, name) is not None


def _digest_edits(pod: Pod, trust: Trust) -> Iterator[Edit]:
    rolls = pod.obj["kind"] in _ROLLING_KINDS and pod.site.entry is None
    if not rolls or not pod.site.metadata or not trust.file:
        return
    # This brings in `ssl`, which a profile with a ConfigMap of the user's does not need.
    from podfit.settings.certificates import digest_of

    digest = digest_of(trust.file)
    if get(pod.metadata, "annotations", DIGEST_ANNOTATION) != digest:
        yield Edit((*pod.site.metadata, "annotations", DIGEST_ANNOTATION), digest, trust.file)


def _set_trust_variables(pod: Pod, container: Container, trust: Trust) -> Iterator[Outcome]:
    """A CA file of the container's own stays under `append`, and gives way under `replace`."""
    wanted = []
    for variable in _wanted_variables(pod, container, trust):
        name = variable.name
        if name == CERT_DIR:
            wanted += saved_variables(pod, container, variable)
        elif _names_own_file(pod, container, name):
            if trust.appends:
                yield _own_file_stays(pod, container, variable)
                continue
            # `set_variables` has its own warning for a `valueFrom`.
            if not get(container.spec, "env", Named(name), "valueFrom"):
                yield _own_file_replaced(pod, container, trust, name)
        wanted.append(variable)
    for outcome in _java_variable(pod, container, trust):
        if isinstance(outcome, Variable):
            wanted.append(outcome)
        else:
            yield outcome
    yield from set_variables(pod, container, wanted)
    yield from hidden_notes(pod, container, wanted, trust.mode)


def _wanted_variables(pod: Pod, container: Container, trust: Trust) -> list[Variable]:
    variables = file_variables(trust)
    if trust.is_partial:
        variables.append(Variable.of(CERT_DIR, _cert_folders(pod, container), trust.mode))
    wanted = []
    for variable in variables:
        # A variable that the profile names under `env` wins over the one that `trust` makes.
        if variable.name in container.settings.fixed_env:
            continue
        if trust.mode.is_default and has_variable(pod, container, variable.name):
            continue
        wanted.append(variable)
    return wanted


def file_variables(trust: Trust) -> list[Variable]:
    """The variables whose value is the path of a mounted file."""
    names = [_ADDS_TO_THE_ROOTS] if trust.is_partial else [*_REPLACE_THE_ROOTS, _ADDS_TO_THE_ROOTS]
    keys = dict.fromkeys(names, trust.key)
    if trust.config_map is None:
        keys[_WGET_SETTINGS] = WGETRC
    return [Variable.of(name, f"{TRUST_FOLDER}/{key}", trust.mode) for name, key in keys.items()]


def _cert_folders(pod: Pod, container: Container) -> str:
    """The container's own SSL_CERT_DIR, or else the system's folders, with ours added once."""
    folders = value_in_effect(pod, container, CERT_DIR).text or SYSTEM_FOLDERS
    if TRUST_FOLDER in folders.split(":"):
        return folders
    return f"{folders}:{TRUST_FOLDER}"


def _names_own_file(pod: Pod, container: Container, name: str) -> bool:
    """A file in our folder is from an earlier run, perhaps with another key."""
    path = value_in_effect(pod, container, name).text
    return bool(path) and not path.startswith(f"{TRUST_FOLDER}/")


def _own_file_stays(pod: Pod, container: Container, ours: Variable) -> Gap:
    reason = f"its own {ours.name} stays, so the clients that read it will not trust the CA"
    override = override_for(pod, {"env": {ours.name: ours.entry["value"]}}, container)
    hint = f"add the CA to that file, or to put ours in its place, {override}"
    return Gap.of(Code.TRUST_OWN_FILE, reason, ours.setting, container.name, hint)


def _own_file_replaced(pod: Pod, container: Container, trust: Trust, name: str) -> Gap:
    reason = f"it replaces the container's own {name}"
    override = override_for(pod, {"trust": {"mode": "append"}})
    hint = f"add that file's certificates to the ConfigMap, or to keep the file, {override}"
    return Gap.of(Code.ENV_REPLACED, reason, trust.mode, container.name, hint)


def _java_variable(pod: Pod, container: Container, trust: Trust) -> Iterator[Variable | Gap]:
    """JAVA_TOOL_OPTIONS with the store, if it can be set, and the warnings about it.

    `-Xmx1g` becomes `-Djavax.net.ssl.trustStore=/etc/podfit/trust/KEY -Xmx1g`. Ours goes first
    because `proxy.java` puts its options last, and a second run must move neither.
    """
    setting = trust.java_store
    if not setting:
        return
    name = options_variable(pod, container)
    own = value_in_effect(pod, container, name)
    # An optional key that is missing would leave `$(VAR)` as text, and Java would not start.
    if own.is_reference and name in own_names(container):
        reason = f"{name} comes from a source that podfit cannot read"
        override = override_for(pod, {"env": {name: "ITS OPTIONS"}}, container)
        hint = f"to give podfit the options to add to, {override}"
        yield Gap.of(Code.JAVA_OPTIONS, reason, setting, container.name, hint)
        return

    options = re.findall(OPTION, own.text, re.ASCII)
    options = [option for option in options if not re.search(NAMES_OUR_STORE, option)]
    if any(re.search(NAMES_A_STORE, option) for option in options):
        are_the_profiles = name in container.settings.fixed_env
        if keeps_own_store(trust, are_the_profiles):
            if not trust.mode.is_default and not are_the_profiles:
                reason = "its own Java trust store stays, so Java will not trust the CA"
                override = override_for(pod, {"trust": {"mode": "replace"}}, container)
                hint = f"add the CA to that store, or to put ours in its place, {override}"
                yield Gap.of(Code.TRUST_OWN_FILE, reason, setting, container.name, hint)
            return
        reason = "it replaces the container's own Java trust store"
        override = override_for(pod, {"trust": {"javaStore": False}})
        hint = f"add that store's certificates to trust.file, or to keep the store, {override}"
        yield Gap.of(Code.ENV_REPLACED, reason, setting, container.name, hint)
        options = [option for option in options if not re.search(DESCRIBES_A_STORE, option)]

    place = _place_of_another_store(pod, container)
    if place and not trust.mode.is_default:
        reason = f"the trust store in {place} wins over ours, so Java will not trust the CA"
        hint = "add the CA to that store, or take the option out"
        yield Gap.of(Code.JAVA_TRUST, reason, setting, container.name, hint)
    yield Variable.of(name, " ".join([store_option(setting.value), *options]), setting)


def keeps_own_store(trust: Trust, options_are_the_profiles: bool) -> bool:
    """Whether a store that JAVA_TOOL_OPTIONS already names wins over ours."""
    return trust.appends or trust.mode.is_default or options_are_the_profiles


def _missing_store_warnings(pod: Pod, trust: Trust) -> Iterator[Gap]:
    """`proxy.java: true` shows that Java runs here, and it reads no other trust variable."""
    if trust.java_store or trust.config_map is None:
        return
    for container in pod.containers:
        if not container.settings.tree.plain("proxy", "java") or not container.settings.trust:
            continue
        own_options = value_in_effect(pod, container, JAVA_OPTIONS).content or ""
        if not re.search(_ANY_STORE_PATH, own_options):
            reason = "Java reads no PEM file, so it will not trust the CA"
            naming = hints.set_key("trust", "javaStore", "truststore.p12")
            hint = f"put a store into the ConfigMap, and {naming}"
            yield Gap.of(Code.JAVA_TRUST, reason, trust.setting, hint=hint)
            return


def _place_of_another_store(pod: Pod, container: Container) -> str | None:
    """Where the container names a store that Java reads after our option, such as in JAVA_OPTS."""
    texts = {}
    for field in ("command", "args"):
        texts[f"its {field}"] = " ".join(map(str, list_at(container.spec, field)))
    for entry in list_at(container.spec, "env"):
        if name_of(entry) != JAVA_OPTIONS:
            texts[f"its {name_of(entry)}"] = str(get(entry, "value") or "")
    inherited = inherited_values(pod, container, JAVA_OPTIONS)
    if inherited and f"$({JAVA_OPTIONS})" in value_in_effect(pod, container, JAVA_OPTIONS).text:
        texts[f"the {JAVA_OPTIONS} of its envFrom"] = inherited[-1].content or ""

    for place, text in texts.items():
        for path in re.findall(_ANY_STORE_PATH, text):
            if not path.startswith(f"{TRUST_FOLDER}/"):
                return place
    return None

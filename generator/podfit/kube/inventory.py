"""The other objects of a pod's input: Services, ConfigMaps, selectors, roles, CRDs and so on."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from podfit.kube.objects import ObjectId, group_kind, group_of, identify, is_built_in
from podfit.kube.pods import POD_KINDS
from podfit.kube.selectors import SelectorSet, selectors_in, selects
from podfit.yamlio.outline import Outline
from podfit.yamlio.parse import YamlError
from podfit.yamlio.tree import JsonObject, get, list_at, mapping_at

if TYPE_CHECKING:
    from podfit.kube.crds import CrdSchema

# The look-behind starts a match only at the start of a label, which keeps the search linear.
_DOTTED_NAME = re.compile(r"(?<![a-z0-9-])[a-z0-9-]++(?:\.[a-z0-9-]++)+")

_IDENTIFYING_KEYS = ("apiVersion", "kind", "metadata")
_RBAC_GROUP = "rbac.authorization.k8s.io"
_BUILT_IN_ROLES = ("cluster-admin", "admin", "edit")
_POD_RESOURCES = {
    "": ("pods", "replicationcontrollers"),
    "apps": ("daemonsets", "deployments", "replicasets", "statefulsets"),
    "extensions": ("daemonsets", "deployments", "replicasets"),
    "batch": ("cronjobs", "jobs"),
}
_ONE_ACCOUNT = "system:serviceaccount:"
_ALL_ACCOUNTS = "system:serviceaccounts"

# Given an API group and a kind, says whether objects of that kind are wanted.
KindTest = Callable[[str, str], bool]
_ByName = dict[str, JsonObject]
_ByNamespace = dict[str | None, _ByName]

# The selectors of these kinds pick pods. Any other selector picks whole objects.
_POD_SELECTING = POD_KINDS | {"NetworkPolicy", "PodDisruptionBudget", "PodMonitor", "Service"}


class Grant(NamedTuple):
    """A binding's permission to create pods. A namespace or a name of None may be any."""

    namespace: str | None
    account: str | None
    # The role that allows it, such as `ClusterRole manager`.
    role: str
    # The namespace in which it holds, or `*` for all.
    pods_in: str | None

    def is_for(self, namespace: str | None) -> bool:
        return self.namespace is None or namespace is None or self.namespace == namespace


class Inventory:
    """Lets a rule look at the rest of the input, as it was before any edit.

    `objects_of` gives the input's objects of the wanted kinds. It is asked for a kind only when a
    rule first needs it, so a document that no rule looks at is never parsed. `outlines_of` gives
    them unparsed, to read a field or two, and may skip those that do not mention a given word.
    `namespace` is that of objects which name none. An object whose namespace is still unknown may
    be in any.

    `objects_named` gives at least the objects that have a core kind and a name. With it, looking
    up one ConfigMap does not parse all the others.
    """

    def __init__(
        self,
        objects_of: Callable[[KindTest], Iterable[JsonObject]],
        outlines_of: Callable[[KindTest, str], Iterable[Outline]],
        namespace: str | None = None,
        objects_named: Callable[[str, str], Iterable[JsonObject]] | None = None,
    ) -> None:
        self._objects_named = objects_named
        self._objects_of = objects_of
        self._outlines_of = outlines_of
        self._schemas: dict[tuple[str, str], CrdSchema | None] = {}
        self._namespace = namespace
        self._by_kind: dict[tuple[str, str], _ByNamespace] = {}
        self._by_kind_and_name: dict[tuple[str, str], _ByNamespace] = {}
        self._service_names: dict[str | None, dict[str, bool]] = {}
        self._operators_resources: list[ObjectId] | None = None
        self._services_by_config_map: dict[tuple[str | None, str], set[str]] = {}

    @classmethod
    def of(cls, objects: Iterable[JsonObject] = (), namespace: str | None = None) -> "Inventory":
        """An inventory of objects that are already parsed."""
        held = [(group_kind(obj), obj) for obj in objects]

        def objects_of(is_wanted: KindTest) -> Iterator[JsonObject]:
            for kind, obj in held:
                if is_wanted(*kind):
                    yield obj

        def outlines_of(is_wanted: KindTest, _text: str) -> list[Outline]:
            return [Outline(value=obj) for obj in objects_of(is_wanted)]

        return cls(objects_of, outlines_of, namespace)

    def find(self, kind: str, namespace: str | None, name: object) -> JsonObject | None:
        """The object of a core kind, such as a ConfigMap, that a pod in `namespace` would get."""
        by_namespace = self._named(kind, str(name))
        if not namespace and len(by_namespace) > 1:
            # The namespace that is first among all objects of the kind wins, whatever the name.
            by_namespace = self._by_namespace(kind)
        for objects in _visible_from(by_namespace, namespace):
            if str(name) in objects:
                return objects[str(name)]
        return None

    def all(self, kind: str, namespace: str | None, group: str = "") -> list[JsonObject]:
        """Every object of a kind, such as LimitRange, that may be in the namespace."""
        by_name: _ByName = {}
        for objects in reversed(_visible_from(self._by_namespace(kind, group), namespace)):
            by_name.update(objects)
        return list(by_name.values())

    def config_data(self, namespace: str | None, name: object) -> JsonObject:
        return mapping_at(self.find("ConfigMap", namespace, name), "data")

    def secret_value(self, namespace: str | None, name: object, key: str) -> str | None:
        """What a Secret of the input holds under a key. It must never be written or shown."""
        secret = self.find("Secret", namespace, name)
        # The API server lays `stringData` over `data`.
        plain = get(secret, "stringData", key)
        if plain is not None:
            return str(plain)
        encoded = get(secret, "data", key)
        if encoded is None:
            return None
        try:
            return base64.b64decode(str(encoded)).decode()
        except ValueError:
            # The value may be encrypted, or a placeholder. The key is there all the same.
            return str(encoded)

    @cached_property
    def qualified_services(self) -> set[str]:
        """NAME.NAMESPACE for every Service whose namespace is known."""
        names: set[str] = set()
        for namespace, services in self._by_namespace("Service").items():
            if namespace:
                names.update(f"{name}.{namespace}" for name in services)
        return names

    def services_in_config_map(self, namespace: str | None, name: str) -> set[str]:
        """Those of `qualified_services` that a ConfigMap's values mention."""
        if (namespace, name) not in self._services_by_config_map:
            text = " ".join(map(str, self.config_data(namespace, name).values()))
            mentioned = short_service_names(text) & self.qualified_services
            self._services_by_config_map[namespace, name] = mentioned
        return self._services_by_config_map[namespace, name]

    def services(self, namespace: str | None) -> dict[str, bool]:
        """By sorted name, the Services that may be in the namespace, and whether that is sure."""
        if namespace not in self._service_names:
            same_namespace, *others = _visible_from(self._by_namespace("Service"), namespace)
            is_certain = {}
            for services in others:
                is_certain.update(dict.fromkeys(services, False))
            is_certain.update(dict.fromkeys(same_namespace, namespace is not None))
            self._service_names[namespace] = dict(sorted(is_certain.items()))
        return self._service_names[namespace]

    def operators_resources(self, entry_of: Callable[[str, str], object]) -> list[ObjectId]:
        """The custom resources for whose apiVersion and kind `entry_of` has an entry."""

        def has_entry(group: str, kind: str) -> bool:
            return not is_built_in(group) and bool(entry_of(f"{group}/v1", kind))

        if self._operators_resources is None:
            self._operators_resources = []
            for outline in self._outlines_of(has_entry, ""):
                # A fault is reported later, if the profile can change the document.
                with suppress(YamlError):
                    head = {key: outline.first(key).value for key in _IDENTIFYING_KEYS}
                    self._operators_resources.append(identify(head, self._namespace))
        return self._operators_resources

    def schema_of(self, api_version: str, kind: str) -> "CrdSchema | None":
        """The schema of a custom kind, if the input has its CRD."""
        if (api_version, kind) not in self._schemas:
            from podfit.kube.crds import find_schema

            crds = self._outlines_of(is_crd, group_of(api_version))
            self._schemas[api_version, kind] = find_schema(crds, api_version, kind)
        return self._schemas[api_version, kind]

    def grants_to_create_pods(self, namespace: str | None, account: str) -> list[Grant]:
        """The bindings by which the input allows this ServiceAccount to create pods."""
        grants = self._grants_by_account.get(account, []) + self._grants_by_account.get(None, [])
        return [grant for grant in grants if grant.is_for(namespace)]

    @cached_property
    def _grants_by_account(self) -> dict[str | None, list[Grant]]:
        rbac_objects = self._objects_of(lambda group, _: group == _RBAC_GROUP)
        grants: dict[str | None, list[Grant]] = {}
        for grant in _pod_creating_grants(rbac_objects, self._namespace):
            grants.setdefault(grant.account, []).append(grant)
        return grants

    @cached_property
    def policy_bindings(self) -> list[JsonObject]:
        return list(self._objects_of(lambda _, kind: kind == "MutatingAdmissionPolicyBinding"))

    def selectors(self, of_pods: bool) -> SelectorSet:
        """The input's label selectors: those that pick pods, or all the others."""
        return self._selectors[of_pods]

    @cached_property
    def _selectors(self) -> dict[bool, SelectorSet]:
        selectors = {True: SelectorSet(), False: SelectorSet()}
        for obj in self._objects_of(_may_have_selectors):
            for selector in selectors_in(obj):
                selectors[obj["kind"] in _POD_SELECTING].add(selector)
        return selectors

    def _by_namespace(self, kind: str, group: str = "") -> _ByNamespace:
        if (group, kind) not in self._by_kind:
            objects = self._objects_of(lambda *other: other == (group, kind))
            self._by_kind[group, kind] = self._indexed(objects)
        return self._by_kind[group, kind]

    def _named(self, kind: str, name: str) -> _ByNamespace:
        """As `_by_namespace`, but objects with other names may be left out."""
        if self._objects_named is None:
            return self._by_namespace(kind)
        if (kind, name) not in self._by_kind_and_name:
            self._by_kind_and_name[kind, name] = self._indexed(self._objects_named(kind, name))
        return self._by_kind_and_name[kind, name]

    def _indexed(self, objects: Iterable[JsonObject]) -> _ByNamespace:
        by_namespace: _ByNamespace = {}
        for obj in objects:
            kind, namespace, name = identify(obj, self._namespace)
            # Only a Service's name matters, and a large input has thousands of them.
            by_namespace.setdefault(namespace, {})[name] = {} if kind == "Service" else obj
        return by_namespace


def _visible_from(by_namespace: _ByNamespace, namespace: str | None) -> list[_ByName]:
    """The objects that may share the namespace, the most certain ones first."""
    unknown = by_namespace.get(None, {})
    if namespace:
        return [by_namespace.get(namespace, {}), unknown]
    return [unknown, *by_namespace.values()]


def is_crd(group: str, kind: str) -> bool:
    return (group, kind) == ("apiextensions.k8s.io", "CustomResourceDefinition")


def _may_have_selectors(group: str, kind: str) -> bool:
    return not is_built_in(group) or kind not in ("ConfigMap", "CustomResourceDefinition", "Secret")


def short_service_names(text: str) -> set[str]:
    """The last two labels of each dotted name: `http://db-0.db.shop:80` gives `db.shop`."""
    names = set()
    for host in set(_DOTTED_NAME.findall(text.lower())):
        names.add(".".join(host.split(".")[-2:]))
    return names


def _pod_creating_grants(objects: Iterable[JsonObject], namespace: str | None) -> list[Grant]:
    """`objects` are the input's RBAC objects. `namespace` is that of those which name none."""
    roles, bindings = [], []
    for obj in objects:
        if obj["kind"] in ("Role", "ClusterRole"):
            roles.append(obj)
        else:
            bindings.append(obj)
    creating = {identify(role, namespace) for role in roles if _creates_pods(role, roles)}

    grants = []
    for binding in bindings:
        binding_namespace = identify(binding, namespace).namespace
        kind, name = str(get(binding, "roleRef", "kind")), str(get(binding, "roleRef", "name"))
        if kind == "ClusterRole":
            allows = name in _BUILT_IN_ROLES or (kind, None, name) in creating
        else:
            allows = (kind, binding_namespace, name) in creating or (kind, None, name) in creating
        if not allows:
            continue
        pods_in = "*" if binding["kind"] == "ClusterRoleBinding" else binding_namespace
        for subject in list_at(binding, "subjects"):
            if accounts := _accounts_of(subject, binding_namespace):
                grants.append(Grant(*accounts, f"{kind} {name}", pods_in))
    return grants


def _creates_pods(role: JsonObject, roles: list[JsonObject]) -> bool:
    rules = list(list_at(role, "rules"))
    for selector in list_at(role, "aggregationRule", "clusterRoleSelectors"):
        if type(selector) is not dict:
            continue
        for other in roles:
            if selects(selector, mapping_at(other, "metadata", "labels")):
                rules += list_at(other, "rules")
    return any(map(_allows_creating_pods, rules))


def _allows_creating_pods(rule: Any) -> bool:
    # A request to create has no name yet, so a rule that lists names never allows one.
    if list_at(rule, "resourceNames") or not _lists(rule, "verbs", ["create"]):
        return False
    for group, resources in _POD_RESOURCES.items():
        if _lists(rule, "apiGroups", [group]) and _lists(rule, "resources", resources):
            return True
    return False


def _lists(rule: Any, key: str, wanted: Iterable[str]) -> bool:
    listed = list_at(rule, key)
    return "*" in listed or any(value in listed for value in wanted)


def _accounts_of(
    subject: Any, binding_namespace: str | None
) -> tuple[str | None, str | None] | None:
    """The namespace and the name of the accounts that a subject stands for, if it does."""
    kind, name = get(subject, "kind"), str(get(subject, "name"))
    if kind == "ServiceAccount":
        return get(subject, "namespace") or binding_namespace, name
    if kind == "User" and name.startswith(_ONE_ACCOUNT):
        namespace, _, account = name.removeprefix(_ONE_ACCOUNT).partition(":")
        return namespace, account
    if kind == "Group" and name.startswith(_ALL_ACCOUNTS):
        return name.removeprefix(_ALL_ACCOUNTS).removeprefix(":") or None, None
    return None

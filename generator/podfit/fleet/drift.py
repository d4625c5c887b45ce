"""Writes an object as the API server stores it, where Argo CD would take the difference for drift.

Its Application would stay OutOfSync, and `selfHeal` would run the bundle's hooks again and again.
"""

from collections.abc import Iterator
from typing import Any

from podfit.fleet.marks import Edit, schema_of
from podfit.kube.inventory import is_crd
from podfit.kube.objects import group_kind
from podfit.yamlio.tree import REMOVE, FieldPath, JsonObject, get, list_at, mapping_at

# The API server omits these fields when they are false, zero or empty. Argo CD allows for that in
# every built-in kind but CRDs and APIServices.
_OF_API_SERVICE = {"insecureSkipTLSVerify", "caBundle"}
_OF_CRD = {"preserveUnknownFields"}
_OF_NAMES = {"shortNames", "categories"}
_OF_VERSION = {"deprecated", "additionalPrinterColumns", "selectableFields"}
_OF_COLUMN = {"priority", "description", "format"}
_OF_SCHEMA = set(
    "allOf anyOf description enum exclusiveMaximum exclusiveMinimum format nullable oneOf pattern "
    "properties required title type uniqueItems x-kubernetes-embedded-resource "
    "x-kubernetes-int-or-string x-kubernetes-list-map-keys x-kubernetes-validations".split()
)
# A parsed spec can take megabytes.
_MOST_KEPT_SPECS = 64


def drift_edits(obj: JsonObject, crd: JsonObject | None) -> Iterator[Edit]:
    """`crd` defines the object's kind, if the tree has that."""
    if is_crd(*group_kind(obj)):
        yield from _edits_of_crd(obj.get("spec"))
    elif group_kind(obj) == ("apiregistration.k8s.io", "APIService"):
        yield from _without_empty(obj.get("spec"), ("spec",), _OF_API_SERVICE)
    elif group_kind(obj) == ("apps", "StatefulSet"):
        for index, claim in enumerate(list_at(obj, "spec", "volumeClaimTemplates")):
            for key, value in (("apiVersion", "v1"), ("kind", "PersistentVolumeClaim")):
                if type(claim) is dict and key not in claim:
                    yield ("spec", "volumeClaimTemplates", index, key), value
    elif schema := schema_of(obj, crd):
        yield from _defaults(obj, schema, (), is_atomic=False)


def _without_empty(mapping: Any, path: FieldPath, keys: set[str]) -> Iterator[Edit]:
    for key, value in mapping_at(mapping).items():
        if not value and key in keys:
            yield (*path, key), REMOVE


# The clusters of a fleet share each large spec. An entry holds its spec, so no other gets its id.
_edits_by_spec: dict[int, tuple[Any, list[Edit]]] = {}


def _edits_of_crd(spec: Any) -> list[Edit]:
    if id(spec) not in _edits_by_spec:
        if len(_edits_by_spec) == _MOST_KEPT_SPECS:
            _edits_by_spec.clear()
        _edits_by_spec[id(spec)] = spec, list(_spec_edits(spec))
    return _edits_by_spec[id(spec)][1]


def _spec_edits(spec: Any) -> Iterator[Edit]:
    yield from _without_empty(spec, ("spec",), _OF_CRD)
    yield from _without_empty(get(spec, "names"), ("spec", "names"), _OF_NAMES)
    for index, version in enumerate(list_at(spec, "versions")):
        path = ("spec", "versions", index)
        yield from _without_empty(version, path, _OF_VERSION)
        for place, column in enumerate(list_at(version, "additionalPrinterColumns")):
            yield from _without_empty(
                column, (*path, "additionalPrinterColumns", place), _OF_COLUMN
            )
        root = ("schema", "openAPIV3Schema")
        yield from _schema_edits(get(version, *root), (*path, *root))


def _schema_edits(schema: Any, path: FieldPath) -> Iterator[Edit]:
    for key, value in mapping_at(schema).items():
        if not value and key in _OF_SCHEMA:
            yield (*path, key), REMOVE
        elif key in ("items", "additionalProperties", "not"):
            yield from _schema_edits(value, (*path, key))
        elif key == "properties":
            for name, field in mapping_at(value).items():
                yield from _schema_edits(field, (*path, key, name))
        elif key in ("allOf", "anyOf", "oneOf"):
            for index, choice in enumerate(list_at(value)):
                yield from _schema_edits(choice, (*path, key, index))


def _defaults(value: Any, schema: Any, path: FieldPath, is_atomic: bool) -> Iterator[Edit]:
    """Adds the defaults inside each atomic list or mapping, which Argo CD compares whole."""
    if type(value) is list:
        is_atomic = is_atomic or get(schema, "x-kubernetes-list-type") != "map"
        for index, item in enumerate(value):
            yield from _defaults(item, get(schema, "items"), (*path, index), is_atomic)
    if type(value) is not dict or not schema:
        return

    is_atomic = is_atomic or get(schema, "x-kubernetes-map-type") == "atomic"
    fields = mapping_at(schema, "properties")
    for key, field in fields.items() if is_atomic else ():
        is_absent = key not in value or (value[key] is None and not get(field, "nullable"))
        if is_absent and get(field, "default") is not None:
            yield (*path, key), field["default"]
            value = value | {key: field["default"]}
    for key, inner in value.items():
        field = fields.get(key) or get(schema, "additionalProperties")
        yield from _defaults(inner, field, (*path, key), is_atomic)

"""Covers with admission the namespaces in which Pods are created at run time."""

from podfit.admission.notices import (
    listing,
    patch_notices,
    reach_notices,
    setting_references,
    undone_patches,
)
from podfit.admission.scope import PREFIX
from podfit.codes import Code
from podfit.diagnostics import Notice
from podfit.engine.result import ObjectResult, dropping, exemption_notice
from podfit.fleet.bundles import Bundles, targets_of
from podfit.fleet.parts import Part
from podfit.kube.inventory import Inventory
from podfit.profile import hints
from podfit.profile.admission import SYSTEM_NAMESPACE, AdmissionScope
from podfit.profile.match import is_glob
from podfit.profile.model import Profile
from podfit.profile.settings import Trust
from podfit.sources.base import ADMISSION, RuntimeWorkload
from podfit.yamlio.tree import JsonObject, mapping_at

# A chart that is made from a part needs a version.
_VERSION = "1.0.0"
_SELECTED = "the namespaces that admission.namespaceSelector selects"
# This leaves room for the role's suffix within the 63 characters of a Kubernetes name.
_MAX_NAME_LENGTH = 45


def admission_parts(bundles: Bundles, parts: list[Part]) -> list[Part]:
    """One part for each role's scope, since roles may be separate clusters.

    A role with nothing to cover has no objects, but may have warnings.
    """
    if not bundles.profile.used_settings:
        return []
    own_parts = []
    for role, scope in bundles.admission_scopes.items():
        part = Part(ADMISSION, role, _VERSION)
        part.notices += _missed_notices(bundles, role, scope)
        if not scope.is_empty:
            name = object_name(bundles, role, scope)
            cover(bundles, parts, part, name, scope, _declared_in(bundles, role))
            if part.objects and scope.is_open_ended:
                part.notices += _open_ended_notices(bundles.for_admission, scope)
        own_parts.append(part)
    return own_parts


def cover(
    bundles: Bundles,
    parts: list[Part],
    part: Part,
    name: str,
    scope: AdmissionScope,
    workloads: list[RuntimeWorkload],
) -> None:
    """Fills `part` with the admission objects for this scope, and with their warnings."""
    # This brings in the policy's compiler, which a profile without admission need not wait for.
    from podfit.admission.install import read_admission, webhook_notices

    profile = bundles.for_admission
    part.notices += reach_notices(profile)
    part.notices += _exemption_notices(bundles.with_exemptions, workloads)
    rendering = read_admission(profile, part.role, name, scope, bundles.cache)
    part.add(bundles.profile, rendering, Inventory.of())

    if profile.admission_config.mode == "webhook":
        provided = []
        for other in parts:
            if other.role == part.role:
                provided += [(other.bundle, identity, obj) for identity, obj, _ in other.objects]
        part.notices += webhook_notices(bundles.profile, part.role, name, provided)
    if profile.patches:
        covered_results = []
        for other in parts:
            covered_results += _covered_results(other, scope)
        part.notices += undone_patches(profile, covered_results)
        part.notices += patch_notices(profile, targets_of([*parts, part]))


def object_name(bundles: Bundles, role: str, scope: AdmissionScope) -> str:
    """The objects are named after what they cover, so that two profiles can share a cluster."""
    workloads = _declared_in(bundles, role)
    declared_namespaces = {workload.namespace for workload in workloads}
    listed = bundles.profile.admission_config.scope.namespaces
    # Optional workloads come last, so that a bundle which gains one renames nobody's objects.
    subjects = [workload.bundle for workload in workloads if not workload.optional]
    for namespace in scope.namespaces:
        if namespace in listed or namespace not in declared_namespaces:
            subjects.append(namespace.replace("*", "any").replace("?", "x"))
    subjects += [workload.bundle for workload in workloads]
    subjects.append("labelled")

    subject = bundles.profile.admission_config.name or subjects[0]
    name = f"{PREFIX}{subject}"[:_MAX_NAME_LENGTH].rstrip("-")
    if role == "agent":
        return name
    return f"{name}-{role}"


def _declared_in(bundles: Bundles, role: str) -> list[RuntimeWorkload]:
    return [workload for workload in bundles.runtime_workloads if workload.role == role]


def _missed_notices(bundles: Bundles, role: str, scope: AdmissionScope) -> list[Notice]:
    """Says what asks for admission in this role's cluster, and is outside the scope."""
    profile, config = bundles.profile, bundles.profile.admission_config
    missed = []
    declared_namespaces = set()
    for workload in _declared_in(bundles, role):
        declared_namespaces.add(workload.namespace)
        if workload.namespace not in scope.namespaces:
            missed.append(f"{workload.kind} {workload.namespace}/{workload.name}")
    if config.mode == "none" and role == bundles.role_of_listed_namespaces:
        for namespace in sorted(set(bundles.listed_scope.namespaces) - declared_namespaces):
            missed.append(f"Pods in {namespace}")
        if config.scope.selector:
            missed.append(f"Pods in {_SELECTED}")
    if not missed:
        return []

    consequence = f"so these will miss the profile: {', '.join(missed)}"
    if config.mode == "none":
        hint = "set admission.mode to policy, kyverno or webhook"
        return [Notice(Code.NOT_COVERED, f"admission.mode is none, {consequence}", hint=hint)]
    went_without = scope.is_empty and declared_namespaces != {SYSTEM_NAMESPACE}
    if went_without and profile.has_no_default_admission:
        message = f"Kubernetes 1.{profile.cluster.minor} has no admission policies, {consequence}"
        hint = (
            f"if the cluster runs Kyverno, {hints.set_key('admission', 'mode', 'kyverno')}; "
            f"if not, {hints.set_key('admission', 'mode', 'webhook')}, "
            f"and {hints.set_key('admission.webhook', 'image', 'IMAGE')}"
        )
        return [Notice(Code.NO_ADMISSION, message, profile.cluster.node.at_of("version"), hint)]
    cause = f"{SYSTEM_NAMESPACE} is covered only when admission.namespaces names it"
    hint = hints.add_items("admission.namespaces", SYSTEM_NAMESPACE)
    return [Notice(Code.NOT_COVERED, f"{cause}, {consequence}", hint=hint)]


def _open_ended_notices(profile: Profile, scope: AdmissionScope) -> list[Notice]:
    """Says what Pods will need in the namespaces that have no name yet, and so get no objects."""
    candidates = [profile.settings_under(())]
    for index, override in enumerate(profile.overrides):
        namespaces = override.match.globs.get("namespace", ["*"])
        if any(is_glob(namespace) or namespace not in scope.names for namespace in namespaces):
            candidates.append(profile.settings_under((index,)))
    places = [f"the namespaces that match {glob}" for glob in scope.globs]
    if scope.selector:
        places.append(_SELECTED)
    where = " and ".join(places)

    notices = []
    needed = []
    for settings in candidates:
        references = list(setting_references(settings, None))
        if settings.trust and settings.trust.file:
            references = [reference for reference in references if not reference.is_for_trust]
            notices += _missing_ca_notices(profile, settings.trust, where)
        needed += references
    if needed:
        message = (
            f"Pods in {where} will refer to {listing(needed)}, "
            "and podfit renders nothing into a namespace whose name it does not know"
        )
        hint = "copy them into each one; `podfit check --live` names those that are missing"
        notices.append(Notice(Code.ADMISSION_NEEDS, message, hint=hint))
    return notices


def _missing_ca_notices(profile: Profile, trust: Trust, where: str) -> list[Notice]:
    """Admission leaves out podfit's own ConfigMaps there. A named one it would mount in vain."""
    hint = "name each namespace under admission.namespaces"
    if not trust.config_map:
        message = f"Pods in {where} will not get the CA, for want of its ConfigMaps"
        hint += ", or replace trust.file with a trust.configMap that you copy into each"
        return [Notice(Code.NOT_COVERED, message, trust.setting.at, hint)]
    message = (
        f"Pods in {where} would never start: they would mount the ConfigMap {trust.config_map}, "
        "which podfit cannot render into a namespace whose name it does not know"
    )
    hint += ", or drop trust.configMap"
    profile.warnings.refuse([Notice(Code.ADMISSION_NEEDS, message, trust.setting.at, hint)])
    return []


def _covered_results(part: Part, scope: AdmissionScope) -> list[ObjectResult]:
    labels_by_namespace: dict[str | None, JsonObject] = {}
    for result in part.results:
        if result.identity.kind == "Namespace":
            labels_by_namespace[result.identity.name] = mapping_at(
                result.after, "metadata", "labels"
            )
    covered = []
    for result in part.results:
        namespace = result.identity.namespace
        if scope.covers(namespace, labels_by_namespace.get(namespace)):
            covered.append(result)
    return covered


def _exemption_notices(profile: Profile, workloads: list[RuntimeWorkload]) -> list[Notice]:
    """Warns of each setting that a bundle's exemption keeps from a run-time workload."""
    notices = []
    for workload in workloads:
        match = hints.match_for(workload.kind, workload.namespace, workload.name)
        match["labels"] = workload.labels
        for exemption, setting in profile.exempted(profile.matching(workload.target)):
            what = f"a {workload.kind} created by {workload.created_by}: {'.'.join(setting)}"
            notices.append(exemption_notice(what, exemption, dropping(match, setting)))
    return notices

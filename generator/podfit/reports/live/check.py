"""Checks a cluster's Pods against a profile, with the objects that they need."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from podfit.admission.install import issued_references, webhook_references
from podfit.admission.notices import Reference, setting_references
from podfit.clients.cluster import ApiServer
from podfit.codes import Code
from podfit.diagnostics import Notice, PodfitError, error, first_names
from podfit.engine.pod_matches import pod_matches
from podfit.engine.status import Status, missing_gaps, status_of
from podfit.fleet.admission import object_name
from podfit.fleet.bundles import Bundles, targets_of
from podfit.fleet.parts import Part
from podfit.fleet.unmatched import unmatched_notices
from podfit.kube.objects import ObjectId
from podfit.profile.admission import SYSTEM_NAMESPACE
from podfit.profile.match import MatchTarget
from podfit.profile.model import Profile
from podfit.reports.check import CheckReport, Finding, Scope, creator_of, finding_for
from podfit.reports.formats import counted
from podfit.reports.live.admission import (
    Coverage,
    InstalledAdmission,
    Namespaces,
    coverage_notices,
    feature_gate_is_off,
    hint_for,
    idle_policy_findings,
    read_admission,
    was_missed_by_admission,
)
from podfit.reports.live.pods import (
    CheckedPod,
    PodChecker,
    Runaway,
    find_runaways,
    has_namespace,
    read_workload,
    rendered_workloads,
    running_pods,
)
from podfit.settings.gaps import Gap
from podfit.sources.base import Source
from podfit.yamlio.tree import JsonObject, mapping_at

_ALWAYS_RUNNING = ("Deployment", "StatefulSet")
_MOST_NAMES = 5


class _Selection(NamedTuple):
    """The namespaces to read. With None, the whole cluster is read."""

    namespaces: list[str] | None
    spares_system: bool = False

    def holds(self, namespace: str | None) -> bool:
        return not (self.spares_system and namespace == SYSTEM_NAMESPACE)


def check_cluster(
    profile: Profile, server: ApiServer, asked: Sequence[str], all_namespaces: bool = False
) -> CheckReport:
    """Checks the Pods, the admission objects, and the Secrets and ConfigMaps that they need.

    `asked` holds the namespaces that the user named. With none, the profile's own namespaces are
    checked. If it has none either, or `asked` has only an empty name, all but kube-system are.
    """
    bundles = Bundles(profile)
    unrendered = _unrendered(bundles)
    parts = bundles.render(source for source in bundles.sources if source not in unrendered)
    cluster_namespaces = Namespaces(server)
    wanted = _admission_namespaces(bundles, cluster_namespaces)
    named = [namespace for namespace in asked if namespace]
    namespaces = sorted(set(named))
    if not asked:
        namespaces = _own_namespaces(bundles, wanted)
    selection = _Selection(namespaces)
    if all_namespaces:
        selection = _Selection(None)
    elif not namespaces and (asked or not profile.admission_config.scope.is_open_ended):
        selection = _Selection(None, spares_system=True)

    runaways = _find_runaways(server, bundles.for_admission, selection)
    checker = PodChecker(server, bundles, rendered_workloads(bundles), runaways)
    pods, notices = _check_pods(server, checker, selection, must_exist=bool(asked))
    notices += [runaway.notice() for runaway in runaways]
    for pod in pods:
        notices += pod.notices
    targets = _targets_of(pods)
    notices += _unmatched_notices(bundles, targets + targets_of(parts))

    # These are the namespaces in which admission ought to be at work.
    to_cover: Sequence[str] = []
    if profile.admission_config.mode != "none":
        to_cover = named or _without_optional(wanted, bundles)
    notices += _empty_scope_notices(profile, cluster_namespaces)
    installed = _read_installed(server, bundles, cluster_namespaces, pods, to_cover)
    coverage = Coverage(installed, wanted)
    notices += coverage_notices(coverage, to_cover)
    policies = [policy for policy in coverage.policies_in(to_cover) if not policy.is_kyverno]
    gated_off = policies if policies and feature_gate_is_off(server) else []

    findings = _pod_findings(server, bundles, pods, coverage)
    findings += idle_policy_findings(pods, coverage, gated_off)
    references = _references(bundles, targets, namespaces, named)
    if not named or profile.admission_config.webhook.namespace in named:
        references += _own_webhook_references(server, bundles)
    findings += _missing_references(server, references)
    statuses = _statuses(pods, bundles.for_admission)
    scope = _scope(bundles, pods, selection, _without_pods(parts, pods, selection))
    return CheckReport(findings, notices, bundles.for_admission.used_settings, statuses, scope)


def _unmatched_notices(bundles: Bundles, targets: list[MatchTarget]) -> list[Notice]:
    """An override of an operator's resource is in use if it matches that resource's Pods."""
    profile = bundles.profile
    in_use = []
    for override in profile.overrides:
        matches = pod_matches(override.match, profile)
        if any(match.holds(target) for match in matches for target in targets):
            in_use.append(override)
    others = profile.with_overrides([item for item in profile.overrides if item not in in_use])
    return unmatched_notices(others, targets, bundles.runtime_workloads)


def _unrendered(bundles: Bundles) -> list[Source]:
    """The bundles that lack a value. That is an error only if it could change a Pod's settings."""
    incomplete = []
    for source in bundles.sources:
        try:
            source.check_values()
        except PodfitError:
            if source not in bundles.needed_by_admission:
                incomplete.append(source)
    return incomplete


def _statuses(pods: list[CheckedPod], profile: Profile) -> list[Status]:
    """One status for each workload. Where its Pods differ, the worst of them counts."""
    gaps: dict[ObjectId, list[Gap]] = {}
    for pod in pods:
        gaps.setdefault(pod.workload, []).extend([*pod.gaps, *missing_gaps(pod.changes)])
    return [status_of(workload, gaps[workload], profile) for workload in gaps]


def _without_pods(parts: list[Part], pods: list[CheckedPod], selection: _Selection) -> list[str]:
    """The bundles' workloads that ought to have a Pod by now, and have none."""
    running = {pod.workload for pod in pods}
    names = []
    for part in parts:
        for identity, _, _ in part.objects:
            is_read = selection.namespaces is None or identity.namespace in selection.namespaces
            is_read = is_read and selection.holds(identity.namespace)
            if is_read and identity.kind in _ALWAYS_RUNNING and identity not in running:
                names.append(str(identity))
    return names


def _scope(
    bundles: Bundles, pods: list[CheckedPod], selection: _Selection, without_pods: list[str]
) -> Scope:
    left_out = ["workloads and custom resources with no running Pod", "static pods"]
    if without_pods:
        left_out[0] += f", such as {first_names(without_pods, _MOST_NAMES)}"
    if selection.spares_system:
        left_out.append(f"{SYSTEM_NAMESPACE} (pass -A)")
    if selection.namespaces is not None:
        left_out.append("other namespaces (pass -A)")
    if bundles.profile.patches:
        left_out.append("patches")
    ephemeral_containers = sum(pod.ephemeral_containers for pod in pods)
    if ephemeral_containers:
        left_out.append(counted(ephemeral_containers, "ephemeral container"))
    for source in _unrendered(bundles):
        left_out.append(f"the Secrets of the bundle {source.name}, whose values are incomplete")
    namespaces = {*(selection.namespaces or ()), *(pod.workload.namespace for pod in pods)}
    return Scope(sorted(namespaces, key=str), unjudged=[], left_out=left_out)


def _admission_namespaces(bundles: Bundles, namespaces: Namespaces) -> list[str]:
    """Where the profile wants admission: around run-time workloads, and wherever it says."""
    declared = [workload.namespace for workload in bundles.runtime_workloads]
    return namespaces.covered_by(bundles.profile.admission_config.scope.including(declared))


def _without_optional(wanted: list[str], bundles: Bundles) -> list[str]:
    """Nothing is to be covered where only optional workloads ask, and there is no admission."""
    has_no_admission = all(scope.is_empty for scope in bundles.admission_scopes.values())
    return [] if has_no_admission and bundles.profile.has_no_default_admission else wanted


def _empty_scope_notices(profile: Profile, namespaces: Namespaces) -> list[Notice]:
    """A mistyped glob or label covers nothing, which would pass as a clean result."""
    listed = profile.admission_config.scope
    parts = {}
    for glob in listed.globs:
        parts[f"'{glob}'"] = listed._replace(namespaces=(glob,), selector=None)
    if listed.selector:
        parts["admission.namespaceSelector"] = listed._replace(namespaces=())
    notices = []
    for description, scope in parts.items():
        if not namespaces.covered_by(scope):
            message = f"the cluster has no namespace that matches {description}"
            notices.append(Notice(Code.NO_NAMESPACE, message))
    return notices


def _own_namespaces(bundles: Bundles, for_admission: list[str]) -> list[str]:
    namespaces = [workload.namespace for workload in rendered_workloads(bundles)]
    # These stand in for the namespaces of the workloads that could not be rendered.
    namespaces += [source.namespace for source in _unrendered(bundles)]
    namespaces += for_admission
    return sorted({namespace for namespace in namespaces if namespace})


def _find_runaways(server: ApiServer, profile: Profile, selection: _Selection) -> list[Runaway]:
    runaways: list[Runaway] = []
    namespaces: Sequence[str | None] = (
        [None] if selection.namespaces is None else selection.namespaces
    )
    for namespace in namespaces:
        runaways += find_runaways(server, profile, namespace)
    return [runaway for runaway in runaways if selection.holds(runaway.workload.namespace)]


def _check_pods(
    server: ApiServer, checker: PodChecker, selection: _Selection, must_exist: bool
) -> tuple[list[CheckedPod], list[Notice]]:
    """The checked Pods, and a warning for each of the namespaces that the cluster lacks."""
    pods = []
    if selection.namespaces is None:
        for pod in running_pods(server, None):
            if selection.holds(pod["metadata"]["namespace"]):
                pods.append(checker.check(pod))
        return pods, []

    notices = []
    for namespace in selection.namespaces:
        checked = [checker.check(pod) for pod in running_pods(server, namespace)]
        pods += checked
        # Listing a namespace that does not exist succeeds, so a typo would pass as a clean result.
        if not checked and not has_namespace(server, namespace):
            message = f"the cluster has no namespace '{namespace}'"
            if must_exist:
                raise error(message)
            notices.append(Notice(Code.NO_NAMESPACE, message))
    return pods, notices


def _targets_of(pods: list[CheckedPod]) -> list[MatchTarget]:
    targets = []
    for pod in pods:
        targets += [pod.target, *pod.container_targets]
    return targets


def _read_installed(
    server: ApiServer,
    bundles: Bundles,
    namespaces: Namespaces,
    pods: list[CheckedPod],
    to_cover: Sequence[str],
) -> dict[str, InstalledAdmission]:
    """Reading admission objects takes cluster-wide rights, so it is done only if they matter."""
    if not to_cover and not any(was_missed_by_admission(pod) for pod in pods):
        return {}
    names = {*to_cover, *(str(pod.workload.namespace) for pod in pods)}
    return read_admission(server, bundles.for_admission, namespaces, names)


def _pod_findings(
    server: ApiServer, bundles: Bundles, pods: list[CheckedPod], coverage: Coverage
) -> list[Finding]:
    """One finding for each field of each workload, however many of its Pods lack that field."""
    findings: dict[tuple[ObjectId, str], Finding] = {}
    for pod in pods:
        new_changes = [
            change for change in pod.changes if (pod.workload, change.path) not in findings
        ]
        if not new_changes:
            continue
        created_by = _workload_creator(server, bundles, pod)
        for change in new_changes:
            finding = finding_for(pod.workload, change, created_by, hint_for(pod, change, coverage))
            findings.setdefault((pod.workload, change.path), finding)
    return list(findings.values())


def _workload_creator(server: ApiServer, bundles: Bundles, pod: CheckedPod) -> str | None:
    """A bundle's declaration comes first, then what the workload shows, then what its Pod shows."""
    declared = bundles.declaration(pod.target)
    if declared:
        return declared.created_by
    workload = read_workload(server, pod.workload)
    return creator_of(workload) if workload else pod.created_by


def _references(
    bundles: Bundles,
    running: list[MatchTarget],
    namespaces: list[str],
    asked: Sequence[str],
) -> list[Reference]:
    """What the running Pods need, what the Pods of run-time workloads will, and what bundles do."""
    targets = list(running)
    for workload in bundles.runtime_workloads:
        its_scope = bundles.profile.admission_config.scope._replace(
            namespaces=(workload.namespace,)
        )
        for namespace in filter(its_scope.covers, namespaces):
            targets.append(workload.target._replace(namespace=namespace))
    references: list[Reference] = []
    for index, target in enumerate(targets):
        settings = bundles.for_admission.settings_for(target)
        needed = list(setting_references(settings, target.namespace))
        # A running Pod may mount its release's ConfigMaps. Only admission's have a known name.
        is_release = (
            index < len(running) and target.namespace not in bundles.profile.admission.names
        )
        if is_release and settings.trust and not settings.trust.config_map:
            needed = [reference for reference in needed if not reference.is_for_trust]
        references += needed

    running_workloads = {ObjectId(target.kind, target.namespace, target.name) for target in running}
    unrendered = _unrendered(bundles)
    sources = [source for source in bundles.sources if source not in unrendered]
    for reference in _bundle_references(bundles, sources, running_workloads):
        if not asked or reference.identity.namespace in asked:
            references.append(reference)
    return references


def _bundle_references(
    bundles: Bundles, sources: list[Source], running: set[ObjectId]
) -> Iterator[Reference]:
    """The Secrets that the bundles need in a cluster where these workloads are running.

    A bundle's roles may be in different clusters. If some of its workloads run here but none of one
    role's do, that role is taken to be elsewhere, and its Secrets are not expected.
    """
    for bundle in sources:
        workloads = _workloads_by_role(bundles, bundle.name)
        roles_here = {role for role in workloads if workloads[role] & running}
        for secret in bundle.secrets:
            is_elsewhere = roles_here and workloads[secret.role] and secret.role not in roles_here
            if is_elsewhere:
                continue
            identity = ObjectId("Secret", secret.namespace, secret.name)
            setting = f"bundles.{bundle.name}"
            if not secret.keys:
                yield Reference(identity, None, setting)
            for key in secret.keys:
                yield Reference(identity, key, setting)


def _workloads_by_role(bundles: Bundles, bundle_name: str) -> dict[str, set[ObjectId]]:
    finder = bundles.profile.pod_finder
    workloads = {}
    for part in bundles.parts:
        if part.bundle == bundle_name:
            objects = [*part.objects, *part.delivered]
            with_pods = [rendered for rendered in objects if finder.find(rendered.obj)]
            workloads[part.role] = {rendered.identity for rendered in with_pods}
    return workloads


def _own_webhook_references(server: ApiServer, bundles: Bundles) -> list[Reference]:
    """What the Pods of podfit's own webhook need, if that is the profile's mode.

    Each role has a webhook. If the cluster has one of them, the others are taken to be elsewhere.
    cert-manager's Secret is expected only of a webhook that is there.
    """
    profile = bundles.profile
    if profile.admission_config.mode != "webhook" or not profile.used_settings:
        return []
    namespace = profile.admission_config.webhook.namespace
    of_installed: list[Reference] = []
    of_absent: list[Reference] = []
    for role_name, scope in bundles.admission_scopes.items():
        if scope.is_empty:
            continue
        name = object_name(bundles, role_name, scope)
        references = webhook_references(profile, role_name, name)
        if server.get("apps/v1", "Deployment", namespace, name):
            of_installed += references + issued_references(profile, name)
        else:
            of_absent += references
    return of_installed or of_absent


def _missing_references(server: ApiServer, references: Iterable[Reference]) -> list[Finding]:
    """A finding for each object or key that the cluster lacks. Each object is read once."""
    by_object: dict[ObjectId, list[Reference]] = {}
    for reference in dict.fromkeys(references):
        by_object.setdefault(reference.identity, []).append(reference)

    findings = []
    for identity, object_references in by_object.items():
        obj = server.get("v1", identity.kind, identity.namespace, identity.name)
        if obj is None:
            findings.append(_missing_object(identity, object_references))
        else:
            findings += _missing_keys(obj, object_references)
    return findings


def _missing_object(identity: ObjectId, references: list[Reference]) -> Finding:
    expected = f"a {identity.kind}"
    keys = dict.fromkeys(reference.key for reference in references if reference.key)
    if keys:
        expected += f" with {', '.join(keys)}"
    hint = references[0].hint or f"create the {identity.kind}"
    return Finding(identity, references[0].setting, expected, actual=None, hint=hint)


def _missing_keys(obj: JsonObject, references: list[Reference]) -> Iterator[Finding]:
    present_keys = mapping_at(obj, "data").keys() | mapping_at(obj, "binaryData").keys()
    for identity, key, setting, _ in references:
        if key and key not in present_keys:
            hint = f"add {key} to the {identity.kind}"
            yield Finding(identity, setting, f"the key {key}", actual=None, hint=hint)

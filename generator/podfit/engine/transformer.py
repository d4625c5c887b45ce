"""Applies a profile to one object: finds its pods, runs the rules on each, and then the patches.

Code that only some profiles or some kinds need is imported where it is used, to start faster.
"""

from functools import partial
from typing import TYPE_CHECKING

from podfit.codes import Code
from podfit.diagnostics import error, nearest
from podfit.engine.result import ObjectResult, admission_hint, exemption_gap, override_hint
from podfit.kube.inventory import Inventory
from podfit.kube.objects import (
    CLUSTER_SCOPED,
    ObjectId,
    group_kind,
    identify,
    is_bootstrap,
    is_built_in,
    kind_meant_by,
    owning_workload,
)
from podfit.kube.pods import (
    POD_KINDS,
    POD_TEMPLATES,
    FieldTypeError,
    WrongType,
    object_faults,
    service_account_of,
)
from podfit.operators.sites import STATIC_POD, PodFinder, PodSite, pod_faults
from podfit.profile.admission import NAMESPACE_LABEL
from podfit.profile.match import MatchTarget
from podfit.profile.model import Patch, Profile
from podfit.profile.settings import Settings
from podfit.settings.base import Context, ObjectSites, Origin, Pod, no_origin
from podfit.settings.gaps import Gap, State
from podfit.settings.image_search import in_annotations, in_config_map
from podfit.settings.order import rules_for
from podfit.settings.registry import account_pull_secrets
from podfit.yamlio.tree import JsonObject, get, list_at, mapping_at

if TYPE_CHECKING:
    from podfit.engine.placement import Placement

_TEMPLATE_PATHS = frozenset(POD_TEMPLATES.values())


class Transformer:
    """Applies a profile to the objects of one input: a stream, a bundle's role, or a cluster.

    Post-rendering, `generate`, every report and the webhook all go through `apply`, so they
    cannot disagree. It works on parsed objects, never changes them, and does no I/O.

    `namespace` is that of objects which name none. With `applied_before`, the input may already
    have the profile, so a JSON patch is made only where repeating it is safe.
    """

    def __init__(
        self,
        profile: Profile,
        inventory: Inventory,
        namespace: str | None = None,
        origin: Origin = no_origin,
        at_admission: bool = False,
        applied_before: bool = False,
    ) -> None:
        self.profile = profile
        self.context = Context(profile, inventory, at_admission, origin)
        # Everything that a `match` was tested against, to tell which ones matched nothing.
        self.targets: list[MatchTarget] = []
        self.namespace = namespace
        self._applied_before = applied_before
        self._rules = rules_for(profile.used)

    def apply(self, obj: JsonObject, static: bool = False, patched: bool = True) -> ObjectResult:
        """Raises FieldTypeError for a malformed built-in object.

        `static` says that the object is a static pod. Without `patched`, patches are left out.
        """
        result = ObjectResult(obj, identify(obj, self.namespace))
        kind, namespace, name = result.identity
        if kind == "Pod":
            kind, name = owning_workload(obj) or (kind, name)
            result.matched_as = ObjectId(kind, namespace, name)
        target = self._apply_settings(result, MatchTarget(kind, name, namespace), static)
        if patched and not self.context.at_admission:
            self._patch(result, target, static)
        return result

    def _apply_settings(
        self, result: ObjectResult, target: MatchTarget, static: bool
    ) -> MatchTarget:
        """Returns the target by which the object as a whole is matched: that of its first pod."""
        sites, faults = _well_typed_sites(result.after, self.profile.pod_finder)
        if faults and not self.profile.settings_for(self.context.with_origin(target)).skip:
            _record_unusual_pods(result, faults)
        if static and sites:
            sites = [STATIC_POD]
        object_sites = ObjectSites(sites, conflicting={})
        pod_targets = [self._apply_to_pod(result, site, object_sites, target) for site in sites]
        target = pod_targets[0] if pod_targets else self._register(result, target)
        settings = self.profile.settings_for(target)
        self._apply_to_object(result, sites, settings)
        result.is_workload = result.is_workload or bool(sites or faults or result.inner)
        if not sites:
            result.targets.append(target)
            if settings.tree.value:
                _record_misspelling(result)
        if not is_built_in(group_kind(result.after)[0]) and not is_bootstrap(result.after):
            from podfit.engine.custom_resources import record_unseen_pods

            record_unseen_pods(result, sites, settings, self.context)
        return target

    def _apply_to_pod(
        self, result: ObjectResult, site: PodSite, sites: ObjectSites, target: MatchTarget
    ) -> MatchTarget:
        labels = mapping_at(site.metadata_in(result.after), "labels")
        target = self._register(result, target._replace(labels=labels))
        pod = Pod.of(result.after, site, sites, target, self.context)
        result.targets.append(target)
        if self.profile.overrides:
            names = [container.name for container in pod.containers]
            names += [name for injected in site.injected(pod.obj) for name in injected.names]
            for name in names:
                container_target = target._replace(container=name)
                result.targets.append(self._register(result, container_target))

        placement = self._placement(result, pod)
        for rule in self._rules:
            if pod.obj is not result.after:
                pod = Pod.of(result.after, site, sites, target, self.context)
            result.take(placement.place(pod, rule(pod)) if placement else rule(pod))
        if placement:
            placement.finish(pod)
        if pod.settings.tree.value and not site.is_static and not self.context.at_admission:
            _record_pod_creator(result, pod)
        return target

    def _placement(self, result: ObjectResult, pod: Pod) -> "Placement | None":
        """A built-in kind has room for every field, so only a custom resource needs one."""
        if pod.site.entry is None:
            return None
        from podfit.engine.placement import Placement

        return Placement(result, pod, pod.site.entry)

    def _apply_to_object(
        self, result: ObjectResult, sites: list[PodSite], settings: Settings
    ) -> None:
        """The settings that reach beyond pods: metadata, ServiceAccounts, and embedded images."""
        obj = result.after
        namespace_labels = self.profile.namespace_labels
        # A bare Pod's metadata is its pod's, which the pod rules have already set.
        is_bare_pod = any(site.is_bare_pod for site in sites)
        if (settings.labels or settings.annotations or namespace_labels) and not is_bare_pod:
            from podfit.settings.metadata import apply_object_metadata

            result.take(apply_object_metadata(obj, settings, namespace_labels, self.context))

        group, kind = group_kind(obj)
        has_images = bool(sites) or (group, kind) == ("", "ConfigMap")
        if has_images and is_built_in(group) and not is_bare_pod:
            result.take(in_annotations(obj.get("metadata"), ("metadata",), settings))
        if (group, kind) == ("", "ServiceAccount"):
            result.take(account_pull_secrets(obj, settings))
        elif (group, kind) == ("", "ConfigMap"):
            result.take(in_config_map(obj, settings))
        elif not is_built_in(group):
            from podfit.engine.custom_resources import apply_outside_pods

            apply_outside_pods(
                result, sites, settings, self.context, partial(self.apply, static=True)
            )

    def _patch(self, result: ObjectResult, target: MatchTarget, static: bool) -> None:
        patches = [patch for patch in self.profile.patches if patch.match.holds(target)]
        if not patches:
            return
        self._apply_patches(result, patches)
        if any(patch.node.get("json") for patch in patches):
            return

        # A merge patch may add a container. A second run would give it the settings, so this run
        # does too, and then applies the patches again so that they still win.
        first_images, result.images = result.images, []
        try:
            self._apply_settings(result, target, static)
        except FieldTypeError as failure:
            message = f"after the patch of {result.identity}, {failure}"
            raise error(message, patches[-1].node.at) from None
        self._apply_patches(result, patches)
        first_paths = {image.path for image in first_images}
        added_images = [image for image in result.images if image.path not in first_paths]
        result.images = first_images + added_images

    def _apply_patches(self, result: ObjectResult, patches: list[Patch]) -> None:
        from podfit.settings.patches import json_edits, merge_edits

        for patch in patches:
            if merge := patch.node.get("merge"):
                result.take(merge_edits(result.after, merge))
            for operation in patch.node.items("json"):
                result.take(json_edits(result.after, operation, self._applied_before))

    def _register(self, result: ObjectResult, target: MatchTarget) -> MatchTarget:
        """Completes a target with its bundle and role, and warns of what matching it shows."""
        if not self.profile.matchers:
            return target
        target = self.context.with_origin(target)
        self.targets.append(target)
        is_pod = target.labels is not None
        if is_pod:
            _record_exemptions(result, self.profile, target)
            _record_unknown_namespace(result, self.profile, target)
        return target


def _well_typed_sites(obj: JsonObject, finder: PodFinder) -> tuple[list[PodSite], list[WrongType]]:
    """The well-typed pods, and the first fault of each other one.

    Raises FieldTypeError for a built-in kind. A custom resource may give a pod's fields other
    types, and still be valid.
    """
    if faults := object_faults(obj):
        raise FieldTypeError(faults)
    sites, first_faults = [], []
    for site in finder.find(obj):
        faults = pod_faults(obj, site)
        if not faults:
            sites.append(site)
        elif is_built_in(group_kind(obj)[0]):
            raise FieldTypeError(faults)
        else:
            first_faults.append(faults[0])
    return sites, first_faults


def _record_unusual_pods(result: ObjectResult, faults: list[WrongType]) -> None:
    wording = "{subject}: a pod template gets no settings, as {reason}"
    hint = "use a patch for it"
    for fault in faults:
        result.record(Gap(Code.UNUSUAL_POD, State.BLOCKED, str(fault), hint=hint, wording=wording))


def _record_misspelling(result: ObjectResult) -> None:
    """Warns of an object that gets no settings, because it only resembles a built-in kind."""
    if _is_misspelt_workload(result.before):
        _record_misspelt_workload(result)
    elif kind := kind_meant_by(*group_kind(result.before)):
        reason = "Kubernetes has no such kind, so settings may pass it by"
        result.record(Gap(Code.NOT_AN_OBJECT, None, reason, hint=f"did you mean `kind: {kind}`?"))


def _is_misspelt_workload(obj: JsonObject) -> bool:
    """Whether it has containers where a workload does, but is a `deployment` or a v1 Job, say."""
    if "spec" not in obj and "template" not in obj:
        return False
    group, kind = group_kind(obj)
    if not is_built_in(group) or (group, kind) in POD_TEMPLATES:
        return False
    return any(get(obj, *template, "spec", "containers") for template in _TEMPLATE_PATHS)


def _record_misspelt_workload(result: ObjectResult) -> None:
    reason = f"{result.before.get('apiVersion')} has no workload of this kind"
    hint = "correct its apiVersion or its kind"
    if kind := nearest(result.identity.kind, POD_KINDS):
        groups = [group for group, other in POD_TEMPLATES if other == kind]
        api_version = f"{groups[0]}/v1".removeprefix("/")
        hint = f"did you mean `apiVersion: {api_version}` and `kind: {kind}`?"
    wording = "{subject}: its pod gets no settings, as {reason}"
    result.record(Gap(Code.UNUSUAL_POD, State.BLOCKED, reason, hint=hint, wording=wording))
    result.is_workload = True


def _record_exemptions(result: ObjectResult, profile: Profile, target: MatchTarget) -> None:
    for exemption, keys in profile.exempted(profile.matching(target)):
        container = target.container if "container" in exemption.match.globs else None
        hint = override_hint(result.matched_as, keys, container)
        result.record(exemption_gap(exemption, keys, hint)._replace(identity=result.matched_as))


def _record_unknown_namespace(result: ObjectResult, profile: Profile, target: MatchTarget) -> None:
    """Warns of each match that fails only because the object's namespace is unknown."""
    if target.namespace is not None or target.kind in CLUSTER_SCOPED:
        return
    for matcher in profile.matchers_with_namespace:
        if matcher.match.without("namespace").holds(target):
            gap = Gap(
                Code.UNKNOWN_NAMESPACE,
                None,
                "has no namespace, so a match on one cannot apply",
                node=matcher.node,
                hint="pass --namespace, or set PODFIT_NAMESPACE",
                wording="{subject} {reason}",
            )
            result.record(gap)


def _record_pod_creator(result: ObjectResult, pod: Pod) -> None:
    """Notes a pod that may create other pods, as a vendor's manager creates its agent."""
    context, own_namespace = pod.context, result.identity.namespace
    if pod.site.layout and not pod.site.layout.spec.place_of("serviceAccountName"):
        return
    if _has_declared_its_pods(pod):
        return
    account = service_account_of(pod.spec)
    roles: dict[str | None, str] = {}
    for grant in context.inventory.grants_to_create_pods(own_namespace, account):
        namespace = grant.pods_in or own_namespace
        is_covered = context.admission_for(namespace).covers(namespace)
        if not is_covered and not _input_holds_admission(namespace, context):
            roles.setdefault(namespace, grant.role)
    if not roles:
        return
    namespaces = ["*"] if "*" in roles else list(roles)
    where = " in any namespace" if "*" in roles else ""
    reason = f"{roles[namespaces[0]]} lets it create pods{where}, which get no settings from here"
    hint = admission_hint(*namespaces)
    if "*" in roles and context.profile.uses("trust", "file"):
        # A glob gets no CA, since podfit cannot put its ConfigMaps into unknown namespaces.
        hint = f"{admission_hint(None)}; NAMESPACE is each that holds its custom resources"
    if namespaces == [own_namespace]:
        hint += "; post-render can also take --with-admission"
    result.record(Gap(Code.CREATES_WORKLOADS, State.OK, reason, hint=hint))


def _has_declared_its_pods(pod: Pod) -> bool:
    """Whether its namespace is covered because a bundle declares run-time workloads there."""
    profile, namespace = pod.context.profile, pod.target.namespace
    is_listed = profile.admission_config.scope.covers(namespace)
    bundle, _ = pod.context.origin(pod.target)
    return bundle is not None and profile.admission.covers(namespace) and not is_listed


def _input_holds_admission(namespace: str | None, context: Context) -> bool:
    """Whether an earlier run has added a policy that lists this namespace by name."""
    for binding in context.inventory.policy_bindings:
        if not str(get(binding, "metadata", "name")).startswith("podfit-"):
            continue
        selector = mapping_at(binding, "spec", "matchResources", "namespaceSelector")
        names = list_at(selector, "matchExpressions", 0, "values")
        by_name = {"key": NAMESPACE_LABEL, "operator": "In", "values": names}
        if namespace in names and selector == {"matchExpressions": [by_name]}:
            return True
    return False

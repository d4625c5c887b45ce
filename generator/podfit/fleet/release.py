"""`post-render --with-admission`: a Helm release that brings its own admission objects.

Helm lets only one release own an object, and deletes it with that release. So each release gets
objects of its own. Two policies over one namespace do no harm, as the second finds nothing to do.
"""

import hashlib
import re
from fnmatch import fnmatchcase

from podfit.admission.scope import PREFIX
from podfit.codes import Code
from podfit.diagnostics import Notice, error
from podfit.engine.manifests import LazyObjects, scan
from podfit.engine.releases import before_the_pods, for_release, release_name, with_config_maps
from podfit.engine.streams import StreamTransformer
from podfit.fleet.admission import cover
from podfit.fleet.bundles import Bundles
from podfit.fleet.certificates import files_for_any_pod
from podfit.fleet.parts import Part
from podfit.kube.inventory import is_crd
from podfit.kube.objects import HELM_HOOK, group_kind, identify
from podfit.kube.pods import POD_TEMPLATES
from podfit.profile import hints
from podfit.profile.admission import SYSTEM_NAMESPACE
from podfit.profile.model import Profile
from podfit.sources.base import ADMISSION
from podfit.yamlio.stream import Document, join_streams
from podfit.yamlio.tree import JsonObject, get, put
from podfit.yamlio.write import document_text

# Each appended object has this, with the release's name, so that a second run can replace it.
RELEASE_ANNOTATION = "podfit.dev/release"
# This leaves room for a digest and for `-update` within the 63 characters of a Kubernetes name.
_MAX_NAME_LENGTH = 45


def post_render_release(
    profile: Profile,
    streams: list[list[Document]],
    namespace: str | None,
    release: str | None,
    in_parallel: bool,
) -> tuple[list[str], list[Notice]]:
    """The post-rendered text in pieces, followed by the admission objects, and the messages."""
    _check_mode(profile)
    streams, objects, earlier_release = _without_earlier_admission(streams)
    namespaces = _namespaces(objects, namespace)
    # Helm 3 passes no hooks, so a name that came from one would differ between Helms.
    lasting = [obj for obj in objects if not get(obj, "metadata", "annotations", HELM_HOOK)]
    if not lasting:
        # Helm 4 may pass the hooks in a call of their own. The other call brings the objects.
        profile = for_release(profile, streams, namespace, release)
        transformer = StreamTransformer(profile, streams, namespace)
        pieces = before_the_pods(*with_config_maps(transformer, transformer.transformed_text()))
        return pieces, [*transformer.notices, _nothing_to_join_notice()]

    release = release or earlier_release or release_name(lasting)
    profile = for_release(profile, streams, namespace, release)
    notices = []
    if SYSTEM_NAMESPACE in namespaces and not profile.admission.covers(SYSTEM_NAMESPACE):
        namespaces.remove(SYSTEM_NAMESPACE)
        notices += _system_namespace_notices(objects, namespace)

    transformer = StreamTransformer(profile.with_admission(namespaces), streams, namespace)
    chart = Part("", "", "")
    if profile.patches:
        # Admission may undo a patch, and only the patched objects show whether it would.
        pieces = transformer.transformed_text(chart.results.append)
        chart.targets += transformer.transformer.targets
    else:
        pieces = transformer.transformed_text(in_parallel=in_parallel)
    # The policy mounts the release's own ConfigMaps too. Those that the user names are not its own.
    files = files_for_any_pod(profile, namespaces)
    own_files = [file for file in files if not file.trust.config_map]
    pieces = before_the_pods(*with_config_maps(transformer, pieces, own_files))
    notices += transformer.notices
    if not namespaces:
        return pieces, notices

    name = _object_name(namespace or namespaces[0], release)
    admission = _admission_part(profile, chart, name, namespaces)
    appended = []
    for rendered in admission.objects:
        # An earlier run's object is still there if something has since put it into a List.
        if all(identify(obj) != rendered.identity for obj in objects):
            marked = put(rendered.obj, ("metadata", "annotations", RELEASE_ANNOTATION), release)
            appended.append(document_text(marked))
    return join_streams([pieces, appended]), notices + admission.notices


def _check_mode(profile: Profile) -> None:
    if profile.admission_config.mode in ("policy", "kyverno"):
        return
    at = profile.admission_config.node.at_of("mode")
    if profile.admission_config.mode == "none":
        raise error("--with-admission has nothing to add, as admission.mode is none", at)
    message = (
        "--with-admission cannot add the webhook: it is a server with a namespace of its own, "
        "which no release can share, and it must be up before the release's Pods are created"
    )
    hint = "list the namespace under admission.namespaces, and apply `podfit policy` first"
    raise error(message, at, hint)


def _without_earlier_admission(
    streams: list[list[Document]],
) -> tuple[list[list[Document]], list[JsonObject], str | None]:
    """Removes the policy that an earlier run added.

    Returns the remaining streams, every object of the input, and that run's release name.
    """
    kept_streams, objects, release = [], [], None
    for stream in streams:
        kept = []
        for manifest in scan(stream):
            held = list(LazyObjects([manifest]).objects_of(lambda *kind: not is_crd(*kind)))
            marks = [get(obj, "metadata", "annotations", RELEASE_ANNOTATION) for obj in held]
            for mark in filter(None, marks):
                release = str(mark)
            if not (marks and all(marks)):
                kept.append(manifest.document)
                objects += held
        kept_streams.append(kept)
    return kept_streams, objects, release


def _namespaces(objects: list[JsonObject], namespace: str | None) -> list[str]:
    """`namespace`, and those that the objects are in or create."""
    hint = "pass --namespace or set PODFIT_NAMESPACE, as Helm does not tell a post-renderer"
    namespaces = {namespace}
    for obj in objects:
        identity = identify(obj, namespace)
        if group_kind(obj) in POD_TEMPLATES and not identity.namespace:
            raise error(f"--with-admission cannot tell the namespace of {identity}", hint=hint)
        is_namespace = group_kind(obj) == ("", "Namespace")
        namespaces.add(identity.name if is_namespace else identity.namespace)
    named = sorted(filter(None, namespaces))
    if not named:
        raise error("--with-admission has no namespace to cover", hint=hint)
    return named


def _nothing_to_join_notice() -> Notice:
    message = "the input has no object but hooks, so no admission objects are added"
    return Notice(Code.NOT_COVERED, message, hint="apply `podfit policy --namespace NAME`")


def _system_namespace_notices(objects: list[JsonObject], namespace: str | None) -> list[Notice]:
    """Many charts keep only a Role there, for leader election, and that needs no warning."""
    homes = [identify(obj).namespace for obj in objects if group_kind(obj) in POD_TEMPLATES]
    if SYSTEM_NAMESPACE not in (namespace, *homes):
        return []
    message = (
        f"{SYSTEM_NAMESPACE} is covered only when admission.namespaces names it, "
        "so Pods that are created there at run time will miss the profile"
    )
    hint = hints.add_items("admission.namespaces", SYSTEM_NAMESPACE)
    return [Notice(Code.NOT_COVERED, message, hint=hint)]


def _object_name(namespace: str, release: str) -> str:
    """Policies have no namespace. The digest keeps `a-b` in `c` apart from `b` in `c-a`."""
    readable = re.sub("[^a-z0-9]+", "-", f"{PREFIX}{namespace}-{release}".lower())
    digest = hashlib.sha256(f"{namespace}/{release}".encode()).hexdigest()[:8]
    return f"{readable[:_MAX_NAME_LENGTH].rstrip('-')}-{digest}"


def _admission_part(profile: Profile, chart: Part, name: str, namespaces: list[str]) -> Part:
    """The policy is the one that `podfit policy` prints, with the bundles' exemptions."""
    bundles = Bundles(profile)
    workloads = []
    for workload in bundles.runtime_workloads:
        if any(fnmatchcase(namespace, workload.namespace) for namespace in namespaces):
            workloads.append(workload)
    part = Part(ADMISSION, "agent", "")
    scope = bundles.listed_scope._replace(namespaces=tuple(namespaces), selector=None)
    parts = [*bundles.render(bundles.needed_by_admission), chart]
    cover(bundles, parts, part, name, scope, workloads)
    return part

"""Applies a profile to YAML text, and parses only the documents that can change."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from podfit.codes import Code
from podfit.diagnostics import Notice, PodfitError, Problem, Problems
from podfit.engine.apply import apply_to_objects, reformatted_notice
from podfit.engine.manifests import LazyObjects, Manifest, has_alias, objects_in, scan
from podfit.engine.result import ObjectResult
from podfit.engine.transformer import Transformer
from podfit.images.embedded import may_hold_image
from podfit.kube.inventory import Inventory
from podfit.kube.objects import BOOTSTRAP_GROUPS, is_built_in, kind_meant_by
from podfit.kube.pods import POD_TEMPLATES
from podfit.parallel import map_in_processes, worthwhile_jobs
from podfit.profile.match import MatchTarget
from podfit.profile.model import Profile
from podfit.profile.settings import TRUST_VOLUME
from podfit.settings.base import Origin, no_origin
from podfit.yamlio.splice import splice
from podfit.yamlio.stream import Document, join_streams
from podfit.yamlio.tree import JsonObject, Named, get, mapping_at, put

OnResult = Callable[[ObjectResult], None]
_DOCUMENTS_WORTH_A_PROCESS = 150
# This annotation marks input for kustomize or kpt themselves, which never reaches a cluster.
LOCAL_CONFIG = "config.kubernetes.io/local-config"


class Mount(NamedTuple):
    """A pod that has the volume of `trust`."""

    target: MatchTarget
    # The ConfigMap that it names, if that is one of podfit's own.
    config_map: str | None
    # Its object with nothing but the metadata, which says when the pod runs.
    head: JsonObject


class _DocumentResult(NamedTuple):
    """All that comes back from a worker process for one document."""

    text: str
    notices: list[Notice]
    problems: Sequence[Problem] = ()
    mounts: Sequence[Mount] = ()


class StreamTransformer:
    """Applies a profile to one input: the documents of one or more files.

    The documents see each other's Services, ConfigMaps and selectors. One that the profile does
    not change comes out byte for byte, and in one that it does, only the edited fields differ.
    After a run, `notices` holds what the user should be told, and `mounts` the pods that need
    ConfigMaps to be made from `trust.file`.

    With `skips_local_config`, objects that are marked as input for kustomize or kpt are left alone.
    Only those two drop them: Helm and kubectl send them to the cluster like any other.
    """

    def __init__(
        self,
        profile: Profile,
        streams: Iterable[list[Document]],
        namespace: str | None = None,
        origin: Origin = no_origin,
        applied_before: bool = False,
        skips_local_config: bool = False,
    ) -> None:
        self._skips_local_config = skips_local_config
        self._profile = profile
        self._streams = [scan(documents) for documents in streams]
        self._manifests = [manifest for stream in self._streams for manifest in stream]
        objects = LazyObjects(self._manifests)
        inventory = Inventory(
            objects.objects_of, objects.outlines_of, namespace, objects.objects_named
        )
        self.transformer = Transformer(
            profile, inventory, namespace, origin, applied_before=applied_before
        )
        self.notices: list[Notice] = []
        self.mounts: list[Mount] = []

    def transformed_text(
        self, on_result: OnResult | None = None, in_parallel: bool = False
    ) -> list[str]:
        """The output, in pieces. Raises PodfitError with the problems of every document.

        `on_result` is called for every object but the CRDs, even those that cannot change.
        """
        documents = []
        for manifest in self._manifests:
            if self._needs_parsing(manifest, reports_all=on_result is not None):
                documents.append(manifest.document)

        jobs = worthwhile_jobs(len(documents), _DOCUMENTS_WORTH_A_PROCESS) if in_parallel else 1
        results = map_in_processes(partial(self._try_document, on_result), documents, jobs)
        problems = Problems()
        new_texts = {}
        for document, result in zip(documents, results, strict=True):
            new_texts[document] = result.text
            self.notices += result.notices
            self.mounts += result.mounts
            problems += result.problems
        problems.raise_any()

        streams = []
        for manifests in self._streams:
            streams.append([new_texts.get(document, document.text) for document, *_ in manifests])
        return join_streams(streams)

    def results(self) -> list[ObjectResult]:
        """The result for every object but the CRDs."""
        results: list[ObjectResult] = []
        self.transformed_text(results.append)
        return results

    def _needs_parsing(self, manifest: Manifest, reports_all: bool) -> bool:
        """False only where the kind and the text prove that the profile leaves the document alone.

        Most of a large chart is CRDs and dashboards, so this is what makes post-rendering fast.
        """
        if manifest.kind is None or manifest.kind in POD_TEMPLATES:
            return True
        group, kind = manifest.kind
        profile, text = self._profile, manifest.document.text
        if not kind:
            return False
        if profile.uses("labels") or profile.uses("annotations"):
            return True
        if any(patch.match.may_match_kind(kind) for patch in profile.patches):
            return True
        if kind == "CustomResourceDefinition":
            return False
        if reports_all:
            return True
        # An alias into another document must be written out, as its anchor may change.
        if has_alias(manifest.document):
            return True
        if not is_built_in(group):
            return self._may_lead_to_pods(manifest, group, kind)
        if kind == "Namespace":
            return bool(profile.namespace_labels)
        if kind == "ServiceAccount":
            return profile.uses("registry", "pullSecrets")
        if kind == "ConfigMap":
            return profile.uses("registry") and self._may_hold_image(text)
        if kind_meant_by(group, kind):
            return True
        # It may be a workload whose kind or apiVersion is misspelt.
        return kind != "Secret" and "containers" in text

    def _may_hold_image(self, text: str) -> bool:
        # A pin makes an image of a text that shows no other sign of being one.
        return self._profile.uses("registry", "images") or may_hold_image(text)

    def _may_lead_to_pods(self, manifest: Manifest, group: str, kind: str) -> bool:
        entry = self._profile.pod_finder.entry(manifest.api_version, kind)
        if entry is None or entry.may_make_pods or group in BOOTSTRAP_GROUPS:
            return True
        return self._may_hold_image(manifest.document.text)

    def _try_document(self, on_result: OnResult | None, document: Document) -> _DocumentResult:
        try:
            return self._transform_document(document, on_result)
        except PodfitError as failure:
            return _DocumentResult("", [], failure.problems)

    def _transform_document(
        self, document: Document, on_result: OnResult | None
    ) -> _DocumentResult:
        parsed = document.parse()
        value = parsed.value
        notices: list[Notice] = []
        mounts: list[Mount] = []
        objects = list(objects_in(document, value))
        if value and not objects and "kind" not in value:
            message = "a document with no kind is copied as it is"
            notices.append(
                Notice(
                    Code.NOT_AN_OBJECT, message, document.locate(()), "give it a kind, or remove it"
                )
            )

        if self._skips_local_config:
            objects = [item for item in objects if not _is_local_config(item.obj)]
        for item, result in zip(objects, apply_to_objects(self.transformer, objects), strict=True):
            notices += result.notices
            if self._profile.uses("trust", "file"):
                mounts += self._mounts(result)
            if on_result:
                on_result(result)
            if result.after is not item.obj:
                value = put(value, item.path, _as_written(result, get(value, *item.path)))

        if value is parsed.value and not parsed.alias_targets:
            return _DocumentResult(document.text, notices, mounts=mounts)
        text, in_place = splice(document, parsed, value)
        if not in_place:
            notices.append(reformatted_notice(document.locate(())))
        return _DocumentResult(text, notices, mounts=mounts)

    def _mounts(self, result: ObjectResult) -> Iterator[Mount]:
        from podfit.settings.trust import own_config_map

        obj = result.after
        for site in self._profile.pod_finder.find(obj):
            spec = mapping_at(site.view(obj), *site.spec)
            if get(spec, "volumes", Named(TRUST_VOLUME)):
                kind, namespace, name = result.matched_as
                labels = mapping_at(site.metadata_in(obj), "labels")
                target = MatchTarget(kind, name, namespace, labels=labels)
                yield Mount(target, own_config_map(spec), {"metadata": obj.get("metadata")})


def _is_local_config(obj: JsonObject) -> bool:
    return bool(get(obj, "metadata", "annotations", LOCAL_CONFIG) == "true")


def _as_written(result: ObjectResult, written: JsonObject) -> JsonObject:
    """The edited object, less the apiVersion and kind that an item of a PodList only implies."""
    implied = result.before.keys() - written.keys()
    return {key: value for key, value in result.after.items() if key not in implied}

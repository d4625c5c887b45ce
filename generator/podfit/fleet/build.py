"""Builds all that one profile gives. `generate` and the reports both start here."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from podfit.codes import Code
from podfit.diagnostics import Notice, notes_among, warnings_among
from podfit.fleet.admission import admission_parts
from podfit.fleet.bundles import Bundles, targets_of
from podfit.fleet.certificates import add_certificates
from podfit.fleet.copies import with_copies
from podfit.fleet.delivery import SETUP, GitOps, read_gitops
from podfit.fleet.gitops import DeliveryPart, SetupPart, arranged, tool_namespaces
from podfit.fleet.namespaces import add_namespaces, late_namespaces, no_namespace_notices
from podfit.fleet.needs import read_needs
from podfit.fleet.parts import ExtraFile, Part, RenderedObject, stream_text
from podfit.fleet.unmatched import Place, matched_places, unmatched_notices
from podfit.kube.objects import ObjectId, group_kind
from podfit.parallel import activity
from podfit.profile.model import Profile
from podfit.sources.base import ADMISSION, BootstrapField, BundleCache


def build(profile: Profile, cache: BundleCache | None = None) -> "Generated":
    """`cache` holds the work that other profiles of the run have already done."""
    with activity.showing(f"rendering {profile.name}"):
        return _build(profile, cache)


def _build(profile: Profile, cache: BundleCache | None) -> "Generated":
    # Open the bundles. Then read each, survey each role's cluster, and apply the profile.
    bundles = Bundles(profile, cache)
    gitops, needs = read_gitops(profile), read_needs(profile)
    parts = bundles.render()

    # Add podfit's own objects.
    parts += admission_parts(bundles, parts)
    spared = tool_namespaces(profile, gitops) if gitops else ()
    add_namespaces(bundles, parts, by_default=gitops is not None, tool_namespaces=spared)
    without_certificates = _identities(parts)
    add_certificates(bundles, parts)
    certificates = _identities(parts) - without_certificates
    parts = with_copies(bundles, parts)
    notices = _drop_repeated_objects(parts)

    # Add what syncs them.
    if gitops:
        for part in parts:
            part.notices += no_namespace_notices(profile, part, parts)
        parts = arranged(bundles, gitops, needs, parts, certificates)

    # Judge the whole.
    notices += unmatched_notices(profile, targets_of(parts), bundles.runtime_workloads)
    if not any(part.objects for part in parts):
        message = f"the profile {profile.name} has nothing to generate"
        notices.append(Notice(Code.NOTHING_TO_GENERATE, message))
    late = frozenset() if gitops else late_namespaces(parts)
    return Generated(bundles, parts, notices, gitops, late)


def _identities(parts: list[Part]) -> set[tuple[str, ObjectId]]:
    """The role and the identity of each object."""
    identities: set[tuple[str, ObjectId]] = set()
    for part in parts:
        identities.update((part.role, item.identity) for item in part.objects)
    return identities


class Selection(NamedTuple):
    """The --bundle and --role filters. Empty means all."""

    bundles: Collection[str] = ()
    roles: Collection[str] = ()

    def has(self, bundle: str, role: str) -> bool:
        has_bundle = not self.bundles or bundle in self.bundles
        has_role = not self.roles or role in self.roles
        return has_bundle and has_role


@dataclass(frozen=True)
class Generated:
    """A profile's output. `text` is the stream that `podfit generate` prints.

    `parts` are the bundles' and then admission's. `profile_notices` belong to no one part.
    `late_namespaces` has the role and name of each Namespace that `kubectl apply` of a role's
    files would reach too late, if it stayed in its bundle's.
    """

    bundles: Bundles
    parts: list[Part]
    profile_notices: list[Notice]
    gitops: GitOps | None
    late_namespaces: frozenset[tuple[str, str]]

    def selected(self, selection: Selection) -> "Generated":
        """Only these bundles and roles. All were built, so a filter never changes a file."""
        parts = [part for part in self.parts if self._is_selected(part, selection)]
        return replace(self, parts=parts)

    def _is_selected(self, part: Part, selection: Selection) -> bool:
        """To select a bundle also selects the admission that its run-time workloads need."""
        if isinstance(part, DeliveryPart) and part.bundle == SETUP:
            return any(
                self._is_selected(other, selection)
                for other in self.parts
                if isinstance(other, SetupPart) and other.role == part.role
            )
        names = [part.bundle]
        if part.bundle == ADMISSION:
            for workload in self.bundles.runtime_workloads:
                if workload.role == part.role:
                    names.append(workload.bundle)
        return any(selection.has(name, part.role) for name in names)

    @property
    def profile(self) -> Profile:
        return self.bundles.profile

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def notices(self) -> list[Notice]:
        """The warnings and notes that the profile does not silence."""
        notices = list(self.profile_notices)
        for part in self.parts:
            notices += self.profile.warnings.kept(part.notices, part.origin)
        return self.profile.shown(notices)

    @property
    def matched(self) -> set[Place]:
        """Where the overrides and patches were written that match something in this profile."""
        return matched_places(self.profile, self.profile_notices)

    @property
    def extras(self) -> list[ExtraFile]:
        extras = []
        for part in self.parts:
            extras += part.extras
        return extras

    @property
    def warnings(self) -> list[Notice]:
        return warnings_among(self.notices)

    @property
    def notes(self) -> list[Notice]:
        return notes_among(self.notices)

    @property
    def objects(self) -> list[RenderedObject]:
        """Both roles may have the same object, such as their Namespace; it stands here once.

        Applications and Kustomizations are left out, as there is nothing to sync without a tree.
        """
        variants_by_identity: dict[ObjectId, list[RenderedObject]] = {}
        for part in self.parts:
            if isinstance(part, DeliveryPart):
                continue
            for rendered in part.objects:
                variants = variants_by_identity.setdefault(rendered.identity, [])
                if all(rendered.obj != variant.obj for variant in variants):
                    variants.append(rendered)
        objects = []
        for variants in variants_by_identity.values():
            objects += variants
        return objects

    @property
    def text(self) -> str:
        return stream_text(self.objects)

    @property
    def bootstrap_fields(self) -> list[BootstrapField]:
        fields: list[BootstrapField] = []
        for source in self.bundles.sources:
            fields += source.bootstrap_fields
        return fields


def _drop_repeated_objects(parts: list[Part]) -> list[Notice]:
    """Removes each later copy of an object, as Argo CD and Flux refuse a folder that has two.

    Each role is a folder of its own. Copies that differ are both kept, with a warning.
    """
    notices = []
    first_seen: dict[tuple[str, str, ObjectId], tuple[str, RenderedObject]] = {}
    for part in parts:
        kept = []
        for rendered in part.objects:
            group, _ = group_kind(rendered.obj)
            key = (part.role, group, rendered.identity)
            if key not in first_seen:
                first_seen[key] = (part.bundle, rendered)
                kept.append(rendered)
                continue
            first_bundle, first = first_seen[key]
            if first.obj != rendered.obj:
                kept.append(rendered)
                message = f"{rendered.identity} differs between {first_bundle} and {part.bundle}"
                notices.append(Notice(Code.REPEATED_OBJECT, message))
        part.objects = kept
    return notices

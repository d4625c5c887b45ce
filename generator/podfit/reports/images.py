"""`podfit images`: the images that a profile's pods pull, and the copies that a mirror needs.

An ImageUse is one place that names an image. Uses reduce to Pulls, one for each image that the
cluster pulls, and those to Copies, one for each image that a mirror must hold.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from podfit.codes import Code
from podfit.diagnostics import Location, Notice, Problems, error
from podfit.engine.result import ObjectResult
from podfit.fleet.bundles import Bundles
from podfit.fleet.profiles import Failures, Fleet, problems_of, profile_files
from podfit.images.evidence import Verdict
from podfit.images.reference import Image, normal_name, parse_image
from podfit.kube.objects import ObjectId
from podfit.profile.match import MatchTarget
from podfit.profile.mirrors import Mirrors, is_placeholder
from podfit.profile.model import Profile
from podfit.profile.settings import Settings
from podfit.reports.formats import Formats, identity_record, json_document, json_lines
from podfit.reports.image_fit import FittedContainer, Misfit, fitted_containers
from podfit.reports.inputs import ReportInput, input_from_bundles, input_from_files
from podfit.settings.base import FoundImage
from podfit.settings.gaps import State
from podfit.settings.image_search import NEVER_PULLED, image_field
from podfit.sources.base import BundleCache
from podfit.yamlio.files import STDIN
from podfit.yamlio.tree import by_name, path_text
from podfit.yamlio.write import dump

if TYPE_CHECKING:
    from podfit.clients.registry import Answer

_NO_RULE = "no rule changes it"
_NOT_PULLED = (Verdict.PUSHED.value, Verdict.NOT_PULLED.value, NEVER_PULLED)
_WEBHOOK = ObjectId("Profile", None, "admission")

# Asks the registries for each image's digest.
AskRegistries = Callable[[Collection[Image]], dict[Image, "Answer"]]


class ImageUse(NamedTuple):
    """One place that names an image. An image that is named in three places has three rows."""

    # The reference as the input has it.
    source: str
    # The reference that the cluster will pull. It equals `source` if the image is left alone.
    target: str
    # The object that holds it. For an image that only a bundle declares, the kind is `Bundle`.
    identity: ObjectId
    path: str
    # Why the image is left alone, or None if it is rewritten.
    why_left: str | None
    # The mirror rules that apply. None if the image may never be pulled, or is only partly known.
    mirrors: Mirrors | None = None
    is_pulled: bool = True


class ProfileImages(NamedTuple):
    """One profile's images. `gaps` has a message for each image that podfit cannot identify."""

    profile: Profile
    uses: list[ImageUse]
    gaps: list[str]
    # The containers that depend on their image's configuration, if those were asked for.
    containers: list[FittedContainer]


class Pull(NamedTuple):
    """An image that a cluster will pull: where it is published, and where it is pulled from."""

    origin: Image
    target: Image
    digest: str | None
    mirrors: Mirrors

    @property
    def is_copied(self) -> bool:
        return self.origin.name != self.target.name

    @property
    def is_from_a_mirror(self) -> bool:
        return self.is_copied or self.mirrors.is_at_a_mirror(self.target.name)


class Copy(NamedTuple):
    """One image in a mirror. A reference here has a tag or a digest, and never both.

    `source` is None for an image that the input names only at the mirror.
    """

    source: str | None
    target: str
    digest: str | None


class MirrorFault(NamedTuple):
    """A copy that the mirror lacks. `found` is the other digest that it has there, if any."""

    copy: Copy
    found: str | None
    reason: str


def survey_images(
    profiles: Sequence[Profile],
    files: Sequence[str],
    namespace: str | None,
    skip_stdin: bool,
    bundles_too: bool = False,
    containers_too: bool = False,
) -> list[ProfileImages]:
    """Each profile's images: those in the files, or else those of its bundles.

    A profile with neither reads stdin, unless `skip_stdin`. With `bundles_too`, the files add to
    the bundles.
    """
    if STDIN in files and len(profiles) > 1:
        raise error("several profiles cannot share stdin", hint="save it, and name the file")
    cache = BundleCache(keeps_layout=False)
    failures: Failures = {}
    listed = []
    for profile in profiles:
        has_bundles = bool(profile.bundles)
        report_inputs = []
        with failures.setdefault(profile.files[0], Problems()).gathering():
            if has_bundles and (bundles_too or not files):
                report_inputs.append(input_from_bundles(profile, cache))
            if files or not (has_bundles or skip_stdin):
                report_inputs.append(input_from_files(profile, files, namespace))
            listed.append(_profile_images(profile, report_inputs, containers_too))
    problems_of(failures, len(profiles)).raise_any()
    return listed


def load_profiles(path: str) -> list[Profile]:
    """The profile in a file, or all those in a folder."""
    fleet = Fleet()
    failures: Failures = {}
    profiles = []
    for file in profile_files([path]):
        with failures.setdefault(file, Problems()).gathering():
            profiles.append(fleet.load(file))
    problems_of(failures, len(failures)).raise_any()
    return profiles


def _profile_images(
    profile: Profile, report_inputs: list[ReportInput], containers_too: bool
) -> ProfileImages:
    uses = []
    containers: list[FittedContainer] = []
    gaps: list[str] = []
    for report_input in report_inputs:
        uses += list_images(report_input)
        gaps += _unseen_images(report_input)
        if containers_too:
            containers += fitted_containers(report_input.results, report_input.profile)
    sources = {use.source for use in uses}
    uses += [use for use in _webhook_image(profile) if use.source not in sources]
    # A bundle may write a listed image's target in a form that podfit cannot edit.
    targets = {use.target.partition("@")[0] for use in uses if use.mirrors is not None}
    for use in uses:
        reason = _why_unresolved(use)
        if reason and use.target not in targets:
            gaps.append(f"{use.source} in {use.identity}: {reason}")
    return ProfileImages(profile, uses, gaps, containers)


def _why_unresolved(use: ImageUse) -> str | None:
    if use.mirrors is not None or not use.is_pulled:
        return None
    image = parse_image(use.target)
    if image and is_placeholder(image):
        return "it stands in for an image that is filled in later"
    if use.why_left and use.why_left != _NO_RULE:
        return use.why_left
    if "$" in use.target:
        return Verdict.TEMPLATED.value
    return "it has no tag, and the program that reads it may add one"


def _unseen_images(report_input: ReportInput) -> Iterator[str]:
    """A message for each object or run-time workload whose images are not in any manifest."""
    for result in report_input.results:
        for gap in result.gaps:
            if not gap.keys and gap.state not in (None, State.OK):
                yield f"{result.identity}: {gap.reason}"
        if result.is_workload and _leaves_an_image_to_its_operator(result, report_input.profile):
            yield f"{result.identity}: it names no image, so its operator picks one"
    for notice in report_input.notices:
        if notice.code in (Code.HOOKS_LEFT_OUT, Code.OUTSIDE_LOCK, Code.EMPTY_INPUT):
            yield notice.message
    if report_input.bundles is None:
        return
    for bundle in report_input.bundles.sources:
        if bundle.images:
            continue
        for workload in bundle.runtime_workloads:
            subject = ObjectId(workload.kind, workload.namespace, workload.name)
            yield f"{subject}: it is made at run time, and {bundle.name} declares no image for it"


def _leaves_an_image_to_its_operator(result: ObjectResult, profile: Profile) -> bool:
    for site in profile.pod_finder.find(result.after):
        if site.layout is None:
            continue
        for container in site.layout.all_containers:
            if container.default_image is True and not container.names_image(result.after):
                return True
    return False


def _webhook_image(profile: Profile) -> list[ImageUse]:
    """`podfit policy` may install the webhook even where `generate` has nothing for it to cover."""
    if profile.admission_config.mode != "webhook":
        return []
    reference = profile.admission_config.webhook.image
    return _declared(reference, profile.settings_under(()), _WEBHOOK, "webhook.image")


def list_images(report_input: ReportInput) -> list[ImageUse]:
    """The images in the objects, followed by those that only a bundle declares."""
    uses = []
    for result in report_input.results:
        uses += _images_in(result, result.identity)
    if report_input.bundles:
        in_objects = {(use.source, use.target) for use in uses if use.mirrors is not None}
        for use in _bundle_images(report_input.bundles):
            if (use.source, use.target) not in in_objects:
                uses.append(use)
    return uses


def _images_in(result: ObjectResult, identity: ObjectId, path_prefix: str = "") -> list[ImageUse]:
    """A static pod's images are listed under the object that holds it, as `OUTER > INNER`."""
    uses = []
    for image in result.images:
        path = path_text(by_name(result.after, image.path))
        uses.append(_image_use(image, identity, path_prefix + path))
    for outer_path, static_pod in result.inner.items():
        uses += _images_in(static_pod, identity, f"{path_text(outer_path)} > ")
    return uses


def _bundle_images(bundles: Bundles) -> list[ImageUse]:
    """Every image that the bundles declare. Some are in no object, such as a run-time Job's."""
    uses = []
    for bundle in bundles.sources:
        identity = ObjectId("Bundle", None, bundle.name)
        any_workload = MatchTarget(kind="", name="", namespace=bundle.namespace, bundle=bundle.name)
        # An override may send a run-time workload to another mirror than the rest of its bundle.
        targets = [any_workload, *(workload.target for workload in bundle.runtime_workloads)]
        for settings in dict.fromkeys(map(bundles.profile.settings_for, targets)):
            for key, reference in bundle.images.items():
                uses += _declared(reference, settings, identity, f"images.{key}")
    return uses


def _declared(
    reference: str | None, settings: Settings, identity: ObjectId, path: str
) -> list[ImageUse]:
    outcomes = image_field((), reference, settings)
    images = [outcome for outcome in outcomes if isinstance(outcome, FoundImage)]
    return [_image_use(image, identity, path) for image in images]


def _image_use(image: FoundImage, identity: ObjectId, path: str) -> ImageUse:
    target = image.target or image.source
    why_left = None if image.target else image.note or _NO_RULE
    is_pulled = image.note not in _NOT_PULLED
    return ImageUse(image.source, target, identity, path, why_left, image.mirrors, is_pulled)


def pin_notices(listed: Sequence[ProfileImages]) -> list[Notice]:
    """The notices about pins. A pin in a shared parent is used if any profile uses it."""
    used: set[tuple[str, int, int]] = set()
    for images in listed:
        for use in images.uses:
            image = parse_image(use.source)
            if image and use.mirrors is not None:
                used.update(_place(pin.key_at) for pin in use.mirrors.route(image).pins)

    notices = []
    for profile, uses, _, _ in listed:
        # A pin may serve only to tell podfit that a text without a tag is an image.
        unresolved = {normal_name(use.source) for use in uses if use.mirrors is None}
        unused = []
        for layer in profile.layers:
            for key, pin in layer.entries("registry", "images").items():
                is_used = _place(pin.key_at) in used or normal_name(key) in unresolved
                if pin.value is not None and not is_used:
                    message = f"the pin of {key} matches no image"
                    unused.append(Notice(Code.UNUSED_PIN, message, pin.key_at))
        for notice in profile.shown(unused):
            if notice.code in (Code.UNUSED_PIN, Code.PIN_BY_NAME):
                notices.append(notice)
    return notices


def _place(at: Location) -> tuple[str, int, int]:
    return os.path.abspath(at.file), at.line, at.column


def pulls_of(uses: Iterable[ImageUse]) -> Iterator[Pull]:
    for source, mirrors in dict.fromkeys((use.source, use.mirrors) for use in uses):
        image = parse_image(source)
        if image is None or mirrors is None:
            continue
        origin, target, _, _ = mirrors.route(image)
        digest = target.digest
        if not digest and mirrors.lock_setting:
            digest = mirrors.lock_setting.lock.images.get(origin.tagged_name)
        digest = digest or mirrors.locked_digests.get(target.tagged_name)
        yield Pull(origin, target, digest, mirrors)


def copies_for(uses: Iterable[ImageUse]) -> list[Copy]:
    """Each image that a mirror must hold, once."""
    pulls = [pull for pull in pulls_of(uses) if pull.is_from_a_mirror]
    # A tag points at one image. An image that is pulled by tag, without a digest, gets it first.
    digests_by_tag: dict[str, str | None] = {}
    for pull in sorted(pulls, key=lambda pull: (bool(pull.target.digest), pull.digest or "")):
        digests_by_tag.setdefault(pull.target.tagged_name, pull.digest)

    copies = []
    for pull in pulls:
        target = pull.target.tagged_name
        is_tag_taken = digests_by_tag[target] != pull.digest
        if pull.target.digest and (is_tag_taken or not pull.target.tag):
            target = f"{pull.target.name}@{pull.digest}"
        source = f"{pull.origin.name}@{pull.digest}" if pull.digest else pull.origin.tagged_name
        copies.append(Copy(source if pull.is_copied else None, target, pull.digest))

    filled = {(copy.target, copy.digest) for copy in copies if copy.source}
    wanted = {copy for copy in copies if copy.source or (copy.target, copy.digest) not in filled}
    return sorted(wanted, key=lambda copy: (copy.target, copy.source or "", copy.digest or ""))


def origins_of(uses: Iterable[ImageUse]) -> list[str]:
    """Every image that is published elsewhere than at a mirror, with its tag and its digest."""
    origins = set()
    for pull in pulls_of(uses):
        if pull.is_copied or not pull.is_from_a_mirror:
            digest = f"@{pull.digest}" if pull.digest else ""
            origins.add(pull.origin.tagged_name + digest)
    return sorted(origins)


def copy_gaps(uses: Sequence[ImageUse]) -> list[str]:
    """A message for each image that would still be missing after every pair is copied."""
    gaps = []
    for pull in pulls_of(uses):
        if not pull.is_from_a_mirror:
            gaps.append(f"{pull.target.name}{pull.target.suffix}: no mirror applies to it")

    first_by_target: dict[str, Copy] = {}
    for copy in copies_for(uses):
        if copy.source is None:
            continue
        first = first_by_target.setdefault(copy.target, copy)
        if first is not copy and (first.digest != copy.digest or not copy.digest):
            gaps.append(f"{first.source}: {copy.source} is copied over it, at {copy.target}")
    return gaps


def mirror_faults(copies: Sequence[Copy], ask: AskRegistries) -> list[MirrorFault]:
    """Each copy that is absent or has another digest."""
    images = {}
    for copy in copies:
        if image := parse_image(copy.target):
            images[copy] = image
    answers = ask(set(images.values()))

    faults = []
    for copy in copies:
        # A target that is no valid reference cannot be in any registry.
        if copy not in images:
            faults.append(MirrorFault(copy, None, "absent"))
            continue
        answer = answers[images[copy]]
        if answer.digest is None:
            faults.append(MirrorFault(copy, None, answer.absence))
        elif copy.digest not in (None, answer.digest):
            reason = f"has the digest {answer.digest}, not {copy.digest}"
            faults.append(MirrorFault(copy, answer.digest, reason))
    return faults


def as_text(images: Sequence[ImageUse]) -> Iterator[str]:
    """Source, target and place with tabs between them, for a script that fills a mirror.

    An image has one line, with `; ` between its places. Those left alone come last, as comments.
    """
    places_by_columns: dict[str, list[str]] = {}
    for image in sorted(images, key=lambda image: bool(image.why_left)):
        columns = f"{image.source}\t{image.target}"
        if image.why_left:
            columns = f"# left alone ({image.why_left}): {image.source}"
        places_by_columns.setdefault(columns, []).append(f"{image.identity} {image.path}")
    for columns, places in places_by_columns.items():
        yield f"{columns}\t{'; '.join(dict.fromkeys(places))}"


def as_json(images: Sequence[ImageUse]) -> list[str]:
    records = []
    # Two uses that differ only in their mirrors would print alike.
    for image in dict.fromkeys(use._replace(mirrors=None) for use in images):
        record = {"source": image.source, "target": image.target, **identity_record(image.identity)}
        records.append({**record, "path": image.path, "left": image.why_left})
    return json_lines("images", records)


def as_pairs(images: Sequence[ImageUse]) -> list[str]:
    """`SOURCE TARGET` for `crane copy` or skopeo, which refuses a tag together with a digest."""
    pairs = {f"{copy.source} {copy.target}" for copy in copies_for(images) if copy.source}
    return sorted(pairs)


def as_image_set(images: Sequence[ImageUse]) -> list[str]:
    """oc-mirror's input. Unlike skopeo, it takes a tag together with a digest."""
    configuration = {
        "apiVersion": "mirror.openshift.io/v2alpha1",
        "kind": "ImageSetConfiguration",
        "mirror": {"additionalImages": [{"name": name} for name in origins_of(images)]},
    }
    return dump(configuration).splitlines()


def faults_as_text(faults: Sequence[MirrorFault], misfits: Sequence[Misfit]) -> Iterator[str]:
    for fault in faults:
        yield f"{fault.copy.target}: {fault.reason}"
    for container, reason, cure in misfits:
        yield f"{container.subject}: {reason}"
        if cure:
            yield f"  {cure}"


def faults_as_json(faults: Sequence[MirrorFault], misfits: Sequence[Misfit]) -> list[str]:
    fault_records = []
    for copy, found, reason in faults:
        names = {"source": copy.source, "target": copy.target}
        fault_records.append({**names, "expected": copy.digest, "found": found, "reason": reason})
    misfit_records = []
    for container, reason, cure in misfits:
        image = container.image.written + container.image.suffix
        names = {**identity_record(container.identity), "container": container.name}
        misfit_records.append({**names, "image": image, "reason": reason, "cure": cure or None})
    return json_document({"faults": fault_records, "containers": misfit_records})


FORMATS: Formats[ImageUse] = {
    "text": as_text,
    "json": as_json,
    "pairs": as_pairs,
    "oc-mirror": as_image_set,
}

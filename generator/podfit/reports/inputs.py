"""What the profile does to the objects that a report is about."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from podfit.codes import Code
from podfit.diagnostics import Notice, error
from podfit.engine.result import ObjectResult
from podfit.engine.streams import StreamTransformer
from podfit.fleet.build import build
from podfit.fleet.bundles import Bundles, targets_of
from podfit.fleet.unmatched import matches_any, unmatched_notices
from podfit.profile.match import MatchTarget
from podfit.profile.model import Profile
from podfit.sources.base import BundleCache
from podfit.yamlio.files import STDIN
from podfit.yamlio.stream import Document, read_documents


class ReportInput(NamedTuple):
    """What `check`, `explain` and `images` work from: a result for each object, and the warnings.

    `profile` is the one that gave the results, with its bundles' exemptions.
    `bundles` is set if the objects are those of the profile's own bundles, and not of files.
    """

    profile: Profile
    results: list[ObjectResult]
    notices: list[Notice]
    find_unmatched: Callable[[], list[Notice]]
    bundles: Bundles | None = None

    @property
    def unmatched(self) -> list[Notice]:
        """The warnings for overrides and patches that match nothing. Asking may render bundles."""
        return self.find_unmatched()


def read_input(profile: Profile, files: Sequence[str], namespace: str | None) -> ReportInput:
    """Reads the files. With none, it reads the profile's bundles, or stdin if it has none."""
    if files or not profile.bundles:
        return input_from_files(profile, files, namespace)
    return input_from_bundles(profile, BundleCache(keeps_layout=False))


def input_from_bundles(profile: Profile, cache: BundleCache) -> ReportInput:
    """Builds the profile's output. `cache` has what other profiles have already rendered."""
    generated = build(profile, cache)
    results = []
    notices = []
    for part in generated.parts:
        results += part.results
        notices += profile.warnings.kept(part.notices, part.origin)
    for extra in generated.extras:
        results += extra.results
    unmatched = [notice for notice in generated.profile_notices if notice.code == Code.UNMATCHED]
    bundles = generated.bundles
    return ReportInput(bundles.with_exemptions, results, notices, lambda: unmatched, bundles)


def input_from_files(
    profile: Profile, files: Sequence[str], namespace: str | None, applied_before: bool = False
) -> ReportInput:
    """Applies the profile to the files. An object of one of its bundles keeps its exemptions.

    `applied_before` is for `check`, whose files are meant to have the profile already, and whose
    cluster is meant to have the profile's admission.
    """
    if STDIN in profile.files and (not files or STDIN in files):
        raise error("the profile and the manifests cannot both come from stdin")
    bundles = Bundles(profile)
    applied = bundles.with_exemptions
    if applied_before:
        declared = bundles.known_runtime_workloads
        applied = applied.with_admission(workload.namespace for workload in declared)
    streams = read_documents(files)
    stream = StreamTransformer(applied, streams, namespace, bundles.origin, applied_before)
    results = stream.results()
    if applied_before:
        _accept_rendered_objects(results, bundles)
    notices = list(stream.notices)
    # A failed command before the pipe must not pass for a clean report.
    if not any(_has_content(document) for document in chain.from_iterable(streams)):
        hint = "check the command before the pipe"
        if profile.bundles and not files:
            hint += "; to judge the profile's own bundles, add </dev/null"
        notices.append(Notice(Code.EMPTY_INPUT, "the input is empty", hint=hint))
    targets = stream.transformer.targets
    return ReportInput(applied, results, notices, lambda: _unmatched_notices(bundles, targets))


def _has_content(document: Document) -> bool:
    """Helm prints `---` and a comment for a template that gives nothing."""
    return re.search(r"(?m)^(?!---\s*$|\s*#)\s*\S", document.body) is not None


def _unmatched_notices(bundles: Bundles, file_targets: list[MatchTarget]) -> list[Notice]:
    """Warns of the overrides and patches that match nothing in the files or in the bundles."""
    profile, declared = bundles.profile, bundles.known_runtime_workloads
    if all(matches_any(matcher, file_targets, declared) for matcher in profile.matchers):
        return []
    notices = unmatched_notices(profile, file_targets + targets_of(bundles.parts), declared)
    if not bundles.failed:
        return notices
    caveat = f"bundles that do not render were not searched: {', '.join(bundles.failed)}"
    return [notice.replace(hint=f"{notice.hint} ({caveat})") for notice in notices]


def _accept_rendered_objects(results: list[ObjectResult], bundles: Bundles) -> None:
    """Drops the changes to an object that is exactly what a bundle renders.

    A stream may hold both roles. Each was rendered alone, so its NO_PROXY rightly lacks the other's
    Services.
    """
    changed = [result for result in results if result.after is not result.before]
    if not changed:
        return
    rendered = {}
    for part in bundles.parts:
        for identity, obj, _ in part.objects:
            rendered[identity] = obj
    for result in changed:
        if rendered.get(result.identity) == result.before:
            _drop_changes(result)


def _drop_changes(result: ObjectResult) -> None:
    result.after = result.before
    for static_pod in result.inner.values():
        _drop_changes(static_pod)

"""Finds overrides and patches that match nothing, which is how a typo loses a setting."""

import os
from collections.abc import Collection, Iterable

from podfit.admission.matches import overlap
from podfit.codes import Code
from podfit.diagnostics import Location, Notice, nearest
from podfit.profile.match import Match, MatchTarget
from podfit.profile.model import Override, Patch, Profile
from podfit.sources.base import RuntimeWorkload

# The file, line and column of an override or a patch, which all who extend that file share.
Place = tuple[str, int, int]


def unmatched_notices(
    profile: Profile, targets: list[MatchTarget], declared: list[RuntimeWorkload]
) -> list[Notice]:
    """`targets` are all that the matches were held against, and `declared` is yet to be created."""
    notices = []
    for matcher in profile.matchers:
        if matches_any(matcher, targets, declared):
            continue
        noun = "patch" if isinstance(matcher, Patch) else "override"
        message = f"this {noun} matches no workload"
        hint = _why_unmatched(matcher.match, [*targets, *_declared_targets(declared)])
        notices.append(Notice(Code.UNMATCHED, message, matcher.node.at, hint))
    return notices


def matched_places(profile: Profile, notices: Iterable[Notice]) -> set[Place]:
    """Those of the profile's overrides and patches that `notices` does not call unmatched."""
    unmatched = set(map(_unmatched_place, notices))
    return {_place(matcher.node.at) for matcher in profile.matchers} - unmatched


def unless_matched(notices: Iterable[Notice], matched: Collection[Place]) -> list[Notice]:
    """Drops the warnings about a shared parent's entries that match in some other profile."""
    return [notice for notice in notices if _unmatched_place(notice) not in matched]


def notices_of_fleet(outcomes: Iterable[tuple[Iterable[Notice], Iterable[Place]]]) -> list[Notice]:
    """Takes each profile's notices and matched places, and applies `unless_matched` to them all."""
    notices: list[Notice] = []
    matched: set[Place] = set()
    for own_notices, own_matched in outcomes:
        notices += own_notices
        matched.update(own_matched)
    return unless_matched(notices, matched)


def _unmatched_place(notice: Notice) -> Place | None:
    return _place(notice.at) if notice.at and notice.code == Code.UNMATCHED else None


def _place(at: Location) -> Place:
    return os.path.abspath(at.file), at.line, at.column


def matches_any(
    matcher: Override | Patch, targets: list[MatchTarget], declared: list[RuntimeWorkload]
) -> bool:
    if any(matcher.match.holds(target) for target in targets):
        return True
    if isinstance(matcher, Patch):
        # Only admission reaches a run-time workload, and admission applies no patches.
        return False
    return any(_may_match(matcher.match, workload) for workload in declared)


def _may_match(match: Match, workload: RuntimeWorkload) -> bool:
    """What a bundle does not declare, such as a label or a container, might be anything."""
    # The declared name and namespace may be globs themselves, so they are compared apart.
    if not overlap(match.globs.get("name", ["*"]), workload.name):
        return False
    rest = match.without("name")
    if workload.namespace:
        if not overlap(match.globs.get("namespace", ["*"]), workload.namespace):
            return False
        rest = rest.without("namespace")
    target = workload.target._replace(labels={**match.labels, **workload.labels})
    if not workload.containers:
        return rest.without("container").holds(target)
    return any(rest.holds(target._replace(container=name)) for name in workload.containers)


def _declared_targets(declared: list[RuntimeWorkload]) -> list[MatchTarget]:
    targets = []
    for workload in declared:
        for container in workload.containers or [""]:
            targets.append(workload.target._replace(container=container))
    return targets


def _why_unmatched(match: Match, targets: list[MatchTarget]) -> str:
    """Name the first key that matches nothing by itself, and the value that is most like it."""
    for key, globs in match.globs.items():
        this_key_only = Match({key: globs}, {})
        if any(this_key_only.holds(target) for target in targets):
            continue
        hint = f"no {key} matches '{globs[0]}'"
        values = {getattr(target, key) for target in targets} - {None, ""}
        closest = nearest(globs[0], sorted(values), cutoff=0)
        if closest:
            hint += f"; did you mean '{closest}'?"
        return hint
    return "each key matches something, but nothing matches them all"

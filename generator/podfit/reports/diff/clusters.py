"""Pairs the clusters of two sides, and compares them one at a time in each of several processes."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from typing import NamedTuple

from podfit.cache.inputs import Inputs, recording
from podfit.cache.store import open_store
from podfit.diagnostics import Location, PodfitError, Problem, Problems
from podfit.fleet.profiles import Failures, problems_of
from podfit.parallel import map_in_processes, worthwhile_jobs
from podfit.profile.warnings import refusing_nothing
from podfit.reports.diff.changes import ObjectChange, diff_states, without_secrets
from podfit.reports.diff.commits import Checkout, checked_out
from podfit.reports.diff.sides import Side
from podfit.reports.diff.unchanged import Unchanged
from podfit.reports.secrets import KnownSecrets
from podfit.sources.base import BundleCache
from podfit.yamlio.tree import JsonObject

_CLUSTERS_WORTH_A_PROCESS = 4

# Takes the number of clusters, and gives the function to call after each.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]


class _Compared(NamedTuple):
    """All that is kept of one cluster. Other clusters' secrets are not yet masked in `changes`."""

    changes: list[ObjectChange]
    secrets: list[JsonObject]
    old_failures: Failures
    new_failures: Failures


def _no_progress(_total: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def changes_between(
    old_path: str, new_path: str, progress: Progress = _no_progress
) -> list[ObjectChange]:
    """One profile against a fleet is compared with the profile of its name."""
    cache = BundleCache(keeps_layout=False)
    old, new = Side([old_path], cache), Side([new_path], cache)
    if _is_one_of_fleet(old_path, old, new):
        new.clusters = {name: new.clusters[name] for name in old.clusters}
    elif _is_one_of_fleet(new_path, new, old):
        old.clusters = {name: old.clusters[name] for name in new.clusters}
    return _changes(old, new, None, progress)


def changes_since(
    ref: str, paths: Sequence[str], progress: Progress = _no_progress
) -> list[ObjectChange]:
    """From the paths as the commit `ref` has them, to how they are now."""
    cache = BundleCache(keeps_layout=False)
    # A path that is gone has only an old side.
    new = Side(filter(os.path.exists, paths), cache)
    if open_store():
        try:
            with checked_out(ref, paths, spares_trees=True) as (checkout, old_paths):
                old = Side(old_paths, cache, checkout)
                return _changes(old, new, Unchanged(checkout, new.fleet), progress)
        except (PodfitError, OSError):
            # This checkout lacks some files, so a failure of the old side is left to a whole one.
            if new.problems:
                raise
    with checked_out(ref, paths, spares_trees=False) as (checkout, old_paths):
        return _changes(Side(old_paths, cache, checkout), new, None, progress)


def _is_one_of_fleet(path: str, side: Side, other_side: Side) -> bool:
    # A folder is a fleet itself, and the profiles that it lacks really are created or deleted.
    if os.path.isdir(path):
        return False
    return len(other_side.clusters) > 1 and side.clusters.keys() <= other_side.clusters.keys()


def _changes(
    old: Side, new: Side, unchanged: Unchanged | None, progress: Progress
) -> list[ObjectChange]:
    """In order of profile name. One error holds all the problems of a side, the new one first."""
    if len(old.clusters) == len(new.clusters) == 1:
        # With one profile on each side, the user means those two, whatever they are named.
        old.clusters = dict(zip(new.clusters, old.clusters.values(), strict=True))
    names = sorted(old.clusters.keys() | new.clusters.keys())
    jobs = worthwhile_jobs(len(names), _CLUSTERS_WORTH_A_PROCESS)
    compare = partial(_compare, old, new, unchanged)

    clusters, secrets = [], []
    old_failures: Failures = {}
    new_failures: Failures = {}
    # Closing the generator stops the workers before the commit's files are removed.
    with progress(len(names)) as advance, closing(map_in_processes(compare, names, jobs)) as each:
        for compared in each:
            clusters.append(compared.changes)
            secrets += compared.secrets
            old_failures |= compared.old_failures
            new_failures |= compared.new_failures
            advance()
    old.problems += problems_of(old_failures, len(old.clusters))
    new.problems += problems_of(new_failures, len(new.clusters))
    new.problems.raise_any()
    if old.problems and old.checkout:
        raise old.checkout.failure(old.problems)
    old.problems.raise_any()

    known_secrets = KnownSecrets(secrets)
    changes = []
    for cluster_changes in clusters:
        changes += without_secrets(cluster_changes, known_secrets)
    return changes


def _compare(old: Side, new: Side, unchanged: Unchanged | None, name: str) -> _Compared:
    gc.collect(0)  # The last cluster's objects are held by cycles, and may be many megabytes.
    if unchanged:
        secrets = unchanged.secrets_of(old.clusters.get(name, []), new.clusters.get(name, []))
        if secrets is not None:
            return _Compared([], secrets, {}, {})

    new_state, new_failures = new.read(name)
    with refusing_nothing(), recording() as read:
        old_state, old_failures = old.read(name)
    if old.checkout and (problems := list(_misreadings(old.checkout, read))):
        old_failures.setdefault(old.clusters[name][0].path, Problems()).extend(problems)
    if old_failures or new_failures:
        return _Compared([], [], old_failures, new_failures)
    changes = diff_states(name, old_state, new_state)
    return _Compared(changes, old_state.secrets() + new_state.secrets(), {}, {})


def _misreadings(checkout: Checkout, read: Inputs) -> Iterator[Problem]:
    """Yields a problem for each file that the old side did not get as the commit has it."""
    for _, path in read:
        if not os.path.isabs(path):
            continue
        if checkout.lacks_part_of(path):
            yield Problem("a profile reads a rendered tree")
        elif checkout.is_bypassed_by(path):
            message = "this has changed, but the old side reaches it by an absolute path or link"
            hint = "make that relative, in a commit of its own"
            yield Problem(message, Location(os.path.realpath(path)), hint)

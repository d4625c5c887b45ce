"""Compares one profile's output with its folder, and refuses what would lose work or machines."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from podfit.codes import Code
from podfit.diagnostics import Location, Notice, Problem, Problems, error
from podfit.engine.impact import REPLACE_MACHINES, impact_of, is_cluster_api
from podfit.engine.manifests import all_objects
from podfit.fleet.build import Generated, Selection
from podfit.fleet.data_loss import data_loss_notices
from podfit.fleet.layout import (
    DEFAULT_FORMAT,
    FORMATS,
    OutputFormat,
    is_selected,
    role_of,
    template_fields,
)
from podfit.fleet.profiles import Member
from podfit.fleet.stamp import is_generated, read_stamp, read_tree_file
from podfit.fleet.sync_checks import new_layout_notices, sync_notices
from podfit.fleet.unmatched import Place
from podfit.kube.objects import identify
from podfit.kube.server_fields import real_differences
from podfit.profile.warnings import Origin
from podfit.yamlio.stream import split


class TreeOptions(NamedTuple):
    """What the user asked of `generate --out`."""

    # The tree's root. Each profile has a folder of its name there.
    out: str
    selection: Selection
    output_format: OutputFormat
    # Only say what would change.
    check: bool = False
    # Overwrite or remove files that were edited by hand.
    force: bool = False
    # Accept a change that makes Cluster API replace machines.
    replace_machines: bool = False
    # Accept the loss of objects that hold data.
    remove_data: bool = False
    # Remove the folders of profiles that no longer exist.
    prune: bool = False


class Plan(NamedTuple):
    """The changes that bring a profile's folder up to date. Paths are relative to that folder.

    A file that is already right is in neither list, and only files that podfit wrote are removed.
    No file's text is kept, so a large fleet needs little memory, and a worker sends little back.
    """

    member: Member
    writes: list[str]
    removals: list[str]
    # What the user should be told of this profile in every run.
    lasting_notices: list[Notice]
    # The overrides and patches that match something in it.
    matched: set[Place]
    # What the user should be told of these very changes.
    change_notices: Sequence[Notice] = ()

    @property
    def notices(self) -> list[Notice]:
        return list(dict.fromkeys([*self.lasting_notices, *self.change_notices]))


def plan_profile(generated: Generated, new_files: dict[str, bytes], options: TreeOptions) -> Plan:
    """Reads the profile's folder and changes nothing. Raises an error if the plan is not safe."""
    profile = generated.profile
    if profile.name.startswith("."):
        location = Location(profile.files[0])
        raise error("a profile's name cannot start with '.'", location, "set metadata.name")
    problems = Problems()
    for part in generated.parts:
        problems += profile.warnings.refusals(part.leaks, part.origin)
        if generated.gitops:
            unplaced = [notice for notice in part.notices if notice.code == Code.UNKNOWN_NAMESPACE]
            problems += profile.warnings.refusals(unplaced, part.origin)
    problems.raise_any()

    notices = generated.notices
    if options.output_format is FORMATS[DEFAULT_FORMAT]:
        notices += profile.shown(sync_notices(generated, options.out, new_files))
    folder = os.path.join(options.out, profile.name)
    plan = Plan(Member.of(profile), list(new_files), [], notices, generated.matched)
    if not os.path.lexists(folder):
        return plan

    for path in new_files:
        problems += _obstructions(folder, path)
    problems.raise_any()

    old_files = read_folder(folder)
    files_after = dict(new_files)
    writes = [path for path, content in new_files.items() if content != old_files.get(path)]
    removals = []
    for path, content in old_files.items():
        if path in new_files:
            continue
        if is_selected(path, options.selection) and is_generated(path, content):
            removals.append(path)
        else:
            files_after[path] = content

    lost_files = {path: old_files[path] for path in (*writes, *removals) if path in old_files}
    if not options.check and not options.force:
        problems += _hand_edits(folder, lost_files)
    if not options.check and not options.replace_machines:
        problems += _machine_replacements(folder, lost_files, generated)
    problems += _emptied_bundles(folder, removals, generated)

    change_notices = profile.shown(new_layout_notices(generated, folder, removals))
    losses = data_loss_notices(folder, old_files, files_after)
    for role, role_losses in losses.items():
        origin = Origin(role=role)
        if options.check:
            change_notices += profile.shown(profile.warnings.kept(role_losses, origin))
        elif not options.remove_data:
            problems += profile.warnings.refusals(role_losses, origin)
    problems.raise_any()
    return plan._replace(writes=writes, removals=removals, change_notices=change_notices)


def _emptied_bundles(folder: str, removals: list[str], generated: Generated) -> Iterator[Problem]:
    """A failed download can leave a source empty, and a sync would then prune its workloads."""
    filled = {part.origin for part in generated.parts if part.results}
    for part in generated.parts:
        if part.origin in filled or part.bundle not in generated.profile.bundles:
            continue
        own = Selection([part.bundle], [part.role])
        for path in removals:
            if is_selected(path, own):
                message = f"the bundle {part.bundle} renders nothing, and this file has its objects"
                hint = "restore its source, or take the bundle out of the profile"
                notice = Notice(Code.EMPTY_INPUT, message, Location(f"{folder}/{path}"), hint)
                yield from generated.profile.warnings.refusals([notice], part.origin)
                break


def _obstructions(folder: str, path: str) -> Iterator[Problem]:
    """Yields what keeps a file from being written, from the profile's folder down to the file."""
    names = path.split("/")
    for depth in range(len(names) + 1):
        place = os.path.join(folder, *names[:depth])
        needed = "file" if depth == len(names) else "folder"
        if os.path.islink(place):
            message = "this is a symbolic link, which podfit never writes through"
            yield Problem(message, Location(place))
        elif os.path.exists(place):
            present = "folder" if os.path.isdir(place) else "file"
            if present != needed:
                message = f"this is in the way of a {needed} that podfit writes"
                yield Problem(message, Location(place))


def read_folder(folder: str) -> dict[str, bytes]:
    """Each of its `regular_files`, as podfit would have written it."""
    return {path: read_tree_file(file) for path, file in regular_files(folder).items()}


def regular_files(folder: str) -> dict[str, str]:
    """Each file by its path under the folder, sorted. No link is followed."""
    if os.path.islink(folder):
        return {}
    files = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            file = os.path.join(parent, name)
            if os.path.isfile(file) and not os.path.islink(file):
                files[file.removeprefix(folder + os.sep).replace(os.sep, "/")] = file
    return dict(sorted(files.items()))


def _hand_edits(folder: str, lost_files: dict[str, bytes]) -> Iterator[Problem]:
    """Yields a problem for each file that holds someone's work and would be lost."""
    for path, content in lost_files.items():
        stamp = read_stamp(content)
        if stamp is None:
            message = "this file was not written by podfit, or was edited by hand"
        elif not stamp.is_intact:
            message = "this file was edited by hand"
        else:
            continue
        hint = "move the edit into the profile with `podfit adopt`, or discard it with --force"
        yield Problem(message, Location(os.path.join(folder, path), 1, 1), hint)


def _machine_replacements(
    folder: str, lost_files: dict[str, bytes], generated: Generated
) -> Iterator[Problem]:
    """Yields a problem for each object on disk whose new form would replace machines."""
    if not lost_files:
        return
    fields = generated.bootstrap_fields
    new_objects = {}
    for part in generated.parts:
        for identity, obj, _ in part.objects:
            if is_cluster_api(obj) or any(field.belongs_to(identity) for field in fields):
                new_objects[part.role, identify(obj)] = obj
    if not new_objects:
        return
    fields += template_fields(new_objects.values())

    for path, content in lost_files.items():
        role = role_of(path)
        if role is None:
            continue
        file = os.path.join(folder, path)
        for old in all_objects(split(content.decode(errors="replace"), file)):
            identity = identify(old)
            new = new_objects.get((role, identity))
            changes = real_differences(old, new) if new else []
            if not new or not changes:
                continue
            paths = [field.path for field in fields if field.belongs_to(identity)]
            impact = impact_of(old, new, changes, paths, generated.profile.pod_finder)
            if impact == REPLACE_MACHINES:
                message = f"the change to {identity} would replace machines"
                hint = "see `podfit diff`, then pass --allow replace-machines"
                yield Problem(message, Location(file), hint)

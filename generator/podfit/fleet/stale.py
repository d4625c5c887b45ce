"""Finds the folders of a tree whose profiles no longer exist, and plans their removal."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from podfit import limits
from podfit.codes import Code
from podfit.diagnostics import Location, Notice, PodfitError, Problem, Problems
from podfit.fleet.data_loss import data_loss_notices
from podfit.fleet.plan import TreeOptions, read_folder
from podfit.fleet.profiles import Member, may_be_a_profile, searched_folders
from podfit.fleet.stamp import is_generated, read_stamp
from podfit.profile.load import profile_name
from podfit.profile.node import parse_node, read_node
from podfit.profile.warnings import refusal
from podfit.sources.templates.definition import ROLES
from podfit.yamlio.files import read_text, yaml_files

# A profile needs one of these keys to render anything. A chart's values seldom have one.
_KEYS_THAT_GIVE_OUTPUT = ("extends", "bundles", "admission")


class WholeFleet(NamedTuple):
    """The folders that the user named, and all the profiles in them, whichever shard has them."""

    folders: Sequence[str]
    files: list[str]


def plan_stale_folders(
    fleet: WholeFleet, members: list[Member], options: TreeOptions
) -> tuple[list[str], list[Notice]]:
    """The files to remove, by their paths under the tree, and the notes. Changes nothing.

    Without --prune there are only notes. Raises an error if a removal would lose an edit.
    """
    names = _names_of(fleet, members, options.prune)
    if names is None or not os.path.isdir(options.out):
        return [], []
    unclaimed = _unclaimed_folders(options.out, names)
    elsewhere = _find_profiles(unclaimed, fleet.folders, options.out) if unclaimed else {}
    if options.prune and len(elsewhere) < len(unclaimed):
        _check_project_is_readable(fleet.folders)

    removals = []
    notices = []
    problems = Problems()
    for name in unclaimed:
        folder = os.path.join(options.out, name)
        if name in elsewhere:
            if options.prune:
                message = f"{folder} is kept, as it belongs to {elsewhere[name]}"
                hint = "to have it removed, delete that profile, or start its file's name with _"
                notices.append(Notice(Code.STALE_FOLDER, message, hint=hint))
        elif not options.prune:
            message = f"{folder} belongs to no profile"
            hint = "--prune removes it, and a sync may then uninstall what it holds"
            notices.append(Notice(Code.STALE_FOLDER, message, hint=hint))
        else:
            files = read_folder(folder)
            kept = {path: files[path] for path in files if not is_generated(path, files[path])}
            removed = {path: files[path] for path in files if path not in kept}
            removals += [os.path.join(name, path) for path in removed]
            for losses in data_loss_notices(folder, files, kept).values():
                if options.check:
                    notices += losses
                elif not options.remove_data and not _all_accept_loss(members):
                    problems.append(refusal(losses))
            if not options.force and not options.check:
                problems += _hand_edits(folder, removed)
    problems.raise_any()
    return removals, notices


def _all_accept_loss(members: list[Member]) -> bool:
    """The folder's own profile is gone, so the rest of the fleet decides."""
    return bool(members) and all(Code.REMOVES_DATA in member.ignored for member in members)


def _names_of(fleet: WholeFleet, members: list[Member], prune: bool) -> set[str] | None:
    """Every profile's name, or None if another shard's profile is unreadable and may have any."""
    names_by_file = {member.file: member.name for member in members}
    for file in fleet.files:
        if file in names_by_file:
            continue
        try:
            names_by_file[file] = profile_name(read_node(file), file)
        except PodfitError:
            if prune:
                raise
            return None
    return set(names_by_file.values())


def _unclaimed_folders(out: str, profile_names: set[str]) -> list[str]:
    """The names of the folders that hold a profile's output, but for those of these profiles."""
    names_by_folded = {name.casefold(): name for name in profile_names}
    unclaimed = []
    for name in sorted(os.listdir(out)):
        folder = os.path.join(out, name)
        if name in profile_names or name.startswith(".") or os.path.islink(folder):
            continue
        # Where the file system ignores case, the profile `prod` writes to an older folder `Prod`.
        own_folder = os.path.join(out, names_by_folded.get(name.casefold(), name))
        if own_folder != folder and _is_same_folder(own_folder, folder):
            continue
        if _holds_output(folder):
            unclaimed.append(name)
    return unclaimed


def _is_same_folder(one: str, other: str) -> bool:
    return os.path.exists(one) and os.path.samefile(one, other)


def _holds_output(folder: str) -> bool:
    # The tree may share its root with anything, so only what podfit could have written is read.
    for part in (*ROLES, "extras"):
        for path, content in read_folder(os.path.join(folder, part)).items():
            if is_generated(f"{part}/{path}", content):
                return True
    return False


def _hand_edits(folder: str, files: dict[str, bytes]) -> list[Problem]:
    problems = []
    for path, content in files.items():
        stamp = read_stamp(content)
        if stamp and not stamp.is_intact:
            at = Location(os.path.join(folder, path), 1, 1)
            hint = "move it out of the tree to keep it, or discard it with --force"
            problems.append(Problem("this file was edited by hand, so it is not pruned", at, hint))
    return problems


def _find_profiles(names: Iterable[str], folders: Iterable[str], out: str) -> dict[str, str]:
    """The file of each of these profiles that exists in the project around `folders`.

    With `generate profiles/eu`, this is how `profiles/us/us-1.yaml` keeps its folder in the tree.
    """
    missing = set(names)
    files_by_name = {}
    outputs = tuple(os.path.join(os.path.realpath(out), name, "") for name in missing)
    for root in dict.fromkeys(map(_project_root, folders)):
        for file in yaml_files(root):
            if not missing:
                break
            if file.startswith(outputs) or not may_be_a_profile(file) or not os.path.isfile(file):
                continue
            for name in _names_claimed_by(file, missing):
                files_by_name[name] = os.path.relpath(file)
                missing.remove(name)
    return files_by_name


def _check_project_is_readable(folders: Iterable[str]) -> None:
    """Raise if `_find_profiles` has had to pass by a folder that could hold profiles."""
    for root in dict.fromkeys(map(_project_root, folders)):
        searched_folders(root)


def _project_root(folder: str) -> str:
    """The folder's Git repository, or else the working directory if it is below, or its parent."""
    path = Path(folder).resolve()
    for ancestor in (path, *path.parents):
        if (ancestor / ".git").exists():
            return str(ancestor)
    working = Path.cwd()
    # The working directory of a container is often the root, which is too much to search.
    if working in path.parents and working != working.parent:
        return str(working)
    return str(path if path.parent == path.parent.parent else path.parent)


def _names_claimed_by(file: str, names: set[str]) -> list[str]:
    """Which of the names may be this file's, if it is a profile."""
    stem = Path(file).stem
    try:
        text = read_text(file, limits.PROFILE_BYTES)
        if stem not in names and not any(name in text for name in names):
            return []
        tree = parse_node(text, file)
    except PodfitError:
        # It may be a profile that someone has broken, and then its folder must stay.
        return [stem] if stem in names else []
    name = profile_name(tree, file)
    is_profile = any(tree.get(key) for key in _KEYS_THAT_GIVE_OUTPUT)
    return [name] if is_profile and name in names else []

"""Reads the sides of a diff. Each is made of profiles, plain manifests or a rendered tree."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from podfit.cache import cache_folder
from podfit.cache.inputs import HELM, PATH, recording
from podfit.cache.store import open_store
from podfit.diagnostics import Location, PodfitError, Problems, error
from podfit.engine.manifests import all_objects
from podfit.fleet.build import Generated
from podfit.fleet.layout import role_of
from podfit.fleet.profiles import Fleet, Member, may_be_a_profile, searched_files
from podfit.fleet.stamp import read_bootstrap_comments, read_custom_kind_comments, read_stamp
from podfit.kube.objects import ObjectId, secret_data
from podfit.profile.model import Profile
from podfit.profile.warnings import refusing_nothing
from podfit.programs.kustomize import is_remote
from podfit.reports.diff.commits import (
    Checkout,
    check_out,
    located_in_commit,
    repository_root,
    tree_of,
    unchanged_generated_files,
)
from podfit.sources.base import BootstrapField, BundleCache
from podfit.sources.documents import objects_of, parse_documents
from podfit.yamlio.files import STDIN, display_name, read_text
from podfit.yamlio.stream import Document, split
from podfit.yamlio.tree import JsonObject


class State(NamedTuple):
    """What one cluster should hold, according to one side of a diff."""

    # Each object after its role, which is None where the input does not tell.
    objects: list[tuple[str | None, JsonObject]]
    # The fields that machines are built from, so that a change to one replaces machines.
    bootstrap_fields: list[BootstrapField]
    # The entries of the profile's `customResources`, as far as the input tells.
    custom_resources: list[JsonObject]
    # What the objects came from, if they were generated from a profile just now.
    generated: Generated | None = None
    # For a profile from a commit: the scratch folder that it was read in, and the commit.
    checkout: tuple[str, str] | None = None
    # For a rendered tree: the objects of each file, by its path under the profile's folder.
    tree_files: dict[str, list[JsonObject]] | None = None

    def delivered_by(self, role: str | None, identity: ObjectId) -> list[JsonObject] | None:
        """What Flux makes of the chart that this object installs. Only a profile tells."""
        for part in self.generated.parts if self.generated else ():
            is_own = any(item.identity == identity for item in part.objects)
            if part.delivered and is_own and role in (None, part.role):
                return [item.obj for item in part.delivered]
        return None

    def all_objects(self) -> Iterator[JsonObject]:
        """With those that Flux makes."""
        for _, obj in self.objects:
            yield obj
        for part in self.generated.parts if self.generated else ():
            for item in part.delivered:
                yield item.obj

    def shown_file(self, file: str) -> str:
        """A file from a commit is named as git would name it, such as `HEAD:profiles/a.yaml`."""
        if self.checkout is None:
            return file
        folder, ref = self.checkout
        return file.replace(folder, f"{ref}:")


# The state of each cluster, by the name of its profile.
Side = dict[str, State]
# The name under which a side keeps manifests that belong to no known profile.
_NO_PROFILE = ""


class _Unchanged(NamedTuple):
    """A file that gives the same on both sides. Its Secrets are still masked in other files."""

    name: str
    secrets: list[JsonObject]
    # Set if the file is a profile.
    member: Member | None


def read_sides(old_path: str, new_path: str) -> tuple[Side, Side]:
    """Reads both sides. One profile against a fleet is compared with the profile of its name."""
    cache = BundleCache(keeps_layout=False)
    with refusing_nothing():
        old = _read_side([old_path], cache, {})
    new = _read_side([new_path], cache, {})
    if _is_one_of_fleet(old_path, old, new):
        new = {name: new[name] for name in old}
    elif _is_one_of_fleet(new_path, new, old):
        old = {name: old[name] for name in new}
    return old, new


def read_sides_since(ref: str, paths: Sequence[str]) -> tuple[Side, Side]:
    """The paths as the commit `ref` has them, and as they are now."""
    cache = BundleCache(keeps_layout=False)
    # The quick way lacks some of the commit's files. So any failure is left to the plain way,
    # which also reports it.
    if open_store():
        with suppress(PodfitError, OSError):
            return _read_changes_since(ref, paths, cache)
    # These are read first, so that a mistyped path is reported as that and not as git's failure.
    new = _read_side(paths, cache, {})
    with _checked_out(ref, paths, spares_trees=False) as (checkout, old_paths):
        return _read_old_side(checkout, old_paths, cache, {}), new


def _read_changes_since(ref: str, paths: Sequence[str], cache: BundleCache) -> tuple[Side, Side]:
    """As `read_sides_since`, but a cluster with no change has only its Secrets, on both sides."""
    with _checked_out(ref, paths, spares_trees=True) as (checkout, old_paths):
        unchanged = _unchanged_files(checkout, old_paths, paths, Fleet(cache=cache))
        new = _read_side(paths, cache, unchanged)
        with recording() as read:
            old = _read_old_side(checkout, old_paths, cache, unchanged)
        for kind, name in read:
            if kind == PATH and checkout.lacks_part_of(name):
                raise error("a profile reads a rendered tree")
        return old, new


def _unchanged_files(
    checkout: Checkout, old_paths: list[str], paths: Sequence[str], fleet: Fleet
) -> dict[str, _Unchanged]:
    """Both sides' files of each cluster that has no change at all, by their absolute paths."""
    old_files = _files_of(old_paths)
    # The clusters share most of their inputs.
    is_same = lru_cache(maxsize=None)(partial(_is_same, checkout, fleet))
    unchanged = {}
    changed_names = set()
    for file, in_folder in _files_of(paths).items():
        old_file = checkout.place_of(os.path.abspath(file))
        found = None
        if old_file and old_files.get(old_file) == in_folder:
            found = _as_unchanged(file, in_folder, checkout, fleet, is_same)
        if old_file and found:
            unchanged[os.path.abspath(file)] = unchanged[old_file] = found
            del old_files[old_file]
        else:
            changed_names.add(_cluster_of(file, in_folder, fleet))
    with refusing_nothing():
        changed_names.update(_cluster_of(*item, fleet) for item in old_files.items())
    return {file: found for file, found in unchanged.items() if found.name not in changed_names}


def _as_unchanged(
    file: str,
    in_folder: bool,
    checkout: Checkout,
    fleet: Fleet,
    is_same: Callable[[str, str], bool],
) -> _Unchanged | None:
    path = os.path.abspath(file)
    if os.path.realpath(file) != path or not os.path.isfile(file):
        return None
    text = read_text(file)
    if stamp := read_stamp(text.encode()):
        is_linked = os.path.realpath(str(checkout.place_of(path))) == path
        if not (is_linked and stamp.is_intact and in_folder and role_of(stamp.path)):
            return None
        documents = [each for each in split(text, file) if _may_hold_a_secret(each)]
        secrets = list(filter(secret_data, all_objects(documents)))
        return _Unchanged(_profile_folder_name(file, stamp.path), secrets, None)

    profile = _profile_in(file, text, in_folder, fleet)
    if profile is None or not all(is_same(PATH, name) for name in profile.files):
        return None
    record = fleet.record_of(profile) or fleet.generate_recorded(profile)[1]
    if record is None or record.secrets is None:
        return None
    for kind, name, _ in record.inputs:
        if kind != HELM and not is_same(kind, name):
            return None
    return _Unchanged(profile.name, record.secrets, Member.of(profile))


def _may_hold_a_secret(document: Document) -> bool:
    _, kind = document.peek() or ("", "Secret")
    return kind.endswith(("Secret", "List"))


def _is_same(checkout: Checkout, fleet: Fleet, kind: str, name: str) -> bool:
    """Whether the old side would get from this input what the new side gets."""
    assert fleet.records
    path = os.path.abspath(name)
    if (kind != PATH and is_remote(name)) or PurePath(path).is_relative_to(cache_folder()):
        return True  # Both sides have the same download.
    old_path = checkout.place_of(path)
    # Through other links, two parents could be one file on this side alone.
    if old_path is None or checkout.place_of(os.path.realpath(path)) != os.path.realpath(old_path):
        return False
    digest = fleet.records.digest_now(kind, path)
    return digest is not None and digest == fleet.records.digest_now(kind, old_path)


def _cluster_of(file: str, in_folder: bool, fleet: Fleet) -> str:
    """The name under which a side would keep this file's objects."""
    if not os.path.isfile(file):
        return _NO_PROFILE  # A pipe can be read only once.
    text = read_text(file)
    if stamp := read_stamp(text.encode()):
        return _profile_folder_name(file, stamp.path) if in_folder else _NO_PROFILE
    profile = _profile_in(file, text, in_folder, fleet)
    return profile.name if profile else _NO_PROFILE


def _profile_in(file: str, text: str, in_folder: bool, fleet: Fleet) -> Profile | None:
    is_wanted = not in_folder or may_be_a_profile(file)
    return fleet.load(file) if is_wanted and _is_profile(split(text, file)) else None


def _is_one_of_fleet(path: str, side: Side, other_side: Side) -> bool:
    # A folder is a fleet itself, and the profiles that it lacks really are created or deleted.
    if os.path.isdir(path):
        return False
    return len(other_side) > 1 and side.keys() <= other_side.keys()


def _files_of(paths: Iterable[str]) -> dict[str, bool]:
    """Each file once, and whether the user named a folder above it and not the file itself."""
    files: dict[str, tuple[str, bool]] = {}
    for path in paths:
        for file in searched_files(path):
            files.setdefault(os.path.abspath(file), (file, file != path))
    return dict(files.values())


def _read_side(
    paths: Iterable[str], cache: BundleCache, unchanged: Mapping[str, _Unchanged]
) -> Side:
    """Reads files and folders. A bad file raises an error, after all the others have been read."""
    side: Side = {}
    fleet = Fleet(cache=cache)
    members: list[Member] = []
    problems = Problems()
    for file, in_folder in _files_of(paths).items():
        if found := unchanged.get(os.path.abspath(file)):
            state = side.setdefault(found.name, State([], [], []))
            state.objects.extend((None, secret) for secret in found.secrets)
            members += [found.member] if found.member else []
            continue
        with problems.gathering():
            _add_file(side, members, file, fleet, in_folder)
    # Profiles are paired by name, so of two with one name, one would hide the other.
    fleet.check_members(members, problems)
    return side


def _add_file(side: Side, members: list[Member], file: str, fleet: Fleet, in_folder: bool) -> None:
    text = read_text(file)
    documents = split(text, display_name(file))
    # Every file of a rendered tree has a stamp, which records its path in the profile's folder.
    stamp = read_stamp(text.encode())

    if not stamp and file != STDIN and _is_profile(documents):
        if not in_folder or may_be_a_profile(file):
            generated = fleet.generate(file)
            members.append(Member.of(generated.profile))
            _add_generated(side, generated)
        return

    profile_name, role = _NO_PROFILE, None
    if stamp and in_folder:
        role = role_of(stamp.path)
        if role is None:
            # The file is podfit's but holds no role's objects, as with a Chart.yaml.
            return
        profile_name = _profile_folder_name(file, stamp.path)
    state = side.setdefault(profile_name, State([], [], [], tree_files={}))
    for item in objects_of(parse_documents(documents)):
        state.objects.append((role, item.obj))
        if stamp and role and state.tree_files is not None:
            state.tree_files.setdefault(stamp.path, []).append(item.obj)
    state.bootstrap_fields.extend(read_bootstrap_comments(text))
    state.custom_resources.extend(read_custom_kind_comments(text, display_name(file)))


def _add_generated(side: Side, generated: Generated) -> None:
    entries = generated.profile.custom_resources
    empty = State([], generated.bootstrap_fields, entries, generated)
    state = side.setdefault(generated.name, empty)
    for part in generated.parts:
        for item in part.objects:
            state.objects.append((part.role, item.obj))


def _profile_folder_name(file: str, stamped_path: str) -> str:
    """For `out/prod/agent/porter.yaml`, whose stamp says `agent/porter.yaml`, this is `prod`."""
    full_path = os.path.abspath(file).replace(os.sep, "/")
    if not full_path.endswith(f"/{stamped_path}"):
        # The file has been moved since it was generated.
        return _NO_PROFILE
    return os.path.basename(full_path.removesuffix(f"/{stamped_path}"))


def _is_profile(documents: list[Document]) -> bool:
    """A profile may leave out its apiVersion and kind, which a manifest never does."""
    value = _first_value(documents)
    if type(value) is not dict:
        return False
    if "apiVersion" in value:
        return str(value["apiVersion"]).startswith("podfit.dev/")
    return value.get("kind") in (None, "Profile")


def _first_value(documents: list[Document]) -> Any:
    for document in documents:
        value = document.parse().value
        if value is not None:
            return value
    return None


@contextmanager
def _checked_out(
    ref: str, paths: Sequence[str], spares_trees: bool
) -> Iterator[tuple[Checkout, list[str]]]:
    """The commit, and those of the paths that it has. Errors of the block are told in its terms.

    A rendered tree may be gigabytes. With `spares_trees`, each of its unchanged files is left out,
    or is a link to the user's own if it is among the paths.
    """
    real_paths = [os.path.realpath(path) for path in paths]
    root = repository_root(real_paths[0])
    for path, real_path in zip(paths, real_paths, strict=True):
        if path == STDIN or not PurePath(real_path).is_relative_to(root):
            raise error(f"this is not in the repository {root}", Location(display_name(path)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.path.join(os.path.realpath(scratch), "copy", "")
        tree = tree_of(root, ref)
        spared = set(unchanged_generated_files(root, tree)) if spares_trees else set()
        # A profile may name any file in the repository, so the whole commit is checked out.
        gaps = check_out(root, tree, folder, os.path.join(scratch, "index"), spared)
        checkout = Checkout(root, ref, folder, _link_those_under(real_paths, spared, root, folder))
        for file in chain.from_iterable(map(searched_files, real_paths)) if gaps else ():
            if any(PurePath(file).is_relative_to(gap) for gap in gaps):
                raise PodfitError(*gaps.values())
        old_paths = [str(checkout.place_of(path)) for path in real_paths]
        try:
            yield checkout, list(filter(os.path.exists, old_paths))
        except PodfitError as failure:
            located = located_in_commit(failure, checkout.folder, ref)
            raise PodfitError(*located.problems, *gaps.values()) from None


def _link_those_under(paths: list[str], files: set[str], root: str, folder: str) -> list[str]:
    """Returns the other files."""
    prefixes = tuple(os.path.join(path, "") for path in paths)
    others = []
    for file in files:
        own, copy = os.path.join(root, file), os.path.join(folder, file)
        if os.path.join(own, "").startswith(prefixes):
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            os.symlink(own, copy)
        else:
            others.append(file)
    return others


def _read_old_side(
    checkout: Checkout, paths: list[str], cache: BundleCache, unchanged: Mapping[str, _Unchanged]
) -> Side:
    with refusing_nothing():
        side = _read_side(paths, cache, unchanged)
    origin = (checkout.folder, checkout.ref)
    return {name: state._replace(checkout=origin) for name, state in side.items()}

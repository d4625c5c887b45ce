"""Reads one side of a diff, which is made of profiles, plain manifests or a rendered tree."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from podfit.cache.inputs import PATH, note_path, recording
from podfit.diagnostics import PodfitError, Problems
from podfit.fleet.build import Generated
from podfit.fleet.layout import role_of
from podfit.fleet.profiles import (
    Failures,
    Fleet,
    may_be_a_profile,
    repeated_name_problems,
    searched_files,
)
from podfit.fleet.stamp import (
    LONGEST_STAMP,
    read_bootstrap_comments,
    read_custom_kind_comments,
    read_stamp,
)
from podfit.kube.objects import ObjectId, secret_data
from podfit.profile.load import profile_name
from podfit.profile.node import read_node
from podfit.reports.diff.commits import Checkout
from podfit.sources.base import BootstrapField, BundleCache
from podfit.sources.documents import objects_of, parse_documents
from podfit.yamlio.files import STDIN, display_name, read_text
from podfit.yamlio.stream import Document, split
from podfit.yamlio.tree import JsonObject

# The name under which a side keeps manifests that belong to no known profile.
_NO_PROFILE = ""


class State(NamedTuple):
    """What one cluster should hold, according to one side of a diff."""

    # Each object after its role, which is None where the input does not tell.
    objects: list[tuple[str | None, JsonObject]]
    # The fields that machines are built from, so that a change to one replaces machines.
    bootstrap_fields: list[BootstrapField]
    # The entries of the profile's `customResources`, as far as the input tells.
    custom_resources: list[JsonObject]
    # For a rendered tree: the objects of each file, by its path under the profile's folder.
    tree_files: dict[str, list[JsonObject]]
    # What the objects came from, if they were generated from a profile just now.
    generated: Generated | None = None
    # The digest of each chart or file that the build read, by kind and path from the profile.
    source_digests: Mapping[tuple[str, str], str | None] = {}
    # The commit that the side was read from.
    checkout: Checkout | None = None

    def delivered_by(self, role: str | None, identity: ObjectId) -> list[JsonObject] | None:
        """What Flux makes of the chart that this object installs. Only a profile tells."""
        for part in self.generated.parts if self.generated else ():
            is_own = any(item.identity == identity for item in part.objects)
            if part.delivered and is_own and role in (None, part.role):
                return [item.obj for item in part.delivered]
        return None

    def secrets(self) -> list[JsonObject]:
        """With those that Flux makes."""
        objects = [obj for _, obj in self.objects]
        for part in self.generated.parts if self.generated else ():
            objects += [item.obj for item in part.delivered]
        return list(filter(secret_data, objects))

    def shown_file(self, file: str) -> str:
        """A file from a commit is named as git would name it, such as `HEAD:profiles/a.yaml`."""
        return self.checkout.shown(file) if self.checkout else file


class SideFile(NamedTuple):
    """A profile, a file of a rendered tree, or plain manifests."""

    path: str
    # For a file of a rendered tree: its path under the profile's folder.
    tree_path: str | None = None
    # For plain manifests, since a pipe can be read only once.
    text: str | None = None

    @property
    def is_profile(self) -> bool:
        return self.tree_path is None and self.text is None


class Side:
    """Sorts files by their cluster, so that a fleet need never be in memory at once.

    `problems` are those of the files that could not be sorted, and of repeated names.
    """

    def __init__(
        self, paths: Iterable[str], cache: BundleCache, checkout: Checkout | None = None
    ) -> None:
        self.fleet = Fleet(cache=cache)
        self.checkout = checkout
        self.clusters: dict[str, list[SideFile]] = {}
        self.problems = Problems()
        profiles = []
        for path, in_folder in _files_of(paths).items():
            with self.problems.gathering():
                if found := _cluster_of(path, in_folder):
                    name, file = found
                    self.clusters.setdefault(name, []).append(file)
                    if file.is_profile:
                        profiles.append((name, path))
        # Profiles are paired by name, so of two with one name, one would hide the other.
        self.problems += repeated_name_problems(profiles)

    def read(self, name: str) -> tuple[State, Failures]:
        """A cluster that the side lacks has no objects."""
        state = State([], [], [], {}, checkout=self.checkout)
        failures: Failures = {}
        for file in self.clusters.get(name, ()):
            try:
                if file.text is not None:
                    _add_manifests(state, file, file.text)
                elif file.tree_path:
                    _add_manifests(state, file, read_text(file.path))
                else:
                    state = self._with_profile(state, file.path)
            except PodfitError as failure:
                failures[file.path] = Problems(failure.problems)
        return state, failures

    def _with_profile(self, state: State, path: str) -> State:
        with recording() as read:
            generated = self.fleet.generate(path)
        for part in generated.parts:
            state.objects.extend((part.role, item.obj) for item in part.objects)
        state.bootstrap_fields.extend(generated.bootstrap_fields)
        state.custom_resources.extend(generated.profile.custom_resources)

        own_files = list(map(os.path.abspath, generated.profile.files))
        for file in own_files:
            note_path(file)  # The loader notes a shared parent only for its first profile.
        digests = {}
        for (kind, name), answer in read.items():
            if os.path.isabs(name) and name not in own_files:
                digest = self.fleet.cache.digest_of(name) if kind == PATH else answer
                digests[kind, os.path.relpath(name, os.path.dirname(path) or ".")] = digest
        return state._replace(generated=generated, source_digests=digests)


def _files_of(paths: Iterable[str]) -> dict[str, bool]:
    """Each file once, and whether the user named a folder above it and not the file itself."""
    files: dict[str, tuple[str, bool]] = {}
    for path in paths:
        for file in searched_files(path):
            files.setdefault(os.path.abspath(file), (file, file != path))
    return dict(files.values())


def _cluster_of(path: str, in_folder: bool) -> tuple[str, SideFile] | None:
    """None for a file that has no objects of its own, such as a parent or a Chart.yaml."""
    text = read_text(path)
    # Every file of a rendered tree has a stamp, which records its path in the profile's folder.
    stamp = read_stamp(text[:LONGEST_STAMP].encode())
    if stamp and in_folder:
        if role_of(stamp.path) is None:
            return None
        return _profile_folder_name(path, stamp.path), SideFile(path, tree_path=stamp.path)
    if stamp or path == STDIN or not _is_profile(split(text, path)):
        return _NO_PROFILE, SideFile(path, text=text)
    if in_folder and not may_be_a_profile(path):
        return None
    return profile_name(read_node(path), path), SideFile(path)


def _add_manifests(state: State, file: SideFile, text: str) -> None:
    name = display_name(file.path)
    objects = [item.obj for item in objects_of(parse_documents(split(text, name)))]
    role = role_of(file.tree_path) if file.tree_path else None
    state.objects.extend((role, obj) for obj in objects)
    if file.tree_path:
        state.tree_files.setdefault(file.tree_path, []).extend(objects)
    state.bootstrap_fields.extend(read_bootstrap_comments(text))
    state.custom_resources.extend(read_custom_kind_comments(text, name))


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

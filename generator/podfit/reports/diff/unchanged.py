"""Knows a cluster that is as a commit has it, so that `diff --git` need not build or parse it."""

import os
from functools import cache
from pathlib import PurePath

from podfit.cache import cache_folder
from podfit.cache.inputs import HELM, PATH
from podfit.diagnostics import PodfitError
from podfit.engine.manifests import all_objects
from podfit.fleet.profiles import Fleet
from podfit.fleet.stamp import read_stamp
from podfit.kube.objects import secret_data
from podfit.programs.kustomize import is_remote
from podfit.reports.diff.commits import Checkout
from podfit.reports.diff.sides import SideFile
from podfit.yamlio.files import read_text
from podfit.yamlio.stream import Document, split
from podfit.yamlio.tree import JsonObject


class Unchanged:
    """Compares a cluster's inputs with the commit's. `fleet` is the new side's, with a store."""

    def __init__(self, checkout: Checkout, fleet: Fleet) -> None:
        self._checkout = checkout
        self._fleet = fleet
        # The clusters share most of their inputs.
        self._is_same = cache(self._compare_input)

    def secrets_of(self, old: list[SideFile], new: list[SideFile]) -> list[JsonObject] | None:
        """The cluster's Secrets, which are masked in the others too. None if it may differ."""
        if [file.path for file in old] != [self._old_path(file.path) for file in new]:
            return None
        secrets = []
        for file in new:
            if file.text is not None or os.path.realpath(file.path) != os.path.abspath(file.path):
                return None
            read = self._in_tree_file if file.tree_path else self._in_profile
            try:
                found = read(file.path)
            except PodfitError:
                return None  # Reading the cluster in full reports this.
            if found is None:
                return None
            secrets += found
        return secrets

    def _old_path(self, path: str) -> str | None:
        return self._checkout.place_of(os.path.abspath(path))

    def _in_tree_file(self, path: str) -> list[JsonObject] | None:
        # The checkout links to those files of a tree that git knows to be unchanged.
        if os.path.realpath(str(self._old_path(path))) != os.path.abspath(path):
            return None
        text = read_text(path)
        stamp = read_stamp(text.encode())
        if not (stamp and stamp.is_intact):
            return None
        documents = [each for each in split(text, path) if _may_hold_a_secret(each)]
        return list(filter(secret_data, all_objects(documents)))

    def _in_profile(self, path: str) -> list[JsonObject] | None:
        profile = self._fleet.load(path)
        if not all(self._is_same(PATH, name) for name in profile.files):
            return None
        record = self._fleet.record_of(profile) or self._fleet.generate_recorded(profile)[1]
        if record is None:
            return None
        for kind, name, _ in record.inputs:
            if kind != HELM and not self._is_same(kind, name):
                return None
        return record.secrets

    def _compare_input(self, kind: str, name: str) -> bool:
        """Whether the old side would get from this input what the new side gets."""
        records, checkout = self._fleet.records, self._checkout
        assert records
        path = os.path.abspath(name)
        if (kind != PATH and is_remote(name)) or PurePath(path).is_relative_to(cache_folder()):
            return True  # Both sides have the same download.
        old_path = checkout.place_of(path)
        if old_path is None:
            return False
        # Through other links, two parents could be one file on this side alone.
        if checkout.place_of(os.path.realpath(path)) != os.path.realpath(old_path):
            return False
        digest = records.digest_now(kind, path)
        return digest is not None and digest == records.digest_now(kind, old_path)


def _may_hold_a_secret(document: Document) -> bool:
    _, kind = document.peek() or ("", "Secret")
    return kind.endswith(("Secret", "List"))

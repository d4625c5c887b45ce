"""Finds the objects that leave a tree and take data with them, once Argo CD or Flux prunes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from podfit.codes import Code
from podfit.diagnostics import Notice, PodfitError, Subject
from podfit.engine.manifests import all_objects
from podfit.fleet.layout import role_of
from podfit.fleet.marks import KINDS_WITH_DATA, holds_data, is_marked_to_stay
from podfit.kube.objects import ObjectId, group_of, identify, is_built_in
from podfit.yamlio.stream import split

_HINT = "keep each in a bundle, or move its data first and then run once with --allow remove-data"


class _Object(NamedTuple):
    identity: ObjectId
    holds_data: bool
    is_marked_to_stay: bool


def data_loss_notices(
    folder: str, old_files: dict[str, bytes], new_files: dict[str, bytes]
) -> dict[str, list[Notice]]:
    """A notice for each such object, by role. The files are a profile's whole folder.

    A role is a cluster. So an object that moves to another bundle stays, and one that moves to
    another role is lost.
    """
    changed = {path for path, content in old_files.items() if new_files.get(path) != content}
    notices: dict[str, list[Notice]] = {}
    for role in sorted(set(filter(None, map(role_of, changed)))):
        for lost in _lost_objects(_of_role(role, old_files), _of_role(role, new_files)):
            fate = "a sync that prunes deletes its data"
            if lost.is_marked_to_stay:
                fate = "stays in the cluster with its data, which nothing then manages"
            message = f"{lost.identity}: it leaves {os.path.join(folder, role)}, and {fate}"
            notice = Notice(Code.REMOVES_DATA, message, None, _HINT, Subject(lost.identity))
            notices.setdefault(role, []).append(notice)
    return notices


def _of_role(role: str, files: dict[str, bytes]) -> dict[str, bytes]:
    return {path: content for path, content in files.items() if role_of(path) == role}


def _lost_objects(old_files: dict[str, bytes], new_files: dict[str, bytes]) -> list[_Object]:
    # Most files and documents stay as they are, and need no parsing.
    kept = {path for path, content in old_files.items() if new_files.get(path) == content}
    old = _documents_of(old_files[path] for path in old_files.keys() - kept)
    new = _documents_of(new_files[path] for path in new_files.keys() - kept)
    lost = {item for item in _candidates(old - new) if item.holds_data}
    if lost:
        lost = _not_among(lost, new - old)  # This is where an object that has only changed is.
    if lost:
        lost = _not_among(lost, _documents_of(new_files.values()))
    return sorted(lost, key=lambda item: str(item.identity))


def _documents_of(files: Iterable[bytes]) -> set[bytes]:
    """Each is one document, or several in a file that someone else wrote."""
    documents: set[bytes] = set()
    for content in files:
        documents.update(content.split(b"\n---\n"))
    return documents


def _not_among(objects: set[_Object], documents: Iterable[bytes]) -> set[_Object]:
    present = {item.identity for item in _candidates(documents)}
    return {item for item in objects if item.identity not in present}


def _candidates(documents: Iterable[bytes]) -> list[_Object]:
    """Each object of a kind that may hold data."""
    objects = []
    for content in documents:
        for document in split(content.decode(errors="replace"), ""):
            version, kind = document.peek() or (None, None)
            if kind is None or kind in KINDS_WITH_DATA or not is_built_in(group_of(version)):
                objects += _parse_objects(document.text)
    return objects


# When a chart is upgraded, every cluster has the same large CRDs to read.
@lru_cache(maxsize=256)
def _parse_objects(text: str) -> list[_Object]:
    # A file that someone has broken by hand is the business of another guard.
    with suppress(PodfitError):
        objects = all_objects(split(text, ""))
        return [_Object(identify(obj), holds_data(obj), is_marked_to_stay(obj)) for obj in objects]
    return []

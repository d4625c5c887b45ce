"""Spares the build of a profile whose inputs and whose folder are as an earlier run left them.

Every file of the folder is still read, so a hand edit is found. At any difference the profile is
built and planned as usual.
"""

import hashlib
import os

from podfit.cache.digests import file_digest
from podfit.cache.store import Store
from podfit.diagnostics import Location, Note, Notice
from podfit.fleet.layout import is_selected
from podfit.fleet.plan import Plan, TreeOptions, regular_files
from podfit.fleet.profiles import Member
from podfit.fleet.reuse import Record
from podfit.fleet.stamp import is_generated, read_tree_file
from podfit.fleet.sync_checks import path_in_repository
from podfit.profile.model import Profile


def keep_plan(
    store: Store, record: Record, options: TreeOptions, plan: Plan, files: dict[str, bytes]
) -> None:
    """Keeps what the plan will be once the folder holds these files."""
    entry = {
        "files": {path: hashlib.sha256(content).hexdigest() for path, content in files.items()},
        "notices": [
            [isinstance(notice, Note), notice.code, notice.message, notice.at, notice.hint]
            for notice in plan.lasting_notices
        ],
        "matched": sorted(plan.matched),
    }
    store.put(_key(record, options), entry)


def kept_plan(store: Store, record: Record, options: TreeOptions, profile: Profile) -> Plan | None:
    """A plan with nothing to do, or None if that is not certain."""
    entry = store.get(_key(record, options))
    folder = os.path.join(options.out, profile.name)
    try:
        if not entry or not _holds(folder, entry["files"], options):
            return None
    except OSError:
        return None
    notices = [
        (Note if is_note else Notice)(code, message, at and Location(*at), hint)
        for is_note, code, message, at, hint in entry["notices"]
    ]
    matched = {(file, line, column) for file, line, column in entry["matched"]}
    return Plan(Member.of(profile), [], [], notices, matched)


def _key(record: Record, options: TreeOptions) -> object:
    bundles, roles = options.selection
    output_format = options.output_format.objects_pattern
    place = path_in_repository(options.out)
    return ["plan", record.digest, list(bundles), list(roles), output_format, place]


def _holds(folder: str, digests: dict[str, str], options: TreeOptions) -> bool:
    """Whether the folder has just these files of podfit's, with no link on the way to one."""
    files = regular_files(folder)
    if os.path.islink(folder) or not digests.keys() <= files.keys():
        return False
    for path, file in files.items():
        if path in digests:
            if not _has_digest(file, digests[path]):
                return False
        elif is_selected(path, options.selection) and is_generated(path, read_tree_file(file)):
            return False
    return True


def _has_digest(file: str, digest: str) -> bool:
    """A checkout on Windows may have changed the line ends."""
    return file_digest(file) == digest or hashlib.sha256(read_tree_file(file)).hexdigest() == digest

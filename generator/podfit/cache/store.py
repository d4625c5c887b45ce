"""The entries on disk: JSON values, each in a file that is named for the digest of its key.

An entry is written beside its place and renamed, so runs can share a store with no lock, and a kill
leaves no half of one. It starts with a checksum, so a damaged one counts as absent. A store that
cannot be read or written is one that has nothing.
"""

import hashlib
import json
import os
import re
import tempfile
from contextlib import suppress
from functools import cache
from typing import Any

from podfit import limits
from podfit.cache import NO_CACHE_VARIABLE, cache_folder, is_set
from podfit.cache.digests import podfit_digest, text_digest
from podfit.diagnostics import error

_SIZE_VARIABLE = "PODFIT_CACHE_SIZE"
_DEFAULT_MEBIBYTES = "1024"
_CHECKSUM_BYTES = 32
# An entry, or the start of one that a killed run has left.
_OWN_FILE = re.compile(r"[0-9a-f]{64}(\..*)?")
# A process looks at the store's size again once it has written this share of the limit.
_SHARE_BETWEEN_TRIMS = 1 / 16
# Trimming lists every entry, so a store of many small ones would slow every run that writes.
_MOST_ENTRIES = 50_000


class Store:
    """A key is JSON data. Entries of another podfit are never found, and go as they age."""

    def __init__(self, folder: str, limit: int) -> None:
        self._folder = folder
        self._limit = limit
        self._room = 0.0

    def get(self, key: object) -> Any:
        """None if there is no sound entry."""
        name = _name_of(key)
        path = os.path.join(self._folder, name)
        try:
            with open(path, "rb") as file:
                checksum, content = file.read(_CHECKSUM_BYTES), file.read()
        except OSError:
            return None
        if checksum != _checksum(name, content):
            return None
        with suppress(OSError):
            os.utime(path)  # Those that were last used longest ago are the first to go.
        return json.loads(content)

    def has(self, key: object) -> bool:
        """Quicker than `get`, but the entry may yet turn out to be damaged."""
        return os.path.exists(os.path.join(self._folder, _name_of(key)))

    def put(self, key: object, value: object) -> None:
        name, content = _name_of(key), json.dumps(value, separators=(",", ":")).encode()
        size = _CHECKSUM_BYTES + len(content)
        with suppress(OSError):
            if size > self._room:
                self._make_room(size)
            if size > self._room:
                return
            self._room -= size
            descriptor, partial_file = tempfile.mkstemp(prefix=f"{name}.", dir=self._folder)
            try:
                with open(descriptor, "wb") as file:
                    file.writelines((_checksum(name, content), content))
                os.replace(partial_file, os.path.join(self._folder, name))
            except BaseException:
                os.remove(partial_file)
                raise

    def _make_room(self, size: int) -> None:
        """Removes the oldest entries, until this one and the next few fit the limit."""
        room = max(size, self._limit * _SHARE_BETWEEN_TRIMS)
        if room > self._limit:
            return
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        entries = []
        for name in filter(_OWN_FILE.fullmatch, os.listdir(self._folder)):
            # Another run may be removing the same ones.
            with suppress(FileNotFoundError):
                status = os.stat(os.path.join(self._folder, name))
                entries.append((status.st_mtime_ns, status.st_size, name))
        total = sum(entry_size for _, entry_size, _ in entries)
        for removed, (_, entry_size, name) in enumerate(sorted(entries)):
            if total + room <= self._limit and len(entries) - removed <= _MOST_ENTRIES:
                break
            with suppress(FileNotFoundError):
                os.remove(os.path.join(self._folder, name))
            total -= entry_size
        self._room = room


def open_store() -> Store | None:
    """None under --no-cache, and if the folder is not this user's alone and cannot be made so."""
    if is_set(NO_CACHE_VARIABLE):
        return None
    mebibytes = os.environ.get(_SIZE_VARIABLE) or _DEFAULT_MEBIBYTES
    if not re.fullmatch(r"[0-9]{1,9}", mebibytes):
        raise error(f"{_SIZE_VARIABLE} is not a number of MiB", hint="write one such as 500")
    folder = os.path.join(cache_folder(), "results")
    try:
        status = os.stat(folder)
        # Whoever can write an entry decides what is rendered. Windows has no such owners.
        if hasattr(os, "geteuid") and status.st_uid != os.geteuid():
            return None
        if status.st_mode & 0o077:
            os.chmod(folder, 0o700)  # A CI's cache may be restored with other modes.
    except FileNotFoundError:
        pass
    except OSError:
        return None
    return _store_in(folder, int(mebibytes) * limits.MIB)


# A store remembers how much room it has.
_store_in = cache(Store)


def _name_of(key: object) -> str:
    return text_digest(json.dumps([podfit_digest(), key]))


def _checksum(name: str, content: bytes) -> bytes:
    checksum = hashlib.sha256(name.encode())
    checksum.update(content)
    return checksum.digest()

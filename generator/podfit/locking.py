"""Keeps two runs from changing one folder at once."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Waits until no other run holds the folder, and holds it until the block ends.

    The lock is on the folder itself. So there is no lock file, every path to the folder leads to
    the same lock, and the system releases it even if this process is killed.
    """
    if sys.platform == "win32":  # Windows cannot open a folder, so runs there are not kept apart.
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)  # This releases the lock.

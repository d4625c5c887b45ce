"""Gives a fleet's output as one stream, and none of it until every profile has proved sound."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO

from podfit.diagnostics import Notice, error
from podfit.fleet.build import Selection
from podfit.fleet.profiles import Fleet
from podfit.fleet.unmatched import Place, notices_of_fleet
from podfit.limits import MIB
from podfit.profile.model import Profile

# A longer stream waits in a file. That has no name, so not even a kill leaves its Secrets behind.
_MOST_BYTES_IN_MEMORY = 16 * MIB
_PIECE_LENGTH = MIB


@contextmanager
def new_spool() -> Iterator[IO[str]]:
    with SpooledTemporaryFile(
        _MOST_BYTES_IN_MEMORY, "w+", encoding="utf-8", errors="surrogateescape", newline=""
    ) as spool:
        try:
            yield spool
        finally:
            # Closing repeats a write that failed, and its error would hide the one with the cure.
            with suppress(OSError):
                spool.close()


def fill_spool(
    spool: IO[str], files: list[str], selection: Selection, on_progress: Callable[[], None]
) -> list[Notice]:
    """Writes each profile's objects in turn, and returns the warnings and notes of them all."""
    fleet = Fleet(selection)

    def add(_: int, profile: Profile) -> tuple[list[Notice], set[Place]]:
        gc.collect(0)  # The last profile's output is held by cycles, and may be many megabytes.
        generated = fleet.build(profile)
        _write(spool, generated.text)
        return generated.notices, generated.matched

    # Only this process can write to the spool.
    return notices_of_fleet(fleet.each(files, add, jobs=1, on_progress=on_progress))


def _write(spool: IO[str], text: str) -> None:
    try:
        spool.write(text)
        spool.flush()
    except OSError as failure:
        message = f"cannot write to {gettempdir()}: {failure.strerror}"
        raise error(message, hint="set TMPDIR to another folder, or use --out") from None


def pieces_of(spool: IO[str]) -> Iterator[str]:
    spool.seek(0)
    return iter(partial(spool.read, _PIECE_LENGTH), "")

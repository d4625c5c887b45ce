"""Finds users' YAML files, and reads them as text within the size limit."""

import io
import json
import os
import sys
from collections.abc import Iterator

from podfit import limits
from podfit.cache.inputs import UNKNOWN, note, note_path
from podfit.diagnostics import Location, error

STDIN = "-"
BOM = "\ufeff"
_CHUNK_BYTES = 64 * 1024
_SUFFIXES = (".yaml", ".yml", ".json")


def read_text(path: str, limit: int = limits.INPUT_BYTES) -> str:
    """The text of a file or of stdin, with its line ends and any UTF-8 byte-order mark.

    Both are kept because `post-render` gives back every byte that it does not change.
    """
    return decode(read_bytes(path, limit), display_name(path))


def read_in_parts(path: str) -> Iterator[str]:
    """The text that `read_text` gives, cut before lines that hold only `---`.

    One character beyond Latin-1 doubles the size of a Python string. Decoding a large chart in
    parts keeps that to one document, and spares a copy of the whole.
    """
    data = read_bytes(path, limits.INPUT_BYTES)
    name = display_name(path)
    start = 0
    if _encoding_of(data) == "utf-8":
        while (line_feed := data.find(b"\n---\n", start)) >= 0:
            yield decode(data, name, start, line_feed + 1)
            start = line_feed + 1
    yield decode(data, name, start)


def read_bytes(path: str, limit: int = limits.INPUT_BYTES) -> bytes:
    at = Location(display_name(path))
    if path == STDIN:
        note(UNKNOWN)
    else:
        note_path(path)
    try:
        source = sys.stdin.fileno() if path == STDIN else path
        with open(source, "rb", buffering=0, closefd=path != STDIN) as file:
            # A file comes in one piece. A pipe has no size to go by, and it may never end.
            data = io.BytesIO(file.read(min(os.fstat(file.fileno()).st_size, limit + 1)))
            data.seek(0, os.SEEK_END)
            while data.tell() <= limit and (chunk := file.read(_CHUNK_BYTES)):
                data.write(chunk)
    except (OSError, ValueError) as failure:
        reason = getattr(failure, "strerror", failure)
        raise error(f"cannot read it: {reason}", at) from None
    if data.tell() > limit:
        raise error(f"the input is larger than the limit of {limit // limits.MIB} MiB", at)
    return data.getvalue()


def decode(data: bytes, name: str, start: int = 0, end: int | None = None) -> str:
    """The text of UTF-8 or UTF-16 bytes. Windows PowerShell's `>` writes the latter."""
    try:
        return str(memoryview(data)[start:end], _encoding_of(data))
    except UnicodeDecodeError as failure:
        index = start + failure.start
        line = data.count(b"\n", 0, index) + 1
        column = index - data.rfind(b"\n", 0, index)
        at = Location(name, line, column)
        raise error("this is not UTF-8 or UTF-16 text", at, "save the file as UTF-8") from None


def _encoding_of(data: bytes) -> str:
    # "utf-8-sig" would drop the byte-order mark.
    return json.detect_encoding(data).removesuffix("-sig")


def display_name(path: str) -> str:
    """What messages call the file."""
    return "<stdin>" if path == STDIN else path


def without_bom(text: str) -> str:
    """The text without a leading byte-order mark."""
    return text.removeprefix(BOM)


def as_written(text: str) -> str:
    """A file's text without what Windows may add: a byte-order mark and CRLF line ends."""
    return without_bom(text).replace("\r\n", "\n")


def yaml_files(path: str, must_be_complete: bool = False) -> list[str]:
    """The path itself, or for a folder the YAML and JSON files under it, sorted.

    By default, unreadable folders and links to folders are skipped. With `must_be_complete`, an
    unreadable folder is an error and links are followed.
    """
    if not os.path.isdir(path):
        return [path]
    files = []
    on_error = _raise_unreadable if must_be_complete else None
    # Links wait until the end, so a folder that is also in the tree is read under its own name.
    roots = [path]
    visited = set()
    while roots:
        for folder, subfolders, names in os.walk(roots.pop(0), onerror=on_error):
            real_folder = os.path.realpath(folder)
            if real_folder in visited:
                subfolders.clear()
                continue
            visited.add(real_folder)
            # Changing the list in place keeps os.walk out of hidden folders such as .git.
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            if must_be_complete:
                roots += _links_among(folder, subfolders)
            for name in names:
                if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                    files.append(os.path.join(folder, name))
    return sorted(files)


def _raise_unreadable(failure: OSError) -> None:
    raise error(f"cannot read it: {failure.strerror}", Location(failure.filename))


def _links_among(folder: str, names: list[str]) -> list[str]:
    paths = [os.path.join(folder, name) for name in names]
    return [path for path in paths if os.path.islink(path)]

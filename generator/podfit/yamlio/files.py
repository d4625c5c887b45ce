"""Reads users' files."""

import json
import os
import sys

from podfit import limits
from podfit.diagnostics import Location, error

STDIN = "-"
_SUFFIXES = (".yaml", ".yml", ".json")


def display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def read_text(path: str, limit: int = limits.INPUT_BYTES) -> str:
    """The text of a file or of stdin, with its line ends and any UTF-8 byte-order mark."""
    at = Location(display_name(path))
    try:
        source = sys.stdin.fileno() if path == STDIN else path
        with open(source, "rb", buffering=0, closefd=path != STDIN) as file:
            chunks = bytearray()
            while len(chunks) <= limit and (chunk := file.read(1 << 16)):
                chunks += chunk
    except (OSError, ValueError) as failure:
        raise error(f"cannot read it: {getattr(failure, 'strerror', failure)}", at) from None
    if len(chunks) > limit:
        raise error(f"the input is larger than the limit of {limit // limits.MIB} MiB", at)
    return decode(chunks, at.file)


def decode(data: bytes | bytearray, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data).removesuffix("-sig"))
    except UnicodeDecodeError as failure:
        line = data.count(b"\n", 0, failure.start) + 1
        column = failure.start - data.rfind(b"\n", 0, failure.start)
        at = Location(name, line, column)
        raise error("this is not UTF-8 or UTF-16 text", at, "save the file as UTF-8") from None


def as_written(text: str) -> str:
    """A file's text without what a checkout on Windows adds."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def yaml_files(path: str) -> list[str]:
    """The path itself, or for a folder the YAML and JSON files under it, sorted."""
    if not os.path.isdir(path):
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [
            os.path.join(folder, name)
            for name in names
            if name.lower().endswith(_SUFFIXES) and not name.startswith(".")
        ]
    return sorted(found)

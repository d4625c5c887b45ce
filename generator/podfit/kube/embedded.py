"""Tells images from their lookalikes in strings outside `image:` fields."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from podfit.kube.images import LONGEST_REFERENCE, parse_image
from podfit.kube.pods import CONTAINER_LISTS
from podfit.yamlio.parse import YamlError, parse
from podfit.yamlio.stream import split
from podfit.yamlio.tree import get, walk

# These four are valid in Python and in CEL, and are matched from the start of the text.
REGISTRY_AND_PATH = "(?:[^/]*[.][A-Za-z][^./]*|[^/]*:[0-9]+|localhost)/|[0-9.]+/[^:@]*[a-z]"
NEVER_AN_IMAGE = "|".join(
    (
        "(?:[^/]*[.][^/]*|localhost):[0-9]+$",  # host:port
        ".*:(?:NoSchedule|PreferNoSchedule|NoExecute)$",  # a taint
        "(?:[^/]*[.])?(?:kubernetes|x-k8s)[.]io/",  # a label or annotation key
        "[^/]*[.][^/]*/v[0-9]+(?:(?:alpha|beta)[0-9]+)?:",  # an API group and version
    )
)
# `redis:7` and `redis:6379` look alike, so these count only under a key that ends in "image".
NAME_AND_NUMBER = "[^/:]*:[0-9]+$"
ENDS_IN_IMAGE = "(?i).*images?$"

# A path with a tag or digest, and escapes that could spell one.
_IMAGE_HINTS = (r"/[\w.-]++[:@][\w$]", r"\\[xuU/\r\n]")
_TAG_OR_DIGEST = re.compile(r":(?<=[a-z0-9]:)[A-Za-z0-9_][\w.:/@-]*", re.ASCII)
_REVERSED_NAME = re.compile(r"[\w.:/@-]*", re.ASCII)
_OPENS = " \t\n\"'=,[(;|>"
_CLOSES = " \t\r\n\"',]);|}\\<"
_KEY_BEFORE = r"(?:([\w.-]+)\\?[\"']?(?:[ \t]*[:=][ \t]*)|(-[\w.-]+)[ \t]+)\\?[\"']?$"
_IMAGE_ENTRY = r"\bimage[\"']?[ \t]*:[ \t]*[\"']?([\w./:-]+)(?=[\s\"',}]|$)"


class Found(NamedTuple):
    start: int
    end: int


@lru_cache(maxsize=1024)
def is_image(text: str, key: str) -> bool:
    """Whether a whole string, standing under `key`, is an image reference."""
    image = parse_image(text) if ":" in text else None
    if not image or not image.suffix or re.match(NEVER_AN_IMAGE, text):
        return False
    if re.match(NAME_AND_NUMBER, text):
        return re.match(ENDS_IN_IMAGE, key) is not None
    return "image" in key.lower() or re.match(REGISTRY_AND_PATH, text) is not None


def is_untagged_image(text: str, key: str) -> bool:
    """Whether a string that is never rewritten, for want of a tag, still seems to name an image."""
    return (
        "/" in text
        and re.search("(?i)image|repo", key) is not None
        and re.match(REGISTRY_AND_PATH, text) is not None
        and parse_image(text) is not None
    )


def may_hold_image(source: str) -> bool:
    """False only for YAML source in which no string can count as an image or hold one."""
    return "image" in source.lower() or any(re.search(hint, source) for hint in _IMAGE_HINTS)


def find_images(text: str, key: str) -> list[Found]:
    """The images in a string: all of it, a flag's value, `key=image` lines or a manifest."""
    if ":" not in text:
        return []
    if parse_image(text):
        return [Found(0, len(text))] if is_image(text, key) else []
    found = set(_tagged(text, key))
    if "ontainers" in text and "image" in text:
        found.update(_in_containers(text))
    return sorted(found)


def _tagged(text: str, outer_key: str) -> Iterator[Found]:
    for tag in _TAG_OR_DIGEST.finditer(text):
        before = text[max(0, tag.start() - LONGEST_REFERENCE) : tag.start()]
        name = _REVERSED_NAME.match(before[::-1])
        start, end = tag.start() - (name.end() if name else 0), tag.end()
        if text[start - 1 : start] not in _OPENS or text[end : end + 1] not in _CLOSES:
            continue
        if not parse_image(text[start:end]):
            continue
        line = _line_before(text, start)
        if line.lstrip().startswith("#"):
            continue
        own_key = re.search(_KEY_BEFORE, line[-80:])
        keys = [own_key[1] or own_key[2]] if own_key else []
        # The outer key speaks for lists of images, not for prose or a whole config file.
        if re.fullmatch(r"\s*(?:[^\s,]+,\s*)*(?:- |[\w.-]+=)?", line):
            keys.append(outer_key)
        if any(is_image(text[start:end], key) for key in keys or [""]):
            yield Found(start, end)


def _line_before(text: str, index: int) -> str:
    return text[max(0, index - 400) : index].rpartition("\n")[2]


def _in_containers(text: str) -> Iterator[Found]:
    """In a manifest, a container's image counts even without a tag."""
    entries = [
        entry
        for entry in re.finditer(_IMAGE_ENTRY, text)
        if not is_image(entry[1], "image") and "#" not in _line_before(text, entry.start())
    ]
    if entries:
        images = set(_container_images(text))
        yield from (Found(*entry.span(1)) for entry in entries if entry[1] in images)


def _container_images(text: str) -> Iterator[str]:
    for document in split(text, ""):
        try:
            tree = parse(document.body).value
        except YamlError:
            continue
        for path, value in walk(tree):
            is_container = len(path) > 1 and path[-2] in CONTAINER_LISTS
            if is_container and isinstance(image := get(value, "image"), str):
                yield image

"""The Kubernetes objects in YAML documents."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from podfit.diagnostics import Location, PodfitError, Problem, Problems
from podfit.kube.inventory import KindTest
from podfit.kube.objects import group_kind, group_of, identify, is_list, typed_item, unlisted
from podfit.yamlio.outline import Outline
from podfit.yamlio.parse import YamlError
from podfit.yamlio.stream import Document, read_documents
from podfit.yamlio.tree import FieldPath, JsonObject, get

# A mapping with any of these keys is meant to be an object. Any other is plain data.
_OBJECT_KEYS = frozenset({"apiVersion", "kind", "metadata", "spec"})
# Each value that SOPS has encrypted starts with this.
CIPHERTEXT = "ENC["


class InputObject:
    """One object of an input, before the profile. Never change `obj`: profiles share it.

    `path` leads to it in its document, and is empty unless that is a List. SOPS's checksum covers
    every value of an object that `is_encrypted`, so none may be edited.
    """

    def __init__(
        self,
        obj: JsonObject,
        locate_in_document: Callable[[FieldPath], Location] = lambda _: Location("podfit"),
        path: FieldPath = (),
        is_encrypted: bool = False,
    ) -> None:
        self.obj = obj
        self.path = path
        self.is_encrypted = is_encrypted
        self._locate_in_document = locate_in_document

    def locate(self, field: FieldPath = ()) -> Location:
        return self._locate_in_document(self.path + field)


class Manifest(NamedTuple):
    """A document that has not been parsed.

    `kind` is its API group and kind, or two empty texts if it has no content. It is None where
    only a parse can tell, as for JSON or a List.
    """

    document: Document
    kind: tuple[str, str] | None
    api_version: str = ""


def sops_checksum(value: Any) -> str | None:
    """The checksum in an encrypted document, or None. The documents of one file share theirs."""
    checksum = get(value, "sops", "mac")
    if isinstance(checksum, str) and checksum.startswith(CIPHERTEXT):
        return checksum
    return None


def scan(documents: Iterable[Document]) -> list[Manifest]:
    manifests = []
    for document in documents:
        header = document.peek()
        if header is None or header[1].endswith("List"):
            manifests.append(Manifest(document, None))
        else:
            api_version, kind = header
            manifests.append(Manifest(document, (group_of(api_version), kind), api_version))
    return manifests


def objects_in(document: Document, value: Any) -> Iterator[InputObject]:
    """Each object in a document's parsed value. Plain data is passed by."""
    problems = Problems()
    for path, item in unlisted(value):
        # An item's path ends in ("items", INDEX), so two steps up is its List.
        obj = typed_item(item, get(value, *path[:-2]))
        if obj is None:
            continue
        if type(obj) is not dict:
            hint = "each document must be a mapping with apiVersion and kind; wrap a list in a List"
            problems.append(Problem("this is not a Kubernetes object", document.locate(path), hint))
            continue
        missing = [key for key in ("apiVersion", "kind") if not isinstance(obj.get(key), str)]
        if missing:
            if _OBJECT_KEYS.intersection(obj):
                problems.append(Problem(f"this object needs '{missing[0]}'", document.locate(path)))
        elif is_list(obj):
            problems.append(Problem("items must be a list", document.locate((*path, "items"))))
        else:
            is_encrypted = bool(sops_checksum(value) or sops_checksum(obj))
            yield InputObject(obj, document.locate, path, is_encrypted)
    problems.raise_any()


def all_objects(documents: Iterable[Document]) -> list[JsonObject]:
    """Parses every document. Raises PodfitError with the problems of all of them."""
    problems = Problems()
    objects = []
    for document in documents:
        with problems.gathering():
            objects += [item.obj for item in objects_in(document, document.parse().value)]
    problems.raise_any()
    return objects


def read_objects(path: str) -> list[JsonObject]:
    """The objects in a file, or in the files under a folder."""
    documents = []
    for stream in read_documents([path]):
        documents += stream
    return all_objects(documents)


class LazyObjects:
    """Serves an Inventory from unparsed documents, and parses only those of the wanted kinds."""

    def __init__(self, manifests: list[Manifest]) -> None:
        self._manifests = manifests
        # The kinds that a parse showed in documents whose text did not, by the document's index.
        self._parsed_kinds: dict[int, set[tuple[str, str]]] = {}
        self._outlines: dict[Document, Outline] = {}
        self._indexes_by_kind: dict[str, dict[str, list[int]]] = {}

    def outlines_of(self, is_wanted: KindTest, text: str) -> Iterator[Outline]:
        """The outline of each wanted object whose document holds this text."""
        for index, (document, kind, _) in enumerate(self._manifests):
            if (kind and not is_wanted(*kind)) or text not in document.text:
                continue
            if kind is None or has_alias(document):
                for obj in self._objects_in(index, is_wanted):
                    yield Outline(value=obj)
                continue
            if document not in self._outlines:
                self._outlines[document] = Outline.of_document(document.body)
            yield self._outlines[document]

    def objects_of(self, is_wanted: KindTest) -> Iterator[JsonObject]:
        for index in range(len(self._manifests)):
            yield from self._objects_in(index, is_wanted)

    def objects_named(self, kind: str, name: str) -> list[JsonObject]:
        """The objects that have a core kind and this name."""
        if kind not in self._indexes_by_kind:
            self._indexes_by_kind[kind] = self._indexes_by_name(kind)
        objects = []
        for index in self._indexes_by_kind[kind].get(name, ()):
            objects += self._objects_in(index, lambda *other: other == ("", kind))
        return objects

    def _indexes_by_name(self, kind: str) -> dict[str, list[int]]:
        """The documents that hold objects of a core kind, by the names of those objects."""
        indexes: dict[str, list[int]] = {}
        for index, manifest in enumerate(self._manifests):
            if manifest.kind == ("", kind) and (name := _outlined_name(manifest.document)):
                indexes.setdefault(name, []).append(index)
                continue
            objects = self._objects_in(index, lambda *other: other == ("", kind))
            for name in {identify(obj).name for obj in objects}:
                indexes.setdefault(name, []).append(index)
        return indexes

    def _objects_in(self, index: int, is_wanted: KindTest) -> list[JsonObject]:
        document, kind, _ = self._manifests[index]
        kinds = {kind} if kind else self._parsed_kinds.get(index)
        if kinds is not None and not any(is_wanted(*held_kind) for held_kind in kinds):
            return []
        try:
            objects = all_objects([document])
        except PodfitError:
            # The error is reported later, if the profile can change this document.
            objects = []
        self._parsed_kinds[index] = {group_kind(obj) for obj in objects}
        return [obj for obj in objects if is_wanted(*group_kind(obj))]


def _outlined_name(document: Document) -> str | None:
    """The name of a document's one object, or None if only a parse can tell."""
    if has_alias(document):
        return None
    try:
        name = Outline.of_document(document.body).get("metadata", "name").value
    except YamlError:
        return None
    return name if isinstance(name, str) else None


def has_alias(document: Document) -> bool:
    """False only for a document in block style that has no alias."""
    # One character is found far faster than three, and most documents have few stars or none.
    star = document.text.find("*")
    while star >= 0:
        if document.text[star - 2 : star] in (": ", "- "):
            return True
        star = document.text.find("*", star + 1)
    return False

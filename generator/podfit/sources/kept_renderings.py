"""Keeps what Helm printed for a release between runs, unless that would give a secret away."""

from typing import NamedTuple
from weakref import WeakValueDictionary

from podfit.cache.store import Store
from podfit.diagnostics import Location
from podfit.kube.objects import secret_data
from podfit.masking.values import secrets_in
from podfit.programs.helm import ValuesFile
from podfit.sources.documents import InputDocument, crd_key, objects_of, parse_output_texts
from podfit.yamlio.tree import JsonObject


class HelmOutput(NamedTuple):
    """What Helm gave for a release. Only an unrepeatable chart has more than one rendering.

    `texts` are the documents as Helm printed them, if the output is repeatable and not yet kept.
    """

    renderings: list[list[InputDocument]]
    version: str
    warnings: list[str]
    texts: list[str]


def kept_output(store: Store, key: object, at: Location) -> HelmOutput | None:
    entry = store.get(key)
    if entry is None:
        return None
    documents = []
    for piece in entry["documents"]:
        if type(piece) is list:
            documents += parse_output_texts([(piece[0], piece[1])], at)
        elif crd := _kept_crd(store, tuple(piece["key"]), at):
            documents.append(crd)
        else:
            return None
    return HelmOutput([documents], entry["version"], entry["warnings"], [])


# The clusters of a fleet have the same CRDs, so one is read only if no rendering holds it yet.
_crds_by_key: WeakValueDictionary[tuple[str, ...], InputDocument] = WeakValueDictionary()


def _kept_crd(store: Store, key: tuple[str, ...], at: Location) -> InputDocument | None:
    crd = _crds_by_key.get(key)
    if crd is None and (entry := store.get(key)):
        [crd] = parse_output_texts([entry], at)
        _crds_by_key[key] = crd
    return crd


def keep_output(
    store: Store, key: object, output: HelmOutput, values: list[ValuesFile], tree: list[JsonObject]
) -> None:
    """`tree` has the objects that came of the output."""
    if _has_other_secrets(output, values, tree):
        return
    pieces: list[object] = []
    for text, document in zip(output.texts, output.renderings[0], strict=True):
        # Every cluster has the same CRDs, and parsing them has put them into the store.
        own_key = crd_key(document.document.text) if document.plain_value else None
        if own_key and store.has(own_key):
            pieces.append({"key": own_key})
        else:
            pieces.append([text, document.plain_value])
    store.put(key, {"documents": pieces, "version": output.version, "warnings": output.warnings})
    output.texts.clear()


def _has_other_secrets(
    output: HelmOutput, values: list[ValuesFile], tree: list[JsonObject]
) -> bool:
    """Pull requests can read a CI's cache, so it must tell them nothing that the tree does not.

    The tree lacks some hooks, all that Flux renders, and whatever a patch has removed.
    """
    held: set[str] = set()
    for obj in tree:
        held.update(secret_data(obj).values())
    for item in objects_of(output.renderings[0]):
        if not held.issuperset(secret_data(item.obj).values()):
            return True
    for file in values:
        for secret in secrets_in(file.text):
            if any(secret in text for text in output.texts) and secret not in str(tree):
                return True
    return False

"""Reads PEM files of certificates as users save them, and makes Java's trust store of them."""

import base64
import hashlib
import ssl
from functools import cache, lru_cache
from typing import NamedTuple

import certifi
from asn1crypto import core  # type: ignore[import-untyped]
from asn1crypto.parser import emit  # type: ignore[import-untyped]

from podfit import limits
from podfit.diagnostics import PodfitError, error
from podfit.profile.node import ProfileNode
from podfit.profile.settings import Trust
from podfit.yamlio.files import BOM, as_written, read_text

_BEGIN = "-----BEGIN CERTIFICATE-----"
_END = "-----END CERTIFICATE-----"


class Pem(NamedTuple):
    """Certificates that are fit for publishing: the text of one file, and each one in DER."""

    text: str
    certificates: tuple[bytes, ...]


def read_certificates(setting: ProfileNode, for_java: bool = False) -> Pem:
    """The file that a setting names, or its list of files joined in order."""
    files = [_read_file(item, for_java) for item in setting.items()]
    certificates: list[bytes] = []
    for file in files:
        certificates += file.certificates
    return Pem("".join(file.text for file in files), tuple(certificates))


def bundle_of(trust: Trust) -> Pem:
    """What podfit's own ConfigMaps hold: `file`, and under `append` the public roots, each once.

    The text between certificates is left out, so that it all fits a client-side `kubectl apply`.
    """
    assert trust.file
    for_java = bool(trust.java_store)
    certificates = read_certificates(trust.file, for_java).certificates
    if trust.appends and trust.public_roots:
        certificates += read_certificates(trust.public_roots, for_java).certificates
    elif trust.appends:
        certificates += _public_roots()
    return _as_pem(tuple(dict.fromkeys(certificates)))


@lru_cache(maxsize=16)
def _as_pem(certificates: tuple[bytes, ...]) -> Pem:
    return Pem("".join(map(ssl.DER_cert_to_PEM_cert, certificates)), certificates)


@cache
def _public_roots() -> tuple[bytes, ...]:
    """These need none of the checks that a user's file gets, which take most of the time."""
    blocks = certifi.contents().split(_BEGIN)[1:]
    return tuple(base64.b64decode(block.partition(_END)[0]) for block in blocks)


def digest_of(file: ProfileNode) -> str:
    """A short text that changes when these certificates do."""
    return hashlib.sha256(b"".join(read_certificates(file).certificates)).hexdigest()[:16]


def _read_file(setting: ProfileNode, for_java: bool) -> Pem:
    path = setting.as_file_path()
    try:
        text = read_text(path, limits.PROFILE_BYTES)
    except PodfitError as failure:
        raise error(f"{path}: {failure.problems[0].message}", setting.at) from None
    if "PRIVATE KEY-----" in text:
        raise error(f"{path} holds a private key, which must not be published", setting.at)
    if for_java and "BEGIN TRUSTED CERTIFICATE" in text:
        message = f"{path} holds a TRUSTED CERTIFICATE, a form of OpenSSL's that Java cannot take"
        raise error(message, setting.at, "`openssl x509 -in FILE` prints one in the plain form")
    if _BEGIN not in text:
        raise error(f"{path} holds no PEM certificate", setting.at)
    try:
        return _parse(text)
    except ValueError as failure:
        raise error(f"{path}: {failure}", setting.at, "export that certificate again") from None


# A fleet reads the same public roots for each namespace of each cluster.
@lru_cache(maxsize=16)
def _parse(text: str) -> Pem:
    """Raises ValueError at a damaged certificate, for which OpenSSL would refuse the whole file."""
    # Files that were joined with `cat` may have a byte-order mark each, and no line end between.
    text = as_written(text).replace(BOM, "")

    parts = []
    certificates = []
    parser = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    position = 0
    line = 1
    while (start := text.find(_BEGIN, position)) >= 0:
        between = text[position:start]
        line += between.count("\n")
        body, end, _ = text[start + len(_BEGIN) :].partition(_END)
        try:
            der = base64.b64decode("".join(body.split()), validate=True)
            parser.load_verify_locations(cadata=der)
        except (ValueError, ssl.SSLError):
            der = b""
        if not der or not end:
            raise ValueError(f"the certificate that begins on line {line} is damaged")
        certificates.append(der)
        parts += [_comments(between), ssl.DER_cert_to_PEM_cert(der)]
        position = start + len(_BEGIN) + len(body) + len(_END)
        line += body.count("\n")
    parts.append(_comments(text[position:]))

    if text.count(_END) > len(certificates):
        raise ValueError(f"a certificate is damaged: it has lost its line {_BEGIN}")
    return Pem("".join(parts).strip() + "\n", tuple(certificates))


def _comments(between: str) -> str:
    """The text between two certificates, such as a subject's name, as whole lines."""
    lines = between.strip(" \t").removeprefix("\n")
    if lines and not lines.endswith("\n"):
        return lines + "\n"
    return lines


# A fleet renders the same store for each namespace of each cluster.
@lru_cache(maxsize=16)
def java_store(certificates: tuple[bytes, ...]) -> str:
    """A store that trusts each of these DER certificates, in base64.

    It holds nothing secret, so it has neither encryption nor a MAC. Java then needs no password,
    and with no salt the same certificates always give the same bytes.
    """
    data, certificate_bag = _oid("1.2.840.113549.1.7.1"), _oid("1.2.840.113549.1.12.10.1.3")
    x509, friendly_name = _oid("1.2.840.113549.1.9.22.1"), _oid("1.2.840.113549.1.9.20")
    key_usage, any_usage = _oid("2.16.840.1.113894.746875.1.1"), _oid("2.5.29.37.0")
    bags = []
    for der in dict.fromkeys(certificates):
        # This is the entry's alias, which must be unique where subjects need not be.
        alias = core.BMPString(hashlib.sha256(der).hexdigest()).dump()
        attributes = _set(
            # Java trusts only the certificates that have this attribute.
            _sequence(key_usage, _set(any_usage)),
            _sequence(friendly_name, _set(alias)),
        )
        bags.append(_sequence(certificate_bag, _explicit(_wrapped(x509, der)), attributes))
    safe = _sequence(_wrapped(data, _sequence(*bags)))
    return base64.b64encode(_sequence(core.Integer(3).dump(), _wrapped(data, safe))).decode()


# The library's classes for PKCS #12 take a quarter of a second for the public roots.
def _sequence(*items: bytes) -> bytes:
    return bytes(emit(0, 1, core.Sequence.tag, b"".join(items)))


def _set(*items: bytes) -> bytes:
    return bytes(emit(0, 1, core.Set.tag, b"".join(items)))


def _explicit(item: bytes) -> bytes:
    return bytes(emit(2, 1, 0, item))


def _wrapped(content_type: bytes, content: bytes) -> bytes:
    return _sequence(content_type, _explicit(core.OctetString(content).dump()))


def _oid(dotted: str) -> bytes:
    return bytes(core.ObjectIdentifier(dotted).dump())

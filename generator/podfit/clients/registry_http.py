"""HTTP for one registry. CAs and proxies are chosen as Go does, so as in crane and skopeo."""

import os
import re
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies

import certifi
import urllib3
from urllib3.exceptions import HTTPError, NewConnectionError, ProxyError, SSLError

from podfit import limits
from podfit.diagnostics import Location, PodfitError, error
from podfit.loopback import is_loopback
from podfit.profile.settings import no_proxy_entries
from podfit.version import __version__

PARALLEL_REQUESTS = 8
_TRIES = 4
_LONGEST_WAIT_SECONDS = 60
_RATE_LIMITED = 429
_PASSING_FAILURES = (408, _RATE_LIMITED, 500, 502, 503, 504)
_REDIRECTS = (301, 302, 303, 307, 308)
# The distribution spec asks clients to take manifests of this size.
_LARGEST_REPLY = 4 * limits.MIB
_CA_FILE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_SYSTEM_CERTS_D = ("/etc/containers/certs.d", "/etc/docker/certs.d")


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes
    url: str
    # The URL that it redirects to, if it does.
    redirect: str | None


class NoTlsError(PodfitError):
    """The handshake failed, and not for an untrusted certificate."""


class Transport:
    """Sends the requests for one registry, its token service and the hosts that it redirects to.

    Several threads may use it at once. No message quotes a reply or a URL, since either may hold a
    credential.
    """

    def __init__(self, registry: str, timeout: float) -> None:
        self._registry = registry
        self._timeout = timeout
        self._tls = _tls_context(registry)
        self._direct = urllib3.PoolManager(maxsize=PARALLEL_REQUESTS, ssl_context=self._tls)
        proxies = getproxies()
        self._proxy_url = proxies.get("https") or proxies.get("all", "")
        self._no_proxy = proxies.get("no", "")
        self._proxied: urllib3.ProxyManager | None = None

    def close(self) -> None:
        self._direct.clear()
        if self._proxied:
            self._proxied.clear()

    def send(self, method: str, url: str, headers: dict[str, str], body: str = "") -> Reply:
        """The reply after any retries. It follows no redirect."""
        host = self._registry
        try:
            if urlsplit(url).netloc != self._registry:
                host = f"{urlsplit(url).hostname} (for {self._registry})"
            reply = self._with_retries(partial(self._exchange, method, url, headers, body))
        except (HTTPError, OSError, ValueError) as failure:
            raise self._error_for(failure, host) from None
        if reply.status == _RATE_LIMITED:
            hint = "try again later; a login often raises the limit"
            raise error(f"{host} is limiting the rate of requests", hint=hint)
        if reply.status >= 500:
            message = f"{host} keeps failing, with the status {reply.status}"
            raise error(message, hint="try again later")
        return reply

    def _with_retries(self, exchange: Callable[[], Reply]) -> Reply:
        for attempt in range(_TRIES - 1):
            try:
                reply = _within(self._timeout, exchange)
            except (HTTPError, OSError) as failure:
                # A stalled reply has cost a whole timeout, and TLS would only fail again.
                if attempt > 0 or isinstance(failure, SSLError):
                    raise
                continue
            if reply.status not in _PASSING_FAILURES:
                return reply
            time.sleep(_seconds_to_wait(reply, attempt))
        return _within(self._timeout, exchange)

    def _exchange(self, method: str, url: str, headers: dict[str, str], body: str) -> Reply:
        response = self._pool_for(url).urlopen(
            method,
            url,
            headers={**headers, "User-Agent": f"podfit/{__version__}"},
            body=body or None,
            timeout=self._timeout,
            retries=False,
            redirect=False,
            preload_content=False,
        )
        content = response.read(_LARGEST_REPLY + 1)
        if len(content) > _LARGEST_REPLY:
            response.close()
            raise error(f"{self._registry} sent a reply of more than 4 MiB")
        response.drain_conn()
        location = response.headers.get("Location") if response.status in _REDIRECTS else None
        redirect = urljoin(url, location) if location else None
        return Reply(response.status, response.headers, content, url, redirect)

    def _pool_for(self, url: str) -> urllib3.PoolManager:
        parts = urlsplit(url)
        hostname = parts.hostname or ""
        if is_loopback(hostname):
            return self._direct
        if parts.scheme != "https":
            raise error(f"{self._registry} points to plain HTTP, which is for loopback only")
        if not self._proxy_url or bypasses_proxy(hostname, parts.port or 443, self._no_proxy):
            return self._direct
        self._proxied = self._proxied or _proxy_pool(self._proxy_url, self._tls)
        return self._proxied

    def _error_for(self, failure: Exception, host: str) -> PodfitError:
        cause = _root_cause(failure)
        if reason := getattr(cause, "verify_message", None):
            message = f"the certificate of {host} is not trusted: {reason}"
            return error(message, hint="name the CA's certificate in SSL_CERT_FILE")
        if isinstance(failure, ProxyError):
            return error(f"the proxy did not connect to {host}", hint="check HTTPS_PROXY")
        if "CERTIFICATE" in str(getattr(cause, "reason", "")):
            folder = _certs_d(self._registry)[0]
            hint = f"put one that it takes in {folder}, as client.cert and client.key"
            return error(f"{host} wants a client certificate", hint=hint)
        if isinstance(failure, SSLError):
            return NoTlsError(*error(f"cannot speak TLS with {host}").problems)
        if isinstance(cause, TimeoutError) and not isinstance(failure, NewConnectionError):
            message = f"{host} did not answer in {self._timeout:g} seconds"
            return error(message, hint="try again, or raise --timeout")
        reason = getattr(cause, "strerror", None) or type(cause).__name__
        return error(f"cannot reach {host}: {reason}")


def _within(seconds: float, exchange: Callable[[], Reply]) -> Reply:
    """A socket's timeout starts anew with each byte, so only another thread can limit the whole."""
    future: Future[Reply] = Future()

    def run() -> None:
        try:
            future.set_result(exchange())
        except Exception as failure:
            future.set_exception(failure)

    threading.Thread(target=run, daemon=True).start()
    return future.result(seconds)


def _seconds_to_wait(reply: Reply, attempt: int) -> float:
    """What `Retry-After` asks for, in seconds or as a date. Without either, the wait doubles."""
    text = reply.headers.get("Retry-After", "").strip()
    seconds = 0.25 * 2.0**attempt
    if re.fullmatch(r"[0-9]+([.][0-9]*)?", text):
        seconds = float(text)
    elif date := parsedate_tz(text):
        seconds = mktime_tz(date) - time.time()
    return min(max(seconds, 0), _LONGEST_WAIT_SECONDS)


def _root_cause(failure: BaseException) -> BaseException:
    """urllib3 wraps the system's error in its own."""
    while cause := failure.__cause__ or failure.__context__:
        failure = cause
    return failure


def bypasses_proxy(hostname: str, port: int, no_proxy: str) -> bool:
    """Whether NO_PROXY has the host: by its name, a domain above it, its address or a range."""
    for entry in no_proxy_entries(no_proxy.lower()):
        name = entry.removesuffix(f":{port}")
        domain = name.removeprefix("*").removeprefix(".")
        if entry == "*" or hostname == domain or hostname.endswith(f".{domain}"):
            return True
        with suppress(ValueError):
            if ip_address(hostname) in ip_network(name.strip("[]"), strict=False):
                return True
    return False


def _proxy_pool(url: str, tls: ssl.SSLContext) -> urllib3.ProxyManager:
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme not in ("http", "https"):
        raise error("HTTPS_PROXY must name an HTTP or HTTPS proxy")
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}" if parts.username else None
    return urllib3.ProxyManager(
        f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}",
        proxy_headers=urllib3.make_headers(proxy_basic_auth=login),
        maxsize=PARALLEL_REQUESTS,
        ssl_context=tls,
        proxy_ssl_context=tls,
    )


def _tls_context(registry: str) -> ssl.SSLContext:
    """Trusts one file of CAs, the folders of CAs, and the registry's own under `certs.d`."""
    # Python 3.13's default context refuses a CA with no key usage, which Go takes.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Go also trusts a listed certificate that is not a root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN

    system = ssl.get_default_verify_paths()
    named_files = [os.environ[name] for name in _CA_FILE_VARIABLES if os.environ.get(name)]
    ca_file = named_files[0] if named_files else system.cafile or certifi.where()
    try:
        context.load_verify_locations(ca_file, system.openssl_capath)
    except OSError:
        raise error(f"cannot read the CA certificates in {ca_file}") from None

    # OpenSSL would find only the files that are named by their hash, where Go reads them all.
    files: list[Path] = []
    for name in filter(None, os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)):
        files += _files_in(Path(name))
    for folder in _certs_d(registry):
        files += _files_in(folder, ".crt")
    for file in {os.path.realpath(file) for file in files}:
        with suppress(OSError):
            context.load_verify_locations(file)

    _load_client_certificate(context, registry)
    return context


def _certs_d(registry: str) -> list[Path]:
    """The folders in which Podman, skopeo and Docker look for one registry's certificates."""
    config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    folders = [Path(config_home, "containers", "certs.d"), *map(Path, _SYSTEM_CERTS_D)]
    return [folder / registry for folder in folders]


def _files_in(folder: Path, suffix: str = "") -> list[Path]:
    """A folder that is absent, or closed to this user, has none."""
    with suppress(OSError):
        return sorted(file for file in folder.iterdir() if file.name.endswith(suffix))
    return []


def _load_client_certificate(context: ssl.SSLContext, registry: str) -> None:
    for folder in _certs_d(registry):
        for certificate in _files_in(folder, ".cert"):
            key = certificate.with_suffix(".key")
            try:
                # Without a password of ours, OpenSSL would ask for one on the terminal.
                context.load_cert_chain(certificate, key, password="")
            except PermissionError:
                # The key under /etc is often for root alone, and a login may do without it.
                continue
            except OSError:
                message = f"cannot use this client certificate with the key {key.name}"
                raise error(message, Location(str(certificate))) from None
            return

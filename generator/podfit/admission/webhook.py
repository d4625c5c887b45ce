"""The webhook's HTTPS server, with its routes and metrics. `review` decides the answers."""

import asyncio
import json
import os
import signal
import socket
import ssl
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from http import HTTPMethod
from typing import NamedTuple

import uvicorn
from prometheus_client import CollectorRegistry, Counter, disable_created_metrics, generate_latest
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from podfit import limits
from podfit.admission.review import MalformedReviewError, answer
from podfit.diagnostics import Location, PodfitError, error
from podfit.masking import mask_text
from podfit.profile.model import Profile
from podfit.yamlio.files import read_text
from podfit.yamlio.stream import split

_ANY_METHOD = [method.value for method in HTTPMethod]
_PROMETHEUS_TEXT = "text/plain; version=0.0.4"

_POLL_SECONDS = 1
# The API server keeps its connections to a Pod that has left the Service, and fails a review whose
# connection closes. So podfit answers for this long after SIGTERM, with `Connection: close`.
_DRAIN_SECONDS = 5
_SHUTDOWN_SECONDS = 10
# The API server reuses its connections, and a new one costs a TLS handshake.
_KEEP_ALIVE_SECONDS = 120


class _Metrics:
    """The counters that /metrics shows."""

    def __init__(self) -> None:
        # Otherwise each counter would bring a second series, with the time at which it was made.
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        reviews = Counter(
            "podfit_reviews_total", "Admission reviews.", ["result"], registry=self.registry
        )
        reloads = Counter(
            "podfit_reloads_total",
            "Reloads of the profile or the certificate.",
            ["result"],
            registry=self.registry,
        )
        self.review_seconds = Counter(
            "podfit_review_seconds_total", "Time spent on reviews.", registry=self.registry
        )
        # Naming each result now makes its series show as 0 before it first happens.
        self.patched_reviews = reviews.labels("patched")
        self.unchanged_reviews = reviews.labels("unchanged")
        self.malformed_reviews = reviews.labels("malformed")
        self.good_reloads = reloads.labels("ok")
        self.failed_reloads = reloads.labels("failed")


class Webhook:
    """Answers at /mutate, /healthz, /readyz and /metrics. `app` is the ASGI application.

    `profile` may be replaced at any time. A review reads it once, so it never sees two versions.
    """

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.metrics = _Metrics()
        self.app = Starlette(
            routes=[
                Route("/mutate", self._mutate, methods=["POST"]),
                Route("/healthz", _healthy, methods=_ANY_METHOD),
                Route("/readyz", _healthy, methods=_ANY_METHOD),
                Route("/metrics", self._show_metrics, methods=_ANY_METHOD),
            ],
            exception_handlers={404: _not_found, 405: _wrong_method},
        )
        # A mistyped path such as /mutate/ gets a plain 404 instead of a redirect.
        self.app.router.redirect_slashes = False

    async def _mutate(self, request: Request) -> Response:
        body = bytearray()
        try:
            # The body is measured as it arrives, since a chunked request states no length.
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.REVIEW_BYTES:
                    return self._refuse(
                        413, f"the limit is {limits.REVIEW_BYTES // limits.MIB} MiB"
                    )
        except ClientDisconnect:
            return self._refuse(400, "bad review: the client left before it had sent all of it")

        started = time.perf_counter()
        response = self._review(body)
        self.metrics.review_seconds.inc(time.perf_counter() - started)
        return response

    def _review(self, body: bytearray) -> Response:
        try:
            review = answer(self.profile, json.loads(body))
        except (MalformedReviewError, ValueError, RecursionError) as failure:
            # The last two come from a body that is not JSON, or is nested too deeply.
            return self._refuse(400, f"bad review: {failure}")
        if "patch" in review["response"]:
            self.metrics.patched_reviews.inc()
        else:
            self.metrics.unchanged_reviews.inc()
        # starlette's JSONResponse would fail on a lone surrogate, which json.dumps escapes.
        return Response(json.dumps(review), media_type="application/json")

    def _refuse(self, status: int, reason: str) -> Response:
        self.metrics.malformed_reviews.inc()
        return PlainTextResponse(f"{mask_text(reason)}\n", status)

    async def _show_metrics(self, request: Request) -> Response:
        return Response(generate_latest(self.metrics.registry), media_type=_PROMETHEUS_TEXT)


async def _healthy(request: Request) -> Response:
    # The server listens only once it has a good profile, and never gives that up for a bad one.
    return PlainTextResponse("ok\n")


async def _not_found(request: Request, failure: Exception) -> Response:
    return PlainTextResponse("not found\n", 404)


async def _wrong_method(request: Request, failure: Exception) -> Response:
    return PlainTextResponse("POST an AdmissionReview\n", 405, headers={"Allow": "POST"})


class _FileVersion(NamedTuple):
    """Enough about a file to tell that it has changed.

    The kubelet updates a mounted Secret or ConfigMap by swapping a link, which the inode shows.
    """

    inode: int
    modified_ns: int
    size: int


class WebhookServer:
    """Runs the webhook. Nothing is read or opened until `serve` is called.

    `load` returns the profile or raises PodfitError, and `cert` and `key` are paths of PEM files.
    They are read at the start, and again whenever one of their files changes. A failure at the
    start is raised. A later one is logged, and the last good profile or certificate stays in use
    until they can be read again.
    """

    # The context with the newest good certificate. `serve` sets it.
    _tls: ssl.SSLContext

    def __init__(
        self, load: Callable[[], Profile], cert: str, key: str, log: Callable[[str], None]
    ) -> None:
        self._load_profile = load
        self._cert = cert
        self._key = key
        self._log = log

    def serve(self, host: str, port: int) -> None:
        """Block until SIGTERM or SIGINT, then drain the connections."""
        webhook = Webhook(self._load_profile())
        self._load_certificate()
        listener = _listen(host, port)
        server = uvicorn.Server(self._uvicorn_config(webhook))
        # Once it has stopped, uvicorn raises the signal again for the handler that was there
        # before. The default handler would then end the process with a failure.
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop_signal, server.handle_exit)
        asyncio.run(self._run(server, listener, webhook, host))

    def _load_certificate(self) -> None:
        # A new context is filled each time, so that a half-written pair is never served.
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            # With no password at all, OpenSSL would prompt for that of an encrypted key.
            context.load_cert_chain(self._cert, self._key, password="")
        except OSError as failure:
            message = f"cannot use this certificate with the key {self._key}: {failure.strerror}"
            raise error(message, Location(self._cert)) from None
        self._tls = context

    def _uvicorn_config(self, webhook: Webhook) -> uvicorn.Config:
        config = uvicorn.Config(
            webhook.app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="warning",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_lame_duck=_DRAIN_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        # uvicorn keeps one TLS context for life. It gets the first one, whose callback runs early
        # in each handshake and switches that connection to the newest.
        config.load()
        config.ssl = self._tls
        config.ssl.sni_callback = self._use_newest_certificate
        return config

    def _use_newest_certificate(
        self, connection: ssl.SSLSocket | ssl.SSLObject, server_name: object, context: object
    ) -> None:
        connection.context = self._tls

    async def _run(
        self, server: uvicorn.Server, listener: socket.socket, webhook: Webhook, host: str
    ) -> None:
        known_blanks = _blank_files(webhook.profile.files)

        def reload_profile() -> None:
            files = webhook.profile.files
            versions = _versions(files)
            _refuse_blank_files(files, known_blanks)
            profile = self._load_profile()
            _refuse_blank_files(profile.files, known_blanks)
            if _versions(files) != versions:
                raise error("the profile changed while it was read")
            known_blanks.intersection_update(_blank_files(profile.files))
            webhook.profile = profile

        def profile_files() -> list[str]:
            # The list is asked for each time, because a new profile may extend other files.
            return webhook.profile.files

        def certificate_files() -> list[str]:
            return [self._cert, self._key]

        watches = [
            self._watch("certificate", certificate_files, self._load_certificate, webhook.metrics),
            self._watch("profile", profile_files, reload_profile, webhook.metrics),
        ]
        tasks = [asyncio.create_task(watch) for watch in watches]
        # Let the watches record the files first, so that no change after the next line is missed.
        await asyncio.sleep(0)
        # The listener is asked for the port, since port 0 lets the system choose one.
        host = host or listener.getsockname()[0]
        authority = f"[{host}]" if ":" in host else host
        self._log(f"serving on https://{authority}:{listener.getsockname()[1]}/mutate")
        await server.serve([listener])
        for task in tasks:
            task.cancel()

    async def _watch(
        self,
        what: str,
        files: Callable[[], list[str]],
        reload: Callable[[], None],
        metrics: _Metrics,
    ) -> None:
        """Call `reload` after each change to the files, until cancelled.

        A failure is tried again at each poll, since its cure may be in a file that is not watched
        yet, such as a new parent. It is logged only once.
        """
        last_versions = _versions(files())
        last_failure = None
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            versions = _versions(files())
            has_changed, last_versions = versions != last_versions, versions
            if not has_changed and last_failure is None:
                continue
            try:
                reload()
            except PodfitError as failure:
                if has_changed or str(failure) != last_failure:
                    metrics.failed_reloads.inc()
                    self._log(f"keeping the last good {what}:\n{failure}")
                last_failure = str(failure)
            else:
                last_failure = None
                metrics.good_reloads.inc()
                self._log(f"reloaded the {what}")


def _refuse_blank_files(paths: list[str], known_blanks: set[str]) -> None:
    """A failed `>` or a full disk leaves a blank file, which would load and drop every setting."""
    if emptied := _blank_files(paths) - known_blanks:
        raise error("the file is empty", Location(min(emptied)), "to set nothing, write {}")


def _blank_files(paths: Iterable[str]) -> set[str]:
    """The files with nothing in them but comments. Loading reports those that cannot be read."""
    blanks = set()
    for path in paths:
        with suppress(PodfitError):
            if all(document.parse().value is None for document in split(read_text(path), path)):
                blanks.add(path)
    return blanks


def _listen(host: str, port: int) -> socket.socket:
    """An empty host means every address: IPv4 and IPv6, or IPv4 alone on a host without IPv6."""
    is_dual_stack = host in ("", "::") and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if is_dual_stack or ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=is_dual_stack)
    except OSError as failure:
        raise error(f"cannot listen on {host}:{port}: {failure.strerror}") from None
    # A response's head and body are written apart, and the body must not wait for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _versions(paths: Iterable[str]) -> list[_FileVersion | None]:
    """The version of each file, or None for one that is missing."""
    versions: list[_FileVersion | None] = []
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            versions.append(None)
        else:
            versions.append(_FileVersion(status.st_ino, status.st_mtime_ns, status.st_size))
    return versions

"""What the registry client does when a registry wants a login, or misbehaves."""

import json
import os
import signal
import ssl
import subprocess
import threading
import time
from email.utils import formatdate
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from podfit import PodfitError
from podfit.clients.registry import fetch_configs, fetch_digests
from podfit.clients.registry_http import bypasses_proxy
from podfit.images.reference import parse_image
from support.cluster import make_certificate, wait_for
from support.registries import (
    BASIC,
    PASSWORD,
    USER,
    Reply,
    digest_of,
    login_environment,
    manifest_reply,
    mock_registry,
    pod_of,
    serving,
)
from support.tools import BIN, environment, podfit, run, tool

DIGEST = digest_of("/v2/team/app/manifests/1")
OLD_LOCK = f"version: 1\nimages:\n  quay.io/a/b:1: {DIGEST}\n"


@pytest.fixture(autouse=True)
def log_in(tmp_path, monkeypatch):
    """Keeps the developer's logins and proxy out. Call it to write a Docker config."""

    def write_config(config=None):
        for name, value in login_environment(tmp_path, config).items():
            monkeypatch.setenv(name, str(value))

    for name in list(os.environ):
        if name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    write_config()
    return write_config


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client has waited between tries. None of them really pass."""
    seconds = []
    clock = SimpleNamespace(time=time.time, sleep=seconds.append)
    monkeypatch.setattr("podfit.clients.registry_http.time", clock)
    return seconds


def ask(host, *names, timeout=10):
    images = [parse_image(f"{host}/{name}") for name in names or ["team/app:1"]]
    answers = fetch_digests(images, timeout, lambda: None)
    return [answers[image].digest or answers[image].absence for image in images]


def failure_of(host, *names, **options):
    with pytest.raises(PodfitError) as failure:
        ask(host, *names, **options)
    message = str(failure.value)
    assert PASSWORD not in message and BASIC not in message
    return message


def for_manifests(answer):
    return lambda request: answer(request) if "/manifests/" in request.path else Reply(200)


def wants_password(request):
    if request.headers.get("Authorization") == f"Basic {BASIC}":
        return manifest_reply(request)
    # Some servers quote the request in their errors.
    return Reply(401, {"WWW-Authenticate": 'Basic realm="test"'}, str(request.headers))


def wants_token(request):
    """Each token is good for one repository, and the anonymous user may read only `public`."""
    url = urlsplit(request.path)
    if url.path == "/token":
        query = parse_qs(url.query or request.body)
        repository = query.get("scope", ["::"])[0].split(":")[1]
        has_password = request.headers.get("Authorization") == f"Basic {BASIC}"
        is_known = has_password or query.get("refresh_token") == [PASSWORD]
        if query["service"] == ["a,b"] and (is_known or repository == "public"):
            return Reply(200, body=json.dumps({"access_token": f"for-{repository}"}))
        return Reply(401)
    repository = url.path.removeprefix("/v2/").partition("/manifests/")[0]
    if request.headers.get("Authorization") == f"Bearer for-{repository}":
        return manifest_reply(request)
    realm = f"http://{request.headers['Host']}/token"
    return Reply(401, {"WWW-Authenticate": f'Bearer realm="{realm}",service="a,b"'})


def test_a_token_is_fetched_for_each_repository(log_in):
    with mock_registry(wants_token) as registry:
        assert ask(registry.host, "public:1") == [digest_of("/v2/public/manifests/1")]
        assert "wants a login, and none was found" in failure_of(registry.host)
        for entry in ({"auth": BASIC}, {"identitytoken": PASSWORD}):
            log_in({"auths": {f"https://{registry.host}/v1/": entry}})
            other = digest_of("/v2/other/manifests/2")
            assert ask(registry.host, "team/app:1", "other:2") == [DIGEST, other]
    assert {request.method for request in registry.manifest_requests} == {"HEAD"}


def test_an_expired_token_is_replaced():
    expired = []

    def answer(request):
        if "/manifests/" in request.path and not expired:
            expired.append(request)
            return wants_token(request._replace(headers={"Host": request.headers["Host"]}))
        return wants_token(request)

    with mock_registry(answer) as registry:
        assert ask(registry.host, "public:1") == [digest_of("/v2/public/manifests/1")]
    assert sum(request.path.startswith("/token") for request in registry.requests) == 2


def test_podmans_file_comes_first_and_its_longest_prefix_wins(log_in, write):
    wrong = {"username": USER, "password": "wrong"}
    with mock_registry(wants_password) as registry:
        log_in({"auths": {registry.host: wrong}})
        logins = {registry.host: wrong, f"{registry.host}/team": {"auth": BASIC}}
        file = write("containers/auth.json", "\ufeff" + json.dumps({"auths": logins}))
        assert ask(registry.host) == [DIGEST]
        assert f"refused the login from {file}" in failure_of(registry.host, "teams/app:1")


def test_a_credential_helper_is_asked_once(log_in, write, tmp_path, monkeypatch):
    answer = json.dumps({"Username": USER, "Secret": PASSWORD})
    script = f"#!/bin/sh\ncat >> '{tmp_path}/asked'\necho '{answer}'\n"
    write("docker-credential-test", script).chmod(0o755)
    write("docker-credential-broken", f"#!/bin/sh\necho {PASSWORD}\nexit 1\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with mock_registry(wants_password) as registry:
        log_in({"credsStore": "broken", "credHelpers": {registry.host: "test"}})
        assert ask(registry.host, "team/app:1", "other:1")[0] == DIGEST
        assert (tmp_path / "asked").read_text() == registry.host
        log_in({"credsStore": "broken"})
        assert "docker-credential-broken gave no login" in failure_of(registry.host)
        log_in({"credsStore": "absent"})
        assert "cannot run docker-credential-absent" in failure_of(registry.host)


def test_a_damaged_file_of_logins_is_named_but_not_quoted(write):
    write("docker/config.json", f'{{"auths":\n{{"a": "{PASSWORD}"')
    with mock_registry(wants_password) as registry:
        assert "config.json:2:" in failure_of(registry.host)


def redirecting_to(other):
    def redirect(request):
        if request.headers.get("Authorization") != f"Basic {BASIC}":
            return wants_password(request)
        path = request.path.replace("team/app", "public")
        return Reply(307, {"Location": f"http://{other.host}{path}"})

    return redirect


@pytest.mark.parametrize("other_host", [manifest_reply, wants_token])
def test_the_host_of_a_redirect_is_answered_but_not_with_the_registrys_login(log_in, other_host):
    with mock_registry(other_host) as other, mock_registry(redirecting_to(other)) as registry:
        log_in({"auths": {registry.host: {"auth": BASIC}}})
        assert ask(registry.host) == [digest_of("/v2/public/manifests/1")]
    assert BASIC not in str(other.requests) and PASSWORD not in str(other.requests)


def test_the_host_of_a_redirect_gets_its_own_login(log_in):
    with mock_registry(wants_password) as other, mock_registry(redirecting_to(other)) as registry:
        log_in({"auths": {registry.host: {"auth": BASIC}, other.host: {"auth": BASIC}}})
        assert ask(registry.host) == [digest_of("/v2/public/manifests/1")]


@pytest.mark.parametrize("entry", [{"auth": BASIC}, {"identitytoken": PASSWORD}])
def test_a_token_service_that_redirects_passes_no_login_on(log_in, entry):
    with mock_registry(wants_token) as other:

        def answer(request):
            if request.path.startswith("/token"):
                query = urlsplit(request.path).query or "service=a,b&scope=repository:public:pull"
                return Reply(307, {"Location": f"http://{other.host}/token?{query}"})
            return wants_token(request)

        with mock_registry(answer) as registry:
            log_in({"auths": {registry.host: entry}})
            assert ask(registry.host, "public:1") == [digest_of("/v2/public/manifests/1")]
    assert BASIC not in str(other.requests) and PASSWORD not in str(other.requests)


@pytest.mark.parametrize(
    ("location", "message"), [("/v2/a/manifests/1", "without end"), ("http://[", "cannot reach")]
)
def test_a_redirect_that_leads_nowhere_is_an_error(location, message):
    with mock_registry(for_manifests(lambda _: Reply(307, {"Location": location}))) as registry:
        assert message in failure_of(registry.host)


def test_a_configuration_is_read_from_the_store_that_the_registry_redirects_to(log_in):
    images = serving(app={"User": "nginx", "Env": ["A=b=c"]})
    with mock_registry(lambda request: images(request._replace(path="/v2/app/blobs/"))) as store:

        def answer(request):
            if "Authorization" not in request.headers:
                return wants_password(request)
            if "/blobs/" in request.path:
                return Reply(307, {"Location": f"http://{store.host}/bucket/1?signature=a%2Fb"})
            return images(request)

        with mock_registry(answer) as registry:
            log_in({"auths": {registry.host: {"auth": BASIC}}})
            [configs] = fetch_configs([parse_image(f"{registry.host}/app:1")], 10, int).values()
    assert configs == [("nginx", {"A": "b=c"})]
    [request] = store.requests
    assert request.path == "/bucket/1?signature=a%2Fb" and "Authorization" not in request.headers


def like_quay(request):
    """It gives a token for any repository, and then answers 401 for one that it lacks."""
    if "gone" in request.path and "/manifests/" in request.path:
        request = request._replace(headers={"Host": request.headers["Host"]})
    return wants_token(request)


def like_harbor(request):
    if "gone/manifests/" in request.path:
        return Reply(401, {"WWW-Authenticate": 'Basic realm="harbor"'})
    return wants_token(request)


def refusing_a_token(status):
    def answer(request):
        if request.path == "/v2/" and "Authorization" in request.headers:
            return Reply(200)
        return Reply(status) if "gone" in request.path + request.body else wants_token(request)

    return answer


def forbidding(request):
    return Reply(403) if "gone" in request.path else wants_password(request)


@pytest.mark.parametrize(
    "answer", [like_quay, like_harbor, forbidding, *map(refusing_a_token, (401, 403, 404))]
)
def test_a_hidden_repository_does_not_lose_the_other_answers(log_in, tmp_path, answer):
    with mock_registry(answer) as registry:
        log_in({"auths": {registry.host: {"auth": BASIC}}})
        hidden = f"absent, or the login from {tmp_path}/docker/config.json may not read it"
        assert ask(registry.host, "gone:1", "team/app:1", "gone:2") == [hidden, DIGEST, hidden]


@pytest.mark.parametrize("answer", [wants_password, wants_token, forbidding])
def test_a_wrong_password_is_one_error_and_no_absence(log_in, answer):
    with mock_registry(answer) as registry:
        log_in({"auths": {registry.host: {"username": USER, "password": "wrong"}}})
        assert failure_of(registry.host, "gone:1", "b:1").count("refused the login") == 1


def test_a_registry_token_is_sent_as_it_is(log_in):
    with mock_registry(wants_token) as registry:
        log_in({"auths": {registry.host: {"registrytoken": "for-team/app"}}})
        assert ask(registry.host) == [DIGEST]
    assert not any(request.path.startswith("/token") for request in registry.requests)


def test_a_login_may_lack_its_padding(log_in):
    with mock_registry(wants_password) as registry:
        assert BASIC.endswith("=")
        log_in({"auths": {registry.host: {"auth": BASIC.rstrip("=")}}})
        assert ask(registry.host) == [DIGEST]


def test_a_token_service_may_know_only_post(log_in):
    def answer(request):
        if not request.path.startswith("/token"):
            return wants_token(request)
        if parse_qs(request.body).get("password") != [PASSWORD]:
            return Reply(405)
        return Reply(200, body='{"access_token": "for-team/app"}')

    with mock_registry(answer) as registry:
        log_in({"auths": {registry.host: {"auth": BASIC}}})
        assert ask(registry.host) == [DIGEST]


def test_a_bearer_challenge_is_found_among_others():
    def answer(request):
        reply = wants_token(request)
        if challenge := dict(reply.headers).get("WWW-Authenticate"):
            challenge = challenge.replace("Bearer realm", "bearer Realm")
            return Reply(401, {"WWW-Authenticate": f'Negotiate, {challenge}, Basic realm="b"'})
        return reply

    with mock_registry(answer) as registry:
        assert ask(registry.host, "public:1") == [digest_of("/v2/public/manifests/1")]


@pytest.fixture
def private_ca(tmp_path):
    """A CA with no key usage, as plain `openssl req -x509` makes it, and a server that it signed."""
    ca, ca_key = make_certificate(tmp_path, "ca")
    request, key = make_certificate(tmp_path, "server")
    signed = tmp_path / "signed.crt"
    run(tool("openssl"), "x509", "-in", request, "-CA", ca, "-CAkey", ca_key, "-clrext",
        "-extfile", "/dev/stdin", "-out", signed, stdin="subjectAltName=IP:127.0.0.1")  # fmt: skip
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(signed, key)
    return ca, tls


@pytest.mark.parametrize("place", ["SSL_CERT_FILE", "SSL_CERT_DIR", "certs.d"])
def test_a_private_ca_is_found_where_crane_or_skopeo_finds_it(
    private_ca, write, tmp_path, monkeypatch, place
):
    ca, tls = private_ca
    with mock_registry(tls=tls) as registry:
        assert "is not trusted" in failure_of(registry.host)
        if place == "SSL_CERT_FILE":
            monkeypatch.setenv(place, str(ca))
        elif place == "SSL_CERT_DIR":
            write("trust/notes.txt", "no certificate")
            folder = write("trust/any-name.pem", ca.read_text()).parent
            monkeypatch.setenv(place, f"{tmp_path}/absent:{folder}")
            monkeypatch.setenv("SSL_CERT_FILE", str(make_certificate(tmp_path, "other")[0]))
        else:
            write(f"containers/certs.d/{registry.host}/ca.crt", ca.read_text())
        assert ask(registry.host) == [DIGEST]


def test_a_client_certificate_is_a_login(private_ca, write, tmp_path, monkeypatch):
    ca, tls = private_ca
    certificate, key = make_certificate(tmp_path, "client")
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_verify_locations(certificate)
    monkeypatch.setenv("SSL_CERT_FILE", str(ca))
    with mock_registry(tls=tls) as registry:
        folder = f"containers/certs.d/{registry.host}"
        assert f"put one that it takes in {tmp_path / folder}" in failure_of(registry.host)
        write(f"{folder}/client.cert", certificate.read_text())
        assert "with the key client.key" in failure_of(registry.host)
        write(f"{folder}/client.key", key.read_text())
        assert ask(registry.host) == [DIGEST]


@pytest.mark.parametrize(
    ("host", "no_proxy", "is_direct"),
    [
        ("r.corp.example", "*.corp.example", True),
        ("r.corp.example", "a, .CORP.example", True),
        ("r.corp.example", "corp.example:443", True),
        ("r.corp.example", "corp.example:5000", False),
        ("r.corp.example", "orp.example,10.0.0.0/8", False),
        ("r.corp.example", "a,*", True),
        ("192.0.2.7", "192.0.2.0/24", True),
        ("192.0.2.7", "192.0.3.0/24", False),
    ],
)
def test_no_proxy_takes_the_forms_that_go_does(host, no_proxy, is_direct):
    assert bypasses_proxy(host, 443, no_proxy) == is_direct


def test_only_loopback_goes_without_tls_and_past_the_proxy(monkeypatch):
    redirect = Reply(307, {"Location": "http://registry.test/v2/"})
    with mock_registry(lambda _: Reply(403)) as proxy, mock_registry(lambda _: redirect) as local:
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://{USER}:{PASSWORD}@{proxy.host}")
        assert "points to plain HTTP" in failure_of(local.host)
        assert proxy.requests == []
        assert "the proxy did not connect to registry.test" in failure_of("registry.test")
    assert {request[:2] for request in proxy.requests} == {("CONNECT", "registry.test:443")}
    assert proxy.requests[0].headers["proxy-authorization"] == f"Basic {BASIC}"


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("1.5", 1.5), ("9" * 400, 60), ("-1", 0.25), ("soon", 0.25), (formatdate(0), 0)],
    ids=range(6),
)
def test_retry_after_is_honoured(waits, header, seconds):
    failures = [Reply(429, {"Retry-After": header})]
    answer = for_manifests(lambda request: failures.pop() if failures else manifest_reply(request))
    with mock_registry(answer) as registry:
        assert ask(registry.host) == [DIGEST]
    assert waits == [seconds]


def test_a_dripping_reply_does_not_outlast_the_timeout():
    reply = f"HTTP/1.0 200 OK\r\nDocker-Content-Digest: {DIGEST}\r\n\r\n".encode()
    with mock_registry(for_manifests(lambda _: reply)) as registry:
        assert "did not answer in 0.3 seconds" in failure_of(registry.host, timeout=0.3)


def test_a_passing_500_is_retried():
    failures = [Reply(500)]
    answer = for_manifests(lambda request: failures.pop() if failures else manifest_reply(request))
    with mock_registry(answer) as registry:
        assert ask(registry.host) == [DIGEST]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(429), "is limiting the rate of requests"),
        (Reply(500), "keeps failing, with the status 500"),
        (None, "did not answer in 0.5 seconds"),
    ],
)
def test_a_failing_registry_is_reported_once_and_then_left_alone(reply, message):
    with mock_registry(for_manifests(lambda _: reply)) as registry:
        names = [f"app:{number}" for number in range(100)]
        assert failure_of(registry.host, *names, timeout=0.5).count(message) == 1
    # Eight threads each try four times at most.
    assert len(registry.manifest_requests) <= 32


def test_without_the_digest_header_the_manifest_is_hashed():
    manifest = '{"schemaVersion": 2}'
    with mock_registry(lambda _: Reply(200, body=manifest)) as registry:
        assert ask(registry.host) == [digest_of(manifest)]
    with mock_registry(lambda _: Reply(200, body="<html>Sign in</html>")) as registry:
        assert "gave no manifest" in failure_of(registry.host)


def test_several_images_are_asked_for_at_once():
    all_four = threading.Barrier(4, timeout=10)

    def answer(request):
        all_four.wait()
        return manifest_reply(request)

    with mock_registry(for_manifests(answer)) as registry:
        assert all(ask(registry.host, "a:1", "a:2", "a:3", "a:4"))


def test_a_missing_image_leaves_the_lock_as_it_was(write):
    lock, profile = write("podfit.lock", OLD_LOCK), write("p.yaml", "registry: {lock: podfit.lock}")

    def answer(request):
        return Reply(404) if "gone" in request.path else manifest_reply(request)

    with mock_registry(answer) as registry:
        pod = write("pod.yaml", pod_of(f"{registry.host}/app:1", f"{registry.host}/gone:1"))
        done = podfit("lock", "-p", profile, pod, code=2)
    assert f"has no image {registry.host}/gone:1" in done.stderr
    assert lock.read_text() == OLD_LOCK


def test_ctrl_c_does_not_wait_for_a_stalled_reply(write):
    lock, profile = write("podfit.lock", OLD_LOCK), write("p.yaml", "registry: {lock: podfit.lock}")
    with mock_registry(for_manifests(lambda _: None)) as registry:
        pod = write("pod.yaml", pod_of(f"{registry.host}/app:1"))
        command = [BIN / "podfit", "lock", "--timeout", "600", "-p", profile, pod]
        with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE) as process:
            try:
                wait_for(lambda: registry.manifest_requests, "a request")
                process.send_signal(signal.SIGINT)
                _, messages = process.communicate(timeout=30)
            finally:
                process.kill()
    assert (process.returncode, messages) == (130, b"")
    assert lock.read_text() == OLD_LOCK

import base64
import http.client
import json
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

import jsonpatch
import pytest

from podfit.limits import REVIEW_BYTES
from podfit.yamlio.tree import put, walk
from support.admission import webhook_server
from support.cluster import make_certificate, wait_for
from support.manifests import LOCKED_DOWN, workload


def review(pod, uid="1"):
    request = {
        "uid": uid,
        "kind": {"kind": "Pod"},
        "operation": "CREATE",
        "namespace": "ns",
        "object": pod,
    }
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}


def send(connection, path, body=None):
    payload = body if body is None or isinstance(body, bytes) else json.dumps(body)
    connection.request("GET" if body is None else "POST", path, payload)
    response = connection.getresponse()
    return response.status, response.read().decode()


@pytest.fixture
def server(write, tmp_path):
    with webhook_server(tmp_path, write("profile.yaml", LOCKED_DOWN)) as (process, port):

        @contextmanager
        def connected(ca=tmp_path / "tls.crt"):
            """Calls over one connection, as the API server does."""
            context = ssl.create_default_context(cafile=ca)
            connection = http.client.HTTPSConnection("127.0.0.1", port, context=context)
            with closing(connection):
                yield partial(send, connection)

        def call(path, body=None, **options):
            with connected(**options) as client:
                return client(path, body)

        call.process, call.port, call.connected = process, port, connected
        yield call


def admitted(server, pod, uid="1"):
    response = json.loads(server("/mutate", review(pod, uid))[1])["response"]
    assert (response["uid"], response["allowed"]) == (uid, True)
    return jsonpatch.apply_patch(pod, json.loads(base64.b64decode(response.get("patch", "W10="))))


def metrics(server):
    samples = {}
    for line in server("/metrics")[1].splitlines():
        if not line.startswith("#"):
            series, value = line.split()
            samples[series] = float(value)
    return samples


def test_routes(server):
    admitted(server, workload(kind="Pod"))
    assert server("/healthz") == server("/readyz") == server("/readyz", b"") == (200, "ok\n")
    assert server("/mutate") == (405, "POST an AdmissionReview\n")
    assert server("/other") == server("/mutate/", b"{}") == (404, "not found\n")
    assert server("/mutate", b" " * REVIEW_BYTES)[0] == 400
    assert server("/mutate", b" " * (REVIEW_BYTES + 1))[0] == 413

    counters = metrics(server)
    assert counters.pop("podfit_review_seconds_total") > 0
    assert counters == {
        'podfit_reviews_total{result="patched"}': 1,
        'podfit_reviews_total{result="unchanged"}': 0,
        'podfit_reviews_total{result="malformed"}': 2,
        'podfit_reloads_total{result="ok"}': 0,
        'podfit_reloads_total{result="failed"}': 0,
    }

    plain = http.client.HTTPConnection("127.0.0.1", server.port)
    with pytest.raises((http.client.HTTPException, ConnectionError)):
        plain.request("GET", "/healthz")
        plain.getresponse()


@pytest.mark.slow
def test_reviews_that_come_after_sigterm_are_answered_and_end_their_connection(server, tmp_path):
    context = ssl.create_default_context(cafile=tmp_path / "tls.crt")
    sent = review(workload(kind="Pod"))
    with closing(http.client.HTTPSConnection("127.0.0.1", server.port, context=context)) as kept:
        assert send(kept, "/mutate", sent)[0] == 200
        assert kept.sock is not None
        server.process.terminate()
        time.sleep(1)
        # The first review takes the open connection, and the second makes a new one.
        for _ in range(2):
            assert send(kept, "/mutate", sent)[0] == 200
            assert kept.sock is None, "the answer did not say `Connection: close`"
    assert server.process.wait(20) == 0


def test_malformed_reviews_get_a_400_or_a_valid_answer(server):
    for body in (
        b"",
        b"{",
        b"[]",
        b"\xff",
        b"[" * 100_000,
        {"request": {}},
        review(None),
        review({"spec": 1}),
    ):
        assert server("/mutate", body)[0] == 400
    container = "{env: [{name: NO_PROXY, value: a}], volumeMounts: [{name: v}], ports: [{}], resources: {limits: {cpu: 1}}, securityContext: {capabilities: {drop: [A]}}}"
    good = review(
        workload(
            container,
            "{volumes: [{name: v}], tolerations: [{key: a}], imagePullSecrets: [{name: a}]}",
            "Pod",
        )
    )
    with server.connected() as client:
        for path, _ in list(walk(good))[1:]:
            for wrong in (None, 1, "a", [[]], {"a": {}}):
                assert client("/mutate", put(good, path, wrong))[0] in (200, 400), (path, wrong)


def test_fifty_clients_each_get_their_own_answer(server):
    def ask_six_times(first):
        with server.connected() as client:
            for number in range(first, first + 6):
                sent = workload({"image": f"app:{number}"}, kind="Pod")
                [container] = admitted(client, sent, f"uid-{number}")["spec"]["containers"]
                assert container["image"] == f"registry.corp.example/hub/library/app:{number}"

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(ask_six_times, range(0, 300, 6)))


@pytest.mark.slow
def test_the_profile_and_the_certificate_are_reloaded(server, write, tmp_path):
    pod = workload(kind="Pod")
    write("profile.yaml", "env: {NEW: value}")
    wait_for(lambda: "NEW" in str(admitted(server, pod)))
    write("profile.yaml", "env: [broken")
    wait_for(lambda: metrics(server)['podfit_reloads_total{result="failed"}'] == 1)
    assert "NEW" in str(admitted(server, pod))

    old = write("old.crt", (tmp_path / "tls.crt").read_bytes())
    make_certificate(tmp_path)
    wait_for(lambda: "reloaded the certificate" in (tmp_path / "webhook.log").read_text())
    assert server("/healthz")[0] == 200
    with pytest.raises(ssl.SSLError):
        server("/healthz", ca=old)


@pytest.mark.slow
def test_an_emptied_file_is_not_taken_and_a_late_parent_is(server, write, tmp_path):
    pod = workload(kind="Pod")

    def refused(name, text, words):
        before = admitted(server, pod)
        write(name, text)
        wait_for(lambda: words in (tmp_path / "webhook.log").read_text(), words, seconds=20)
        assert admitted(server, pod) == before != pod

    refused("profile.yaml", "", "profile.yaml: the file is empty")
    refused("profile.yaml", "extends: parent.yaml", "parent.yaml: there is no such file")
    refused("parent.yaml", "extends: base.yaml", "base.yaml: there is no such file")
    write("base.yaml", "env: {LATE: value}")
    wait_for(lambda: "LATE" in str(admitted(server, pod)), seconds=20)
    refused("base.yaml", "# Nothing yet.\n---\n", "base.yaml: the file is empty")
    write("base.yaml", "{}")
    wait_for(lambda: admitted(server, pod) == pod, seconds=20)

"""The cluster client: what it asks of kubectl, and what it makes of the answers."""

import json
import os
import pty
import signal
import socket
import subprocess
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from podfit.clients.cluster import connect
from podfit.diagnostics import PodfitError
from support.cluster import free_ports, make_certificate, wait_for
from support.manifests import PROXY, data
from support.tools import BIN, environment, podfit, tool

EXEC_VERSION = "client.authentication.k8s.io/v1"


@pytest.fixture(autouse=True)
def _real_kubectl_and_no_inherited_cluster(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith("KUBE"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PODFIT_KUBECTL", tool("kubectl"))


def inline(file):
    return b64encode(file.read_bytes()).decode()


def kubeconfig(server, user):
    return {
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": user}],
    }


def entry_of(cluster):
    return {"server": f"https://127.0.0.1:{cluster.port}", "certificate-authority": str(cluster.ca)}


@pytest.fixture
def connect_to(write):
    def connect_with(server, user):
        return connect(str(write("kubeconfig", json.dumps(kubeconfig(server, user)))), None)

    return connect_with


@pytest.fixture
def plugin(write):
    """Writes an exec plugin beside the kubeconfig, and returns the user that runs it."""

    def write_plugin(script, **fields):
        write("plugin", f"#!/bin/sh\n{script}\n").chmod(0o755)
        basics = {"apiVersion": EXEC_VERSION, "interactiveMode": "IfAvailable"}
        return {"exec": {**basics, "command": "./plugin", **fields}}

    return write_plugin


def print_credential(token):
    credential = {"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": {"token": token}}
    return f"printf %s '{json.dumps(credential)}'"


@contextmanager
def serving(answer):
    """A plain HTTP server, for replies that the real one cannot be made to give.

    `answer` takes a request's path, and returns the status and the body.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answer(self.path)
            self.send_response(status)
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def can_read(server):
    return server.get("v1", "Namespace", None, "default")["metadata"]["name"] == "default"


def test_kinds_are_found_by_discovery_and_lists_are_paged(cluster, monkeypatch):
    monkeypatch.setattr("podfit.clients.cluster._PAGE_SIZE", 2)
    namespace = cluster.namespace()
    names = [f"p{number}" for number in range(5)]
    for name in names:
        path = f"/apis/networking.k8s.io/v1/namespaces/{namespace}/networkpolicies"
        assert cluster.request("POST", path, {"metadata": {"name": name}})[0] == 201
    server = connect(str(cluster.kubeconfig), None)
    kind = ("networking.k8s.io/v1", "NetworkPolicy")

    policies = list(server.list(*kind, namespace))
    assert [policy["metadata"]["name"] for policy in policies] == names
    assert server.get(*kind, namespace, "p0") == policies[0]
    assert policies[0] in server.list(*kind, None)
    assert list(server.list(*kind, "default")) == []
    for absent in ("p5", "", "..", "p0/status", "p0?a=b", "--help"):
        assert server.get(*kind, namespace, absent) is None
    for absent in ("--all-namespaces", f"x/../{namespace}"):
        assert server.get(*kind, absent, "p0") is None and not list(server.list(*kind, absent))

    assert server.serves(*kind) and not server.serves("example.com/v1", "Widget")
    assert server.get("example.com/v1", "Widget", namespace, "p0") is None
    with pytest.raises(PodfitError, match="does not list"):
        list(server.list("example.com/v1", "Widget", None))


def test_metrics_are_empty_for_a_user_who_may_not_read_them(cluster, connect_to):
    assert "kubernetes_feature_enabled" in connect(str(cluster.kubeconfig), None).metrics()
    nobody = cluster.kubectl("create", "token", "default").stdout.strip()
    assert connect_to(entry_of(cluster), {"token": nobody}).metrics() == ""


def test_a_user_acts_as_the_one_that_the_kubeconfig_names(cluster, connect_to):
    admin = data(cluster.kubeconfig.read_text())["users"][0]["user"]
    viewer = {**admin, "as": "viewer", "as-user-extra": {"corp.example/team": ["a", "b"]}}
    assert connect_to(entry_of(cluster), viewer).metrics() == ""
    with_groups = {**viewer, "as-groups": ["viewers", "system:monitoring", "auditors"]}
    assert "kubernetes_feature_enabled" in connect_to(entry_of(cluster), with_groups).metrics()


def test_several_files_are_merged_as_kubectl_merges_them(cluster, write, monkeypatch, tmp_path):
    server = {**entry_of(cluster), "certificate-authority": "ca.crt"}
    first = kubeconfig(server, {})
    del first["users"]
    second = kubeconfig({"server": "https://127.0.0.1:1"}, {"tokenFile": "token"})
    second["current-context"] = "stranger"
    second["contexts"] = [{"name": "stranger", "context": {"cluster": "test", "user": "stranger"}}]
    second["users"].append({"name": "stranger", "user": {"token": "wrong"}})
    write("a/ca.crt", cluster.ca.read_bytes())
    write("b/token", cluster.token + "\n")
    files = [tmp_path / "absent", write("a/config", first), write("b/config", second)]
    paths = os.pathsep.join(map(str, files))
    monkeypatch.setenv("KUBECONFIG", paths)

    assert can_read(connect(None, None))
    with pytest.raises(PodfitError, match=r"\(401\)"):
        can_read(connect(None, "stranger"))
    with pytest.raises(PodfitError, match="has no context 'other'"):
        connect(None, "other")


def test_a_context_cannot_become_a_flag(cluster, write):
    config = kubeconfig(entry_of(cluster), {"token": cluster.token})
    config["contexts"][0]["name"] = name = "--token=wrong --help"
    assert can_read(connect(str(write("kubeconfig", json.dumps(config))), name))


def test_in_a_pod_kubectl_gets_no_flag_that_would_hide_the_service_account(
    cluster, write, monkeypatch, tmp_path
):
    # The service account's files have a fixed path, so a kubeconfig stands in for them.
    script = f"""#!/bin/sh
    printf '%s\\n' "$@" >> {tmp_path}/arguments
    KUBECONFIG={cluster.kubeconfig} exec {tool("kubectl")} "$@"
    """
    write("kubectl", script).chmod(0o755)
    monkeypatch.setenv("PODFIT_KUBECTL", str(tmp_path / "kubectl"))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    assert can_read(connect(None, None))
    monkeypatch.setenv("KUBECONFIG", "")
    assert can_read(connect(None, None))
    arguments = (tmp_path / "arguments").read_text().splitlines()
    assert {argument.partition("=")[0] for argument in arguments} == {"get", "--raw", "--output"}


def test_a_default_output_in_the_kuberc_does_no_harm(cluster, write):
    defaults = [{"command": "get", "options": [{"name": "output", "default": "wide"}]}]
    version = "kubectl.config.k8s.io/v1beta1"
    write(".kube/kuberc", {"apiVersion": version, "kind": "Preference", "defaults": defaults})
    assert can_read(connect(str(cluster.kubeconfig), None))


def test_a_plugin_runs_in_the_current_folder_and_its_messages_are_shown(
    cluster, connect_to, plugin, write, monkeypatch, capsys
):
    monkeypatch.chdir(write("work/login.sh", print_credential(cluster.token)).parent)
    server = connect_to(entry_of(cluster), plugin('echo hello >&2; . "$1"', args=["./login.sh"]))
    assert can_read(server) and server.get("v1", "Namespace", None, "absent") is None
    assert set(capsys.readouterr().err.splitlines()) == {"hello"}


def test_a_plugin_can_prompt_on_a_terminal(cluster, write, plugin, tmp_path):
    user = plugin(
        f"""
    if [ ! -e code ]; then printf 'Code: ' >&2; read code; echo "$code" > code; fi
    {print_credential(cluster.token)}
    """,
        interactiveMode="Always",
    )
    config = write("kubeconfig", json.dumps(kubeconfig(entry_of(cluster), user)))
    options = ["-p", write("p.yaml", PROXY), "-n", cluster.namespace(), "--kubeconfig", config]
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(
        [BIN / "podfit", "check", "--live", *options],
        env=environment(PODFIT_KUBECTL=tool("kubectl")),
        cwd=tmp_path,
        stdin=terminal,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        prompt = os.read(keyboard, 100)
        os.write(keyboard, b"1234\n")
    os.close(keyboard)
    assert prompt == b"Code: " and process.returncode == 0
    assert (tmp_path / "code").read_text() == "1234\n"


def test_a_program_that_a_plugin_leaves_running_is_not_waited_for(
    cluster, connect_to, plugin, tmp_path
):
    browser = f"(while [ ! -e {tmp_path}/closed ]; do sleep 0.1; done) > /dev/null &"
    try:
        user = plugin(f"{browser}\n{print_credential(cluster.token)}")
        assert can_read(connect_to(entry_of(cluster), user))
    finally:
        (tmp_path / "closed").touch()


def test_the_server_is_verified_unless_the_kubeconfig_says_not_to(cluster, connect_to, tmp_path):
    user = {"token": cluster.token}
    other_ca = {"certificate-authority": str(make_certificate(tmp_path)[0])}
    other_name = {"tls-server-name": "other.example"}
    with_a_path = {**other_name, "server": entry_of(cluster)["server"] + "/clusters/a"}
    for wrong in (other_ca, other_name, with_a_path):
        with pytest.raises(PodfitError, match=r"cannot reach the cluster.*failed to verify"):
            can_read(connect_to({**entry_of(cluster), **wrong}, user))
    insecure = {"server": entry_of(cluster)["server"], "insecure-skip-tls-verify": True}
    assert can_read(connect_to(insecure, user))


def test_proxies_follow_kubectls_rules(cluster, connect_to, monkeypatch):
    closed_port = f"127.0.0.1:{free_ports(1)[0]}"
    server, user = entry_of(cluster), {"token": cluster.token}
    for scheme in ("http", "socks5"):
        with pytest.raises(PodfitError, match=r"cannot reach the cluster.*refused"):
            can_read(connect_to({**server, "proxy-url": f"{scheme}://{closed_port}"}, user))
    # Loopback never goes through the proxy.
    monkeypatch.setenv("HTTPS_PROXY", f"http://{closed_port}")
    assert can_read(connect_to(server, user))


def test_the_path_in_a_servers_url_is_kept(connect_to):
    with serving(lambda path: (200, path)) as address:
        server = connect_to({"server": f"{address}/k8s/clusters/c-1/"}, {})
        assert server.metrics() == "/k8s/clusters/c-1/metrics"
        with pytest.raises(PodfitError, match="not from a Kubernetes API server"):
            can_read(server)


def test_a_request_is_repeated_after_retry_after(connect_to):
    replies = [(200, "answer"), (429, "")]
    with serving(lambda _: replies.pop()) as address:
        assert connect_to({"server": address}, {}).metrics() == "answer"


def test_a_server_that_never_answers_is_an_error(connect_to, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = connect_to({"server": f"http://127.0.0.1:{silent.getsockname()[1]}"}, {})
        monkeypatch.setattr("podfit.clients.cluster._TIMEOUT_SECONDS", 0.3)
        with pytest.raises(PodfitError, match=r"cannot reach the cluster.*no answer in 0.3 sec"):
            can_read(server)


@pytest.mark.parametrize(
    ("script", "cause"),
    [("exit 3", "plugin failed with exit code 3"), ("echo s3cret", "getting credentials")],
)
def test_a_plugin_that_fails_is_named(cluster, connect_to, plugin, script, cause):
    with pytest.raises(PodfitError, match=cause) as failure:
        can_read(connect_to(entry_of(cluster), plugin(script)))
    assert "s3cret" not in str(failure.value)


def test_a_plugins_messages_show_no_secret_that_it_was_given(connect_to, plugin, capsys):
    variables = [{"name": "CLIENT_SECRET", "value": "s3cret-one"}]
    script = 'echo "$CLIENT_SECRET and $2 are refused" >&2; exit 1'
    user = plugin(script, env=variables, args=["--token", "s3cret-two"])
    with pytest.raises(PodfitError):
        can_read(connect_to({"server": "https://127.0.0.1:1"}, user))
    assert "*** and *** are refused" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("server", "user", "cause"),
    [
        ({}, {}, "has no credentials"),
        ({}, {"token": "s3cret\nx"}, "invalid header"),
        ({"proxy-url": "ftp://me:s3cret@127.0.0.1:1"}, {"token": "x"}, "unsupported scheme"),
    ],
)
def test_bad_credentials_are_named_but_not_shown(cluster, connect_to, server, user, cause):
    with pytest.raises(PodfitError, match=cause) as failure:
        can_read(connect_to({**entry_of(cluster), **server}, user))
    assert "s3cret" not in str(failure.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no configuration found"),
        ("users: [{token: s3cret", "it is malformed"),
        ("[a, b]", "it is malformed"),
        ("users: [{name: a, user: {token: s3cret}}, {name: a, user: {}}]", "it is malformed"),
        ("clusters: [{name: a, cluster: {}}]", "it has no current-context"),
        ("{current-context: a, contexts: [{name: a, context: {cluster: b}}]}", "it has no cluster"),
    ],
)
def test_a_kubeconfig_that_cannot_be_used_says_why(write, text, cause):
    with pytest.raises(PodfitError, match=f"cannot use the kubeconfig .*: {cause}") as failure:
        connect(str(write("kubeconfig", text)), None)
    assert "s3cret" not in str(failure.value)


def test_without_kubectl_the_error_says_what_to_install(write, tmp_path):
    command = ("check", "--live", "-p", write("p.yaml", PROXY))
    stderr = podfit(*command, env={"PATH": tmp_path, "PODFIT_KUBECTL": ""}, code=2).stderr
    assert "--live needs kubectl, which is not on the PATH" in stderr and "PODFIT_KUBECTL" in stderr
    stderr = podfit(*command, env={"PODFIT_KUBECTL": tmp_path / "absent"}, code=2).stderr
    assert "is not a program that can be run" in stderr


@pytest.mark.parametrize(
    ("ending", "exit_code"), [("success", 0), ("refusal", 2), ("bad key", 2), ("Ctrl-C", 130)]
)
def test_no_key_is_left_in_the_temporary_folder(
    cluster, write, plugin, tmp_path, ending, exit_code
):
    certificate, key = make_certificate(tmp_path)
    user = {"client-certificate-data": inline(certificate), "client-key-data": inline(key)}
    if ending == "success":
        user["token"] = cluster.token
    elif ending == "refusal":
        user["token"] = "wrong"
    elif ending == "bad key":
        user["client-key-data"] = inline(make_certificate(tmp_path, "other")[1])
    else:
        user = plugin(f"touch {tmp_path}/waiting; exec sleep 60")
    config = write("kubeconfig", json.dumps(kubeconfig(entry_of(cluster), user)))
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    options = ["-p", write("p.yaml", PROXY), "-n", cluster.namespace(), "--kubeconfig", config]
    with subprocess.Popen(
        [BIN / "podfit", "check", "--live", *options],
        env=environment(TMPDIR=temporary, PODFIT_KUBECTL=tool("kubectl")),
        start_new_session=True,
    ) as process:
        if ending == "Ctrl-C":
            wait_for((tmp_path / "waiting").exists)
            os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == exit_code
    assert list(temporary.iterdir()) == []

"""Real clients, given the environment that podfit generates, use the proxy only for outside names."""

import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.manifests import fit, workload
from support.tools import BIN, run, tool

ADDRESS = "127.0.0.2"
DIRECT = [
    "db",
    "db.web",
    "db.web.svc",
    "db.web.svc.cluster.local",
    "db.web.svc.cluster.local.",
    "git.corp.example",
    "own.example",
    "git.wild.example",
    "db-0.db",
]
PROXIED = ["vendor.example", "notcorp.example", "db.example"]
# Go never uses a proxy for a loopback address, so the API server is also tried by name.
API_SERVERS = [ADDRESS, "api.example"]
CLIENTS = {
    "curl": lambda url: [tool("curl"), "-sS", url],
    "python": lambda url: [
        BIN / "python",
        "-c",
        "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())",
        url,
    ],
    "go": lambda url: [
        tool("kubectl"),
        "--kubeconfig=/dev/null",
        f"--server={url}",
        "get",
        "--raw=/",
    ],
}


@contextmanager
def answering(word):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(word.encode())

    with ThreadingHTTPServer((ADDRESS, 0), Handler) as server:
        threading.Thread(
            target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True
        ).start()
        yield server.server_port, requests
        server.shutdown()


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.slow
def test_only_outside_names_go_through_the_proxy(client, write):
    # In a mount namespace of the client's own, every name is loopback and no resolver is asked.
    hosts = write(
        "hosts", "".join(f"{ADDRESS} {name}\n" for name in (*DIRECT, *PROXIED, API_SERVERS[1]))
    )
    script = 'mount --bind "$0" /etc/hosts && mount --bind /dev/null /etc/resolv.conf && exec "$@"'
    isolated = [tool("unshare"), "-rm", "sh", "-c", script, hosts]
    if run(*isolated, "true", code=None).returncode:
        pytest.skip("this system allows no mount namespace")
    with answering("proxy") as (proxy_port, recorded), answering("direct") as (port, _):
        no_proxy = [".corp.example", "*.wild.example"]
        profile = f"proxy: {{http: 'http://{ADDRESS}:{proxy_port}', noProxy: {no_proxy}}}"
        service = "{apiVersion: v1, kind: Service, metadata: {name: db}}\n"
        generated = fit(
            profile,
            workload("env: [{name: no_proxy, value: own.example}]"),
            service,
            namespace="web",
        ).env

        def route(host, api_server):
            env = {
                name: value.replace("$(KUBERNETES_SERVICE_HOST)", api_server)
                for name, value in generated.items()
            }
            return run(*isolated, *CLIENTS[client](f"http://{host}:{port}"), env=env).stdout.strip()

        routes = {host: route(host, ADDRESS) for host in (*DIRECT, *PROXIED)}
        assert routes == {**dict.fromkeys(DIRECT, "direct"), **dict.fromkeys(PROXIED, "proxy")}
        assert [route(host, host) for host in API_SERVERS] == ["direct", "direct"]
        assert len(recorded) == len(PROXIED) and route(API_SERVERS[1], ADDRESS) == "proxy"


ASK_JAVA = """
public class Ask {
    public static void main(String[] hosts) throws Exception {
        for (String host : hosts) {
            var uri = new java.net.URI("https://" + host + "/");
            System.out.println(java.net.ProxySelector.getDefault().select(uri).get(0).type());
        }
    }
}
"""


@pytest.mark.slow
def test_java_goes_direct_to_the_same_hosts(write):
    """Java's ProxySelector only compares text, so no connection is made."""
    java = shutil.which("java")
    if not java or not shutil.which("javac"):
        pytest.skip("this system has no JDK")
    no_proxy = [
        ".corp.example",
        "example.org",
        "10.0.0.0/8",
        "172.16.0.0/12",
        "db.example.net:5432",
    ]
    profile = {"proxy": {"https": "http://p.example:1", "java": True, "noProxy": no_proxy}}
    profile["proxy"]["privateRanges"] = False
    own = "env: [{name: no_proxy, value: 'own.example,192.168.1.8/30,fd00::1,*.wild.example'}]"
    service = "{apiVersion: v1, kind: Service, metadata: {name: db}}\n"
    options = fit(profile, workload(own), service, namespace="web").env["JAVA_TOOL_OPTIONS"]

    direct = [*DIRECT, "db-0.db.web", "example.org", "a.example.org", "db.example.net"]
    direct += ["10.1.2.3", "172.20.0.1", "172.31.0.1", "192.168.1.11", "[fd00::1]"]
    proxied = [*PROXIED, "notexample.org", "110.1.2.3", "172.32.0.1", "192.168.1.12"]
    hosts = direct + proxied
    answers = run(java, write("Ask.java", ASK_JAVA), *hosts, env={"JAVA_TOOL_OPTIONS": options})
    routes = dict(zip(hosts, answers.stdout.split(), strict=True))
    assert routes == {**dict.fromkeys(direct, "DIRECT"), **dict.fromkeys(proxied, "HTTP")}

"""The CA's ConfigMap: PEM files as users save them, and a store that the real Java trusts."""

import base64
import ssl
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import certifi
import pytest

from podfit import PodfitError, generate, load_profile
from support.cluster import make_certificate
from support.manifests import fit, objects, workload
from support.servers import in_a_thread
from support.tools import podfit, podfit_process, run, tool

TRUST = {"configMap": "ca", "mode": "replace", "javaStore": "store.p12"}
BEGIN, END = "-----BEGIN CERTIFICATE-----\n", "-----END CERTIFICATE-----\n"


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    """The paths of three self-signed certificates and their keys."""
    folder = tmp_path_factory.mktemp("certificates")
    return [make_certificate(folder, name) for name in ("first", "second", "stranger")]


@pytest.fixture
def pems(issued):
    return [certificate.read_text() for certificate, _ in issued]


@pytest.fixture
def profile_with(write):
    """Writes a profile whose `trust.file` lists files with these contents."""

    def write_profile(*contents, **trust):
        files = [write(f"{index}.pem", text).name for index, text in enumerate(contents)]
        profile = {
            "cluster": {"version": "1.36"},
            "trust": {**TRUST, "file": files, **trust},
            "admission": {"namespaces": ["web"]},
        }
        return write("site.yaml", profile)

    return write_profile


def config_map(profile):
    rendered = objects(generate(load_profile(profile)).text)
    [only] = [obj for obj in rendered if obj["kind"] == "ConfigMap"]
    return only


def test_files_are_joined_in_order(profile_with, pems):
    first, second, _ = pems
    rendered = config_map(profile_with(second, first, javaStore=None))
    assert rendered["data"] == {"ca.crt": second + first}
    assert "binaryData" not in rendered


SAVED_AS = {
    "CRLF and a byte-order mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "indented": lambda text: "".join(f"  {line} \n" for line in text.splitlines()),
    "on one line": lambda text: text.replace("\n", " "),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_users_save_them(profile_with, pems, save):
    first, second, _ = pems
    clean = config_map(profile_with(first, second))
    assert config_map(profile_with(save(first), save(second))) == clean
    assert config_map(profile_with(save(first) + save(second))) == clean


def test_text_between_certificates_is_kept(profile_with, pems):
    first, second, _ = pems
    text = f"# Fő root\n{first}\nsubject=CN = second\n{second}the end\n"
    rendered = config_map(profile_with(text))
    assert rendered["data"]["ca.crt"] == text
    assert rendered["binaryData"] == config_map(profile_with(first, second))["binaryData"]


def test_a_bad_file_is_named(profile_with, pems, issued):
    first, second, _ = pems
    lines = second.splitlines(keepends=True)
    damaged = f"the certificate that begins on line {first.count(chr(10)) + 1} is damaged"
    for text, message in [
        (first + issued[0][1].read_text(), "holds a private key"),
        ("hello", "holds no PEM certificate"),
        (first + "".join(lines[:2] + lines[3:]), damaged),
        (first + second.replace("MII", "M!I"), damaged),
        (first + second.removesuffix(END), damaged),
        (first + second.removesuffix(END) + first, damaged),
        (first + BEGIN + END, damaged),
        (first + second.removeprefix(BEGIN), "has lost its line"),
        (first + second.replace("CERT", "TRUSTED CERT"), "TRUSTED CERTIFICATE"),
    ]:
        with pytest.raises(PodfitError, match=rf"1\.pem.*{message}"):
            config_map(profile_with(first, text))


def test_the_store_needs_a_key_of_its_own(profile_with, pems):
    with pytest.raises(PodfitError, match=r"trust\.javaStore and trust\.key"):
        config_map(profile_with(pems[0], javaStore="ca.crt"))


def test_more_than_a_config_map_holds_is_refused(profile_with, pems):
    half = pems[0] + "# padding\n" * 60_000
    with pytest.raises(PodfitError, match="1 MiB"):
        config_map(profile_with(half, half))


def test_append_warns_if_java_would_lose_the_public_roots(profile_with, pems):
    def codes(*contents, **trust):
        profile = load_profile(profile_with(*contents, **trust))
        return [notice.code for notice in generate(profile).notices]

    assert codes(pems[0], mode="append") == ["trust-partial", "java-trust"]
    assert codes(pems[0], Path(certifi.where()).read_bytes(), mode="append") == ["trust-partial"]
    assert codes(pems[0], mode="append", javaStore=None) == ["trust-partial"]
    assert codes(pems[0], mode="replace") == []


def test_the_store_is_the_same_on_every_run(profile_with, pems):
    profile = profile_with(*pems)
    first_run = podfit_process("generate", profile).stdout
    assert "store.p12: MII" in first_run
    assert podfit_process("generate", profile).stdout == first_run


# Java's optimising compiler never repays its work in a run this short.
SHORT_RUN = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
FETCH = """
public class Fetch {
    public static void main(String[] urls) throws Exception {
        for (String url : urls) {
            try {
                new java.net.URI(url).toURL().openStream().close();
                System.out.println("trusted");
            } catch (javax.net.ssl.SSLHandshakeException refusal) {
                System.out.println("refused");
            }
        }
    }
}
"""


@contextmanager
def serving(certificate, key):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(204)
            self.end_headers()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        with in_a_thread(server):
            yield f"https://127.0.0.1:{server.server_port}/"


@pytest.mark.slow
def test_java_trusts_the_store(profile_with, pems, issued, write):
    programs = Path(tool("javac")).resolve().parent
    first, second, _ = pems
    rendered = config_map(profile_with(first, second + first))
    store = write("store.p12", base64.b64decode(rendered["binaryData"]["store.p12"]))
    listing = run(programs / "keytool", "-list", "-keystore", store).stdout
    assert listing.count("trustedCertEntry") == 2

    # The password of the container's own store stays among the options, and must do no harm.
    own = "-Djavax.net.ssl.trustStore=/own.jks -Djavax.net.ssl.trustStorePassword=changeit"
    pod = workload({"env": [{"name": "JAVA_TOOL_OPTIONS", "value": own}]})
    options = fit({"trust": TRUST}, pod).env["JAVA_TOOL_OPTIONS"]
    env = {"JAVA_TOOL_OPTIONS": options.replace("/etc/podfit/trust", str(store.parent))}
    with serving(*issued[0]) as one, serving(*issued[1]) as two, serving(*issued[2]) as three:
        source = write("Fetch.java", FETCH)
        answers = run(programs / "java", *SHORT_RUN, source, one, two, three, env=env)
    assert answers.stdout.split() == ["trusted", "trusted", "refused"]


@pytest.mark.parametrize(
    ("role", "overrides", "expected"),
    [
        ("agent", [], {"agent": 1}),
        ("agent", [{"match": {"name": "worker"}, "trust": None}], {"agent": 1}),
        ("control-plane", [], {"agent": 1, "control-plane": 1}),
    ],
)
def test_a_covered_namespace_gets_the_ca_whatever_is_declared_in_it(
    write, pems, role, overrides, expected
):
    write("ca.pem", pems[0])
    write("account.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}")
    declared = [{"kind": "Pod", "name": "worker", "namespace": "jobs"}]
    profile = {
        "cluster": {"version": "1.36"},
        "trust": {"configMap": "ca", "mode": "replace", "file": "ca.pem"},
        "admission": {"namespaces": ["jobs"]},
        "overrides": overrides,
        "bundles": {
            "web": {"manifests": "account.yaml"},
            "jobs": {"manifests": "account.yaml", "roles": [role], "runtimeWorkloads": declared},
        },
    }
    counts = Counter()
    for rendered_role in generate(load_profile(write("site.yaml", profile))).parts:
        for rendered in rendered_role.objects:
            if rendered.identity == ("ConfigMap", "jobs", "ca"):
                counts[rendered_role.role] += 1
    assert counts == expected


@pytest.fixture
def profile_with_two_keys(write, pems):
    """The workload `b` takes the CA from another key than the rest of its namespace."""

    def write_profile(bundles, **more):
        write("ca.pem", pems[0])
        for name in "ab":
            write(f"{name}.yaml", {**workload(), "metadata": {"name": name}})
        profile = {
            "cluster": {"version": "1.36"},
            "trust": {"configMap": "ca", "mode": "replace", "file": "ca.pem"},
            "overrides": [{"match": {"bundle": "b"}, "trust": {"key": "other.crt"}}],
            "bundles": {
                name: {"manifests": f"{name}.yaml", "namespace": "web"} for name in bundles
            },
        }
        return write("site.yaml", {**profile, **more})

    return write_profile


@pytest.mark.parametrize(("bundles", "covered"), [("ab", []), ("b", ["web"]), ("ab", ["web"])])
def test_an_override_of_the_key_adds_to_the_one_config_map(
    profile_with_two_keys, pems, bundles, covered
):
    profile = profile_with_two_keys(bundles, admission={"namespaces": covered})
    assert config_map(profile)["data"] == {"ca.crt": pems[0], "other.crt": pems[0]}
    assert not generate(load_profile(profile)).warnings


def test_policy_prints_the_config_map_with_every_key(profile_with_two_keys):
    printed = podfit("policy", "-p", profile_with_two_keys("b"), "-n", "web").stdout
    [only] = [obj for obj in objects(printed) if obj["kind"] == "ConfigMap"]
    assert set(only["data"]) == {"ca.crt", "other.crt"}


def test_a_config_map_of_the_users_own_gets_no_key(profile_with_two_keys, write):
    profile = profile_with_two_keys("ab")
    own = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "ca"}, "data": {"a": "b"}}
    write("a.yaml", own)
    generated = generate(load_profile(profile))
    assert [warning.code for warning in generated.warnings] == ["repeated-object"]
    assert objects(generated.text)[0]["data"] == {"a": "b"}

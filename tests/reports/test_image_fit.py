"""What `images --verify` learns from each image's own configuration."""

import json

import pytest

from support.manifests import PROXY, data, fit, workload
from support.registries import Reply, login_environment, mock_registry, serving
from support.tools import podfit

RESTRICTED = "security: {preset: restricted}\n"
TRUST = "trust: {configMap: ca, mode: replace}\n"
JAVA = PROXY.replace("{", "{java: true, ")


@pytest.fixture
def verify(write, tmp_path):
    """Gives the faults of one container. Each cure, pasted as it stands, must leave none."""

    def faults_of(profile, config, container=None, pod="{}"):
        def run(source, code):
            arguments = ("--verify", "-o", "json", "-p", write("p.yaml", source), manifest)
            done = podfit("images", *arguments, env=login_environment(tmp_path), code=code)
            faults = json.loads(done.stdout)["containers"]
            assert done.returncode == bool(faults) and "cannot read" not in done.stderr
            return faults

        with mock_registry(serving(app=config)) as registry:
            obj = workload({"image": f"{registry.host}/app:1", **(container or {})}, pod)
            manifest = write("app.yaml", obj)
            faults = run(profile, code=None)
            cures = [data(fault["cure"].removeprefix("add the override ")) for fault in faults]
            cured = {**data(profile), "overrides": cures}
            if not faults:
                return [], None
            assert run(cured, code=0) == []
        return [fault["reason"] for fault in faults], fit(cured, obj).container

    return faults_of


@pytest.mark.parametrize(
    ("user", "who", "user_id"),
    [
        ("", "root", 10001),
        ("0:0", "root", 10001),
        ("root", "root", 10001),
        ("nginx:101", "the name 'nginx', not a number", 10001),
        ("nonroot", "the name 'nonroot', not a number", 65532),
    ],
)
def test_a_user_that_the_kubelet_refuses(verify, user, who, user_id):
    [reason], container = verify(RESTRICTED, {"User": user})
    assert reason == f"it cannot start: it has runAsNonRoot, and its image's user is {who}"
    assert container["securityContext"]["runAsUser"] == user_id


def test_a_pod_that_declares_run_as_non_root_gets_a_cure_too(verify):
    """`fallbackUser` passes such a pod by."""
    _, container = verify(
        "labels: {a: b}", {"User": ""}, pod="securityContext: {runAsNonRoot: true}"
    )
    assert container["securityContext"]["runAsUser"] == 10001


def test_the_cure_for_a_root_image_is_the_fallback_user(write, tmp_path):
    with mock_registry(serving(app={"User": ""})) as registry:
        manifest = write("app.yaml", workload({"image": f"{registry.host}/app:1"}, namespace="a"))
        arguments = ("--verify", "-o", "json", "-p", write("p.yaml", RESTRICTED), manifest)
        done = podfit("images", *arguments, env=login_environment(tmp_path), code=1)
    assert json.loads(done.stdout)["containers"][0]["cure"] == (
        "add the override {match: {kind: Deployment, namespace: a, name: app, container: main}, "
        "security: {fallbackUser: 10001}}"
    )


@pytest.mark.parametrize(
    ("profile", "user", "pod"),
    [
        (RESTRICTED, "1000:staff", "{}"),
        (RESTRICTED, "root", "{securityContext: {runAsUser: 1000}}"),
        (RESTRICTED + "cluster: {platform: openshift}", "root", "{}"),
        (RESTRICTED, "ContainerUser", "{os: {name: windows}}"),
        ("labels: {a: b}", "root", "{}"),
    ],
)
def test_a_user_that_does_no_harm(verify, profile, user, pod):
    assert verify(profile, {"User": user}, pod=pod)[0] == []


@pytest.mark.parametrize(
    ("profile", "variable", "kept"),
    [
        (PROXY, "no_proxy=localhost,vault.test", ["vault.test", ".svc"]),
        (JAVA, "JAVA_TOOL_OPTIONS=-Xmx1g -Da=$(b)", ["-Xmx1g -Da=$$(b)", "-Dhttp.proxyHost"]),
        (TRUST, "SSL_CERT_FILE=/opt/vendor/ca.pem", ["/opt/vendor/ca.pem"]),
        ("defaults: {env: {ANY_NAME: ours}}", "ANY_NAME=theirs", ["theirs"]),
    ],
)
def test_a_variable_that_podfit_hides(verify, profile, variable, kept):
    name = variable.partition("=")[0]
    reasons, container = verify(profile, {"Env": ["PATH=/bin", variable]})
    assert reasons == [f"podfit hides its image's own {name}"]
    [value] = [entry["value"] for entry in container["env"] if entry["name"] == name]
    assert all(part in value for part in kept)


@pytest.mark.parametrize(
    ("profile", "variable", "container"),
    [
        (PROXY, "NO_PROXY=localhost,127.0.0.1", {}),
        (PROXY, "NO_PROXY=vault.test", {"env": [{"name": "NO_PROXY", "value": "db"}]}),
        (PROXY, "http_proxy=http://builder.test:3128", {}),
        (PROXY, "NO_PROXY=vault.test", {"imagePullPolicy": "Never"}),
        (TRUST, "SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt", {}),
        (TRUST, "SSL_CERT_FILE=", {}),
        ("env: {TZ: UTC}", "TZ=Asia/Tokyo", {}),
        (
            "patches: [{match: {name: app}, json: [{op: add, path: /spec/template/spec/containers/0/env, value: [{name: A, value: b}]}]}]",
            "A=c",
            {},
        ),
    ],
)
def test_a_variable_that_loses_nothing_or_that_the_user_chose(verify, profile, variable, container):
    assert verify(profile, {"Env": [variable]}, container)[0] == []


def test_only_the_mirror_has_to_give_a_configuration(write, tmp_path):
    def without_blobs(request):
        return Reply(404) if "/blobs/" in request.path else serving(app={})(request)

    with mock_registry(without_blobs) as mirror, mock_registry(lambda _: Reply(401)) as source:
        profile = {**data(RESTRICTED), "registry": {"mirrors": {"quay.io/a": mirror.host}}}

        def run(image, code):
            files = write("p.yaml", profile), write("app.yaml", workload({"image": image}))
            return podfit(
                "images", "--verify", "-p", *files, env=login_environment(tmp_path), code=code
            )

        assert "not covered: cannot read the configuration" in run(f"{source.host}/app:1", 0).stderr
        assert "main: cannot read the configuration" in run("quay.io/a/app:1", 1).stdout
        assert run("quay.io/a/gone:1", 1).stdout == f"{mirror.host}/gone:1: absent\n"

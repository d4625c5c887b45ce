import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podfit.engine.streams import StreamTransformer
from podfit.masking import names_a_secret
from podfit.profile.catalog import PLAIN_SETTINGS
from podfit.reports.check import check_results
from podfit.yamlio.stream import split
from podfit.yamlio.tree import differences, get, path_text
from support.cluster import free_ports, wait_for
from support.examples import BUNDLES, example
from support.manifests import (
    LOCKED_DOWN,
    PROXY,
    fit,
    objects,
    profile_of,
    stream,
    template_of,
    workload,
)
from support.random_cases import random_pod, random_profile
from support.tools import BIN, podfit, run
from support.values import STYLES, styles

FIELDS = {
    "proxy": ["env"],
    "env": ["env"],
    "trust": ["env", "volume"],
    "registry": ["image", "env"],
    "security": ["securityContext"],
    "resources": ["resources"],
    "labels": ["labels"],
    "annotations": ["annotations"],
}
for setting, plain in PLAIN_SETTINGS.items():
    FIELDS.setdefault(setting.keys[0], []).append(plain.path[0])


@pytest.mark.slow
@given(st.integers(0, 10**6), styles)
def test_post_render_touches_only_what_is_named_and_then_passes_check(seed, style):
    source, pod = random_profile(Random(seed)), random_pod(Random(seed))
    source["warnings"] = {"ignore": ["unknown-namespace"]}
    result = fit(source, STYLES[style](pod))  # Which also holds a second run to change nothing.
    assert result.objects == fit(source, pod).objects and "reformatted" not in result.codes
    allowed = []
    for layer in (source, source["defaults"], *source["overrides"]):
        for key in layer:
            allowed += FIELDS.get(key, [])
        if get(layer, "security", "writable") or get(layer, "security", "container"):
            allowed.append("volume")
    for change in differences(pod, result.objects[0], by_name=True):
        assert any(field in path_text(change.path) for field in allowed)

    profile = profile_of(source)

    def findings(text):
        return check_results(StreamTransformer(profile, [split(text, "test")]).results())

    assert findings(result.text) == []
    assert bool(findings(stream(pod))) == (result.objects != [pod])


def test_findings_have_the_documented_shape_and_hide_secrets(write):
    profile = write(
        "p.yaml",
        "{proxy: {http: 'http://me:hunter2@p'}, env: {API_TOKEN: hunter2}, warnings: {ignore: [proxy-credentials]}}",
    )
    done = podfit(
        "check", "-p", profile, "-n", "web", "-o", "json", stdin=stream(workload()), code=1
    )
    first = json.loads(done.stdout)["findings"][0]
    expected = {
        "kind": "Deployment",
        "namespace": "web",
        "name": "app",
        "container": "main",
        "setting": "proxy.http",
        "actual": None,
        "createdBy": None,
    }
    assert expected.items() <= first.items() and first["expected"]["value"] == "http://***@p"
    text = podfit("check", "-p", profile, "--verbose", stdin=stream(workload()), code=1)
    assert "hunter2" not in done.stdout + done.stderr + text.stdout and "cure:" in text.stdout


@pytest.mark.parametrize("bundle", BUNDLES)
def test_generated_output_passes_with_its_exemptions(bundle, write):
    profile = write("p.yaml", example(bundle, LOCKED_DOWN))
    output = podfit("generate", profile).stdout
    report = json.loads(podfit("check", "-p", profile, "-o", "json", stdin=output).stdout)
    assert report["findings"] == []
    rows = [(row["kind"], row["name"]) for row in report["workloads"]]
    for obj in filter(template_of, objects(output)):
        assert (obj["kind"], obj["metadata"]["name"]) in rows
    assert not any("missing" in row["settings"].values() for row in report["workloads"])


def test_a_json_patch_that_has_run_is_no_finding(write):
    steps = "[{op: remove, path: /spec/selector}, {op: add, path: /spec/template/spec/containers/0/args/-, value: b}]"
    profile = write("p.yaml", f"patches: [{{match: {{name: app}}, json: {steps}}}]")
    output = podfit("post-render", "-p", profile, stdin=stream(workload("args: [a]"))).stdout
    assert "no findings" in podfit("check", "-p", profile, stdin=output).stderr


def test_live_reads_every_page_and_reports_under_the_owner(cluster, write):
    namespace = cluster.namespace()
    many = workload(namespace=namespace)
    many["spec"]["replicas"] = 255
    cluster.apply(many, "--field-manager=some-operator")
    cluster.apply(workload(kind="Pod", name="zz-last", namespace=namespace))
    cluster.kubectl(
        "create", "secret", "generic", "proxy", "--from-literal=http=x", "-n", namespace
    )
    wait_for(lambda: len(cluster.pods(namespace)) == 256)
    profile = write(
        "p.yaml", "{proxy: {secretRef: {name: proxy}}, trust: {configMap: ca, mode: append}}"
    )
    done = podfit(
        "check",
        "--live",
        "-p",
        profile,
        "-n",
        namespace,
        "-o",
        "json",
        env={"KUBECONFIG": cluster.kubeconfig},
        code=1,
    )
    findings = json.loads(done.stdout)["findings"]
    assert {(f["kind"], f["name"], f["createdBy"]) for f in findings} == {
        ("Deployment", "app", "some-operator"),
        ("Pod", "zz-last", "kubectl"),
        ("Secret", "proxy", None),
        ("ConfigMap", "ca", None),
    }
    assert [f["expected"] for f in findings if f["kind"] == "Secret"] == ["the key https"]
    cluster.kubectl("delete", "namespace", namespace, "--wait=false")


def test_live_reports_a_bundles_missing_key(cluster, write):
    cluster.namespace("verrazzano-system")
    cluster.apply(
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": "verrazzano-cluster-agent", "namespace": "verrazzano-system"},
            "stringData": {"managed-cluster-name": "a"},
        }
    )
    profile = write("p.yaml", example("verrazzano", roles=["agent"]))
    done = podfit("check", "--live", "-p", profile, "--kubeconfig", cluster.kubeconfig, code=1)
    assert (
        "expected the key admin-kubeconfig" in done.stdout
        and "managed-cluster-name" not in done.stdout
    )
    assert "no running Pod, such as Deployment verrazzano-system/" in " ".join(done.stdout.split())


def test_a_cluster_that_cannot_be_read_is_never_clean(cluster, write):
    profile = write("p.yaml", PROXY)
    nobody = cluster.kubectl("create", "token", "default").stdout.strip()
    cases = {
        "cannot reach the cluster": [cluster.write_kubeconfig("closed", "x", *free_ports(1))],
        "(401)": [cluster.write_kubeconfig("stranger", "x")],
        "is forbidden": [cluster.write_kubeconfig("nobody", nobody)],
        "cannot use the kubeconfig": [cluster.kubeconfig, "--context", "other"],
        "no namespace 'absent'": [cluster.kubeconfig, "-n", "absent"],
    }
    for cause, arguments in cases.items():
        assert (
            cause
            in podfit("check", "--live", "-p", profile, "--kubeconfig", *arguments, code=2).stderr
        )


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("uvicorn", ["webhook", "--cert=c", "--key=k", "-p"], "cluster"),
        ("kubernetes_validate", ["validate", "--render"], "schemas"),
    ],
)
def test_a_missing_extra_says_what_to_install(write, module, arguments, extra):
    script = f"import sys; sys.modules['{module}'] = None; from podfit.cli.main import run; run()"
    done = run(BIN / "python", "-c", script, *arguments, write("p.yaml", PROXY), code=2)
    assert f"podfit[{extra}]" in done.stderr


@pytest.mark.parametrize(
    ("name", "is_secret"),
    [
        ("SECRET_KEY_BASE", True),
        ("DB_PASSWORD_2", True),
        ("SMTP_PASS", True),
        ("TOKEN_FILE", False),
        ("secretName", False),
        ("PWD", False),
    ],
)
def test_which_names_hold_a_secret(name, is_secret):
    assert names_a_secret(name) == is_secret

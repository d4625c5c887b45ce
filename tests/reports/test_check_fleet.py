"""`check` on the profiles' own bundles."""

import json
import subprocess

import pytest

from support.manifests import stream, workload
from support.tools import BIN, environment, podfit, tool

AGENT = workload(kind="DaemonSet", name="agent", pod="hostNetwork: true")
SPARED = {"match": {"name": "agent"}, "security": None, "reason": "it needs the node"}
BASE = {
    "security": {"preset": "restricted", "fallbackUser": 10001},
    "overrides": [{"match": {"name": "only-in-eu-1"}, "security": {"fallbackUser": 7}}],
    "bundles": {"shop": {"manifests": "../shop.yaml", "namespace": "shop"}},
}


@pytest.fixture
def fleet(write):
    write("shop.yaml", stream(workload(name="web"), AGENT))
    write("more.yaml", workload(name="only-in-eu-1"))
    write("fleet/_base.yaml", BASE)
    more = {"more": {"manifests": "../more.yaml", "namespace": "shop"}}
    write("fleet/eu-1.yaml", {"extends": "_base.yaml", "bundles": more})
    write("fleet/eu-2.yaml", {"extends": "_base.yaml"})
    return write("fleet/us-1.yaml", {"extends": "_base.yaml", "overrides": [SPARED]}).parent


def test_what_clusters_share_is_said_once(fleet):
    done = podfit("check", "-p", fleet, "-o", "json", "--strict", code=1)
    rows = [
        (row["name"], row["settings"]["security"], row["profiles"])
        for row in json.loads(done.stdout)["workloads"]
    ]
    assert rows == [
        ("agent", "blocked", ["eu-1", "eu-2"]),
        ("agent", "exempt", ["us-1"]),
        ("only-in-eu-1", "ok", ["eu-1"]),
        ("web", "ok", ["eu-1", "eu-2", "us-1"]),
    ]
    assert done.stderr.count("warning[") == 1 and "no preset, in eu-1, eu-2" in done.stderr

    table = [" ".join(line.split()) for line in podfit("check", "-p", fleet).stdout.splitlines()]
    assert "DaemonSet agent (us-1) exempt" in table and "Deployment web ok" in table


@pytest.mark.parametrize("command", [["check", "-p"], ["generate"], ["validate"]])
def test_a_warning_that_each_cluster_gets_from_its_own_line_is_said_once(write, tmp_path, command):
    write("shop.yaml", stream(workload(pod="priority: 1"), workload(name="b", pod="priority: 1")))
    for name in "abcde":
        bundles = "bundles: {shop: {manifests: ../shop.yaml, namespace: shop}}"
        write(f"fleet/{name}.yaml", f"{bundles}\nscheduling: {{priorityClassName: {name}}}")
    messages = podfit(*command, "fleet", "--strict", cwd=tmp_path, code=1).stderr
    [warning] = [line for line in messages.splitlines() if line.startswith("warning[")]
    assert warning.startswith("warning[fixed-priority]: Deployment shop/app; Deployment shop/b: ")
    assert warning.endswith("match (fleet/a.yaml:2, fleet/b.yaml:2, fleet/c.yaml:2 and 2 more)")


def test_two_lines_of_one_profile_keep_a_message_each(write, tmp_path):
    write("shop.yaml", workload())
    for name in "ab":
        override = "- {match: {name: typo}, skip: true}\n"
        bundles = "bundles: {shop: {manifests: ../shop.yaml, namespace: shop}}"
        write(f"fleet/{name}.yaml", f"{bundles}\noverrides:\n{override * 2}")
    lines = podfit("validate", "fleet", cwd=tmp_path).stderr.splitlines()
    assert [line.rpartition(" (")[2] for line in lines if line.startswith("warning[")] == [
        "fleet/a.yaml:3, fleet/b.yaml:3)",
        "fleet/a.yaml:4, fleet/b.yaml:4)",
    ]


@pytest.mark.parametrize(
    "command", ["check -p", "images -p", "generate", "validate", "diff web/Chart.yaml"]
)
def test_an_error_at_a_shared_line_names_the_profiles_that_have_it(write, tmp_path, command):
    write("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    write("web/templates/a.yaml", '{{ if .Values.bad }}{{ fail "bad" }}{{ end }}' + stream(AGENT))
    write("fleet/_base.yaml", "bundles: {web: {chart: ../web, namespace: shop}}")

    def errors_if(**is_bad):
        for name, bad in is_bad.items():
            bundles = {"web": {"values": {"bad": bad}}}
            write(f"fleet/{name}.yaml", {"extends": "_base.yaml", "bundles": bundles})
        variables = {"PODFIT_HELM": tool("helm3")}
        return podfit(*command.split(), "fleet", cwd=tmp_path, env=variables, code=2).stderr

    errors = errors_if(a=False, b=True, c=True)
    assert errors.count("fleet/_base.yaml:1") == 1
    assert errors.endswith("  this is for fleet/b.yaml, fleet/c.yaml\n")
    assert "this is for" not in errors_if(a=True)


def test_with_no_file_a_profiles_bundles_are_judged_but_an_empty_pipe_is_refused(fleet):
    command = [BIN / "podfit", "check", "-p", fleet / "us-1.yaml"]
    options = {"capture_output": True, "text": True, "env": environment()}
    assert "Deployment web" in subprocess.run(command, stdin=subprocess.DEVNULL, **options).stdout

    for piped in ("", "---\n# Source: web/templates/a.yaml\n"):
        refused = subprocess.run(command, input=piped, **options)
        assert (refused.returncode, refused.stdout) == (2, "")
        assert "error[empty-input]" in refused.stderr


def test_a_profile_with_nothing_to_judge_is_refused(fleet, write):
    write("fleet/empty.yaml", {"labels": {"a": "b"}})
    assert "the profile empty has no object" in podfit("check", "-p", fleet, code=2).stderr

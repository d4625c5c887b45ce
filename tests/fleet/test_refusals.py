"""What would lose data or leak a secret ends the run, unless the profile accepts the risk."""

import re

import pytest

from support.hints import followed
from support.manifests import stream, workload
from support.tools import ROOT, podfit

CLAIM = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "data", "namespace": "shop"},
}


def secret(name, **more):
    metadata = {"name": name, "namespace": "shop"}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, **more}


def accepting_line(messages):
    return followed({}, re.search("or accept the risk: (.*)", messages)[1])


@pytest.fixture
def generate(write, tmp_path):
    def generate_tree(*objects, code=0, **profile):
        write("shop.yaml", stream(*objects) if objects else "")
        write("site.yaml", {"bundles": {"shop": {"manifests": "shop.yaml"}}, **profile})
        return podfit("generate", "site.yaml", "--out", "out", cwd=tmp_path, code=code).stderr

    return generate_tree


def test_a_users_secret_is_refused_until_the_given_line_accepts_just_that_one(generate, tmp_path):
    first = secret("first", stringData={"motto": "hunter2"})
    refused = generate(first, code=2)
    assert "error[secret-in-tree]: Secret shop/first" in refused and "hunter2" not in refused
    assert not (tmp_path / "out" / "site").exists()

    accepted = accepting_line(refused)
    assert "secret-in-tree" not in generate(first, **accepted)
    refused = generate(first, secret("second", data={"a": "YQ=="}), code=2, **accepted)
    assert "shop/second" in refused and "shop/first" not in refused


def test_a_secret_with_no_data_or_on_stdout_is_no_leak(generate, write, tmp_path):
    assert "secret-in-tree" not in generate(secret("filled-later", data={"token": ""}))
    write("shop.yaml", stream(secret("a", stringData={"password": "x"})))
    printed = podfit("generate", "site.yaml", "--strict", cwd=tmp_path)
    assert "note[secret-in-tree]" in printed.stderr


@pytest.mark.parametrize(
    ("match", "code"),
    [({"bundle": "shop"}, 0), ({"bundle": "web"}, 2), ({"role": "agent"}, 0), ({}, 0)],
)
def test_a_risk_can_be_accepted_for_a_bundle_or_a_role(generate, match, code):
    warnings = {"ignore": [{"code": "secret-in-tree", "match": match}]}
    generate(secret("a", stringData={"a": "b"}), code=code, warnings=warnings)


def test_a_claim_leaves_the_tree_only_once_that_is_accepted(generate, tmp_path):
    generate(CLAIM, workload())
    refused = generate(workload(), code=2)
    assert "--allow remove-data" in refused
    assert "PersistentVolumeClaim" in (tmp_path / "out/site/agent/shop.yaml").read_text()
    generate(workload(), **accepting_line(refused))
    assert "PersistentVolumeClaim" not in (tmp_path / "out/site/agent/shop.yaml").read_text()


def test_a_claim_that_only_changes_or_moves_is_not_lost(generate, write, tmp_path):
    larger = {**CLAIM, "spec": {"resources": {"requests": {"storage": "2Gi"}}}}
    generate(CLAIM, workload())
    generate(larger, workload())
    assert "2Gi" in (tmp_path / "out/site/agent/shop.yaml").read_text()
    # The user's own file in the role's folder does not change, and holds the claim too.
    write("out/site/agent/mine.yaml", stream(workload(name="mine"), CLAIM).replace("\n", "\r\n"))
    generate(workload())
    assert "PersistentVolumeClaim" not in (tmp_path / "out/site/agent/shop.yaml").read_text()


def test_a_source_that_became_empty_does_not_empty_the_tree(generate, tmp_path):
    generate(workload())
    refused = generate(code=2)
    assert "error[empty-input]: the bundle shop renders nothing" in refused
    assert (tmp_path / "out/site/agent/shop.yaml").exists()
    generate(**accepting_line(refused))
    assert not (tmp_path / "out/site/agent/shop.yaml").exists()


def test_a_warning_can_be_silenced_for_one_workload(write):
    ignored = {"code": "no-numeric-user", "match": {"name": "web"}, "reason": "its image has one"}
    profile = {"security": {"preset": "restricted"}, "warnings": {"ignore": [ignored]}}
    manifests = stream(workload(name="web"), workload(name="db"))
    messages = podfit("post-render", "-p", write("p.yaml", profile), stdin=manifests).stderr
    assert "Deployment db" in messages and "web" not in messages


def test_admission_by_glob_may_not_mount_a_config_map_that_podfit_cannot_put_there(generate):
    ca = str(ROOT / "tests/compatibility/0.2/profiles/corp-ca.pem")
    named = {"configMap": "corp-ca", "mode": "replace"}
    admission = {"namespaces": ["team-*"]}
    refused = generate(workload(), code=2, admission=admission, trust={**named, "file": ca})
    assert "error[admission-needs]: Pods in the namespaces that match team-*" in refused
    assert "note[admission-needs]" in generate(workload(), admission=admission, trust=named)
    assert "warning[not-covered]" in generate(workload(), admission=admission, trust={"file": ca})

import pickle

import pytest

from podfit import PodfitError, load_profile, post_render
from support.manifests import LOCKED_DOWN, stream, workload


def test_maps_merge_some_lists_add_up_and_null_drops(write):
    write(
        "base/a.yaml",
        """
    metadata: {name: parent}
    cluster: {serviceCIDRs: [10.0.0.0/8]}
    proxy: {http: "http://a", noProxy: "x,z"}
    registry: {pullSecrets: [a], keep: [a.example]}
    env: {A: a, B: {fieldRef: {fieldPath: metadata.name}}, C: c}
    labels: {a: a}
    """,
    )
    write("base/b.yaml", "{extends: a.yaml, labels: null, registry: {pullSecrets: [b]}}")
    child = write(
        "child.yaml",
        """
    extends: [base/a.yaml, base/b.yaml]
    cluster: {serviceCIDRs: [11.0.0.0/8]}
    proxy: {secretRef: {name: p}, noProxy: [w]}
    registry: {keep: [b.example]}
    env: {B: {secretKeyRef: {name: s, key: k}}, C: null}
    """,
    )
    profile = load_profile(child)
    assert profile.name == "child"
    assert profile.tree.plain() == {
        "cluster": {"serviceCIDRs": ["11.0.0.0/8"]},
        "proxy": {"noProxy": ["x,z", "w"], "secretRef": {"name": "p"}},
        "registry": {"pullSecrets": ["a", "b"], "keep": ["b.example"]},
        "env": {"A": "a", "B": {"secretKeyRef": {"name": "s", "key": "k"}}},
    }


def test_a_cycle_shows_its_chain(write):
    write("b.yaml", "extends: a.yaml")
    with pytest.raises(
        PodfitError, match=r"b.yaml:1:10: extends forms a cycle: .*a.yaml -> .*b.yaml -> .*a.yaml"
    ):
        load_profile(write("a.yaml", "extends: b.yaml"))


def test_a_parent_may_leave_a_required_key_to_its_child(write):
    write("a.yaml", "trust: {configMap: ca}")
    assert (
        load_profile(write("b.yaml", "{extends: a.yaml, trust: {mode: append}}"))
        .settings_under(())
        .trust
    )


def test_anchors_keep_text_as_typed(write):
    profile = load_profile(
        write("a.yaml", "labels: &l {v: 1.10}\ndefaults: {annotations: {<<: *l, w: on}}")
    )
    assert profile.base.plain("annotations") == {"v": "1.10", "w": "on"}
    assert profile.base.get("annotations", "v").is_default


def test_a_profile_can_be_sent_to_another_process(write):
    profile, text = load_profile(write("p.yaml", LOCKED_DOWN)), stream(workload())
    result = post_render(pickle.loads(pickle.dumps(profile)), text)
    assert result == post_render(profile, text) and "hub/library/nginx" in result.text

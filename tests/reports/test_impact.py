"""diff's verdicts on kinds whose controllers are not at hand: Cluster API's and operators'."""

import pytest

from podfit.reports.diff.changes import diff_states
from podfit.reports.diff.clusters import changes_between
from podfit.reports.diff.sides import State
from podfit.yamlio.tree import put
from support.examples import example
from support.manifests import PROXY, data, stream
from support.tools import podfit

CORE = "cluster.x-k8s.io/v1beta1"
TEMPLATE = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: a}"
MACHINE = f"{{template: {{spec: {{version: v1.33.0, bootstrap: {{configRef: {TEMPLATE}}}}}}}}}"
KINDS = {
    "MachineDeployment": (CORE, MACHINE),
    "MachinePool": (CORE, MACHINE),
    "MachineSet": (CORE, MACHINE),
    "Cluster": (
        CORE,
        "{topology: {class: a, version: v1.33.0, workers: {machineDeployments: [{name: a, class: a}]}}}",
    ),
    "ClusterClass": (
        CORE,
        f"{{workers: {{machineDeployments: [{{class: a, template: {{bootstrap: {{ref: {TEMPLATE}}}}}}}]}}}}",
    ),
    "KubeadmControlPlane": ("controlplane.cluster.x-k8s.io/v1beta1", "{version: v1.33.0}"),
    "KubeadmConfigTemplate": (
        "bootstrap.cluster.x-k8s.io/v1beta1",
        "{template: {spec: {files: [{path: /a}]}}}",
    ),
    "Prometheus": ("monitoring.coreos.com/v1", "{replicas: 1, version: v3.0.0}"),
    "Elasticsearch": ("elasticsearch.k8s.elastic.co/v1", "{nodeSets: [{name: a, count: 1}]}"),
    "Cache": ("example.com/v1", "{size: 1, nodeSelector: {a: a}}"),
    "MutatingPolicy": ("policies.kyverno.io/v1", "{variables: [{name: a, expression: '1'}]}"),
}
WORKERS = "topology.workers.machineDeployments"
CONFIG_REF = "template.spec.bootstrap.configRef"


def object_of(kind):
    api_version, spec = KINDS[kind]
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, "spec": data(spec)}


def edited(kind, update):
    [(path, value)] = data(update).items()
    steps = [int(step) if step.isdigit() else step for step in path.split(".")]
    return put(object_of(kind), ("spec", *steps), value)


@pytest.mark.parametrize(
    ("kind", "update", "impact"),
    [
        ("MachineDeployment", "template.spec.version: v1.34.0", "replace-machines"),
        ("MachineDeployment", f"{CONFIG_REF}.name: b", "replace-machines"),
        ("MachineDeployment", "rollout.after: '2030-01-01T00:00:00Z'", "replace-machines"),
        ("MachineDeployment", f"{CONFIG_REF}.apiVersion: bootstrap.cluster.x-k8s.io/v2", "in-place"),
        ("MachineDeployment", "template.metadata.labels.a: b", "in-place"),
        ("MachineDeployment", "template.spec.nodeDrainTimeout: 1m", "in-place"),
        ("MachineDeployment", "replicas: 3", "in-place"),
        ("MachinePool", "template.spec.version: v1.34.0", "replace-machines"),
        ("MachineSet", "template.spec.version: v1.34.0", "needs-restart"),
        ("Cluster", "topology.version: v1.34.0", "replace-machines"),
        ("Cluster", "topology.variables: [{name: a, value: b}]", "replace-machines"),
        ("Cluster", f"{WORKERS}.0.class: b", "replace-machines"),
        ("Cluster", f"{WORKERS}.0.replicas: 3", "in-place"),
        ("Cluster", f"{WORKERS}.1: {{name: b, class: a}}", "in-place"),
        ("Cluster", "topology.controlPlane.replicas: 3", "in-place"),
        ("ClusterClass", "workers.machineDeployments.0.template.bootstrap.ref.name: b", "replace-machines"),
        ("KubeadmControlPlane", "version: v1.34.0", "replace-machines"),
        ("KubeadmControlPlane", "machineTemplate.infrastructureRef.name: b", "replace-machines"),
        ("KubeadmControlPlane", "kubeadmConfigSpec.files: [{path: /a}]", "replace-machines"),
        ("KubeadmControlPlane", "machineTemplate.metadata.labels.a: b", "in-place"),
        ("KubeadmControlPlane", "rollout.strategy.type: RollingUpdate", "in-place"),
        ("KubeadmConfigTemplate", "template.spec.files.0.path: /b", "needs-restart"),
        ("Prometheus", "replicas: 2", "in-place"),
        ("Prometheus", "scrapeInterval: 1m", "in-place"),
        ("Prometheus", "version: v3.1.0", "restart"),
        ("Prometheus", "retention: 9d", "restart"),
        ("Prometheus", "nodeSelector.a: b", "restart"),
        ("Prometheus", "resources.limits.memory: 1Gi", "restart"),
        ("Prometheus", "podMetadata.labels.a: b", "restart"),
        ("Elasticsearch", "nodeSets.0.count: 2", "in-place"),
        ("Elasticsearch", "nodeSets.1: {name: b, count: 1}", "in-place"),
        ("Elasticsearch", "nodeSets.0.podTemplate.spec.nodeSelector.a: b", "restart"),
        ("MutatingPolicy", "variables.0.expression: '2'", "needs-restart"),
    ],
)  # fmt: skip
def test_the_impact_of_one_edit(kind, update, impact):
    old, new = object_of(kind), edited(kind, update)
    [change] = diff_states("", *(State([(None, obj)], [], [], {}) for obj in (old, new)))
    assert change.impact == impact


@pytest.fixture
def generate(write, tmp_path):
    def generate(objects, out="out", settings="", code=0):
        write("objects.yaml", stream(*objects))
        profile = write("p.yaml", f"bundles: {{mine: {{manifests: objects.yaml}}}}\n{settings}")
        return podfit("generate", profile, "--out", tmp_path / out, code=code)

    return generate


def test_the_guard_stops_only_what_reaches_existing_machines(generate):
    workers, cluster_class = object_of("MachineDeployment"), object_of("ClusterClass")
    template = edited("KubeadmConfigTemplate", "template.spec.files.0.path: /b")
    generate([workers, object_of("KubeadmConfigTemplate")])
    upgraded = edited("MachineDeployment", "template.spec.version: v1.34.0")
    assert "MachineDeployment a would replace" in generate([upgraded, template], code=2).stderr
    refusal = generate([workers, template, cluster_class], code=2).stderr
    assert "KubeadmConfigTemplate a would replace" in refusal
    generate([workers, template])


def test_two_trees_know_the_users_custom_resources(generate, tmp_path):
    entry = "customResources: [{group: example.com, kind: Cache, spec: spec}]"
    generate([object_of("Cache")], "old", entry)
    for update, impact in (("nodeSelector.a: b", "restart"), ("size: 2", "in-place")):
        generate([edited("Cache", update)], "new", entry)
        [change] = changes_between(str(tmp_path / "old"), str(tmp_path / "new"))
        assert change.impact == impact


def test_the_webhooks_profile_needs_a_restart_even_when_the_webhook_rolls(write):
    webhook = "admission: {mode: webhook, webhook: {image: podfit}}\nenv: {A: a}"
    old = write("old.yaml", example("cloudcasa", webhook))
    new = write("new.yaml", example("cloudcasa", f"{webhook}\n{PROXY}"))
    changes = changes_between(str(old), str(new))
    impacts = {change.identity.kind: change.impact for change in changes}
    assert impacts == {"ConfigMap": "needs-restart", "Deployment": "restart"}

"""diff's verdicts, held to what the real API server and controllers do."""

import os
import random
import re

import pytest

from podfit.reports.diff.changes import diff_states
from podfit.reports.diff.sides import State
from podfit.yamlio.tree import put
from support.cluster import wait_for
from support.manifests import data, workload
from support.updates import Applier, outcome, updates


def change_between(old, new):
    changes = diff_states("", *(State([(None, obj)], [], [], {}) for obj in (old, new)))
    return changes[0] if changes else None


POD = "spec.template.spec"
MAIN = f"{POD}.containers.0"
OTHERS = {
    "Service": "{apiVersion: v1, spec: {ports: [{port: 80}], selector: {a: b}}}",
    "ConfigMap": "{apiVersion: v1, data: {a: b}}",
    "frozen ConfigMap": "{apiVersion: v1, data: {a: b}, immutable: true}",
    "Secret": "{apiVersion: v1, type: Opaque}",
    "RoleBinding": "{apiVersion: rbac.authorization.k8s.io/v1, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: a}}",
    "PersistentVolumeClaim": "{apiVersion: v1, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
    "PriorityClass": "{apiVersion: scheduling.k8s.io/v1, value: 1}",
}
CLAIM = "[{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"
CASES = [
    ("Deployment", f"{MAIN}.image", "nginx:2"),
    ("Deployment", f"{MAIN}.env", "[{name: A, value: b}]"),
    ("Deployment", f"{MAIN}.resources.limits.cpu", "1"),
    ("Deployment", f"{POD}.securityContext.runAsUser", "5"),
    ("Deployment", f"{POD}.imagePullSecrets", "[{name: a}]"),
    ("Deployment", f"{POD}.tolerations", "[{operator: Exists}]"),
    ("Deployment", "spec.template.metadata.labels.team", "a"),
    ("Deployment", "spec.template.metadata.annotations.note", "a"),
    ("Deployment", "spec.replicas", "2"),
    ("Deployment", "spec.strategy.rollingUpdate.maxSurge", "2"),
    ("Deployment", "metadata.labels.team", "a"),
    ("Deployment", "spec.selector.matchExpressions", "[{key: app, operator: Exists}]"),
    ("StatefulSet", f"{MAIN}.image", "nginx:2"),
    ("StatefulSet", "spec.replicas", "2"),
    ("StatefulSet", "spec.serviceName", "other"),
    ("StatefulSet", "spec.podManagementPolicy", "Parallel"),
    ("StatefulSet", "spec.volumeClaimTemplates", CLAIM),
    ("StatefulSet", "spec.revisionHistoryLimit", "3"),
    ("DaemonSet", f"{POD}.nodeSelector.a", "b"),
    ("DaemonSet", "spec.minReadySeconds", "5"),
    ("Job", f"{MAIN}.image", "nginx:2"),
    ("Job", "spec.completions", "2"),
    ("Job", "spec.parallelism", "2"),
    ("CronJob", f"spec.jobTemplate.{MAIN}.image", "nginx:2"),
    ("Pod", "spec.containers.0.env", "[{name: A, value: b}]"),
    ("Pod", "metadata.labels.team", "a"),
    ("Service", "spec.selector.a", "c"),
    ("Service", "spec.clusterIP", "None"),
    ("ConfigMap", "data.a", "c"),
    ("frozen ConfigMap", "data.a", "c"),
    ("Secret", "type", "example.com/other"),
    ("RoleBinding", "roleRef.name", "b"),
    ("RoleBinding", "subjects", "[{kind: ServiceAccount, name: a}]"),
    ("PersistentVolumeClaim", "spec.accessModes", "[ReadOnlyMany]"),
    ("PriorityClass", "value", "2"),
]


@pytest.mark.parametrize(("kind", "path", "value"), CASES)
def test_the_impact_is_what_happens(cluster, kind, path, value):
    namespace = cluster.namespace()
    if kind in OTHERS:
        old = {**data(OTHERS[kind]), "kind": kind.split()[-1], "metadata": {"name": "app"}}
    else:
        old = workload(kind=kind)
    new = put(
        old, tuple(int(step) if step.isdigit() else step for step in path.split(".")), data(value)
    )
    change = change_between(old, new)

    def revisions():
        """How many pod templates the controller has rolled out, once it has caught up."""
        if kind not in ("Deployment", "StatefulSet", "DaemonSet"):
            return 0
        wait_for(
            lambda: (
                (o := cluster.get(kind, "app", "-n", namespace))["status"].get("observedGeneration")
                == o["metadata"]["generation"]
            )
        )
        return len(cluster.get("replicasets,controllerrevisions", "-n", namespace)["items"])

    cluster.apply(old, "-n", namespace)
    before = revisions()
    update = cluster.apply(new, "-n", namespace, code=None)
    if update.returncode:
        assert any(
            word in update.stderr
            for word in ("immutable", "Forbidden", "may not change", "cannot change")
        ), update.stderr
    assert change.impact == (
        "recreate" if update.returncode else "restart" if revisions() > before else "in-place"
    )


VOLUME = "capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]"
AFFINITY = "{required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: Exists}]}]}}"
BALANCER = "type: LoadBalancer, ports: [{port: 80}]"
CONTAINERS = "containers: [{name: a, image: a}]"
DEVICES = "{devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}"
# Each object's API version, plural and fields, and then its updates: a path and a value.
UPDATES = [
    (
        "v1 PersistentVolume persistentvolumes",
        f"spec: {{{VOLUME}, csi: {{driver: a, volumeHandle: a}}}}",
        "spec.csi.volumeHandle: b",
        "spec.csi.controllerExpandSecretRef: {name: a, namespace: a}",
        "spec.volumeMode: Block",
        f"spec.nodeAffinity: {AFFINITY % 'a'}",
        "spec.capacity.storage: 2Gi",
        "spec.accessModes: [ReadOnlyMany]",
        "spec.mountOptions: [ro]",
        "spec.storageClassName: a",
        "spec.persistentVolumeReclaimPolicy: Delete",
    ),
    (
        "v1 PersistentVolume persistentvolumes",
        f"spec: {{{VOLUME}, local: {{path: /a}}, nodeAffinity: {AFFINITY % 'a'}}}",
        "spec.local.path: /b",
        f"spec.nodeAffinity: {AFFINITY % 'b'}",
    ),
    (
        "v1 PersistentVolumeClaim namespaces/default/persistentvolumeclaims",
        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}, volumeName: a}",
        "spec.volumeName: b",
        "spec.resources.requests.storage: 1Gi",
    ),
    (
        "storage.k8s.io/v1 CSIDriver csidrivers",
        "spec: {}",
        "spec.attachRequired: false",
        "spec.volumeLifecycleModes: [Ephemeral]",
        "spec.podInfoOnMount: true",
        "spec.fsGroupPolicy: File",
    ),
    (
        "storage.k8s.io/v1 VolumeAttributesClass volumeattributesclasses",
        "{driverName: a, parameters: {a: a}}",
        "driverName: b",
        "parameters.a: b",
    ),
    (
        "storage.k8s.io/v1 VolumeAttachment volumeattachments",
        "spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}",
        "spec.nodeName: b",
    ),
    (
        "storage.k8s.io/v1 CSIStorageCapacity namespaces/default/csistoragecapacities",
        "storageClassName: a",
        "storageClassName: b",
        "nodeTopology: {matchLabels: {a: a}}",
        "capacity: 1Gi",
    ),
    (
        "v1 Service namespaces/default/services",
        f"spec: {{{BALANCER}, externalTrafficPolicy: Local, healthCheckNodePort: 30071}}",
        "spec.loadBalancerClass: example.com/a",
        "spec.healthCheckNodePort: 30072",
        "spec.sessionAffinity: ClientIP",
    ),
    (
        "v1 Service namespaces/default/services",
        "spec: {ports: [{port: 80}], clusterIPs: [10.96.0.71], clusterIP: 10.96.0.71, ipFamilies: [IPv4]}",
        "spec.clusterIPs: [10.96.0.72]",
        "spec.ipFamilies: [IPv6]",
        f"spec: {{{BALANCER}, loadBalancerClass: example.com/a}}",
    ),
    (
        "discovery.k8s.io/v1 EndpointSlice namespaces/default/endpointslices",
        "addressType: IPv4",
        "addressType: IPv6",
    ),
    (
        "networking.k8s.io/v1 ServiceCIDR servicecidrs",
        "spec: {cidrs: [10.97.0.0/24]}",
        "spec.cidrs: [10.98.0.0/24]",
        "spec.cidrs: [10.97.0.0/24, 'fd00::/112']",
    ),
    (
        "v1 ResourceQuota namespaces/default/resourcequotas",
        "spec: {hard: {pods: '9'}}",
        "spec.scopes: [BestEffort]",
        "spec.hard.pods: '8'",
    ),
    (
        "v1 Node nodes",
        "spec: {podCIDR: 10.1.0.0/24}",
        "spec.podCIDR: 10.2.0.0/24",
        "spec.providerID: a",
    ),
    (
        "resource.k8s.io/v1 ResourceClaim namespaces/default/resourceclaims",
        f"spec: {DEVICES}",
        "spec.devices.requests.0.exactly.deviceClassName: b",
    ),
    (
        "resource.k8s.io/v1 ResourceClaimTemplate namespaces/default/resourceclaimtemplates",
        f"spec: {{spec: {DEVICES}}}",
        "spec.spec.devices.requests.0.exactly.deviceClassName: b",
    ),
    (
        "resource.k8s.io/v1 ResourceSlice resourceslices",
        "spec: {driver: a.example, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}}",
        "spec.driver: b.example",
        "spec.nodeName: b",
        "spec.pool.name: b",
        "spec.pool.generation: 2",
    ),
    (
        "apps/v1 ControllerRevision namespaces/default/controllerrevisions",
        "{data: {a: a}, revision: 1}",
        "data.a: b",
        "revision: 2",
    ),
    (
        "batch/v1 Job namespaces/default/jobs",
        f"spec: {{suspend: true, template: {{spec: {{restartPolicy: Never, {CONTAINERS}}}}}}}",
        f"{POD}.nodeSelector: {{a: a}}",
        f"{POD}.tolerations: [{{operator: Exists}}]",
        f"{MAIN}.image: b",
    ),
    (
        "v1 Pod namespaces/default/pods",
        f"spec: {{{CONTAINERS}, activeDeadlineSeconds: 9, schedulingGates: [{{name: a}}, {{name: b}}]}}",
        "spec.activeDeadlineSeconds: 8",
        "spec.activeDeadlineSeconds: 10",
        "spec.schedulingGates: [{name: a}]",
        "spec.schedulingGates: [{name: a}, {name: b}, {name: c}]",
    ),
]


def test_recreate_is_said_exactly_when_the_server_refuses_the_update(cluster):
    wrong = []
    for number, (names, fields, *edits) in enumerate(UPDATES):
        api_version, kind, collection = names.split()
        root = "api" if api_version == "v1" else "apis"
        name = f"update-{number}"
        url = f"/{root}/{api_version}/{collection}/{name}?fieldManager=test&force=true"
        old = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **data(fields)}
        status, answer = cluster.request("PATCH", url, old, "application/apply-patch+yaml")
        assert status == 201, answer
        for update in edits:
            [(path, value)] = data(update).items()
            steps = tuple(int(step) if step.isdigit() else step for step in path.split("."))
            new = put(old, steps, value)
            change = change_between(old, new)
            status, answer = cluster.request(
                "PATCH", f"{url}&dryRun=All", new, "application/apply-patch+yaml"
            )
            if (change.impact, status) not in (("recreate", 422), ("in-place", 200)):
                wrong.append((kind, update, change.impact, answer.get("message")))
    assert wrong == []


# These updates are tried in every run, since `diff` is easily wrong about them.
HARD_UPDATES = (
    r"Deployment \d to [12]$|StatefulSet \d to 2$|Service (1 to \d|\d to 1)$|Secret \d to \d$"
    r"|Service 0 spec.(clusterIP|ipFamilyPolicy):|Claim 0 spec.storageClassName"
    r"|Pod 1 .*tolerationSeconds: 9|^Job 0 .*(hostNetwork: None|parallelism)|Secret 1 stringData.b"
    r"|DaemonSet 0 .*(serviceAccount(Name)?: 'a'|enableServiceLinks: None)"
    r"|Pod 0 spec.tolerations.0..operator: None|Volume 0 spec.volumeAttributesClassName: 'a'"
)


def true_impacts(trial):
    """All that `diff` may say of the update. None is no change."""
    kind, result = trial.update.new["kind"], outcome(trial)
    if result in ("refused", "ignored"):
        return ["recreate"]
    if result == "same":
        return [None, "in-place"]
    if kind == "Pod" and ".image:" in trial.update.label:
        return ["restart"]
    if result == "changed" or kind == "Job":
        return ["in-place"]
    waits = kind == "ReplicaSet" or "OnDelete" in str(trial.update.new)
    return ["needs-restart" if waits else "restart"]


def test_diff_agrees_with_both_kinds_of_apply_on_any_field(cluster):
    every = updates(cluster)
    count = min(int(os.environ.get("PODFIT_EXAMPLES", 150)), len(every))
    chosen = [update for update in every if re.search(HARD_UPDATES, update.label)]
    chosen += random.Random(0).sample(every, count)

    wrong, outcomes = [], set()
    for trial in Applier(cluster).trials(chosen):
        change = change_between(trial.update.old, trial.update.new)
        outcomes.add(outcome(trial))
        if (change and change.impact) not in true_impacts(trial):
            wrong.append((trial.update.label, outcome(trial), change and change.impact))
    assert wrong == []
    assert outcomes == {"refused", "ignored", "new template", "changed", "same"}


def test_a_crd_cannot_drop_a_version_that_was_stored(cluster):
    def definition(stored, *others):
        schema = {"openAPIV3Schema": {"type": "object"}}
        versions = [
            {"name": name, "served": True, "storage": name == stored, "schema": schema}
            for name in (stored, *others)
        ]
        names = {"kind": "Toy", "plural": "toys"}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "toys.example.com"},
            "spec": {
                "group": "example.com",
                "scope": "Cluster",
                "names": names,
                "versions": versions,
            },
        }

    def is_taken(new):
        return cluster.apply(new, "--dry-run=server", code=None).returncode == 0

    old = definition("v1", "v2")
    cluster.apply(old)
    assert change_between(old, definition("v1")).impact == "in-place" and is_taken(definition("v1"))
    change = change_between(old, definition("v2"))
    assert change.impact == "recreate" and not is_taken(definition("v2"))
    assert "deletes its objects" in change.hint

    # Now only the cluster knows that v1 was once stored.
    cluster.apply(definition("v2", "v1"))
    assert not is_taken(definition("v2"))
    assert "storedVersions" in change_between(definition("v2", "v1"), definition("v2")).hint
    assert (
        change_between(cluster.get("crd", "toys.example.com"), definition("v2")).impact
        == "recreate"
    )


@pytest.mark.parametrize(("partition", "impact"), [(0, "restart"), (1, "needs-restart")])
def test_a_partition_can_hold_back_every_pod(cluster, partition, impact):
    namespace = cluster.namespace()
    old = workload(kind="StatefulSet")
    old["spec"]["updateStrategy"] = {"rollingUpdate": {"partition": partition}}
    old["spec"]["podManagementPolicy"] = "Parallel"
    new = put(old, ("spec", "template", "spec", "containers", 0, "image"), "nginx:2")
    assert change_between(old, new).impact == impact

    cluster.apply(old, "-n", namespace)
    [first] = wait_for(lambda: cluster.pods(namespace))
    cluster.apply(new, "-n", namespace)
    wait_for(
        lambda: cluster.get("sts", "app", "-n", namespace)["status"]["observedGeneration"] == 2
    )
    is_kept = first["metadata"]["uid"] in [
        pod["metadata"]["uid"] for pod in cluster.pods(namespace)
    ]
    assert is_kept == (impact == "needs-restart")

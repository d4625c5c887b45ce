"""Each system on a real API server, with a stand-in for what its operator does there."""

import json

from podfit.yamlio.tree import put
from support.admission import await_admission
from support.cluster import wait_for
from support.examples import example, generated, lacking, rendered
from support.manifests import (
    LOCKED_DOWN,
    PROXY_URL,
    containers_of,
    data,
    env_of,
    named,
    objects,
    stream,
    template_of,
    workload,
)

SECRET = {"secretKeyRef": {"name": "mine", "key": "value"}}
REWRITTEN = "example.com/rewritten"


def of_kind(items, *kinds):
    return [obj for obj in items if obj["kind"] in kinds]


def install(cluster, items):
    crds = of_kind(items, "CustomResourceDefinition")
    if crds:
        cluster.apply(stream(*crds))
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
    cluster.apply(stream(*items))


def rewrite(cluster, deployments):
    """As an operator does: puts its own form of each in place of all that was there."""
    path = ("spec", "template", "metadata", "labels", REWRITTEN)
    assert PROXY_URL not in str(deployments)
    for deployment in deployments:
        namespace, name = deployment["metadata"]["namespace"], deployment["metadata"]["name"]
        url = f"/apis/apps/v1/namespaces/{namespace}/deployments/{name}"
        # `kubectl replace` adds a resourceVersion, and so fails if the controller writes a status.
        status, answer = cluster.request("PUT", url, put(deployment, path, "yes"))
        assert status == 200, answer


def new_pod(cluster, namespace, app):
    def find():
        pods = cluster.pods(namespace, app)
        return next((pod for pod in pods if REWRITTEN in pod["metadata"]["labels"]), None)

    return wait_for(find, f"a new Pod of {namespace}/{app}")


def gaps(pod):
    """The settings that any container of the Pod lacks."""
    assert pod["metadata"]["labels"]["team"] == "platform"
    settings = set()
    for container in containers_of(pod["spec"]):
        settings.update(lacking(pod["spec"], container))
    return settings


def test_hypershifts_operator_may_rewrite_any_hosted_control_plane(cluster):
    settings = LOCKED_DOWN.replace("[.corp.example]", "[.corp.example, kube-apiserver]")
    result = generated(example("hypershift", settings))
    assert "bundle" not in [warning.code for warning in result.warnings]
    install(cluster, objects(result.text))
    await_admission(cluster, cluster.namespace("clusters-later"), PROXY_URL)

    own = of_kind(rendered(example("hypershift")), "Deployment")
    rewrite(cluster, own)
    later = rendered(example("hypershift", namespace="clusters-later"))
    cluster.apply(stream(*of_kind(later, "ServiceAccount", "Deployment")))
    rewrite(cluster, of_kind(later, "Deployment"))

    assert len(own) == 4
    for namespace in ("clusters-example", "clusters-later"):
        for deployment in own:
            pod = new_pod(cluster, namespace, deployment["metadata"]["name"])
            assert gaps(pod) == set()
            assert "kube-apiserver" in env_of(pod["spec"]["containers"][0])["NO_PROXY"].split(",")
    _, elsewhere = cluster.dry_run(cluster.namespace("hypershift"), workload(kind="Pod"))
    assert PROXY_URL not in str(elsewhere["spec"])


def test_verrazzanos_operator_and_agent_may_rewrite_their_workloads(cluster):
    install(cluster, rendered(example("verrazzano", LOCKED_DOWN)))
    await_admission(cluster, cluster.namespace("cattle-system"), PROXY_URL)
    await_admission(cluster, cluster.namespace("verrazzano-system"), PROXY_URL)
    plain = of_kind(rendered(example("verrazzano")), "Deployment")

    # The agent applies the admin cluster's manifest as a strategic merge patch.
    rancher = named(plain, "Deployment", "cattle-cluster-agent")
    patch = put(rancher, ("spec", "template", "metadata", "labels", REWRITTEN), "yes")
    target = ("-n", "cattle-system", "deployment/cattle-cluster-agent")
    cluster.kubectl("patch", *target, "--patch", json.dumps(patch))
    [patched] = template_of(cluster.get(*target))["spec"]["containers"]
    assert patched["image"].startswith("ghcr.io/")
    rewrite(cluster, [deployment for deployment in plain if deployment is not rancher])

    # What is left out is what the bundle's exemptions hold back.
    assert gaps(new_pod(cluster, "cattle-system", "cattle-cluster-agent")) == {
        "security.preset",
        "security.pod.runAsUser",
        "security.container.readOnlyRootFilesystem",
    }
    for app, exempt in [
        ("verrazzano-cluster-agent", set()),
        ("verrazzano-cluster-operator", {"proxy"}),
        ("verrazzano-cluster-operator-webhook", set()),
    ]:
        assert gaps(new_pod(cluster, "verrazzano-system", app)) == exempt


def test_cloudcasas_movers_get_the_profile_in_a_temporary_namespace(cluster):
    selector = "admission: {namespaceSelector: {matchLabels: {backup: temporary}}}"
    result = generated(example("cloudcasa", LOCKED_DOWN + selector, values__clusterId=SECRET))
    install(cluster, objects(result.text))

    # The agent labels a new namespace as the customisation document says.
    wanted = data(result.extras[0].text)["namespaces"]["cloudcasa-io"]
    assert wanted["applyToAllTemporaryCloudCasaNamespaces"] is True
    namespace = cluster.namespace(**wanted["labels"])
    await_admission(cluster, namespace, PROXY_URL)
    _, mover = cluster.dry_run(namespace, workload(kind="Pod", name="data-mover-1"))
    assert gaps(mover) == set()

    await_admission(cluster, cluster.namespace("cloudcasa-io"), PROXY_URL)
    kubeagent = workload(name="kubeagent", namespace="cloudcasa-io")
    cluster.apply(kubeagent)
    rewrite(cluster, [kubeagent])
    assert gaps(new_pod(cluster, "cloudcasa-io", "kubeagent")) == set()


def test_the_server_keeps_a_cluster_ref_and_porters_password_is_in_no_config_map(cluster):
    agent = {"tunnelId": "t", "clusterRef": True, "clusterName": "edge", "clusterNamespace": "a"}
    source = example("cluster-connect", values__agent=agent)
    source["bundles"] |= example("porter", values__mongodb__url="mongodb://a:hunter2@db")["bundles"]
    install(cluster, rendered(source))
    assert cluster.get("clusterconnect", "t")["spec"]["clusterRef"] == {
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "Cluster",
        "name": "edge",
        "namespace": "a",
    }
    assert "hunter2" not in str(cluster.get("configmaps", "-A"))
    secret = cluster.get("secret", "-n", "porter-operator-system", "porter-grpc-service-config")
    assert list(secret["data"]) == ["config"]

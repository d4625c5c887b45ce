"""An image that was loaded onto the nodes by hand keeps the name that they know."""

import pytest

from podfit.admission.policy import policy_objects
from podfit.admission.review import admitted
from support.admission import await_admission
from support.manifests import fit, profile_of, workload
from support.registries import digest_of
from support.tools import podfit

DIGEST = digest_of("1")
MOVED = f"m.example/library/app:1@{DIGEST}"
LOCK = {"version": 1, "images": {"docker.io/library/app:1": DIGEST}}
REGISTRY = {"mirrors": {"docker.io": "m.example"}, "lock": LOCK}
PINS = {"images": {"app": {"tag": "2"}}}


def profile(top=None, override=None):
    overrides = [{"match": {"name": "app"}, "registry": override}] if override else []
    return {"registry": {**REGISTRY, **(top or {})}, "overrides": overrides}


# The profile and the container's own policy, and then its image and its policy.
ROWS = [
    (profile(), "Never", "app:1", "Never"),
    (profile(), "Always", MOVED, "Always"),
    (profile(PINS), "Never", "app:2", "Never"),
    (profile({"pullPolicy": "Always"}), "Never", "app:1", "Never"),
    (profile({"pullPolicy": "Always"}, {"pullPolicy": "Never"}), "Never", "app:1", "Never"),
    (profile(override={"pullPolicy": "Always"}), "Never", MOVED, "Always"),
    (profile(override={"pullPolicy": "Never"}), "Always", "app:1", "Never"),
    # Whoever sets both for every pod has loaded the nodes from the mirror.
    (profile({"pullPolicy": "Never"}), "Always", MOVED, "Never"),
]


def pod_with(policy):
    return workload({"image": "app:1", "imagePullPolicy": policy}, kind="Pod")


def image_and_policy(pod):
    [container] = pod["spec"]["containers"]
    return container["image"], container["imagePullPolicy"]


@pytest.mark.parametrize(("source", "own", "image", "policy"), ROWS)
def test_the_policy_decides_whether_the_image_moves(source, own, image, policy):
    fitted = fit(source, pod_with(own))
    assert (*image_and_policy(fitted.objects[0]), fitted.codes) == (image, policy, [])


def test_it_is_neither_copied_nor_locked(write):
    registry = {"mirrors": {"*": "m.example"}, "lock": "podfit.lock", "images": {"b": {"tag": "2"}}}
    site = write("p.yaml", {"registry": registry})
    volume = {"name": "v", "image": {"reference": "b:1", "pullPolicy": "Never"}}
    container = {"image": "a:1", "imagePullPolicy": "Never"}
    pod = write("pod.yaml", workload(container, {"volumes": [volume]}))
    pairs = podfit("images", "-o", "pairs", "-p", site, pod)
    assert (pairs.stdout, pairs.stderr) == ("", "")
    assert (
        "# left alone (its pull policy is Never): a:1" in podfit("images", "-p", site, pod).stdout
    )
    podfit("lock", "--check", "-p", site, pod)


def test_the_policy_and_the_webhook_agree(cluster):
    installed = []
    for source, own, image, policy in ROWS:
        probe = {"match": {"name": "probe"}, "annotations": {"marker": "in-force"}}
        more = {"cluster": {"version": "1.34"}, "overrides": [*source["overrides"], probe]}
        loaded, namespace = profile_of({**source, **more}), cluster.namespace()
        for obj in policy_objects(loaded, f"podfit-{namespace}", [namespace]):
            cluster.apply(obj)
        installed.append((loaded, namespace, pod_with(own), (image, policy)))

    for loaded, namespace, pod, expected in installed:
        await_admission(cluster, namespace, "in-force")
        status, by_policy = cluster.dry_run(namespace, pod)
        assert status == 201, by_policy
        assert image_and_policy(by_policy) == expected
        assert image_and_policy(admitted(loaded, pod, namespace).after) == expected

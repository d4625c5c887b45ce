"""The whole way across an air gap, between two registries with TLS and a password."""

import json
import shutil

import pytest

from support.cluster import make_certificate
from support.manifests import data, objects
from support.registries import BASIC, PASSWORD, login_environment, pod_of, real_registry
from support.tools import podfit, run, tool


@pytest.fixture
def registries(tmp_path):
    """The source, the mirror, and the variables that log in to both."""
    certificate, key = make_certificate(tmp_path)
    with (
        real_registry(tmp_path / "source", certificate, key) as source,
        real_registry(tmp_path / "mirror", certificate, key) as mirror,
    ):
        logins = {"auths": {source.host: {"auth": BASIC}, mirror.host: {"auth": BASIC}}}
        yield source, mirror, login_environment(tmp_path, logins) | {"SSL_CERT_FILE": certificate}


def write_fleet(write, source, mirror, *names):
    write("app.yaml", pod_of(*[f"{source.host}/{name}" for name in names]))
    registry = {"lock": "podfit.lock", "mirrors": {source.host: f"{mirror.host}/copies"}}
    bundles = {"app": {"manifests": "../app.yaml", "namespace": "app"}}
    return write("profiles/site.yaml", {"registry": registry, "bundles": bundles})


def copy(program, source, target, env):
    if program == "crane":
        run(tool("crane"), "copy", source, target, env=env)
        return
    options = ["--insecure-policy", "copy", "--all", "--preserve-digests"]
    run(tool("skopeo"), *options, f"docker://{source}", f"docker://{target}", env=env)


@pytest.mark.parametrize("program", ["crane", "skopeo"])
def test_lock_copy_verify_and_render(registries, write, program):
    source, mirror, env = registries
    app, index = source.push("app", "1"), source.push_index("multi", "2")
    old = source.push("app", "0", "old")
    profile = write_fleet(write, source, mirror, "app:1", "multi:2", f"app@{old}")
    podfit("lock", "-p", profile, env=env)
    lock = data(profile.with_name("podfit.lock").read_text())
    assert lock["images"] == {f"{source.host}/app:1": app, f"{source.host}/multi:2": index}
    assert PASSWORD not in str(lock) and BASIC not in str(lock)

    # The copy must be of what was locked, and not of what the tag has become.
    source.push("app", "1", "moved")
    assert podfit("images", "--verify", "-p", profile, env=env, code=1).stdout.count("absent") == 3
    for pair in podfit("images", "-p", profile, "-o", "pairs").stdout.splitlines():
        copy(program, *pair.split(), env)
    source.process.kill()
    assert "holds 3 of 3" in podfit("images", "--verify", "-p", profile, env=env).stderr

    copies = f"{mirror.host}/copies"
    [pod] = [obj for obj in objects(podfit("generate", profile).stdout) if obj["kind"] == "Pod"]
    images = [container["image"] for container in pod["spec"]["containers"]]
    assert images == [f"{copies}/app:1@{app}", f"{copies}/multi:2@{index}", f"{copies}/app@{old}"]

    mirror.delete("copies/multi", index)
    other = mirror.push("copies/app", "1", "other")
    assert podfit("images", "--verify", "-p", profile, env=env, code=1).stdout.splitlines() == [
        f"{copies}/app:1: has the digest {other}, not {app}",
        f"{copies}/multi:2: absent",
    ]
    report = podfit("images", "--verify", "-o", "json", "-p", profile, env=env, code=1).stdout
    assert [fault["found"] for fault in json.loads(report)["faults"]] == [other, None]


def test_a_tag_that_moves_changes_nothing_until_update(registries, write, tmp_path):
    source, mirror, env = registries
    first = source.push("app", "1")
    profile = write_fleet(write, source, mirror, "app:1")
    untrusting = {**env, "SSL_CERT_FILE": make_certificate(tmp_path, "other")[0]}
    assert "is not trusted" in podfit("lock", "-p", profile, env=untrusting, code=2).stderr
    podfit("lock", "-p", profile, env=env)
    before = shutil.copytree(profile.parent, tmp_path / "before")

    second = source.push("app", "1", "moved")
    assert podfit("lock", "-p", profile, env=env).stdout == ""
    podfit("diff", before, profile.parent)
    moved = podfit("lock", "--update", "-p", profile, env=env).stdout
    assert moved == f"moved {source.host}/app:1 {first} -> {second}\n"
    changes = podfit("diff", "-o", "json", before, profile.parent, code=None).stdout
    assert f"app:1@{first}" in changes and f"app:1@{second}" in changes


def test_verify_reads_every_common_platform_of_an_index(registries, write):
    source, mirror, env = registries
    mirror.push("copies/app", "1", User="1000")
    mirror.push_index("copies/multi", "1", amd64={"User": "1000"}, arm64={"User": "nobody"})
    registry = {"mirrors": {source.host: f"{mirror.host}/copies"}}
    profile = write("p.yaml", {"registry": registry, "security": {"preset": "restricted"}})
    pod = write("pod.yaml", pod_of(f"{source.host}/app:1", f"{source.host}/multi:1"))
    report = podfit("images", "--verify", "-o", "json", "-p", profile, pod, env=env, code=1).stdout
    [misfit] = json.loads(report)["containers"]
    assert (misfit["container"], misfit["image"]) == ("c1", f"{mirror.host}/copies/multi:1")
    assert "fallbackUser: 65534" in misfit["cure"]

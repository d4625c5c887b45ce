"""The lock as a file, and what it does to images."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from jsonschema import Draft202012Validator

from podfit import PodfitError, load_profile
from podfit.diagnostics import Problems
from podfit.profile.load import ProfileLoader
from support import tools
from support.manifests import data, fit, profile_of, workload
from support.registries import (
    Reply,
    digest_of,
    login_environment,
    manifest_reply,
    mock_registry,
    pod_of,
)
from support.tools import BIN, ROOT, podfit

ONE, TWO = digest_of("1"), digest_of("2")
NGINX = "docker.io/library/nginx"
LOCKED = {f"{NGINX}:1.27": ONE, f"{NGINX}:latest": TWO, "quay.io/a/b:1": TWO}


def locked(digests=LOCKED, **registry):
    lock = {"version": 1, "images": digests}
    return {"registry": {"mirrors": {"docker.io": "m.example/hub"}, "lock": lock, **registry}}


@pytest.mark.parametrize(
    ("image", "expected", "codes"),
    [
        ("nginx:1.27", f"m.example/hub/library/nginx:1.27@{ONE}", []),
        ("registry-1.docker.io/nginx:1.27", f"m.example/hub/library/nginx:1.27@{ONE}", []),
        ("nginx", f"m.example/hub/library/nginx:latest@{TWO}", []),
        ("m.example/hub/library/nginx:1.27", f"m.example/hub/library/nginx:1.27@{ONE}", []),
        ("quay.io/a/b:1", f"quay.io/a/b:1@{TWO}", []),
        (f"nginx:1.27@{TWO}", f"m.example/hub/library/nginx:1.27@{TWO}", []),
        ("nginx:1.28", "m.example/hub/library/nginx:1.28", ["not-locked"]),
        ("auto", "auto", []),
    ],
)
def test_an_image_gets_its_digest(image, expected, codes):
    fitted = fit(locked(), workload({"image": image}))
    assert (fitted.container["image"], fitted.codes) == (expected, codes)


def test_the_lock_holds_the_image_that_a_pin_chooses():
    fitted = fit(locked(images={"nginx": {"tag": "1.27"}}))
    assert fitted.container["image"] == f"m.example/hub/library/nginx:1.27@{ONE}"


def test_two_images_that_share_a_target_get_neither_digest():
    mirrors = {"quay.io": "m.example/all", "ghcr.io": "m.example/all"}
    profile = locked({"quay.io/a:1": ONE, "ghcr.io/a:1": TWO}, mirrors=mirrors)
    fitted = fit(profile, workload({"image": "quay.io/a:1"}))
    assert fitted.container["image"] == "m.example/all/a:1"
    assert "share the target" in fitted.warnings[0].message


def test_an_override_can_drop_the_lock():
    overrides = [{"match": {"name": "app"}, "registry": {"lock": None}}]
    fitted = fit({**locked(), "overrides": overrides}, workload({"image": "quay.io/a/b:1"}))
    assert (fitted.container["image"], fitted.codes) == ("quay.io/a/b:1", [])


@pytest.mark.parametrize(
    "pins",
    [
        {"nginx": {"tag": "2"}, "nginx:2": {"digest": ONE}},
        {"nginx:1": {"tag": "2"}, "nginx:2": {"tag": "3"}},
        {"nginx": {"name": "a/b"}, "a/b:1": {"digest": ONE}},
    ],
)
def test_pins_of_tags_may_not_chain(pins):
    with pytest.raises(PodfitError, match="chains with another rule"):
        profile_of({"registry": {"images": pins}})


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (f"version: 1\nimages:\n<<<<<<< HEAD\n  a.io/b:1: {ONE}\n=======\n", 3, "merge conflict"),
        (f"version: 1\nimages:\n  a.io/b:1: {ONE[:-9]}\n", 3, "64 hexadecimal digits"),
        (f"version: 1\nimages:\n  nginx:1: {ONE}\n", 3, "with its host and tag"),
        (f"version: 1\nimages:\n  docker.io/nginx:1: {ONE}\n", 3, "full name"),
        (f"version: 1\nimages:\n  a.io/b:1: {ONE}\n  a.io/b:1: {TWO}\n", 4, "already set"),
        ("images: {}\nversion: 2\n", 2, "upgrade podfit"),
        ("", 1, "version"),
    ],
)
def test_a_damaged_lock_is_an_error_at_its_line(write, text, line, message):
    lock = write("podfit.lock", text)
    with pytest.raises(PodfitError, match=message) as failure:
        load_profile(write("p.yaml", "registry: {lock: podfit.lock}"))
    assert failure.value.problems[0].at[:2] == (str(lock), line)


def test_a_fleet_shares_one_reading_of_the_lock_beside_its_parent(write):
    text = f"\ufeffversion: 1\r\n\r\nimages:\r\n  '{NGINX}:1.27': \"{ONE}\"\r\n"
    write("podfit.lock", text)
    write("_base.yaml", "registry: {lock: podfit.lock}")
    loader = ProfileLoader()
    locks = set()
    for name in ("a/p.yaml", "b/p.yaml"):
        profile = loader.load(str(write(name, "extends: ../_base.yaml")), Problems())
        locks.add(profile.settings_under(()).mirrors.lock_setting.lock)
    [lock] = locks
    assert lock.images == {f"{NGINX}:1.27": ONE}


def test_only_a_folder_drops_entries_and_check_asks_no_registry(write, tmp_path):
    env = login_environment(tmp_path)
    lock = write("fleet/podfit.lock", {"version": 1, "images": {"quay.io/old/app:1": ONE}})
    with mock_registry() as registry:
        for name in ("b", "a"):
            write(f"{name}.yaml", pod_of(f"{registry.host}/{name}:1", f"{registry.host}/both:1"))
            bundles = {"app": {"manifests": f"../{name}.yaml"}}
            first = write(
                f"fleet/{name}.yaml", {"registry": {"lock": lock.name}, "bundles": bundles}
            )

        podfit("lock", "-p", first, env=env)
        assert "quay.io/old/app:1" in lock.read_text()
        lacking = podfit("lock", "--check", "-p", lock.parent, env=env, code=1).stdout
        assert lacking == f"{lock} lacks {registry.host}/b:1\n"
        assert "dropped quay.io/old/app:1" in podfit("lock", "-p", lock.parent, env=env).stdout
        podfit("lock", "--check", "-p", lock.parent, env=env)
    assert len(registry.manifest_requests) == 3

    content = data(lock.read_text())
    assert list(content["images"]) == [f"{registry.host}/{name}:1" for name in ("a", "b", "both")]
    schema = json.loads((ROOT / "schemas" / "lock.schema.json").read_text())
    Draft202012Validator(schema).validate(content)


def test_lock_needs_a_profile_that_names_one(write):
    done = podfit("lock", "-p", write("p.yaml", "{}"), write("pod.yaml", pod_of("auto")), code=2)
    assert "set `lock: podfit.lock` under `registry`" in done.stderr


def test_two_runs_on_one_lock_both_count(write, tmp_path):
    lock = write("podfit.lock", {"version": 1, "images": {"quay.io/old/app:1": ONE}})
    profile = write("p.yaml", "registry: {lock: podfit.lock}")
    both_have_read_the_lock = threading.Barrier(2, timeout=60)

    def answer(request):
        if "/manifests/" in request.path:
            both_have_read_the_lock.wait()
        return manifest_reply(request)

    def run(name):
        pod = write(f"{name}.yaml", pod_of(f"{registry.host}/{name}:1"))
        tools.run(BIN / "podfit", "lock", "-p", profile, pod, env=env)

    env = login_environment(tmp_path)
    with mock_registry(answer) as registry, ThreadPoolExecutor() as pool:
        list(pool.map(run, "ab"))
    expected = [f"{registry.host}/a:1", f"{registry.host}/b:1", "quay.io/old/app:1"]
    assert list(data(lock.read_text())["images"]) == expected


def test_from_mirror_asks_no_source_and_keeps_the_sources_names(write, tmp_path):
    def answer(request):
        return Reply(404) if "gone" in request.path else manifest_reply(request)

    with mock_registry() as source, mock_registry(answer) as mirror:
        mirrors = {f"{source.host}/{team}": f"{mirror.host}/copies" for team in "ab"}
        profile = write("p.yaml", {"registry": {"lock": "podfit.lock", "mirrors": mirrors}})

        def lock(*names, code=0):
            pod = write("pod.yaml", pod_of(*[f"{source.host}/{name}" for name in names]))
            env = login_environment(tmp_path)
            return podfit("lock", "--from-mirror", "-p", profile, pod, env=env, code=code)

        assert "share the target" in lock("a/app:1", "b/app:1", code=2).stderr
        absent = lock("a/gone:1", code=2).stderr
        assert f"no image {mirror.host}/copies/gone:1" in absent
        assert f"copy {source.host}/a/gone:1 there" in absent
        digest = digest_of("/v2/copies/app/manifests/1")
        assert lock("a/app:1").stdout == f"added {source.host}/a/app:1 {digest}\n"
    assert source.requests == []


def test_check_names_charts_and_images_in_one_run(write, tmp_path):
    write("pod.yaml", pod_of("quay.io/a/b:1"))
    chart = {"chart": "web", "repo": "https://charts.example", "version": "1.0.0"}
    bundles = {"web": chart, "app": {"manifests": "pod.yaml"}}
    profile = write("p.yaml", {"registry": {"lock": "podfit.lock"}, "bundles": bundles})
    env = {"XDG_CACHE_HOME": tmp_path / "cache"}
    done = podfit("lock", "--check", "--offline", "-p", profile, env=env, code=1)
    lacking = [line.partition(" lacks ")[2] for line in done.stdout.splitlines()]
    assert lacking == ["https://charts.example/web:1.0.0", "quay.io/a/b:1"]
    assert "not covered: the images of https://charts.example/web:1.0.0" in done.stderr

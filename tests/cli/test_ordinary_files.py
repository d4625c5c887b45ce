"""A file as people really save it gives the same result as a clean one."""

import pytest

from podfit import generate, load_profile, post_render, post_render_files
from podfit.yamlio.write import dump
from support.manifests import (
    LOCKED_DOWN,
    MIRROR,
    PROXY,
    PROXY_URL,
    data,
    env_of,
    fit,
    objects,
    stream,
    workload,
)
from support.tools import podfit, podfit_process, tool
from support.values import STYLES

SAVED = {
    **{name: lambda value, style=style: style(value).encode() for name, style in STYLES.items()},
    "powershell": lambda value: dump(value).replace("\n", "\r\n").encode("utf-16"),
    "mixed line ends": lambda value: dump(value).replace("\n", "\r\n", 3).encode(),
    "carriage returns": lambda value: ("# note\n" + dump(value)).replace("\n", "\r").encode(),
    "indented": lambda value: "".join(f"   {line}\n" for line in dump(value).splitlines()).encode(),
    "empty documents": lambda value: f"\n---\n# nothing\n---\n\n{dump(value)}---\n...\n".encode(),
    "kind last": lambda value: dump(dict(reversed(value.items()))).encode(),
}
APP = workload(
    {"env": [{"name": "GREETING", "value": "héllo 😀\n---\nkind: Pod\n"}], "resources": None}
)


@pytest.mark.parametrize("way", SAVED)
def test_profiles_and_manifests(way, write):
    profile = load_profile(write("my site/the profile.yaml", SAVED[way](data(LOCKED_DOWN))))
    manifest = write("my site/the app.yaml", SAVED[way](APP))
    result = post_render_files(profile, [str(manifest), str(manifest)])
    assert objects(result.text) == fit(LOCKED_DOWN, APP).objects * 2
    assert way == "carriage returns" or result.warnings == []


@pytest.mark.parametrize("way", SAVED)
def test_a_lock(way, write):
    digest = "sha256:" + "6b" * 32
    lock = {"version": 1, "images": {"docker.io/library/nginx:1.29": digest}}
    write("my site/podfit.lock", SAVED[way](lock))
    profile = load_profile(write("my site/site.yaml", "registry: {lock: podfit.lock}"))
    assert f"nginx:1.29@{digest}" in post_render(profile, stream(workload())).text


@pytest.mark.parametrize("way", ["powershell", "mixed line ends", "indented", "empty documents"])
def test_a_values_file(way, write, monkeypatch, tmp_path):
    monkeypatch.setenv("PODFIT_HELM", str(tool("helm3")))
    monkeypatch.setenv("PODFIT_CACHE", str(tmp_path / "cache"))
    values = {"greeting": "héllo 😀", "replicas": 2, "hosts": ["a.example"]}
    write("my site/the values.yaml", SAVED[way](values))
    write("my site/web/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    write(
        "my site/web/templates/echo.yaml",
        "apiVersion: example.com/v1\nkind: Echo\nmetadata: {name: a}\nsaw: {{ toJson .Values }}\n",
    )
    bundles = {"web": {"chart": "./web", "valuesFiles": ["the values.yaml"]}}
    [echo] = objects(generate(load_profile(write("my site/site.yaml", {"bundles": bundles}))).text)
    assert echo["saw"] == values


def test_line_ends_and_a_byte_order_mark_come_out_as_they_went_in(write):
    text = "\ufeff" + stream("{apiVersion: v1, kind: Secret, metadata: {name: s}}\n", APP).replace(
        "\n", "\r\n"
    )
    output = podfit_process(
        "post-render",
        "-p",
        write("p.yaml", PROXY),
        stdin=text,
        env={"LC_ALL": "C", "PYTHONUTF8": 0},
    ).stdout
    assert output.startswith(text.removesuffix("          resources: null\r\n"))
    assert output.count("\n") == output.count("\r\n") and PROXY_URL in output


def test_files_that_were_joined_with_their_byte_order_marks():
    text = "".join(
        f"\ufeff---\n{dump(workload(name=name))}---\n\ufeff{dump(workload())}" for name in "ab"
    )
    assert fit(PROXY, text).text.count("name: HTTP_PROXY") == 4


def test_anchors_merge_keys_and_repeated_keys():
    text = """
apiVersion: v1
kind: Service
kind: "Pod"
metadata: {name: a}
spec:
  initContainers:
    - &base
      name: init
      image: nginx
      env: &env
        - {name: HTTP_PROXY, value: one}
        - {name: HTTP_PROXY, value: two}
  containers:
    - <<: *base
      name: skipped
    - name: main
      image: ignored
      image: redis
      env: *env
"""
    result = fit(PROXY + MIRROR + "overrides: [{match: {container: skipped}, skip: true}]", text)
    [init], (skipped, main) = result.pod["initContainers"], result.pod["containers"]
    assert skipped == data(text)["spec"]["containers"][0]
    assert (
        init["env"] == main["env"]
        and len(main["env"]) == 8
        and env_of(main)["HTTP_PROXY"] == PROXY_URL
    )
    assert main["image"].endswith("/redis") and result.codes == []


def test_an_octal_mode_keeps_its_meaning_when_written_out():
    text = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nx: &v [{name: v, secret: {defaultMode: 0644}}]\nspec:\n  volumes: *v\n  containers: [{name: a, image: a}]\n"
    assert fit("trust: {configMap: ca, mode: append}", text).pod["volumes"][0]["secret"] == {
        "defaultMode": 420
    }


@pytest.mark.parametrize("output", ["yaml", "json"])
def test_what_kubectl_prints_can_be_applied_again(cluster, write, output):
    namespace = cluster.namespace()
    cluster.kubectl(
        "apply",
        "-n",
        namespace,
        "-f",
        "-",
        stdin=stream(workload(kind="CronJob"), workload(kind="CronJob", name="b")),
    )
    live = cluster.kubectl("get", "cronjobs", "-n", namespace, "-o", output).stdout
    fitted = podfit("post-render", "-p", write("p.yaml", LOCKED_DOWN), stdin=live).stdout
    assert (
        cluster.kubectl("replace", "-o", "yaml", "-f", "-", stdin=fitted).stdout.count(
            "name: HTTP_PROXY"
        )
        == 2
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"kind: caf\xe9\n", "<stdin>:1:10: this is not UTF-8"),
        (
            b"apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.name }}\n",
            "unrendered template",
        ),
        (b"apiVersion: v1\rkind: Secret\r---\rkind: Pod\r", "end lines with LF or CRLF"),
        (b"kind: Deployment\nspec: {}\n", "needs 'apiVersion'"),
        (b'[{"apiVersion": "v1", "kind": "Pod"}]', "wrap a list in a List"),
        (
            b"apiVersion: v1\nkind: Pod\nspec: {containers: [{image: a, resources: {limits: {memory: 512mb}}}]}",
            "a quantity",
        ),
        (b"apiVersion: v1\nkind: List\nitems: {a: b}\n", "items must be a list"),
        (b"apiVersion: v1\nkind: Pod\nmetadata: {name: \x00}\n", "control characters"),
    ],
)
def test_what_cannot_be_read_as_meant_names_its_cause(write, content, cause):
    assert (
        cause in podfit("post-render", "-p", write("p.yaml", PROXY), stdin=content, code=2).stderr
    )


def test_a_document_that_cannot_change_is_copied_unread():
    text = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nrules: [unclosed\n"
    assert fit(PROXY + MIRROR, text).text == text


def test_strict_writes_nothing_and_the_log_has_the_warning(write, tmp_path):
    env = {
        "PODFIT_PROFILE": write("p.yaml", "security: {preset: restricted}"),
        "PODFIT_LOG": tmp_path / "log",
    }
    done = podfit("post-render", "--strict", stdin=stream(workload()), env=env, code=1)
    assert done.stdout == "" and (tmp_path / "log").read_text() == done.stderr != ""


@pytest.mark.slow
def test_a_long_stream_shared_among_processes_gives_the_same_bytes(write):
    text = stream(*(workload(name=f"app-{n}") for n in range(400)))
    assert (
        podfit("post-render", "-p", write("p.yaml", LOCKED_DOWN), stdin=text).stdout
        == fit(LOCKED_DOWN, text).text
    )

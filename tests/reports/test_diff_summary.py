"""The summary by cause that opens a diff."""

import pytest

from podfit.reports.diff import clusters
from podfit.reports.diff.report import as_markdown, as_text, by_cause
from podfit.yamlio.tree import put
from support.manifests import stream, workload
from support.tools import podfit, run, tool

BUNDLE = "bundles: {mine: {manifests: app.yaml}}\n"
OWN_BUNDLE = """
description: A bundle of the user's own.
namespace: own
roles: {agent: {version: "1.0"}}
"""


def changes_between(old, new):
    return clusters.changes_between(str(old), str(new))


def causes(changes):
    rows = []
    for summary in by_cause(changes):
        counts = {impact: len(objects) for impact, objects in summary.by_impact().items()}
        rows.append((summary.first.subject, summary.first.old, summary.first.new, counts))
    return rows


def test_each_line_answers_for_its_own_changes_worst_first(write):
    write("app.yaml", stream(workload(), workload(name="other"), workload(name="job", kind="Job")))
    profile = BUNDLE + (
        "proxy: {http: 'http://p', noProxy: [%s]}\n"
        "overrides: [{match: {name: app}, resources: {limits: {cpu: %s}}}]\n"
        "patches: [{match: {name: app}, merge: {spec: {replicas: %s}}}]\n"
        "warnings: {ignore: [%s]}"
    )
    old = write("old.yaml", profile % ("a", 1, 2, ""))
    new = write("new.yaml", profile % ("a, b", 2, 3, "unmatched"))
    assert causes(changes_between(old, new)) == [
        ("proxy.noProxy", None, ["b"], {"recreate": 1, "restart": 2}),
        ("overrides[0].resources.limits.cpu", "1", "2", {"restart": 1}),
        ("patches[0].merge.spec.replicas", 2, 3, {"in-place": 1}),
    ]


def test_a_removed_line_is_in_the_commit_and_an_edited_manifest_is_its_own_cause(write, tmp_path):
    write("app.yaml", stream(workload()))
    profile = write("p.yaml", BUNDLE + "env: {A: a}")
    commit = ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "a"]
    for step in (["init"], ["add", "."], commit):
        run(tool("git"), *step, cwd=tmp_path)
    write("app.yaml", stream(workload({"image": "nginx:2"})))
    write("p.yaml", BUNDLE)
    summaries = by_cause(clusters.changes_since("HEAD", [str(profile)]))
    assert {summary.first.subject: summary.first.source for summary in summaries} == {
        "env.A": "HEAD:p.yaml:2",
        "image": None,
    }


def test_a_bundles_key_is_not_blamed_for_what_its_edited_source_changed(write):
    for side, image, needs in (("old", "nginx:1", "[]"), ("new", "nginx:2", "[other]")):
        write(f"{side}/app.yaml", stream(workload({"image": image})))
        write(f"{side}/other.yaml", stream(workload(name="other")))
        bundles = f"mine: {{manifests: app.yaml, needs: {needs}}}, other: {{manifests: other.yaml}}"
        write(f"{side}/p.yaml", f"bundles: {{{bundles}}}")
    old = write("old/p2.yaml", "extends: p.yaml")
    new = write("new/p2.yaml", "extends: p.yaml")
    assert causes(changes_between(old, new)) == [("image", "nginx:1", "nginx:2", {"restart": 1})]


@pytest.mark.parametrize(("kind", "shown"), [("ConfigMap", "blue"), ("Secret", "***")])
def test_a_value_that_creates_an_object_is_hidden_only_if_that_holds_a_secret(write, kind, shown):
    field = "stringData" if kind == "Secret" else "data"
    template = f"{{apiVersion: v1, kind: {kind}, metadata: {{name: a}}, {field}: {{a: a-value}}}}"
    write("own/bundle.yaml", OWN_BUNDLE)
    write(
        "own/values.schema.json", '{"type": "object", "properties": {"mode": {"type": "string"}}}'
    )
    write("own/agent/always.yaml.j2", stream(workload()))
    write("own/agent/a.yaml.j2", f"{{% if values.mode == 'blue' %}}\n{template}\n{{% endif %}}\n")
    old, new = (
        write(f"{mode}.yaml", f"bundles: {{own: {{path: own, values: {{mode: {mode}}}}}}}")
        for mode in ("red", "blue")
    )
    [(subject, _, value, impacts)] = causes(changes_between(old, new))
    assert (subject, value, impacts) == ("bundles.own.values.mode", shown, {"create": 1})


def test_a_line_is_blamed_for_an_object_that_names_no_namespace(write):
    write("own/bundle.yaml", OWN_BUNDLE)
    write("own/agent/app.yaml.j2", stream(workload()))
    old = write("old.yaml", "bundles: {own: {path: own}}")
    new = write("new.yaml", "{extends: old.yaml, env: {A: b}}")
    assert causes(changes_between(old, new)) == [("env.A", None, "b", {"restart": 1})]


def test_a_value_that_goes_into_a_secret_is_hidden_whatever_its_name(write):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}}
    write("app.yaml", stream(secret))
    profile = BUNDLE + "patches: [{match: {kind: Secret}, merge: {stringData: {a: %s}}}]"
    old, new = write("old.yaml", profile % "hunter1"), write("new.yaml", profile % "hunter2")
    text = "\n".join(as_text(changes_between(old, new)))
    assert "patches[0].merge.stringData.a" in text and "hunter" not in text


def test_a_charts_version_labels_are_one_line(write):
    def release(version):
        labels = {"helm.sh/chart": f"app-{version}", "app.kubernetes.io/version": version}
        app = put(workload(), ("spec", "template", "metadata", "labels"), labels)
        objects = [put(app, ("metadata", "labels"), labels)]
        for name in "abc":
            metadata = {"name": name, "labels": labels}
            objects.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
        return write(f"{version}.yaml", stream(*objects))

    changes = changes_between(release("1.0.0"), release("1.1.0"))
    assert causes(changes) == [
        ("chart version labels", "app-1.0.0", "app-1.1.0", {"restart": 1, "in-place": 3})
    ]
    assert list(as_text(changes))[-3:] == [
        "Details",
        "restart: Deployment app",
        "  Only its chart version labels change.",
    ]


def test_a_huge_change_fits_a_comment(write):
    def side(name, value):
        objects = []
        for number in range(150):
            env = [{"name": f"A{number}", "value": value * 400}]
            objects.append(workload({"env": env}, name=f"app-{number}"))
        return write(name, stream(*objects))

    lines = as_markdown(changes_between(side("old.yaml", "a"), side("new.yaml", "é")))
    assert lines.index("<details>") < 25 and lines[-1] == "</details>"
    assert 60_000 < len("\n".join(lines).encode()) < 65_536
    assert "more changes" in lines[-3]


def test_a_variable_is_one_cause_and_a_long_value_shows_where_it_changes(write):
    write("web.yaml", workload())
    profile = {
        "proxy": {"http": "${{ vars.proxy }}", "https": "${{ vars.proxy }}"},
        "bundles": {"web": {"manifests": "web.yaml", "namespace": "shop"}},
    }
    old = write("old.yaml", {**profile, "vars": {"proxy": "http://old.example:3128"}})
    new = write("new.yaml", {**profile, "vars": {"proxy": "http://new.example:3128"}})
    report = podfit("diff", old, new, code=1).stdout
    assert "\nvars.proxy " in report and "\nproxy.http" not in report
    [line] = [line for line in report.splitlines() if "NO_PROXY" in line]
    assert ",old.example," in line and ",new.example," in line and "localhost" not in line

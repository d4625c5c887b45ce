"""The summary by cause that opens a diff."""

from podfit.reports.diff import clusters
from podfit.reports.diff.report import as_markdown, as_text, by_cause
from podfit.yamlio.tree import put
from support.manifests import stream, workload
from support.tools import podfit, run, tool

BUNDLE = "bundles: {mine: {manifests: app.yaml}}\n"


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

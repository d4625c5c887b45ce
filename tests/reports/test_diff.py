import gc
import json
import shutil
import weakref

import pytest

from podfit.fleet import profiles as fleets
from podfit.reports.diff import clusters
from podfit.yamlio.tree import put
from support.examples import example
from support.manifests import PROXY, stream, workload
from support.tools import podfit, run, tool
from support.values import STYLES


def changes(*arguments, **options):
    done = podfit("diff", *arguments, "-o", "json", code=None, **options)
    found = json.loads(done.stdout)["changes"]
    assert done.returncode == bool(found)
    return found


def impacts(*arguments, **options):
    return {change["name"]: change["impact"] for change in changes(*arguments, **options)}


def test_formatting_key_order_and_defaults_are_no_change(write):
    other = dict(
        reversed(
            workload(
                "{imagePullPolicy: IfNotPresent, env: null, resources: {limits: {cpu: 500m}}}"
            ).items()
        )
    )
    assert (
        changes(
            write("a.yaml", workload("resources: {limits: {cpu: 0.5}}")),
            write("b.json", STYLES["json"](other)),
        )
        == []
    )


def test_a_change_has_the_documented_shape(write):
    [change] = changes(write("a.yaml", workload()), write("b.yaml", workload({"image": "nginx:2"})))
    field = {
        "path": "spec.template.spec.containers[name=main].image",
        "old": "nginx:1.29",
        "new": "nginx:2",
    }
    assert change == {
        "kind": "Deployment",
        "namespace": None,
        "name": "app",
        "impact": "restart",
        "fields": [field],
        "profile": None,
    }


@pytest.mark.parametrize("as_trees", [False, True])
def test_only_the_agent_replaces_machines(write, tmp_path, as_trees):
    def side(name, *settings, **more):
        profile = write(f"{name}.yaml", example("cluster-connect", *settings, **more))
        podfit("generate", profile, "--out", tmp_path / name)
        return tmp_path / name if as_trees else profile

    old = side("old")
    agent = impacts(old, side("agent", versions__agent="1.1.0"))
    assert agent == {
        "edge-1": "replace-machines",
        "connect-agent-config": "replace-machines",
        "cluster-connect-gateway-controller": "restart",
    }
    assert set(impacts(old, side("gateway", versions__control_plane="1.3.0")).values()) == {
        "restart"
    }
    assert (
        impacts(old, side("proxied", PROXY))["cluster-connect-gateway-controller"]
        == "replace-machines"
    )
    assert impacts(old, side("scaled", values__agent__bootstrap__spec__replicas=3)) == {
        "edge-1": "in-place"
    }


def test_a_proxy_change_under_admission_needs_a_restart_and_hides_passwords(write):
    old = write("old.yaml", example("cloudcasa", PROXY))
    new = write(
        "new.yaml",
        example(
            "cloudcasa",
            "proxy: {http: 'http://me:hunter2@p'}\nenv: {TOKEN: hunter2}\n"
            "warnings: {ignore: [proxy-credentials]}",
            values__clusterId="hunter2",
        ),
    )
    assert impacts(old, new) == {
        "podfit-cloudcasa": "needs-restart",
        "cloudcasa-kubeagent-manager": "restart",
    }
    for output in ("text", "json", "markdown"):
        assert "hunter2" not in podfit("diff", old, new, "-o", output, code=1).stdout


def test_mounted_config_needs_a_restart_unless_its_reader_rolls(write):
    def side(name, value, **container):
        secret = {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": "s"},
            "stringData": {"a": value},
        }
        return write(
            name, stream(secret, workload({"envFrom": [{"secretRef": {"name": "s"}}], **container}))
        )

    [change] = changes(side("a.yaml", "one"), side("b.yaml", "two"))
    assert (change["impact"], change["fields"]) == (
        "needs-restart",
        [{"path": "stringData.a", "old": "***", "new": "***"}],
    )
    assert impacts(side("a.yaml", "one"), side("c.yaml", "two", image="b")) == {
        "s": "in-place",
        "app": "restart",
    }


def test_a_fleets_identical_changes_are_grouped_against_git(write, tmp_path):
    write("profiles/_base.yaml", "admission: {mode: none}")
    for number in range(12):
        write(
            f"profiles/c{number}.yaml",
            f"{{extends: _base.yaml, bundles: {{cloudcasa: {{values: {{clusterId: id{number}}}}}}}}}",
        )
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "fleet"],
    ):
        run(tool("git"), *step, cwd=tmp_path)
    assert changes("--git", "HEAD", "profiles", cwd=tmp_path) == []
    write("profiles/_base.yaml", "{admission: {mode: none}, env: {A: 'a|b `c` <d>'}}")
    markdown = podfit(
        "diff", "--git", "HEAD", "profiles", "-o", "markdown", cwd=tmp_path, code=1
    ).stdout
    assert markdown.count("###") == 1
    assert markdown.partition("<details>")[0].splitlines()[2:-1] == [
        "**12 clusters (`c0`, `c1`, `c10` and 9 more): restart (12 workloads)**",
        "",
        "| Cause | Old | New | Clusters | Impact |",
        "|---|---|---|---|---|",
        "| `env.A` at `profiles/_base.yaml:1` | *none* | `` a\\|b `c` <d> `` | `c0`, `c1`, `c10` and 9 more | restart (12 workloads) |",
    ]
    assert '| *none* | `` {"name": "A", "value": "a\\|b `c` <d>"} `` |' in markdown
    write("profiles/new.yaml", "bundles: {cloudcasa: {values: {clusterId: new}}}")
    assert set(impacts("--git", "HEAD", "new.yaml", cwd=tmp_path / "profiles").values()) == {
        "create"
    }
    assert (
        "no commit" in podfit("diff", "--git=--output=x", "profiles", cwd=tmp_path, code=2).stderr
    )


def test_a_profile_is_held_against_its_own_folder_of_a_tree(write, tmp_path):
    profiles = [
        write(f"{name}.yaml", example("cloudcasa", PROXY, values__clusterId=name)) for name in "ab"
    ]
    for form in ("yaml", "chart"):
        podfit("generate", *profiles, "--out", tmp_path / "out", "--format", form)
        assert (
            changes(tmp_path / "out", profiles[1])
            == changes(tmp_path / "out" / "a", profiles[0])
            == []
        )


def secret(**fields):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, **fields}


def test_string_data_and_the_equal_data_are_no_change(write):
    old = write("a.yaml", secret(stringData={"a": "one", "b": "two"}))
    assert changes(old, write("b.yaml", secret(data={"a": "b25l", "b": "dHdv"}))) == []
    [change] = changes(old, write("c.yaml", secret(data={"a": "b25l"}, stringData={"b": "2"})))
    assert [field["path"] for field in change["fields"]] == ["stringData.b"]


@pytest.mark.parametrize(
    ("content", "text", "shown"),
    [
        ({"stringData": {"a": "hunter2"}}, "hunter2", "***"),
        ({"data": {"password": "aHVudGVyMg=="}}, "go -x hunter2 now", "go -x *** now"),
        ({"data": {"password": "aHVudGVyMg=="}}, "aHVudGVyMg==", "***"),
        ({"stringData": {"dsn": "postgres://me:hunter2@db/shop"}}, "hunter2", "***"),
        ({"stringData": {"a": "Hunter22\nHunter33\n"}}, "x\nHunter22\nHunter33", "x\n***\n***"),
        ({"stringData": {"user": "postgres"}}, "postgres:16", "postgres:16"),
    ],
)
def test_a_secrets_value_is_masked_under_any_name(write, content, text, shown):
    # The Secret is on one side only, and hides the value on the other.
    old = write("a.yaml", stream(secret(**content), workload({"args": ["old"]})))
    new = write("b.yaml", workload({"args": [text]}))
    [change] = [change for change in changes(old, new) if change["name"] == "app"]
    assert change["fields"][0]["new"] == shown
    for output in ("text", "markdown"):
        assert "unter" not in podfit("diff", old, new, "-o", output, code=1).stdout


def write_fleets(write, objects_of):
    """Four clusters on each side, each with manifests of its own."""
    for side in ("old", "new"):
        for name in "abcd":
            write(f"{side}-{name}.yaml", stream(*objects_of(side, name)))
            write(f"{side}/{name}.yaml", f"bundles: {{app: {{manifests: ../{side}-{name}.yaml}}}}")


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_secret_of_one_cluster_is_masked_in_the_others(write, tmp_path, monkeypatch, jobs):
    monkeypatch.setattr(clusters, "worthwhile_jobs", lambda *_: jobs)
    # The cluster's own secret is a part of the other one, so masking it first would show the rest.
    secrets = {"a": {"one": "Hunter22"}, "d": {"old": "Hunter22+Old", "new": "Hunter22+New"}}

    def objects_of(side, name):
        text = f"first\nrun Hunter22+{side.title()}\nlast" if name == "a" else "same"
        return secret(stringData=secrets.get(name, {})), workload({"args": [text]})

    write_fleets(write, objects_of)
    [change] = changes(tmp_path / "old", tmp_path / "new")
    assert change["profile"] == "a"
    assert [(field["old"], field["new"]) for field in change["fields"]] == [
        ("first\nrun ***\nlast", "first\nrun *** (changed)\nlast")
    ]


def test_a_fleet_is_in_memory_one_cluster_at_a_time(write, tmp_path, monkeypatch):
    write_fleets(write, lambda side, _: [workload({"args": [side]})])
    built, held = [], []
    build = fleets.build

    def watched_build(profile, cache):
        gc.collect()
        held.append(sum(output() is not None for output in built))
        generated = build(profile, cache)
        built.append(weakref.ref(generated.bundles))
        return generated

    monkeypatch.setattr(fleets, "build", watched_build)
    assert len(changes(tmp_path / "old", tmp_path / "new")) == 4
    assert held == [0, 1] * 4


def test_each_bad_profile_of_a_fleet_is_reported_by_any_process(write, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "worthwhile_jobs", lambda *_: 2)
    write_fleets(write, lambda *_: [workload()])
    write("new/a.yaml", "proxi: {}")
    write("new/c.yaml", "{")
    (tmp_path / "new-d.yaml").unlink()
    errors = podfit("diff", "old", "new", cwd=tmp_path, code=2).stderr
    assert all(f"new/{name}.yaml:" in errors for name in "acd"), errors


def test_a_secrets_value_is_masked_in_the_line_that_is_blamed(write):
    write("app.yaml", stream(secret(stringData={"a": "hunter2"}), workload()))
    old = write("old.yaml", "bundles: {app: {manifests: app.yaml}}")
    new = write("new.yaml", "{extends: old.yaml, env: {GREETING: hunter2}}")
    text = podfit("diff", old, new, code=1).stdout
    assert "env.GREETING" in text and "hunter2" not in text


@pytest.mark.parametrize(
    ("annotations", "impact"),
    [
        ({"helm.sh/hook": "pre-upgrade"}, "rerun"),
        ({"helm.sh/hook": "test", "helm.sh/hook-delete-policy": "hook-failed, hook-succeeded"}, "rerun"),
        ({"helm.sh/hook": "pre-upgrade", "helm.sh/hook-delete-policy": "hook-failed"}, "recreate"),
        ({"argocd.argoproj.io/hook": "PreSync"}, "rerun"),
        ({"argocd.argoproj.io/hook": "Sync", "argocd.argoproj.io/hook-delete-policy": "HookFailed"}, "recreate"),
        ({}, "recreate"),
    ],
)  # fmt: skip
def test_a_hook_that_is_deleted_first_runs_again(write, annotations, impact):
    def side(image):
        job = workload({"image": image}, kind="Job")
        return write(f"{image}.yaml", put(job, ("metadata", "annotations"), annotations))

    assert impacts(side("a"), side("b")) == {"app": impact}


@pytest.fixture
def helm(write):
    """Writes a chart with a hook, and gives the options that let podfit render it."""
    hook = workload(kind="Job", name="migrate")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "pre-upgrade"}
    write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
    write("chart/templates/all.yaml", stream(workload(), hook))
    return {"env": {"PODFIT_HELM": tool("helm3")}}


def test_a_renamed_hook_is_one_rerun_under_its_cause(write, helm):
    old = write("old.yaml", "bundles: {app: {chart: chart, namespace: shop}}")
    new = write("new.yaml", "{extends: old.yaml, env: {A: a}}")
    assert sorted(impacts(old, new, **helm).values()) == ["rerun", "restart"]
    summary = podfit("diff", old, new, code=1, **helm).stdout.partition("Details")[0].split("\n\n")
    assert [block.split()[0] for block in summary[1:-1]] == ["env.A"]
    assert summary[1].endswith("restart (1 workload), rerun (1 workload)")


def test_a_helm_release_has_the_impact_of_its_charts_objects(write, tmp_path, helm):
    def side(name, setting):
        bundle = "{chart: chart, namespace: shop, deliver: flux, gitRoot: .}"
        profile = write(f"{name}.yaml", f"bundles: {{app: {bundle}}}\n{setting}")
        podfit("generate", profile, "--out", tmp_path / name, **helm)
        return profile

    old, new = side("old", ""), side("new", "env: {A: a}")
    assert (
        impacts(old, new, **helm)
        == impacts(tmp_path / "old", tmp_path / "new")
        == {"app": "restart"}
    )
    text = podfit("diff", old, new, code=1, **helm).stdout
    assert "restart: `Deployment shop/app`" in text and "\nenv.A  " in text
    assert changes(tmp_path / "new", new, **helm) == []
    patch = "patches: [{match: {kind: Deployment}, merge: {spec: %s}}]"
    assert impacts(old, side("scaled", patch % "{replicas: 2}"), **helm) == {"app": "in-place"}
    selector = "{selector: {matchExpressions: [{key: app, operator: Exists}]}}"
    assert impacts(old, side("selector", patch % selector), **helm) == {"app": "recreate"}


def test_a_source_in_a_submodule_is_read_at_the_commit_that_was_recorded(write, tmp_path):
    def commit(folder):
        author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        for step in (["init"], ["add", "."], [*author, "commit", "-m", "step"]):
            run(tool("git"), *step, cwd=tmp_path / folder)

    write("site/vendor/inner/app.yaml", workload())
    write("site/p.yaml", "bundles: {app: {manifests: vendor/inner}}")
    for folder in ("site/vendor/inner", "site/vendor", "site"):
        commit(folder)
    arguments = ("--git", "HEAD", tmp_path / "site/p.yaml")
    assert changes(*arguments) == []
    write("site/vendor/inner/app.yaml", workload({"image": "nginx:2"}))
    commit("site/vendor/inner")
    assert impacts(*arguments) == {"app": "restart"}

    shutil.rmtree(tmp_path / "site/vendor/inner/.git")
    commit("site/vendor/inner")
    assert (
        "vendor/inner: this submodule lacks the commit" in podfit("diff", *arguments, code=2).stderr
    )

"""The commands in integrations/, run as their hosts would run them."""

import shlex
import shutil

import pytest

from support.manifests import data, objects
from support.tools import BIN, ROOT, podfit, run, tool


def integration(name):
    return data((ROOT / "integrations" / name).read_text())


@pytest.fixture
def repository(tmp_path):
    """Two of the example profiles and their parent, committed with their rendered tree."""
    (tmp_path / "profiles").mkdir()
    for name in ("_base.yaml", "dev.yaml", "production.yaml"):
        shutil.copy(ROOT / "profiles" / name, tmp_path / "profiles")
    podfit("generate", "profiles", "--out", "rendered", cwd=tmp_path)
    for step in (
        "init",
        "add .",
        "-c user.name=test -c user.email=test@example.com commit -m fleet",
    ):
        run(tool("git"), *step.split(), cwd=tmp_path)
    return tmp_path


def test_the_sync_paths_exist_and_build_as_flux_builds_them(tmp_path):
    podfit("generate", ROOT / "profiles", "--out", tmp_path / "rendered")
    [directory] = integration("argocd/applicationset.yaml")["spec"]["generators"][0]["git"][
        "directories"
    ]
    folders = list(tmp_path.glob(directory["path"]))
    assert tmp_path / integration("flux/podfit-agent.yaml")["spec"]["path"] in folders
    for folder in folders:
        run(tool("kustomize"), "create", "--autodetect", cwd=folder)
        assert objects(run(tool("kustomize"), "build", folder).stdout)


@pytest.mark.slow
def test_the_hooks_and_the_workflow_pass_then_catch_a_stale_tree(repository):
    hooks = [
        hook["entry"]
        for hook in integration("pre-commit/pre-commit-config.yaml")["repos"][0]["hooks"]
    ]
    jobs = integration("ci/github-actions.yaml")["jobs"].values()
    steps = [
        step["run"]
        for job in jobs
        for step in job["steps"]
        if step.get("run", "").startswith("podfit") and "if" not in step
    ]
    env = {"SHARD": 1, "BASE": "HEAD", "GITHUB_STEP_SUMMARY": repository / "summary"}

    def exit_codes():
        return [
            run("bash", "-ec", line, cwd=repository, env=env, code=None).returncode
            for line in hooks + steps
        ]

    assert exit_codes() == [0] * 6
    with (repository / "profiles" / "_base.yaml").open("a") as base:
        base.write("env: {TZ: UTC}\n")
    assert exit_codes() == [0, 1, 1, 0, 0, 0]
    assert "restart (" in (repository / "summary").read_text()


@pytest.mark.slow
def test_pre_commit_checks_a_commit_that_only_deletes(repository, tmp_path_factory):
    config = ROOT / "integrations" / "pre-commit" / "pre-commit-config.yaml"
    shutil.copy(config, repository / ".pre-commit-config.yaml")
    run(tool("git"), "add", ".", cwd=repository)
    env = {"PRE_COMMIT_HOME": tmp_path_factory.mktemp("pre-commit")}
    assert run(BIN / "pre-commit", "run", cwd=repository, env=env).stdout.count("Passed") == 2

    run(tool("git"), "rm", "profiles/_base.yaml", cwd=repository)
    done = run(BIN / "pre-commit", "run", cwd=repository, env=env, code=1)
    assert done.stdout.count("Failed") == 2 and "_base.yaml" in done.stdout


@pytest.mark.parametrize(
    ("words", "expected"),
    [("podfit po", ["post-render", "policy"]), ("podfit generate --role a", ["agent"])],
)
def test_shell_completion(words, expected):
    env = {
        "_PODFIT_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": len(shlex.split(words)) - 1,
    }
    assert podfit(env=env).stdout.split() == [f"plain,{word}" for word in expected]

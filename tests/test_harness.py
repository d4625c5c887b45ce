"""The suite's own machinery. A fault here would let other tests pass without testing."""

import shutil
import sys

import pytest

from support import programs
from support.cases import load_case
from support.cluster import wait_for
from support.manifests import workload
from support.tools import ROOT, run

POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{image: a}]}\n"


@pytest.fixture
def run_pytest(tmp_path):
    """Runs pytest on the test's own tests/ folder, set up as this repository's is."""
    shutil.copytree(ROOT / "tests" / "support", tmp_path / "tests" / "support")
    for name in ("pyproject.toml", "tests/conftest.py", "tests/test_cases.py"):
        shutil.copy(ROOT / name, tmp_path / name)

    def run_it(*arguments, launcher=(), **options):
        own = ["-n0", f"--basetemp={tmp_path / 'temp'}", "-p", "no:hypothesispytest"]
        command = [*launcher, sys.executable, "-m", "pytest", *own, *arguments]
        return run(*command, cwd=tmp_path, **options).stdout

    return run_it


@pytest.mark.slow
def test_a_wrong_case_shows_a_diff_and_can_be_updated(run_pytest, write):
    head = f"# Shows A.\n# --- profile ---\nenv: {{A: b}}\n# --- input ---\n{POD}"
    path = write("tests/cases/env/a.yaml", f"{head}# --- output ---\nunchanged\n")
    report = run_pytest(code=1)
    assert "\n-spec: {containers: [{image: a}]}\n+spec: " in report
    assert "The section `messages` is missing" in report

    run_pytest("--update-cases")
    case = load_case(path)
    assert path.read_text().startswith(head) and '"A"' in case.output and case.messages == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# --- profile ---\n# --- input ---\n", "open the file with a comment"),
        ("# A.\n# --- profile ---\n", "`# --- input ---` is missing"),
        ("# A.\n# --- ouput ---\n", "`ouput` is not one of the sections"),
        ("# A.\n# --- input ---\n# --- input ---\n", "`input` appears twice"),
    ],
)
def test_a_malformed_case_names_its_fault(write, text, cause):
    with pytest.raises(ValueError, match=cause):
        load_case(write("case.yaml", text))


@pytest.mark.slow
def test_ci_allows_a_skip_only_for_outside_data_and_no_warning(run_pytest, write, tmp_path):
    write(
        "tests/test_a.py",
        "import warnings\n"
        "from support.tools import outside_data, tool\n"
        "def test_data(): outside_data('faults')\n"
        "def test_program(): tool('no-such-program')\n"
        "def test_warning(): warnings.warn('old', DeprecationWarning)\n",
    )
    write("tests/test_b.py", "from support.tools import outside_data\noutside_data('operators')\n")
    env = {"PODFIT_NO_SKIPS": 1, "PODFIT_CORPUS": tmp_path / "corpus"}
    report = run_pytest("tests/test_a.py", "tests/test_b.py", env=env, code=1)
    assert "2 failed, 2 skipped" in report
    assert "a skip fails in CI: no-such-program is not installed" in report
    assert f"tests/test_a.py: 1 skipped without {tmp_path / 'faults'}" in report
    assert f"tests/test_b.py: 1 skipped without {tmp_path / 'operators'}" in report


@pytest.mark.slow
def test_children_can_be_stopped_though_pytest_ignores_the_signal(run_pytest, write):
    write(
        "tests/test_a.py",
        "import pytest, signal, subprocess\n"
        "@pytest.mark.parametrize('stop', [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])\n"
        "def test_it(stop): assert subprocess.call(['sh', '-c', f'kill -{stop:d} $$']) == -stop\n",
    )
    ignoring_them = ["sh", "-c", "trap '' INT TERM HUP; exec \"$@\"", "-"]
    assert "3 passed" in run_pytest("tests/test_a.py", launcher=ignoring_them)


def test_helms_majors_on_the_path_are_told_apart(write, tmp_path, monkeypatch):
    for folder, version in [("new", "v4.2.0"), ("old", "v3.19.0")]:
        write(f"{folder}/helm", f"#!/bin/sh\necho {version}\n").chmod(0o755)
    monkeypatch.setattr(programs, "TOOLS", tmp_path / "absent")
    monkeypatch.setenv("PATH", f"{tmp_path / 'new'}:{tmp_path / 'old'}")
    find_afresh = programs.find_program.__wrapped__
    assert find_afresh("helm3") == str(tmp_path / "old" / "helm")
    assert find_afresh("helm4") == str(tmp_path / "new" / "helm")
    assert find_afresh("kustomize") is None


def test_install_tools_says_what_to_do_without_micromamba(write, tmp_path):
    write("bin/kustomize", "#!/bin/sh\n").chmod(0o755)
    env = {"PATH": tmp_path / "bin", "PODFIT_TOOLS": tmp_path / "tools"}
    message = run(sys.executable, ROOT / ".ci" / "install-tools", env=env, code=1).stderr
    assert "helm4 (conda-forge: kubernetes-helm=4)" in message and "install micromamba" in message
    assert "kustomize" not in message


def test_a_reset_cluster_holds_nothing_of_the_test_before(cluster):
    revision = cluster.revision()
    cluster.namespace("reused")
    app = workload(namespace="reused")
    app["metadata"]["finalizers"] = ["example.com/hold"]
    cluster.apply(app)
    cluster.request("POST", "/api/v1/nodes", {"metadata": {"name": "node"}})
    wait_for(lambda: cluster.pods("reused"))

    cluster.reset(revision)
    assert cluster.get("deployments,replicasets,pods,nodes", "--all-namespaces")["items"] == []
    assert not cluster.answers("/api/v1/namespaces/reused")
    cluster.namespace("reused")
    assert cluster.dry_run("reused", workload(kind="Pod"))[0] == 201

"""podfit works outside its checkout."""

import os
import sys
import venv

import pytest

import podfit
from support.manifests import PROXY_URL, env_of, named, objects, template_of
from support.pages import run_page
from support.tools import ROOT, run, tool

# Unlike other programs in the tests, pip may need the developer's proxy and CAs.
PIP_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.upper().endswith(("_PROXY", "SSL_CERT_DIR"))
}
NO_CHECKOUT = {"PYTHONPATH": ""}
KAFKA_CONNECT = """
apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata: {name: connect}
spec: {replicas: 1}
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
def test_podfit_installs_and_runs_the_tutorial(source, environment, tmp_path):
    def pip(*arguments):
        command = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
        run(*command, "--disable-pip-version-check", *arguments, env=PIP_SETTINGS | NO_CHECKOUT)

    if source == "git":
        tool("git")
        if not (ROOT / ".git").exists():
            pytest.skip("this is not a git checkout")
        requirement = f"git+{ROOT.as_uri()}"
    else:
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [requirement] = tmp_path.glob("*.whl")
    # The declared dependencies, and nothing else, stay for the next case.
    pip("uninstall", "--yes", "podfit")
    pip("install", requirement)

    assert_it_works(environment / "bin" / "podfit", tmp_path / "fleet")
    if source == "wheel":
        assert_it_has_every_file(environment)
    run_page(ROOT / "docs" / "tutorial.md", tmp_path, environment / "bin", **NO_CHECKOUT)


def assert_it_has_every_file(environment):
    [installed] = environment.glob("lib/*/site-packages/podfit")
    for source, target in [
        ("generator/podfit/operators/data", "operators/data"),
        ("schemas", "data/schemas"),
        ("templates", "data/templates"),
    ]:
        assert files_under(installed / target) == files_under(ROOT / source) != set()


def files_under(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    return {path.relative_to(folder) for path in files}


def assert_it_works(program, folder):
    def output_of(*arguments, stdin=""):
        return run(program, *arguments, stdin=stdin, cwd=folder, env=NO_CHECKOUT).stdout

    folder.mkdir()
    assert output_of("--version") == f"podfit {podfit.__version__}\n"
    output_of("init", "--bundle", "acme")
    output_of("generate", "profiles/acme.yaml", "--out", "charts", "--format", "chart")
    chart = folder / "charts" / "acme" / "agent" / "acme"
    assert "acme-agent" in (chart / "objects.yaml").read_text()
    assert (chart / "templates" / "_podfit.tpl").is_file()

    # This needs the lock's schema and an operator's entry.
    (folder / "podfit.lock").write_text("version: 1\nimages: {}\n")
    (folder / "site.yaml").write_text("env: {TZ: UTC}\nregistry: {lock: podfit.lock}\n")
    [connect] = objects(output_of("post-render", "-p", "site.yaml", stdin=KAFKA_CONNECT))
    assert env_of(connect["spec"]["template"]["connectContainer"]) == {"TZ": "UTC"}

    output = output_of("generate", ROOT / "profiles" / "production.yaml")
    pod = template_of(named(objects(output), "Deployment"))["spec"]
    [manager] = pod["containers"]
    assert env_of(manager)["HTTPS_PROXY"] == PROXY_URL
    assert manager["image"] == env_of(manager)["KUBEMOVER_IMAGE"] and manager["image"].startswith(
        "registry.corp.example/"
    )
    assert (
        pod["imagePullSecrets"] == [{"name": "corp-pull"}]
        and pod["securityContext"]["runAsNonRoot"]
    )
    assert manager["resources"]["limits"]["memory"] == "256Mi"

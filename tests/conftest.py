import gc
import os
import signal
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from podfit.sources.templates.sandbox import Sandbox
from podfit.yamlio.write import dump
from support.cluster import control_plane
from support.compiled_templates import compile_once
from support.manifests import stream, workload
from support.node.start import running_node
from support.programs import NO_NODE, why_left_out
from support.tools import NO_OUTSIDE_DATA, ROOT

# Each takes about 400 MiB and a few seconds to start, however many cores there are.
CONTROL_PLANES = 2

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("PODFIT_EXAMPLES", 200)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--update-cases",
        action="store_true",
        help="Write what podfit prints into the output and messages of each case that is run.",
    )


def pytest_configure():
    # As in podfit's own executable, frequent garbage collections would only cost time.
    gc.set_threshold(50_000)
    # A background job starts with SIGINT ignored, and one under nohup with SIGHUP. Children inherit
    # that, so no test could stop them. A handler is not inherited, so an idle one takes its place.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_IGN:
            signal.signal(stop, lambda *_: None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Deals the cluster tests into groups. One worker runs a group, on its own control plane.

    A test that uses the node gets the marker `node`, and all of those are one group.
    """
    for item in items:
        if "node" in item.fixturenames:
            item.add_marker(pytest.mark.node)
        if item.get_closest_marker("node"):
            item.add_marker(pytest.mark.xdist_group("node"))
    cluster_tests = [item for item in items if "cluster" in item.fixturenames]
    for index, item in enumerate(cluster_tests):
        item.add_marker(pytest.mark.xdist_group(f"cluster-{index % CONTROL_PLANES}"))


def pytest_collection_finish():
    # The modules and tests that are loaded by now stay to the end, so no collection need walk them.
    gc.collect()
    gc.freeze()


def skip_reason(report):
    if not report.skipped or hasattr(report, "wasxfail"):
        return None
    return report.longrepr[2].removeprefix("Skipped: ")


def what_the_machine_lacks(reason):
    """Why this machine cannot run the skipped test whatever is installed, or None if it can."""
    if reason.startswith(NO_NODE):
        return reason
    program, is_about_a_program, _ = reason.partition(" is not installed")
    if is_about_a_program and why_left_out(program):
        return f"no {program}: {why_left_out(program)}"
    return None


def is_excused(reason):
    return reason.startswith(NO_OUTSIDE_DATA) or what_the_machine_lacks(reason)


def refuse_skip_in_ci(report):
    reason = skip_reason(report)
    if reason and os.environ.get("PODFIT_NO_SKIPS") and not is_excused(reason):
        report.outcome = "failed"
        report.longrepr = f"a skip fails in CI: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip_in_ci((yield))


def pytest_terminal_summary(terminalreporter):
    left_out = Counter()
    impossible = Counter()
    for report in terminalreporter.stats.get("skipped", []):
        reason = skip_reason(report)
        if reason.startswith(NO_OUTSIDE_DATA):
            left_out[report.fspath, reason.removeprefix(f"{NO_OUTSIDE_DATA}: ")] += 1
        elif lack := what_the_machine_lacks(reason):
            impossible[report.fspath, lack] += 1
    if left_out:
        terminalreporter.section("left out, for want of data that is not in this repository")
        for (file, folder), count in sorted(left_out.items()):
            terminalreporter.line(f"{file}: {count} skipped without {folder}")
    if impossible:
        terminalreporter.section("left out, since this machine cannot run them")
        for (file, lack), count in sorted(impossible.items()):
            terminalreporter.line(f"{file}: {count} skipped, {lack}")


@pytest.fixture(scope="session", autouse=True)
def _shipped_templates_are_compiled_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sandbox, "compile", compile_once)
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_test_uses_the_developers_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PODFIT_CACHE", "PODFIT_CACHE_SIZE", "PODFIT_NO_CACHE"):
            patch.delenv(name, raising=False)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("caches")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _no_test_reads_the_developers_folder_of_cas():
    """No server on loopback needs them, and each registry client would take 0.2 s to load them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SSL_CERT_DIR", raising=False)
        yield


@pytest.fixture(scope="session")
def _control_plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def cluster(_control_plane):
    """A real control plane, which no other test is using and which holds nothing of theirs."""
    revision = _control_plane.revision()
    yield _control_plane
    _control_plane.reset(revision)


@pytest.fixture(scope="session")
def _node(tmp_path_factory):
    with running_node(tmp_path_factory.mktemp("node")) as running:
        yield running


@pytest.fixture
def node(_node):
    """The one-node cluster whose Pods really run. A test that uses it runs under `-m node` only."""
    yield _node
    _node.clear()


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or data (as YAML) under the test's folder, and returns the path."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else dump(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write_file


@pytest.fixture
def chart(write):
    """A small chart with a Deployment, a Service and a hook."""
    hook = workload(kind="Job", name="hook")
    hook["metadata"]["annotations"] = {"helm.sh/hook": "post-delete"}
    service = "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {ports: [{port: 1}]}}\n"
    # Helm 4 hands these items over as two documents, with the alias still between them.
    shared = """
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: first}
  spec:
    containers:
    - name: main
      image: &image quay.io/a/b:1
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: second
    annotations:
      note: *image
"""
    write("chart/templates/all.yaml", stream(workload(), service, hook))
    write("chart/templates/list.yaml", "{{- if .Values.list }}" + shared + "{{- end }}\n")
    return write("chart/Chart.yaml", "{apiVersion: v2, name: demo, version: 1.0.0}").parent


class YamlFile(SingleFileSnapshotExtension):
    file_extension = "yaml"
    _write_mode = WriteMode.TEXT

    @classmethod
    def dirname(cls, *, test_location):
        return str(ROOT / "tests" / "snapshots" / test_location.basename)


@pytest.fixture
def yaml_snapshot(snapshot):
    return snapshot.use_extension(YamlFile)

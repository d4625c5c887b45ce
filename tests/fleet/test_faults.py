"""Kills, full disks, rivals, links and closed pipes."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from podfit.fleet.stamp import read_stamp
from podfit.profile import schema as validators
from podfit.yamlio.write import dump
from support.charts import write_chart
from support.cluster import wait_for
from support.examples import example
from support.manifests import PROXY, data, stream, workload
from support.tools import BIN, environment, podfit, run

# Enough that a run is still under way when a test interrupts it.
PROFILES = 80


def start(*arguments, variables=None, **options):
    command = [BIN / "podfit", *map(str, arguments)]
    return subprocess.Popen(
        command,
        env=environment(**variables or {}),
        stderr=subprocess.PIPE,
        start_new_session=True,
        **options,
    )


@pytest.fixture(scope="module")
def stale_fleet(tmp_path_factory):
    """A folder of profiles, and a tree that was rendered before their parent changed."""
    folder = tmp_path_factory.mktemp("stale")
    base = folder / "profiles" / "_base.yaml"
    base.parent.mkdir()
    parent = dump({**example("cloudcasa"), "admission": {"mode": "none"}})
    base.write_text(parent)
    for number in range(PROFILES):
        base.with_name(f"c{number}.yaml").write_text("extends: _base.yaml")
    podfit("generate", "profiles", "--out", "out", "--jobs", 1, cwd=folder)
    base.write_text(PROXY + parent)
    return folder


@pytest.fixture
def fleet(stale_fleet, tmp_path):
    """The arguments that bring a stale tree up to date."""
    shutil.copytree(stale_fleet, tmp_path, dirs_exist_ok=True)
    return ("generate", tmp_path / "profiles", "--out", tmp_path / "out", "--jobs", 2)


def assert_whole_and_then_complete(fleet):
    out = fleet[3]
    files = list(out.glob("c*/**/*.yaml"))
    assert len(files) == 2 * PROFILES
    assert all(read_stamp(file.read_bytes()).is_intact for file in files)
    podfit(*fleet, "--jobs", 1)
    podfit(*fleet, "--jobs", 1, "--check")
    assert len(list(out.iterdir())) == PROFILES


@pytest.mark.parametrize("moment", ["staging", "landing"])
@pytest.mark.slow
def test_a_kill(fleet, moment):
    out = fleet[3]
    first = out / "c0" / "agent" / "cloudcasa.yaml"
    before = first.stat().st_ino
    with start(*fleet) as process:
        while process.poll() is None and not (
            first.stat().st_ino != before
            if moment == "landing"
            else (out / ".podfit-staging").exists()
        ):
            time.sleep(0.001)
        process.kill()
        assert b"Traceback" not in process.stderr.read()  # Which ends only once the workers have.
    assert_whole_and_then_complete(fleet)


@pytest.mark.slow
def test_ctrl_c_ends_quietly_and_leaves_nothing(fleet):
    with start(*fleet) as process:
        while process.poll() is None and not (fleet[3] / ".podfit-staging" / "3").exists():
            time.sleep(0.001)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert not (fleet[3] / ".podfit-staging").exists()
    assert_whole_and_then_complete(fleet)


def with_no_room(*arguments, **variables):
    """Every write past the first kilobyte of a file fails, as on a full disk."""
    done = run(
        "bash",
        "-c",
        'ulimit -f 1; exec "$@"',
        "-",
        BIN / "podfit",
        *arguments,
        code=2,
        env={"PYTHONDONTWRITEBYTECODE": 1, **variables},
    )
    assert "File too large" in done.stderr and "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.slow
def test_a_full_disk(fleet):
    with_no_room(*fleet)
    assert_whole_and_then_complete(fleet)


@pytest.mark.slow
def test_two_runs_at_once(fleet):
    runs = [start(*fleet) for _ in range(2)]
    written = [int(re.search(rb"wrote (\d+)", process.communicate()[1])[1]) for process in runs]
    assert sorted(written) == [0, 2 * PROFILES]
    assert_whole_and_then_complete(fleet)


def test_adopt_survives_a_full_disk_a_kill_and_a_rival(write, tmp_path):
    original = "# a long comment\n" * 100
    profile = write("p.yaml", original)

    def adopting(name):
        sides = (
            write(f"{name}-1.yaml", workload(name=name)),
            write(f"{name}-2.yaml", workload("env: [{name: A, value: b}]", name=name)),
        )
        return ("adopt", "-p", profile, *sides, "--write")

    with_no_room(*adopting("a"))
    assert profile.read_text() == original and not list(tmp_path.glob(".*"))
    write(".p.yaml.podfit-staging", "# what a kill would lea")
    runs = [start(*adopting(name), stdout=subprocess.DEVNULL) for name in "abc"]
    assert [(process.communicate(), process.returncode)[1] for process in runs] == [0, 0, 0]
    assert sorted(each["match"]["name"] for each in data(profile.read_text())["overrides"]) == [
        "a",
        "b",
        "c",
    ]
    assert profile.read_text().startswith(original) and not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("link", ["p", "p/agent", "p/agent/cloudcasa.yaml", "p/extras/cloudcasa"])
def test_a_link_in_the_tree_is_never_followed(write, tmp_path, link):
    outside = write("outside/cloudcasa.yaml", "mine")
    (tmp_path / "out" / link).parent.mkdir(parents=True)
    (tmp_path / "out" / link).symlink_to(outside if link.endswith(".yaml") else outside.parent)
    done = podfit(
        "generate",
        write("p.yaml", example("cloudcasa")),
        "--out",
        tmp_path / "out",
        "--force",
        code=2,
    )
    assert "symbolic link" in done.stderr and [
        path.read_text() for path in outside.parent.iterdir()
    ] == ["mine"]


@pytest.mark.parametrize(
    ("file", "more"),
    [
        ("p.yaml", {"metadata": {"name": "../up"}}),
        ("p.yaml", {"metadata": {"name": ".."}}),
        ("p.yaml", {"bundles": {"../up": {"manifests": "."}}}),
        ("...yaml", {}),
    ],
)
def test_a_name_cannot_lead_out_of_the_tree(write, tmp_path, file, more):
    profile = write(file, {**example("cloudcasa"), **more})
    podfit("generate", profile, "--out", tmp_path / "out", code=2)
    assert list(tmp_path.iterdir()) == [profile]


def test_a_closed_pipe_ends_quietly_and_a_full_one_fails(write):
    arguments = (
        "post-render",
        "-p",
        write("p.yaml", PROXY),
        write("app.yaml", stream(*[workload()] * 200)),
    )
    with start(*arguments, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    with open("/dev/full", "wb") as full, start(*arguments, stdout=full) as process:
        assert b"No space left" in process.stderr.read() and process.wait() == 2


def test_ctrl_c_while_waiting_for_input(write, tmp_path):
    with start(
        "post-render",
        "-p",
        write("p.yaml", PROXY),
        "--log",
        tmp_path / "log",
        stdin=subprocess.PIPE,
    ) as process:
        wait_for((tmp_path / "log").exists)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_a_run_under_nohup_outlives_its_terminal(write, tmp_path):
    arguments = ("post-render", "-p", write("p.yaml", PROXY), "--log", tmp_path / "log")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        ["nohup", BIN / "podfit", *arguments], env=environment(), **pipes
    ) as process:
        wait_for((tmp_path / "log").exists)
        process.send_signal(signal.SIGHUP)
        output, _ = process.communicate(stream(workload()).encode())
    assert process.returncode == 0 and b"HTTPS_PROXY" in output


def test_ctrl_c_is_not_lost_inside_the_schema_validator(monkeypatch):
    def interrupted(*_):
        signal.raise_signal(signal.SIGINT)
        return True

    monkeypatch.setattr(validators, "matches_pattern", interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            validators.QuickValidator({"pattern": "a"}).accepts("a")
    finally:
        signal.signal(signal.SIGINT, handler)


def test_a_killed_worker_is_no_internal_error():
    script = (
        "import os; from podfit.parallel import map_in_processes; "
        "list(map_in_processes(lambda _: os.kill(os.getpid(), 9), range(4), 2))"
    )
    assert "a worker process was killed" in run(sys.executable, "-c", script, code=1).stderr


def is_running(pid):
    state = run("ps", "-o", "stat=", "-p", pid, code=None).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.parametrize(
    ("stop", "jobs", "send"),
    [
        (signal.SIGTERM, 1, os.kill),
        (signal.SIGTERM, 2, os.killpg),
        (signal.SIGHUP, 2, os.kill),
        (signal.SIGINT, 1, os.kill),
    ],
)
def test_a_stop_ends_a_hanging_helm_and_leaves_nothing(write, tmp_path, stop, jobs, send):
    pids = tmp_path / "pids"
    helm = write("helm", f"#!/bin/sh\nsleep 600 &\necho $$ $! >> {pids}\nwait\n")
    helm.chmod(0o755)
    write_chart(tmp_path / "web")
    for name in "ab":
        write(f"fleet/{name}.yaml", {"bundles": {name: {"chart": "../web", "values": {"a": 1}}}})
    (tmp_path / "tmp").mkdir()
    variables = {"PODFIT_HELM": helm, "TMPDIR": tmp_path / "tmp"}
    arguments = ("generate", "fleet", "--out", "out", "--jobs", jobs)
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with start(*arguments, cwd=tmp_path, variables=variables, **quiet) as process:
        wait_for(pids.exists)
        # `timeout` sends its signal twice.
        send(process.pid, stop)
        send(process.pid, stop)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + stop)
    wait_for(lambda: not any(map(is_running, pids.read_text().split())))
    assert not list((tmp_path / "tmp").iterdir()) and not (tmp_path / "out").exists()


def test_a_full_tmpdir_is_named_for_each_profile(write, tmp_path):
    helm = write("helm", "#!/bin/sh\nyes '# more than a kilobyte' | head -n 100\n")
    helm.chmod(0o755)
    write_chart(tmp_path / "web")
    for name in "ab":
        write(f"fleet/{name}.yaml", "bundles: {web: {chart: ../web}}")
    arguments = ("generate", tmp_path / "fleet", "--out", tmp_path / "out", "--jobs", 1)
    assert with_no_room(*arguments, PODFIT_HELM=helm).count("set TMPDIR to another folder") == 2


def test_a_stop_does_not_wait_for_a_busy_worker():
    script = (
        "import os, time; from podfit.parallel import map_in_processes, stopping\n"
        "stopping.catch_signals()\n"
        "try: list(map_in_processes(lambda _: (os.kill(os.getppid(), 15), time.sleep(600)), range(9), 2))\n"
        "except KeyboardInterrupt: exit(stopping.exit_code)"
    )
    assert run(sys.executable, "-c", script, code=143).stderr == ""

"""What is kept, what that spares, and what happens when the store cannot be trusted."""

import base64
import gc
import os
import pty
import resource
import signal
import subprocess
import time

import pytest

from podfit.cache.store import Store
from support.tools import BIN, environment

PASSWORD = "Zq8xw7Lm4v-hunter"
SECRET = """
apiVersion: v1
kind: Secret
metadata: {name: login, annotations: {ANNOTATIONS}}
data: {motto: {{ .Values.motto | b64enc }} }
"""


def start(fleet, *arguments, **options):
    command = [BIN / "podfit", *arguments]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    variables = environment(**fleet.variables, TERM="xterm", TMPDIR=fleet.root.parent)
    return subprocess.Popen(command, cwd=fleet.root, env=variables, **options)


def test_a_change_costs_only_its_own_cluster(fleet):
    renderings = fleet.log_helm()
    fleet.generate()
    assert (fleet.built, renderings()) == (["a", "b"], 1)
    fleet.commit()

    fleet.append("profiles/a.yaml", "proxy: {http: 'http://proxy.example:3128'}\n")
    fleet.generate()
    assert (fleet.built, renderings()) == (["a"], 0)
    assert "proxy.example" in fleet.podfit("diff", "--git", "HEAD", "profiles", code=1).stdout
    assert (fleet.built, renderings()) == (["a", "a"], 0)

    fleet.append("profiles/b.yaml", "vars: {size: 2}\n")
    fleet.generate()
    assert (fleet.built, renderings()) == (["b"], 1)


def test_a_mistake_costs_only_its_own_cluster(fleet):
    fleet.generate()
    fleet.commit()
    fleet.append("profiles/a.yaml", "proxi: {}\n")
    assert "'proxi'" in fleet.podfit("diff", "--git", "HEAD", "profiles", code=2).stderr
    assert "b" not in fleet.built


@pytest.mark.parametrize("command", [["check"], ["images"], ["explain"], ["lock", "--check"]])
def test_reports_share_the_renderings(fleet, command):
    renderings = fleet.log_helm()
    path = "profiles/a.yaml" if command == ["explain"] else "profiles"
    for expected in (1, 0):
        fleet.podfit(*command, "-p", path, code=None)
        assert renderings() == expected
    fleet.podfit(*command, "-p", path, "--no-cache", code=None)
    assert renderings() == 1


def test_the_clusters_of_a_run_read_a_kept_crd_once(fleet, monkeypatch):
    gc.collect()  # A CRD that another test left in memory would not go into this test's store.
    fleet.append("profiles/b.yaml", "vars: {size: 2}\n")
    fleet.generate()
    fleet.append("profiles/_base.yaml", "env: {TZ: UTC}\n")
    kinds = []
    get = Store.get
    monkeypatch.setattr(Store, "get", lambda store, key: kinds.append(key[0]) or get(store, key))
    gc.collect()  # The first run's renderings would otherwise still hold the CRD.
    fleet.generate()
    assert (fleet.built, kinds.count("helm template"), kinds.count("crd")) == (["a", "b"], 2, 1)


def test_no_cache_keeps_nothing(fleet):
    fleet.generate("--no-cache")
    assert not fleet.cache.exists()


def test_only_the_owner_can_read_it(fleet):
    fleet.generate()
    folder = fleet.cache / "results"
    assert {path.stat().st_mode & 0o777 for path in fleet.entries()} == {0o600}
    assert folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o755)
    fleet.generate()
    assert (fleet.built, folder.stat().st_mode & 0o777) == ([], 0o700)


@pytest.mark.parametrize(
    ("template", "setting"),
    [
        (SECRET.replace("ANNOTATIONS", ""), "warnings: {ignore: [secret-in-tree]}"),
        (SECRET.replace("ANNOTATIONS", "helm.sh/hook: test"), ""),
        (SECRET.replace("ANNOTATIONS", ""), "bundles: {web: {deliver: flux, gitRoot: ..}}"),
        (
            "{apiVersion: v1, kind: ConfigMap, data: {a: {{ .Values.password }} },\n"
            " metadata: {name: test, annotations: {helm.sh/hook: test}}}",
            "",
        ),
    ],
    ids=["in the tree", "in a test hook", "under Flux", "in no Secret"],
)
def test_a_users_secret_is_never_kept(fleet, template, setting):
    fleet.write("chart/templates/secret.yaml", template)
    fleet.append("values.yaml", f"motto: {PASSWORD}\npassword: {PASSWORD}\n")
    fleet.append("profiles/a.yaml", setting)
    fleet.podfit("images", "-p", "profiles/a.yaml")
    fleet.podfit("generate", "profiles/a.yaml", "--out=rendered", code=None)
    kept = b"".join(path.read_bytes() for path in fleet.entries())
    assert b"example.com/v1/Cache" in kept  # The chart was read, with the cache on.
    assert PASSWORD.encode() not in kept
    assert base64.b64encode(PASSWORD.encode()) not in kept


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data.replace(b"e", b"a")]
)
def test_a_damaged_entry_is_made_again(fleet, damage):
    first = fleet.generate()
    tree = fleet.tree()
    for path in fleet.entries():
        path.write_bytes(damage(path.read_bytes()))
    fleet.set_tree({})
    assert (fleet.generate().stderr, fleet.tree()) == (first.stderr, tree)
    fleet.generate("--check")
    assert fleet.built == []


def test_any_entry_may_be_missing(fleet):
    fleet.generate()
    expected = fleet.podfit("generate", "profiles/a.yaml").stdout
    for path in fleet.entries():
        path.unlink()
        assert fleet.podfit("generate", "profiles/a.yaml").stdout == expected


def test_a_cache_that_cannot_be_written_changes_nothing(fleet):
    fleet.cache.write_text("a file is in the way")
    first = fleet.generate()
    assert first.stderr.startswith(fleet.generate("--check", "--no-cache").stderr)


def test_a_full_disk_leaves_no_half_of_an_entry(tmp_path):
    store = Store(str(tmp_path), limit=10**6)
    store.put("key", "old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        store.put("key", "new" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (store.get("key"), len(os.listdir(tmp_path))) == ("old", 1)


def test_the_entries_that_were_used_longest_ago_go_first(tmp_path):
    (tmp_path / "notes.txt").write_text("not podfit's")
    store = Store(str(tmp_path), limit=10_000)
    for number in range(30):
        store.put(number, "x" * 1000)
        for path in tmp_path.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
        assert store.get(0)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 10_000
    store.put("too large", "x" * 10_000)
    assert [key for key in (0, 1, 29, "too large") if store.get(key)] == [0, 29]
    assert (tmp_path / "notes.txt").exists()


def test_the_number_of_entries_is_limited_too(tmp_path, monkeypatch):
    monkeypatch.setattr("podfit.cache.store._MOST_ENTRIES", 3)
    for number in range(10):
        Store(str(tmp_path), limit=10**6).put(number, "x")
        for path in tmp_path.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
    store = Store(str(tmp_path), limit=10**6)
    assert [number for number in range(10) if store.get(number)] == [6, 7, 8, 9]


def test_a_bad_size_is_refused(fleet):
    assert "PODFIT_CACHE_SIZE" in fleet.generate(code=2, PODFIT_CACHE_SIZE="1G").stderr


def test_runs_share_a_cache_though_one_is_killed(fleet):
    killed, *others = [start(fleet, "generate", "profiles", f"--out=../{n}") for n in range(3)]
    while not fleet.entries() and killed.poll() is None:
        time.sleep(0.005)
    killed.send_signal(signal.SIGKILL)
    killed.wait()
    assert [process.wait() for process in others] == [0, 0]
    fleet.podfit("generate", "profiles", "--out=../0")
    for number in range(3):
        fleet.podfit("generate", "profiles", f"--out=../{number}", "--check", "--no-cache")


def test_a_terminal_is_shown_each_profile_and_then_nothing(fleet):
    screen, terminal = pty.openpty()
    assert start(fleet, "images", "-p", "profiles", stderr=terminal).wait() == 0
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "[1] rendering a\r\x1b[K" in shown
    assert "[2] rendering b\r\x1b[K" in shown

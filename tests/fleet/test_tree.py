import json
import os
import select
import subprocess
import sys
from contextlib import suppress

import pytest

from podfit.fleet.layout import FORMATS, role_of
from support.examples import BUNDLES, example
from support.manifests import LOCKED_DOWN, PROXY, objects
from support.tools import BIN, ROOT, environment, podfit, podfit_process, run, tool


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def as_json(obj):
    return json.dumps(obj, sort_keys=True)


def stamps(folder):
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_ino) for path in (folder, *folder.rglob("*"))
    }


@pytest.fixture
def site(write, tmp_path):
    """A profile of two bundles, already rendered, and a function that renders it again."""
    source = example("cloudcasa", PROXY)
    source["bundles"].update(example("verrazzano")["bundles"])

    def generate(*arguments, code=0, **changes):
        return podfit(
            "generate",
            write("site.yaml", {**source, **changes}),
            "--out",
            tmp_path / "out",
            *arguments,
            code=code,
        )

    generate()
    generate.folder = tmp_path / "out" / "site"
    return generate


def test_the_layout_and_a_second_run_that_writes_nothing(site):
    assert sorted(contents(site.folder)) == [
        "agent/admission.yaml",
        "agent/cloudcasa.yaml",
        "agent/verrazzano.yaml",
        "control-plane/admission.yaml",
        "control-plane/verrazzano.yaml",
        "extras/cloudcasa/customization.yaml",
    ]
    before = stamps(site.folder.parent)
    site()
    assert stamps(site.folder.parent) == before
    site("--check")
    assert "agent/cloudcasa.yaml" in site("--check", code=1, env={"A": "b"}).stdout
    site(code=2, env=["bad"])
    site("--strict", code=1, env={"A": "b"})
    assert {k: v for k, v in stamps(site.folder.parent).items() if k != site.folder.parent} == {
        k: v for k, v in before.items() if k != site.folder.parent
    }


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b"replicas: 1", b"replicas: 2"),
        lambda text: b"# mine\n" + text,
        lambda text: text + "# café\n".encode("latin-1"),
    ],
)
def test_a_hand_edit_is_overwritten_only_by_force(site, edit):
    file = site.folder / "agent" / "cloudcasa.yaml"
    original = file.read_bytes()
    file.write_bytes(edit(original))
    before = contents(site.folder)
    errors = site(code=2, env={"A": "b"}).stderr
    assert "podfit adopt" in errors and "--force" in errors and contents(site.folder) == before
    site("--check", code=1)
    site("--force")
    assert file.read_bytes() == original


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\r\n", "utf-8"), ("\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_a_checkout_on_windows_is_no_edit(site, newline, encoding):
    for path, content in contents(site.folder).items():
        (site.folder / path).write_text(content.decode(), encoding, newline=newline)
    site("--check")
    site("--check", "--no-cache")
    site(env={"A": "b"})


def test_pruning_spares_foreign_files_and_what_is_outside_the_filter(site):
    (site.folder / "agent" / "kustomization.yaml").write_text("resources: []")
    (site.folder / "agent" / "logo.png").write_bytes(b"\x89PNG\xff")
    (site.folder / "agent" / "copy.yaml").write_bytes(
        (site.folder / "agent" / "cloudcasa.yaml").read_bytes()
    )
    before = set(contents(site.folder))
    only_cloudcasa = example("cloudcasa")["bundles"]
    site("--bundle", "cloudcasa", bundles=only_cloudcasa)
    assert set(contents(site.folder)) == before
    site("--role", "agent", "--allow", "remove-data", bundles=only_cloudcasa)
    assert before - set(contents(site.folder)) == {"agent/verrazzano.yaml"}
    site("--allow", "remove-data", bundles={})
    assert sorted(contents(site.folder)) == [
        "agent/copy.yaml",
        "agent/kustomization.yaml",
        "agent/logo.png",
    ]


def test_a_change_that_replaces_machines_must_be_allowed(write, tmp_path):
    def generate(*arguments, code=0, **changes):
        return podfit(
            "generate",
            write("edge.yaml", example("cluster-connect", **changes)),
            "--out",
            tmp_path / "out",
            *arguments,
            code=code,
        )

    generate()
    generate(versions__control_plane="1.3.0")
    before = contents(tmp_path / "out")
    for more in (["--force"], ["--role", "control-plane"], ["--format", "chart"]):
        assert "--allow replace-machines" in generate(*more, code=2, versions__agent="1.1.0").stderr
    assert contents(tmp_path / "out") == before
    generate("--allow", "replace-machines", versions__agent="1.1.0")


@pytest.mark.slow
def test_shards_jobs_folder_and_hash_seed_do_not_change_the_output(tmp_path):
    podfit_process(
        "generate", "profiles", "--out", tmp_path / "whole", cwd=ROOT, env={"PYTHONHASHSEED": 1}
    )
    for shard in (1, 2, 3):
        arguments = ("--shard", f"{shard}/3", "--jobs", 2)
        podfit_process(
            "generate",
            ROOT / "profiles",
            "--out",
            "shards",
            *arguments,
            cwd=tmp_path,
            env={"PYTHONHASHSEED": shard + 1, "LC_ALL": "C"},
        )
        assert len(list((tmp_path / "shards").iterdir())) == 3 * shard
    assert contents(tmp_path / "whole") == contents(tmp_path / "shards")


@pytest.mark.parametrize("more", [[], ["--out", "out"], ["--out", "out", "--shard", "1/2"]])
def test_two_profiles_with_one_name_are_an_error(write, tmp_path, more):
    write("p/a.yaml", example("cloudcasa"))
    write("p/b.yaml", {"metadata": {"name": "a"}, **example("cloudcasa")})
    assert "also that of" in podfit("generate", "p", *more, cwd=tmp_path, code=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@pytest.mark.parametrize("bundle", BUNDLES)
def test_each_chart_lints_and_gives_what_generate_gives(write, tmp_path, bundle, helm):
    profile = write(
        "p.yaml", example(bundle, LOCKED_DOWN + "annotations: {note: '{{ .Release.Name }}'}")
    )
    podfit("generate", profile, "--out", tmp_path / "out", "--format", "chart")
    for role in (tmp_path / "out" / "p").iterdir():
        templated = []
        for chart in (path.parent for path in role.glob("*/Chart.yaml")):
            run(tool(helm), "lint", chart)
            templated += objects(run(tool(helm), "template", "release", chart).stdout)
        if role.name != "extras":
            expected = objects(podfit("generate", profile, "--role", role.name).stdout)
            for obj in expected:
                if obj["kind"] in ("Namespace", "CustomResourceDefinition"):
                    obj["metadata"]["annotations"]["helm.sh/resource-policy"] = "keep"
            assert sorted(map(as_json, templated)) == sorted(map(as_json, expected)) != []


@pytest.mark.slow
def test_a_profile_renders_the_same_alone_as_in_a_fleet(write, tmp_path):
    """Neighbours differ in one input each, so anything that one leaks to the next would show."""
    write("mine/bundle.yaml", "{description: d, namespace: ns, roles: {agent: {version: 1}}}")
    write("mine/values.schema.json", "{}")
    write(
        "mine/agent/a.yaml.j2",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {{ values }}",
    )
    sources = [
        example("cloudcasa", PROXY),
        example("cloudcasa", PROXY, values__clusterId="other"),
        example("cloudcasa", PROXY, values__customizationEnv="map"),
        example(
            "cloudcasa",
            PROXY + "overrides: [{match: {name: kubeagent}, env: {A: b}}]",
            values__customizationEnv="map",
        ),
        example("cloudcasa", PROXY + "labels: {a: b}"),
        example("cloudcasa", PROXY + "cluster: {platform: openshift}"),
        example("porter", PROXY),
        example("porter", PROXY, versions__agent="v2"),
        example("verrazzano"),
        example("verrazzano"),
        *({"bundles": {"mine": {"path": "../mine", "values": {key: "x"}}}} for key in "ab"),
    ]
    files = [write(f"profiles/p{n:02}.yaml", source) for n, source in enumerate(sources)]
    podfit("generate", *files, "--out", tmp_path / "fleet", "--jobs", 1)
    for file in files:
        # A new process has nothing cached from its neighbours.
        podfit_process("generate", file, "--out", tmp_path / "alone")
    assert contents(tmp_path / "fleet") == contents(tmp_path / "alone")


def on_a_terminal(*arguments, **variables):
    """What a command that succeeds writes to stderr."""
    screen, terminal = os.openpty()
    env = environment(TERM="xterm", **variables)
    with subprocess.Popen([BIN / "podfit", *arguments], stderr=terminal, env=env) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Raised once the other side has closed.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    return shown


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_progress_and_colour(write, tmp_path, no_color):
    files = [write(f"p{n}.yaml", example("cloudcasa", PROXY)) for n in range(3)]
    shown = on_a_terminal("generate", *files, "--out", tmp_path / "out", NO_COLOR=no_color)
    assert b"100%" in shown and b"warning[policy-beta]" in shown
    assert (b"\x1b[33m" in shown) == (not no_color)


def test_a_terminal_gets_the_progress_of_a_stream(write):
    files = [write(f"p{n}.yaml", example("cloudcasa", PROXY)) for n in range(3)]
    assert b"100%" in on_a_terminal("generate", *files)


def test_a_terminal_gets_the_progress_of_a_diff(write, tmp_path):
    files = [write(f"fleet/p{n}.yaml", example("cloudcasa", PROXY)) for n in range(3)]
    podfit("generate", *files, "--out", tmp_path / "out")
    shown = on_a_terminal("diff", tmp_path / "out", tmp_path / "fleet")
    assert b"comparing" in shown and b"100%" in shown


@pytest.mark.parametrize("format_name", FORMATS)
def test_each_format_says_which_of_its_files_hold_objects(write, tmp_path, format_name):
    profile = write("p.yaml", example("verrazzano"))
    podfit("generate", profile, "--out", tmp_path / "out", "--format", format_name)
    files = contents(tmp_path / "out" / "p")
    with_objects = set()
    for path, text in files.items():
        # A chart's crds/ only repeats some objects, and its templates hold none of the profile's.
        if b"\nkind: " in text and "/crds/" not in path and "/templates/" not in path:
            with_objects.add(path)
    assert {path for path in files if role_of(path)} == with_objects
    assert {role_of(path) for path in with_objects} == {"agent", "control-plane"}


HOLD_THE_LOCK = """
import sys
from podfit.locking import locked
with locked(sys.argv[1]):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_the_lock_holds_by_any_path_leaves_no_file_and_ends_with_a_kill(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    (tmp_path / "link").symlink_to(folder)

    def start_holder(path):
        command = [sys.executable, "-c", HOLD_THE_LOCK, path]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    with start_holder(folder) as first:
        assert first.stdout.readline() == b"held\n"
        with start_holder(tmp_path / "link") as second:
            has_spoken, _, _ = select.select([second.stdout], [], [], 1)
            files_while_held = list(folder.iterdir())
            first.kill()
            assert not has_spoken
            assert second.stdout.readline() == b"held\n"
    assert files_while_held == list(folder.iterdir()) == []


def test_one_unwritable_folder_leaves_the_whole_fleet_as_it_was(write, tmp_path):
    out = tmp_path / "out"
    write("profiles/_base.yaml", example("cloudcasa", PROXY))
    for name in "bcd":
        write(f"profiles/{name}.yaml", {"extends": "_base.yaml"})
    podfit("generate", tmp_path / "profiles", "--out", out)
    before = contents(out)
    # Before it meets the folder, the run adds a profile, rewrites a file and removes another.
    write("profiles/a.yaml", {"extends": "_base.yaml"})
    write("profiles/_base.yaml", {**example("cloudcasa", PROXY), "env": {"TZ": "UTC"}})
    write("profiles/b.yaml", {"extends": "_base.yaml", "admission": {"mode": "none"}})
    (out / "d" / "agent").chmod(0o555)
    # In a user namespace of its own, root has no more rights than any other owner.
    as_owner = [tool("unshare"), "--user"] if os.geteuid() == 0 else []
    done = run(*as_owner, BIN / "podfit", "generate", tmp_path / "profiles", "--out", out, code=2)
    (out / "d" / "agent").chmod(0o755)
    assert f"{out}/d/agent/" in done.stderr and "Permission denied" in done.stderr
    assert "staging" not in done.stderr
    assert contents(out) == before and sorted(os.listdir(out)) == ["b", "c", "d"]


def test_a_rewritten_file_keeps_its_mode(site):
    file = site.folder / "agent" / "cloudcasa.yaml"
    file.chmod(0o600)
    site(env={"TZ": "UTC"})
    assert "TZ" in file.read_text() and file.stat().st_mode & 0o777 == 0o600

"""`generate` without `--out`, for a fleet whose output is too long to hold in memory."""

import sys
import tempfile

import pytest

from podfit.fleet import stream
from support.tools import podfit, run

# Line ends and characters of several bytes must come back from the file as they went in.
CONFIG = "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\ndata: {a: 'é ✓ 😀'}\r\n"


@pytest.fixture
def profiles(write, tmp_path, monkeypatch):
    write("config.yaml", CONFIG)
    files = [
        write(f"{name}.yaml", {"bundles": {"b": {"manifests": "config.yaml", "namespace": name}}})
        for name in ("one", "two", "three")
    ]
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return files


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(stream, "_MOST_BYTES_IN_MEMORY", 10)
    monkeypatch.setattr(stream, "_PIECE_LENGTH", 7)


def test_a_long_stream_is_each_profiles_own_in_turn(profiles, request, tmp_path):
    alone = "".join(podfit("generate", file).stdout for file in profiles)
    request.getfixturevalue("little_memory")
    assert podfit("generate", *profiles).stdout == alone
    assert alone.count("é ✓ 😀") == 3 and not list((tmp_path / "tmp").iterdir())


def test_nothing_is_printed_if_the_last_profile_is_bad(profiles, little_memory, write):
    done = podfit("generate", *profiles, write("z.yaml", "proxxy: {}"), code=2)
    assert done.stdout == "" and "proxxy" in done.stderr


# The short text fits in the file's buffer, so only a flush finds that there is no room.
@pytest.mark.parametrize(
    ("length", "in_memory", "code"), [(20_000, 1_000_000, 0), (20_000, 10, 2), (400, 10, 2)]
)
def test_only_a_long_stream_needs_room_in_tmpdir(profiles, write, length, in_memory, code):
    write("config.yaml", CONFIG.replace("✓", "x" * length))
    script = (
        "import resource; from podfit.cli import main; from podfit.fleet import stream\n"
        f"stream._MOST_BYTES_IN_MEMORY = {in_memory}\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))\n"
        "main.run()"
    )
    done = run(sys.executable, "-B", "-c", script, "generate", *profiles, code=code)
    assert done.stdout.count("kind: ConfigMap") == (0 if code else 3)
    assert done.stderr.count("set TMPDIR to another folder") == (1 if code else 0)

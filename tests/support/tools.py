"""Runs podfit and real programs, and finds the outside data. A test that lacks one skips."""

import gc
import io
import os
import subprocess
import sys
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

import pytest

from podfit.cli import console, main
from support.programs import PROGRAMS, ROOT, find_program
from support.programs import TOOLS as TOOLS

BIN = Path(sys.executable).parent
CORPUS = Path(os.environ.get("PODFIT_CORPUS", ROOT.parent / "shared" / "corpus")).absolute()
NO_OUTSIDE_DATA = "outside data is absent"
# Python reads these variables as it starts, so only a new process heeds them.
READ_AT_START = ("PYTHON", "LC_", "LANG")


def tool(name):
    """The path of a program, from .tools or the PATH. helm3 and helm4 name Helm's majors."""
    path = find_program(name)
    if path is None:
        advice = "; run .ci/install-tools" if name in PROGRAMS else ""
        pytest.skip(f"{name} is not installed{advice}")
    return path


def path_with(folder, **programs):
    """A PATH on which podfit comes first, and then each program under the name given to it."""
    folder.mkdir(exist_ok=True)
    for name, program in programs.items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(program)
    return os.pathsep.join([str(BIN), str(folder), os.environ["PATH"]])


def outside_data(name):
    """A folder that is not in this repository: corpus, profiles, operators or faults.

    They stand side by side. If this one is absent the test skips, or the whole module if it asks
    while it is imported. That is the one skip that CI allows.
    """
    folder = CORPUS if name == "corpus" else CORPUS.parent / name
    if not folder.is_dir():
        pytest.skip(f"{NO_OUTSIDE_DATA}: {folder}", allow_module_level=True)
    return folder


def corpus_file(name):
    """A file in the corpus, or beside it, as in `../profiles/corporate.yaml`."""
    if name.startswith("../"):
        folder, _, name = name.removeprefix("../").partition("/")
        return outside_data(folder) / name
    return outside_data("corpus") / name


def corpus_streams():
    return sorted(outside_data("corpus").glob("*.yaml"))


def environment(**more):
    """No test may reach the developer's cluster, proxy or profile."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().endswith("_PROXY")
        and not name.startswith(("PODFIT_", "HELM_", "KUBE", "GIT_"))
    }
    # Without cached bytecode, each of hundreds of runs would compile podfit again.
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    # Reports fit this width, and a test runner may have set it.
    inherited.pop("COLUMNS", None)
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return {
        **inherited,
        "PATH": path,
        "KUBECONFIG": os.devnull,
        **{name: str(value) for name, value in more.items()},
    }


def run(*command, stdin="", env=None, cwd=None, code=0):
    """Runs a program and checks its exit code, unless `code` is None. Line ends stay as they are."""
    done = subprocess.run(
        [str(part) for part in command],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env=environment(**(env or {})),
        cwd=cwd,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert code is None or done.returncode == code, (
        f"{command}\n{done.stderr}\n{done.stdout[:2000]}"
    )
    return done


def podfit(*arguments, stdin="", env=None, cwd=None, code=0):
    """Runs a command in this process, which need not import everything again. Works like `run`."""
    command = [str(argument) for argument in arguments]
    # With PODFIT_DEBUG an internal error is raised, so it cannot pass for an expected one.
    variables = environment(PODFIT_DEBUG=1, **(env or {}))
    assert not any(name.startswith(READ_AT_START) for name in env or ()), "use podfit_process"
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="")
    stderr = io.StringIO()
    with (
        tempfile.TemporaryFile() as piped,
        chdir(cwd or "."),
        _only_these_variables(variables),
        mock.patch.multiple(sys, stdin=piped, stdout=stdout, __stdout__=stdout, stderr=stderr),
        mock.patch.object(console, "_log_paths", []),
    ):
        piped.write(stdin.encode() if isinstance(stdin, str) else stdin)
        piped.seek(0)
        thresholds = gc.get_threshold()
        try:
            main.run(command)
        except SystemExit as end:
            exit_code = end.code or 0
        finally:
            gc.set_threshold(*thresholds)
    stdout.flush()

    output = stdout.buffer.getvalue().decode()
    done = subprocess.CompletedProcess(command, exit_code, output, stderr.getvalue())
    assert code in (None, exit_code), f"{command}\n{done.stderr}\n{done.stdout[:2000]}"
    assert_no_crash(done)
    return done


@contextmanager
def _only_these_variables(variables):
    """Changes only what differs, since clearing `os.environ` takes as long as a short command."""

    def change_to(wanted):
        for name in os.environ.keys() - wanted.keys():
            del os.environ[name]
        os.environ.update(wanted.items() - os.environ.items())

    before = dict(os.environ)
    change_to(variables)
    try:
        yield
    finally:
        change_to(before)


def podfit_process(*arguments, env=None, **options):
    """Starts the installed command, for a test of start-up, the locale or several runs at once.

    As in the tests' own process, a Python warning is a failure.
    """
    env = {"PYTHONWARNINGS": "error", **(env or {})}
    done = run(BIN / "podfit", *arguments, env=env, **options)
    assert_no_crash(done)
    return done


def assert_no_crash(done):
    for sign in ("Exception ignored", "Traceback", "internal error"):
        assert sign not in done.stderr, done.stderr
    assert done.returncode != 2 or done.stdout == ""

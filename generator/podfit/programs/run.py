"""Runs a program with no shell, terminal or cluster, and keeps its results for reuse.

A `RunFolder` shares results between the workers of one run. `download` keeps them between runs,
in the user's cache.
"""

import hashlib
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from podfit import limits
from podfit.cache import FOLDER_VARIABLE, OFFLINE_VARIABLE, cache_folder, is_set
from podfit.cache.inputs import recording, replay
from podfit.diagnostics import Location, error
from podfit.parallel import stopping

if TYPE_CHECKING:
    from filelock import BaseFileLock

_TIMEOUT_SECONDS = 600
_SHOWN_LINES = 20
# Variables with these prefixes point a program at a cluster, which could change its output.
_CLUSTER_VARIABLES = ("KUBERNETES_", "HELM_KUBE", "HELM_NAMESPACE")
_POLL_SECONDS = 0.01
_STOP_POLL_SECONDS = 0.1
_RUN_PREFIX = "podfit-run-"
_IN_USE_PREFIX = "in-use-by-"
# A folder younger than this may belong to a run that has not taken its lock yet.
_STARTING_SECONDS = 60

_Result = TypeVar("_Result")


class ProgramError(Exception):
    """A program is missing, failed, or cannot be given what it needs.

    It has no location. The caller adds the profile's line with `blaming`.
    """

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint


@contextmanager
def blaming(at: Location) -> Iterator[None]:
    """Report a program's failure at a line of the profile."""
    try:
        yield
    except ProgramError as failure:
        raise error(failure.message, at, failure.hint) from None


class Output(NamedTuple):
    """What a program that succeeded wrote. `stderr` may quote a secret value."""

    stdout: str
    stderr: str


class Program(NamedTuple):
    """A program on the PATH. `variable` is the environment variable that may name another."""

    name: str
    variable: str
    how_to_install: str
    needed_by: str = "this bundle"

    def path(self) -> str:
        chosen = os.environ.get(self.variable)
        path = shutil.which(chosen or self.name)
        if path:
            return os.path.abspath(path)
        if chosen:
            message = f"{self.variable} names {chosen}, which is not a program that can be run"
            raise ProgramError(message, f"correct it, or unset it and {self.how_to_install}")
        message = f"{self.needed_by} needs {self.name}, which is not on the PATH"
        raise ProgramError(message, f"{self.how_to_install}, or set {self.variable} to its path")

    def run(
        self, arguments: Sequence[str], task: str, folder: str, variables: Mapping[str, str]
    ) -> Output:
        """Run it in `folder`, and return what it prints.

        `task` completes "helm cannot ..." in the error, which also quotes the program's stderr.
        """
        failed = f"{self.name} cannot {task}"
        try:
            environment = {**_environment(), **variables}
            with running([self.path(), *arguments], environment, folder) as process:
                done = _wait(process)
        except subprocess.TimeoutExpired:
            raise ProgramError(f"{failed}: no answer in {_TIMEOUT_SECONDS} seconds") from None
        except (OSError, ValueError) as failure:  # A NUL in an argument is a ValueError.
            raise ProgramError(f"{failed}: {failure}") from None

        if done.returncode != 0:
            cause = _error_text(done.stderr) or f"it ended with status {done.returncode}"
            raise ProgramError(f"{failed}: {cause}")
        if len(done.stdout) > limits.INPUT_BYTES:
            limit = limits.INPUT_BYTES // limits.MIB
            raise ProgramError(f"{failed}: its output passes the limit of {limit} MiB")
        try:
            return Output(done.stdout.decode(), done.stderr.decode(errors="replace"))
        except UnicodeDecodeError:
            raise ProgramError(f"{failed}: its output is not UTF-8 text") from None


@contextmanager
def running(
    command: list[str],
    environment: Mapping[str, str],
    folder: str | None = None,
    stdin: int | None = subprocess.DEVNULL,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Starts a program, and ends it with the block. Call `stopping.check()` while you wait."""
    # In a session of its own, a program can be ended together with its children, such as Git.
    # It could not ask for a passphrase there, and a terminal signals them all anyway.
    has_own_session = (
        stopping.is_catching and sys.platform != "win32" and not any(map(os.isatty, (0, 1, 2)))
    )
    stopping.check()
    with (
        stopping.postponed(),
        subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=has_own_session,
        ) as process,
    ):
        try:
            yield process
        finally:
            if has_own_session and process.returncode is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
    stopping.check()


def _wait(process: "subprocess.Popen[bytes]") -> "subprocess.CompletedProcess[bytes]":
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while True:
        stopping.check()
        try:
            stdout, stderr = process.communicate(timeout=_STOP_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                raise
        else:
            return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def is_offline() -> bool:
    """Whether the user has forbidden downloads, with --offline or its variable."""
    return is_set(OFFLINE_VARIABLE)


def _environment() -> dict[str, str]:
    variables = {}
    for name, value in os.environ.items():
        if not name.startswith(_CLUSTER_VARIABLES):
            variables[name] = value
    return {**variables, "KUBECONFIG": os.devnull}


def _error_text(stderr: bytes) -> str:
    """A program's error, indented for podfit's message, without the warnings before it."""
    from podfit.masking.values import secrets_in_environment, without_secrets

    text = "\n" + stderr.decode(errors="replace")
    _, found, error_text = text.partition("\nError: ")
    lines = []
    for line in (error_text if found else text).splitlines():
        # podfit has no such flag, so Helm's hint would mislead.
        if line.strip() and not line.startswith("Use --debug flag"):
            lines.append(line.rstrip())
    return without_secrets("\n  ".join(lines[:_SHOWN_LINES]), secrets_in_environment())


class RunFolder:
    """A private temporary folder, through which the processes of one run share their work.

    Make it before the workers are forked. The folder appears on first use, and most runs need none.
    A run that is killed cannot remove its folder, so a later run does.
    """

    def __init__(self) -> None:
        self._name = f"{_RUN_PREFIX}{os.urandom(12).hex()}"
        self._owner = os.getpid()
        self._in_use: BaseFileLock | None = None

    @property
    def path(self) -> Path:
        return Path(tempfile.gettempdir(), self._name).absolute()

    def once(self, key: object, make: Callable[[Path], _Result]) -> _Result:
        """Return what `make` returns. Only the first process to ask for this key calls it.

        `key` and the result are JSON data. `make` gets an empty folder, which lasts as long as the
        run. A ProgramError is kept too, so a repository that is down is asked only once.
        """
        entry = self.path / _digest(key)
        outcome_file = entry / "outcome.json"
        with _as_program_error(self.path, "set TMPDIR to another folder"):
            if self._in_use is None:
                self._start_using()
            with _locked(entry) as work_folder:
                if not outcome_file.exists():
                    # A process that ran out of room may have left some of its work.
                    shutil.rmtree(work_folder, ignore_errors=True)
                    work_folder.mkdir(exist_ok=True)
                    with recording() as inputs:
                        try:
                            outcome: dict[str, Any] = {"result": make(work_folder)}
                        except ProgramError as failure:
                            outcome = {"message": failure.message, "hint": failure.hint}
                    outcome["inputs"] = list(inputs.items())
                    partial_file = entry / "outcome.partial"
                    partial_file.write_text(json.dumps(outcome))
                    partial_file.replace(outcome_file)
            outcome = json.loads(outcome_file.read_text())
        replay(outcome["inputs"])
        if "result" not in outcome:
            raise ProgramError(outcome["message"], outcome["hint"])
        return cast(_Result, outcome["result"])

    def _start_using(self) -> None:
        """Mark the folder as in use, with a lock that is released when this process ends."""
        from filelock import FileLock

        # Values and rendered Secrets pass through here.
        self.path.mkdir(mode=0o700, exist_ok=True)
        self._in_use = FileLock(self.path / f"{_IN_USE_PREFIX}{os.getpid()}", thread_local=False)
        self._in_use.acquire()
        _remove_abandoned(self.path)

    def remove(self) -> None:
        """Remove the folder, unless this is a worker: the others may still need it."""
        if os.getpid() != self._owner:
            return
        if self._in_use is not None:
            self._in_use.release()
        # On a read-only system there is no place for temporary files at all.
        with stopping.postponed(), suppress(FileNotFoundError):
            shutil.rmtree(self.path, ignore_errors=True)


def _remove_abandoned(own_folder: Path) -> None:
    """Remove the folders of this user's other runs, if no process holds them any more."""
    from filelock import FileLock

    own = own_folder.stat()
    for folder in own_folder.parent.glob(f"{_RUN_PREFIX}*"):
        # A held lock raises an OSError too, so its folder is kept.
        with suppress(OSError):
            status = folder.lstat()
            is_own_folder = stat.S_ISDIR(status.st_mode) and status.st_uid == own.st_uid
            if not is_own_folder or own.st_mtime - status.st_mtime < _STARTING_SECONDS:
                continue
            locks = list(folder.glob(f"{_IN_USE_PREFIX}*"))
            for lock in locks:
                with FileLock(lock, blocking=False):
                    pass
            # A folder with no lock file was not made by podfit, whatever its name.
            if locks:
                shutil.rmtree(folder)


def cached_file(section: str, key: object, name: str) -> Path:
    """Where the user's cache keeps a download. If the file exists, it is complete."""
    return Path(cache_folder(), section, _digest(key), name)


def download(file: Path, fetch: Callable[[Path], Path], is_cached: Callable[[], bool]) -> None:
    """Put a file into the cache, unless another run has meanwhile put one there that `is_cached`.

    `fetch` gets an empty folder, and returns the file that it made there. That is renamed into
    place, so a killed run leaves no partial file.
    """
    hint = f"set {FOLDER_VARIABLE} to another folder"
    with _as_program_error(file.parent, hint), _locked(file.parent) as work_folder:
        if is_cached():
            return
        shutil.rmtree(work_folder, ignore_errors=True)
        work_folder.mkdir(exist_ok=True)
        try:
            # The program that a killed run started may still be writing to that run's folder.
            own_folder = Path(tempfile.mkdtemp(dir=work_folder))
            fetch(own_folder).replace(file)
        finally:
            shutil.rmtree(work_folder, ignore_errors=True)


@contextmanager
def _locked(entry: Path) -> Iterator[Path]:
    """Lock an entry's folder, and yield the path of its subfolder for unfinished work."""
    # This import is slow, and only a chart or a kustomization needs it.
    from filelock import FileLock

    entry.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(entry / "lock").acquire(poll_interval=_POLL_SECONDS):
        yield entry / "work"


@contextmanager
def _as_program_error(folder: Path, hint: str) -> Iterator[None]:
    try:
        yield
    except OSError as failure:
        raise ProgramError(f"cannot write to {folder}: {failure.strerror}", hint) from None


def _digest(key: object) -> str:
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]

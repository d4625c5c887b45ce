"""Gives the files of a commit in a scratch folder, for the old side of `diff --git`."""

import os
import shutil
import subprocess
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from podfit.diagnostics import Location, PodfitError, Problem, error
from podfit.fleet.stamp import read_stamp

# How `git ls-tree` starts the entry of a submodule.
_SUBMODULE = "160000 commit "
# How `git ls-files -v --stage` starts the entry of a regular file whose changes git would see.
_WATCHED_FILE = "H 100"
_LONGEST_STAMP = 1024


class Checkout(NamedTuple):
    """The commit `ref` of the repository in `root`. `folder` ends in a slash.

    `left_out` are the files that were not checked out, by their paths under `root`.
    """

    root: str
    ref: str
    folder: str
    left_out: Sequence[str]

    def lacks_part_of(self, path: str) -> bool:
        """Whether this place in the checkout is, or would hold, a file that was left out."""
        place = os.path.join(os.path.realpath(path), "")
        if not place.startswith(self.folder):
            return False
        inner = place.removeprefix(self.folder).replace(os.sep, "/")
        return any(f"{file}/".startswith(inner) for file in self.left_out)

    def place_of(self, path: str) -> str | None:
        """Where the commit has what is at this absolute path. None if that is outside it."""
        if not PurePath(path).is_relative_to(self.root):
            return None
        return os.path.normpath(os.path.join(self.folder, os.path.relpath(path, self.root)))


def repository_root(path: str) -> str:
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    return _git(folder, "rev-parse", "--show-toplevel")


def check_out(
    root: str, tree: str, checkout: str, index_file: str, left_out: Collection[str] = ()
) -> dict[str, Problem]:
    """Writes the files of a commit's tree and its submodules to `checkout`, which ends in a slash.

    Returns a problem for each submodule that this clone lacks, by its folder. It matters only if
    a profile reads from there.
    """
    wanted, submodules = [], {}
    for entry in _git(root, "ls-tree", "-r", "-z", tree).split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        if facts.startswith(_SUBMODULE):
            submodules[path] = facts.removeprefix(_SUBMODULE)
        if path not in left_out:
            wanted.append(path)
    # An index of our own leaves whatever the user has staged alone.
    _git(root, "read-tree", tree, index_file=index_file)
    copy_files = ("checkout-index", f"--prefix={checkout}", "-z", "--stdin")
    _git(root, *copy_files, index_file=index_file, stdin="\0".join(wanted))

    gaps: dict[str, Problem] = {}
    for path, commit in submodules.items():
        folder, copy = os.path.join(root, path), os.path.join(checkout, path, "")
        try:
            gaps |= check_out(folder, commit, copy, index_file)
        except PodfitError:
            # An empty folder would pass for a source that has no objects.
            shutil.rmtree(copy, ignore_errors=True)
            message = f"this submodule lacks the commit {commit[:12]}, which the old side has"
            hint = "run `git submodule update --init`, and `git fetch --unshallow` in its folder"
            gaps[folder] = Problem(message, Location(folder), hint)
    return gaps


def tree_of(root: str, ref: str) -> str:
    try:
        return _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{tree}}")
    except PodfitError:
        raise error(f"git knows no commit '{ref}'") from None


def unchanged_generated_files(root: str, tree: str) -> Iterator[str]:
    """The files of rendered trees that are as the commit has them, by their paths under `root`."""
    changed = set(_git(root, "diff-index", "--name-only", "-z", tree, "--").split("\0"))
    for entry in _git(root, "ls-files", "-v", "--stage", "-z").split("\0"):
        path = entry.partition("\t")[2]
        if entry.startswith(_WATCHED_FILE) and path not in changed:
            with open(os.path.join(root, path), "rb") as file:
                first_line = file.readline(_LONGEST_STAMP)
            if read_stamp(first_line):
                yield path


def located_in_commit(failure: PodfitError, checkout: str, ref: str) -> PodfitError:
    """The same error with each file named as git would name it, such as `HEAD:profiles/a.yaml`."""
    problems = []
    for problem in failure.problems:
        location = problem.at
        if location:
            location = location._replace(file=location.file.replace(checkout, f"{ref}:"))
        message = problem.message.replace(checkout, f"{ref}:")
        problems.append(Problem(message, location, problem.hint.replace(checkout, f"{ref}:")))
    return PodfitError(*problems)


def _git(folder: str, *arguments: str, index_file: str | None = None, stdin: str = "") -> str:
    """Runs git in the folder, and gives its output."""
    environment = dict(os.environ)
    if index_file:
        environment["GIT_INDEX_FILE"] = index_file
    command = ["git", "-C", folder, *arguments]
    process = subprocess.run(
        command, input=os.fsencode(stdin), capture_output=True, env=environment
    )
    if process.returncode != 0:
        raise error(f"git {arguments[0]} failed: {os.fsdecode(process.stderr).strip()}")
    return os.fsdecode(process.stdout).removesuffix("\n")

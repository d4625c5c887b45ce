"""Gives the files of a commit in a scratch folder, for the old side of `diff --git`."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import NamedTuple

from podfit.cache import cache_folder
from podfit.cache.digests import OWN_FOLDERS, path_digest
from podfit.diagnostics import Location, PodfitError, Problem, error
from podfit.fleet.profiles import searched_files
from podfit.fleet.stamp import LONGEST_STAMP, read_stamp
from podfit.yamlio.files import STDIN, display_name

# How `git ls-tree` starts the entry of a submodule.
_SUBMODULE = "160000 commit "
# How `git ls-files -v --stage` starts the entry of a regular file whose changes git would see.
_WATCHED_FILE = "H 100"


class Checkout(NamedTuple):
    """The commit `ref` of the repository in `root`. `folder` ends in a slash.

    `left_out` are the files that were not checked out, by their paths under `root`. `gaps` has a
    problem for each submodule that this clone lacks.
    """

    root: str
    ref: str
    folder: str
    left_out: Sequence[str]
    gaps: Sequence[Problem]

    def lacks_part_of(self, path: str) -> bool:
        """Whether this place in the checkout is, or would hold, a file that was left out."""
        place = os.path.join(os.path.realpath(path), "")
        if not place.startswith(self.folder):
            return False
        inner = place.removeprefix(self.folder).replace(os.sep, "/")
        return any(f"{file}/".startswith(inner) for file in self.left_out)

    def is_bypassed_by(self, path: str) -> bool:
        """Whether a path that the old side read leads to the user's files, and those have changed.

        An absolute path or link does that.
        """
        own = os.path.realpath(path)
        copy = self.place_of(own)
        if copy is None or not os.path.exists(copy) or os.path.realpath(copy) == own:
            return False
        # podfit and its downloads may be in the repository, and both sides use today's.
        shared = map(os.path.realpath, (*OWN_FOLDERS, cache_folder()))
        if any(map(PurePath(own).is_relative_to, shared)):
            return False
        return path_digest(copy) != path_digest(own)

    def place_of(self, path: str) -> str | None:
        """Where the commit has what is at this absolute path. None if that is outside it."""
        if not PurePath(path).is_relative_to(self.root):
            return None
        return os.path.normpath(os.path.join(self.folder, os.path.relpath(path, self.root)))

    def shown(self, text: str) -> str:
        """With each file named as git would name it, such as `HEAD:profiles/a.yaml`."""
        return text.replace(self.folder, f"{self.ref}:")

    def failure(self, problems: Sequence[Problem]) -> PodfitError:
        """The error for problems in the commit's files. A missing submodule may be their cause."""
        shown = []
        for problem in problems:
            at = problem.at and problem.at._replace(file=self.shown(problem.at.file))
            shown.append(Problem(self.shown(problem.message), at, self.shown(problem.hint)))
        message = f"the old side, {self.ref}, cannot be read"
        hint = "name a commit that is sound, or compare with a tree: `podfit diff TREE PROFILES`"
        return PodfitError(*shown, *(self.gaps or [Problem(message, None, hint)]))


@contextmanager
def checked_out(
    ref: str, paths: Sequence[str], spares_trees: bool
) -> Iterator[tuple[Checkout, list[str]]]:
    """The commit, and its copies of those of the paths that it has.

    A rendered tree may be gigabytes. With `spares_trees`, each of its unchanged files is left out,
    or is a link to the user's own if it is among the paths.
    """
    root = _repository_root(os.path.realpath(paths[0]))
    inner_paths = [_path_under(root, path) for path in paths]
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.path.join(os.path.realpath(scratch), "copy", "")
        tree = _tree_of(root, ref)
        spared = set(_unchanged_generated_files(root, tree)) if spares_trees else set()
        # A profile may name any file in the repository, so the whole commit is checked out.
        gaps = _check_out(root, tree, folder, os.path.join(scratch, "index"), spared)
        old_paths = [os.path.normpath(os.path.join(folder, path)) for path in inner_paths]
        left_out = _link_those_under(old_paths, spared, root, folder)
        if gaps and _has_a_file_under(gaps, paths):
            raise PodfitError(*gaps.values())
        for path, old_path in zip(paths, old_paths, strict=True):
            if not os.path.exists(path) and not os.path.exists(old_path):
                raise error(f"there is no such file or folder, here or in {ref}", Location(path))
        checkout = Checkout(root, ref, folder, left_out, list(gaps.values()))
        yield checkout, list(filter(os.path.exists, old_paths))


def _has_a_file_under(folders: Collection[str], paths: Sequence[str]) -> bool:
    for path in paths:
        for file in searched_files(path):
            real_path = PurePath(os.path.realpath(file))
            if any(real_path.is_relative_to(folder) for folder in folders):
                return True
    return False


def _path_under(root: str, path: str) -> str:
    """Links within the repository are not followed, since the commit may point them elsewhere."""
    real_path = PurePath(os.path.realpath(path))
    if path == STDIN or not real_path.is_relative_to(root):
        raise error(f"this is not in the repository {root}", Location(display_name(path)))
    named = PurePath(os.path.abspath(path))
    for parent in reversed(named.parents):
        inside = PurePath(os.path.realpath(parent), named.relative_to(parent))
        # After a link, `..` does not lead where the absolute name says.
        if inside.is_relative_to(root) and PurePath(os.path.realpath(inside)) == real_path:
            return str(inside.relative_to(root))
    return str(real_path.relative_to(root))


def _link_those_under(old_paths: list[str], files: set[str], root: str, folder: str) -> list[str]:
    """Links each file that is under `old_paths` to the user's own, and returns the rest."""
    prefixes = tuple(os.path.join(os.path.realpath(path), "") for path in old_paths)
    others = []
    for file in files:
        copy = os.path.join(folder, file)
        if os.path.join(copy, "").startswith(prefixes):
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            os.symlink(os.path.join(root, file), copy)
        else:
            others.append(file)
    return others


def _repository_root(path: str) -> str:
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return _git(path, "rev-parse", "--show-toplevel")


def _check_out(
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
            gaps |= _check_out(folder, commit, copy, index_file)
        except PodfitError:
            # An empty folder would pass for a source that has no objects.
            shutil.rmtree(copy, ignore_errors=True)
            message = f"this submodule lacks the commit {commit[:12]}, which the old side has"
            hint = "run `git submodule update --init`, and `git fetch --unshallow` in its folder"
            gaps[folder] = Problem(message, Location(folder), hint)
    return gaps


def _tree_of(root: str, ref: str) -> str:
    try:
        return _git(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{tree}}")
    except PodfitError:
        hint = "check the name, or fetch it: a CI's clone often has only one commit"
        raise error(f"git knows no commit '{ref}'", hint=hint) from None


def _unchanged_generated_files(root: str, tree: str) -> Iterator[str]:
    """The files of rendered trees that are as the commit has them, by their paths under `root`."""
    changed = set(_git(root, "diff-index", "--name-only", "-z", tree, "--").split("\0"))
    for entry in _git(root, "ls-files", "-v", "--stage", "-z").split("\0"):
        path = entry.partition("\t")[2]
        if entry.startswith(_WATCHED_FILE) and path not in changed:
            with open(os.path.join(root, path), "rb") as file:
                first_line = file.readline(LONGEST_STAMP)
            if read_stamp(first_line):
                yield path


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

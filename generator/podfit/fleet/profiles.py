"""Finds the profiles of a fleet, and runs many of them in one process."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import PurePath
from typing import NamedTuple, TypeVar

from podfit.cache.inputs import PATH, UNKNOWN, Inputs, note_path, recording
from podfit.cache.store import open_store
from podfit.diagnostics import (
    Location,
    Notice,
    PodfitError,
    Problem,
    Problems,
    error,
    first_names,
    suggestion,
)
from podfit.fleet.build import Generated, Selection, build
from podfit.fleet.bundles import Bundles
from podfit.fleet.reuse import Record, Records
from podfit.parallel import map_in_processes, worthwhile_jobs
from podfit.profile.load import ProfileLoader, profile_name
from podfit.profile.model import Profile
from podfit.profile.node import read_node
from podfit.sources.base import ADMISSION, BundleCache
from podfit.yamlio.files import yaml_files

# A file of this name hides its folder from the search for profiles in a folder above it.
IGNORE_MARKER = ".podfitignore"
# Starting a process takes as long as rendering several profiles, unless they have charts.
_PROFILES_WORTH_A_PROCESS = 10
_MOST_NAMES = 3

_Result = TypeVar("_Result")
# The problems that each file of a fleet led to.
Failures = dict[str, Problems]


class Member(NamedTuple):
    """The little that the checks across a fleet need of a profile, once its output is written."""

    name: str
    file: str
    bundles: tuple[str, ...]
    # The codes under the profile's `warnings`.
    ignored: tuple[str, ...]
    promoted: tuple[str, ...]

    @classmethod
    def of(cls, profile: Profile) -> "Member":
        return cls(
            name=profile.name,
            file=profile.files[0],
            bundles=tuple(profile.bundles),
            ignored=tuple(profile.warnings.ignored),
            promoted=profile.warnings.promoted,
        )


def shown_for_fleet(notices: Iterable[Notice], members: list[Member]) -> list[Notice]:
    """As `Profile.shown`, for notes that belong to no profile.

    One profile is enough to promote a note, and it takes them all to silence it.
    """
    shown = []
    for notice in notices:
        if members and all(notice.code in member.ignored for member in members):
            continue
        is_promoted = any(notice.code in member.promoted for member in members)
        shown.append(notice if is_promoted else notice.as_note())
    return shown


class Fleet:
    """Loads and renders profiles, and shares parsed parents and compiled templates among them.

    A profile gives the same output here as it does alone. Shared files are read once, so a Fleet
    does not see later changes to them.
    """

    def __init__(
        self, selection: Selection | None = None, cache: BundleCache | None = None
    ) -> None:
        self._selection = selection or Selection()
        self._loader = ProfileLoader()
        # All that the loader has read. It reads a shared file only for the first profile.
        self._loaded: Inputs = {}
        self.cache = cache or BundleCache()
        store = open_store()
        self.records = Records(store, self.cache) if store else None

    def load(self, file: str) -> Profile:
        problems = Problems()
        with recording() as loaded:
            profile = self._loader.load(file, problems)
            for path in profile.files:
                if (PATH, os.path.abspath(path)) not in self._loaded:
                    note_path(path)  # A lock counts even while there is no such file.
        for key, state in loaded.items():
            if self._loaded.setdefault(key, state) != state:
                self._loaded[UNKNOWN, ""] = ""
        if problems:
            # This profile will not be rendered, so its values are checked here instead. That way
            # one run reports every error.
            with problems.gathering():
                Bundles(profile, self.cache).check_values()
        problems.raise_any()
        return profile

    def generate(self, file: str) -> Generated:
        return self.build(self.load(file))

    def build(self, profile: Profile) -> Generated:
        return build(profile, self.cache).selected(self._selection)

    def record_of(self, profile: Profile) -> Record | None:
        """The record of an earlier build, if this one would give the same."""
        return self.records.find(profile, self._loaded_for(profile)) if self.records else None

    def generate_recorded(self, profile: Profile) -> tuple[Generated, Record | None]:
        """As `generate`, and keeps a record of the build if that is sound."""
        with recording() as read:
            generated = build(profile, self.cache)
        record = None
        if self.records:
            record = self.records.keep(generated, self._loaded_for(profile), read)
        return generated.selected(self._selection), record

    def _loaded_for(self, profile: Profile) -> Inputs:
        keys = [(UNKNOWN, ""), *((PATH, os.path.abspath(path)) for path in profile.files)]
        return {key: self._loaded[key] for key in keys if key in self._loaded}

    def each(
        self,
        files: list[str],
        work: Callable[[int, Profile], _Result],
        jobs: int | None = None,
        on_progress: Callable[[], None] = lambda: None,
    ) -> list[_Result]:
        """Loads each profile and gives it to `work`, with its index, in several processes.

        One error holds the problems of them all. `on_progress` is called after each profile.
        """

        def run(index: int) -> tuple[Member, _Result] | PodfitError:
            try:
                profile = self.load(files[index])
                return Member.of(profile), work(index, profile)
            except PodfitError as failure:
                return failure

        members, results = [], []
        failures: Failures = {}
        jobs = jobs or self._worthwhile_jobs(files)
        # Closing the generator stops the workers before the caller cleans up after them.
        with closing(map_in_processes(run, range(len(files)), jobs)) as outcomes:
            for file, outcome in zip(files, outcomes, strict=True):
                if isinstance(outcome, PodfitError):
                    failures[file] = Problems(outcome.problems)
                else:
                    members.append(outcome[0])
                    results.append(outcome[1])
                on_progress()
        self._check_members(members, problems_of(failures, len(files)))
        return results

    def _worthwhile_jobs(self, files: list[str]) -> int:
        """The first profile stands for them all. If it is bad, that is reported in its turn."""
        has_charts = False
        # Stdin and pipes can be read only once.
        if len(files) > 1 and os.path.isfile(files[0]):
            with suppress(PodfitError):
                has_charts = any(config.chart for config in self.load(files[0]).bundles.values())
        return worthwhile_jobs(len(files), 1 if has_charts else _PROFILES_WORTH_A_PROCESS)

    def _check_members(self, members: list[Member], problems: Problems) -> None:
        """Raise the profiles' own `problems`, with those that show only across the fleet."""
        problems += repeated_name_problems([(member.name, member.file) for member in members])
        # A profile that failed may have had the selected bundle, so that is not judged yet.
        problems.raise_any()

        bundle_names: set[str] = set()
        for member in members:
            bundle_names.update(member.bundles)
        for name in self._selection.bundles:
            if bundle_names and name not in bundle_names and name != ADMISSION:
                message = f"no profile has the bundle '{name}'"
                problems.append(Problem(message, None, suggestion(name, bundle_names)))
        problems.raise_any()


def problems_of(failures: Failures, profile_count: int) -> Problems:
    """Each problem once. One that points at a shared file says which of the profiles have it."""
    files_by_problem: dict[Problem, list[str]] = {}
    for file, own_problems in failures.items():
        for problem in own_problems:
            files_by_problem.setdefault(problem, []).append(file)
    problems = Problems()
    for problem, files in files_by_problem.items():
        names_its_only_profile = problem.at is not None and files == [problem.at.file]
        if len(files) < profile_count and not names_its_only_profile:
            hints = [problem.hint, f"this is for {first_names(files, _MOST_NAMES)}"]
            problem = problem.replace(hint="\n  ".join(filter(None, hints)))
        problems.append(problem)
    return problems


def may_be_a_profile(file: str) -> bool:
    """Parents start with `_`, and a folder from `init` also holds schemas and bundles."""
    name = os.path.basename(file)
    return not (name.startswith("_") or name.endswith(".schema.json") or name == "bundle.yaml")


def searched_folders(path: str) -> set[PurePath]:
    """A folder and those under it, but for subfolders that are hidden or hold the marker.

    Raises if one cannot be read, since `--prune` would take its profiles for deleted.
    """
    folders = set()
    for folder, subfolders, _ in os.walk(path, onerror=_refuse_folder):
        folders.add(PurePath(folder))
        for name in list(subfolders):
            if name.startswith(".") or os.path.exists(os.path.join(folder, name, IGNORE_MARKER)):
                subfolders.remove(name)
    return folders


def _refuse_folder(failure: OSError) -> None:
    message = f"cannot search it for profiles: {failure.strerror}"
    hint = f"make it readable, or move it under a folder that has a {IGNORE_MARKER}"
    raise error(message, Location(failure.filename), hint)


def searched_files(path: str) -> list[str]:
    """The path itself, or for a folder the YAML files in its `searched_folders`."""
    if not os.path.isdir(path):
        return [path]
    folders = searched_folders(path)
    return [file for file in yaml_files(path) if PurePath(file).parent in folders]


def profile_files(paths: Iterable[str]) -> list[str]:
    """The profiles in these files and folders. One that is named twice is listed once."""
    files_by_absolute_path: dict[str, str] = {}
    for path in paths:
        files = searched_files(path)
        if os.path.isdir(path):
            files = [file for file in files if may_be_a_profile(file)]
        if not files:
            raise error("this folder holds no profile", Location(path))
        for file in files:
            files_by_absolute_path[os.path.abspath(file)] = file
    return list(files_by_absolute_path.values())


def shard_of(files: list[str], index: int, count: int) -> list[str]:
    """Deal the profiles out by name to `count` shards, and return shard `index`, counted from 1.

    No shard sees the others' output, so each checks that names differ across the whole fleet.
    """
    names_and_files = []
    for file in files:
        name = file
        # If the file cannot be read, the shard that gets it reports why.
        with suppress(PodfitError):
            name = profile_name(read_node(file), file)
        names_and_files.append((name, file))
    repeated_name_problems(names_and_files).raise_any()
    files_by_name = [file for _, file in sorted(names_and_files)]
    return files_by_name[index - 1 :: count]


def repeated_name_problems(names_and_files: list[tuple[str, str]]) -> Problems:
    """A name becomes a folder, and some file systems ignore case, so this does too."""
    problems = Problems()
    first_file_by_name: dict[str, str] = {}
    for name, file in names_and_files:
        first_file = first_file_by_name.setdefault(name.casefold(), file)
        if first_file != file:
            message = f"the profile name '{name}' is also that of {first_file}"
            problems.append(Problem(message, Location(file), "rename a file, or set metadata.name"))
    return problems

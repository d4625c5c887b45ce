"""Renders profiles into a staging folder, where each has a subfolder under its number."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from podfit.bundles.fleet import Fleet, Member
from podfit.diagnostics import Notice, PodfitError
from podfit.output.plan import TreeOptions, plan_profile
from podfit.output.stencils import Stencils
from podfit.profile.model import Profile

Given = TypeVar("Given")
Made = TypeVar("Made")
_PARTIAL = ".partial"


class Staged(NamedTuple):
    """One profile's result. Paths are relative to its folder."""

    number: int
    member: Member
    writes: tuple[str, ...]
    removals: list[str]
    warnings: list[Notice]


class Stager:
    def __init__(self, fleet: Fleet, options: TreeOptions, folder: str) -> None:
        self._fleet, self._options, self._folder = fleet, options, folder
        self._stencils = Stencils(fleet, options.as_charts)

    def stage(self, tasks: Sequence[tuple[int, str]]) -> list[Staged | PodfitError]:
        """One step at a time for all the profiles, which keeps its code in the CPU's caches."""
        loaded = _each(self._load, tasks)
        planned = _each(self._plan, loaded)
        return _each(self._write, planned)

    def _load(self, task: tuple[int, str]) -> tuple[int, Profile]:
        number, file = task
        return number, self._fleet.load(file)

    def _plan(self, loaded: tuple[int, Profile]) -> tuple[Staged, dict[str, str]]:
        number, profile = loaded
        output = self._stencils.output(profile)
        writes, removals = plan_profile(profile, output, self._options)
        staged = Staged(number, Member.of(profile), tuple(writes), removals, output.warnings)
        return staged, writes

    def _write(self, planned: tuple[Staged, dict[str, str]]) -> Staged:
        staged, writes = planned
        if writes and not self._options.check:
            _write_files(f"{self._folder}/{staged.number}", writes)
        return staged


def _each(
    step: Callable[[Given], Made], items: Sequence[Given | PodfitError]
) -> list[Made | PodfitError]:
    """An error stands in for a profile from the step that raised it onward."""
    results: list[Made | PodfitError] = []
    for item in items:
        try:
            results.append(item if isinstance(item, PodfitError) else step(item))
        except PodfitError as failure:
            results.append(failure)
    return results


def _write_files(folder: str, files: dict[str, str]) -> None:
    """Even here, a file has its name only once it is complete."""
    os.makedirs(folder)
    made = {folder}
    for path, text in files.items():
        parent = folder
        for step in path.split("/")[:-1]:
            if (parent := f"{parent}/{step}") not in made:
                os.mkdir(parent)
                made.add(parent)
        # Beside its target, since a rename between folders locks the whole file system.
        with open(f"{parent}/{_PARTIAL}", "xb") as file:
            file.write(text.encode())
        os.rename(file.name, f"{folder}/{path}")

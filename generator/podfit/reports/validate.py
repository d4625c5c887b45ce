"""`podfit validate`: checks profiles by generating their output and then discarding it."""

from collections.abc import Callable

from podfit.diagnostics import Notice, Problem, Problems
from podfit.fleet.build import Generated
from podfit.fleet.profiles import Fleet
from podfit.fleet.unmatched import Place, notices_of_fleet
from podfit.profile.model import Profile

# A further check of one profile's output, which returns its errors and its warnings. It is passed
# in because `conformance`, which `--render` uses, needs an optional package.
OutputCheck = Callable[[Generated], tuple[list[Problem], list[Notice]]]


def validate_profiles(files: list[str], check_output: OutputCheck | None) -> list[Notice]:
    """Returns the warnings to show, or raises one error with the problems of all the profiles."""
    fleet = Fleet()
    outcomes = fleet.each(files, lambda _, profile: _validate(profile, fleet, check_output))
    return notices_of_fleet(outcomes)


def _validate(
    profile: Profile, fleet: Fleet, check_output: OutputCheck | None
) -> tuple[list[Notice], set[Place]]:
    generated = fleet.build(profile)
    notices: list[Notice] = []
    # A profile with no output is meant for `post-render`. All that generating would say of it is
    # that there is nothing to generate, and that its overrides match nothing.
    if any(part.objects for part in generated.parts):
        notices += generated.notices
    if check_output:
        problems, output_notices = check_output(generated)
        Problems(problems).raise_any()
        notices += output_notices
    return profile.shown(notices), generated.matched

"""`check` on the bundles of profiles. What several clusters have in common is said once."""

from typing import NamedTuple

from podfit.codes import Code
from podfit.diagnostics import Location, Notice, first_names
from podfit.engine.status import Status, has_status, status_gaps, status_of
from podfit.fleet.profiles import Fleet
from podfit.fleet.unmatched import Place, matched_places, unless_matched
from podfit.profile.model import Profile
from podfit.reports.check import CheckReport, Scope, UnjudgedKind, unjudged_kinds
from podfit.reports.inputs import input_from_bundles
from podfit.settings.gaps import State
from podfit.sources.base import BundleCache

_MOST_NAMES = 3


class _Checked(NamedTuple):
    """The little that is kept of one profile, so that a large fleet needs little memory."""

    name: str
    settings: list[str]
    statuses: list[Status]
    notices: list[Notice]
    matched: set[Place]
    unjudged: list[UnjudgedKind]


def check_bundles(files: list[str]) -> CheckReport:
    """podfit applies the profiles itself here, so a setting can be blocked but never missing.

    The report's notices are those that their own profiles show.
    """
    fleet = Fleet(cache=BundleCache(keeps_layout=False))
    checked = fleet.each(files, lambda _, profile: _check(fleet, profile))
    settings = list(dict.fromkeys(setting for each in checked for setting in each.settings))
    statuses = _shared_statuses(checked, settings)

    unjudged: dict[tuple[str, str], int] = {}
    for each in checked:
        for api_version, kind, objects in each.unjudged:
            unjudged[api_version, kind] = unjudged.get((api_version, kind), 0) + objects
    scope = Scope(
        namespaces=sorted({status.identity.namespace for status in statuses}, key=str),
        unjudged=[UnjudgedKind(*kind, objects) for kind, objects in sorted(unjudged.items())],
        left_out=[],
        profiles=len(checked),
    )
    return CheckReport([], _shared_notices(checked), settings, statuses, scope)


def _check(fleet: Fleet, profile: Profile) -> _Checked:
    built = input_from_bundles(profile, fleet.cache)
    if not built.results:
        message = f"the profile {profile.name} has no object to judge"
        hint = "give it `bundles`, or name the manifests to check"
        at = Location(profile.files[0])
        profile.warnings.refuse([Notice(Code.EMPTY_INPUT, message, at, hint)])
    statuses = []
    for result in filter(has_status, built.results):
        gaps = list(status_gaps(result, built.profile))
        statuses.append(status_of(result.identity, gaps, built.profile))
    return _Checked(
        profile.name,
        built.profile.used_settings,
        statuses,
        profile.shown(built.notices + built.unmatched),
        matched_places(profile, built.unmatched),
        unjudged_kinds(built.results),
    )


def _shared_statuses(checked: list[_Checked], settings: list[str]) -> list[Status]:
    """One row for each workload and each way that it fares, with the profiles where it does."""
    rows: dict[object, Status] = {}
    for each in checked:
        unset = [setting for setting in settings if setting not in each.settings]
        reasons = [f"{', '.join(unset)}: the profile does not set it"] if unset else []
        for status in each.statuses:
            states = {setting: status.states.get(setting, State.EXEMPT) for setting in settings}
            row = Status(
                status.identity, states, status.reasons + reasons, status.quiet_reasons + reasons
            )
            key = (row.identity, *states.values(), *row.reasons)
            row = rows.get(key, row)
            if each.name not in row.profiles:
                rows[key] = row._replace(profiles=(*row.profiles, each.name))
    return sorted(rows.values(), key=lambda row: (row.identity.namespace or "", str(row.identity)))


def _shared_notices(checked: list[_Checked]) -> list[Notice]:
    """Each notice once. One that holds for only some profiles names them."""
    matched: set[Place] = set()
    for each in checked:
        matched |= each.matched
    notices: list[Notice] = []
    # Each profile may get the same message from a line of its own.
    names_by_message: dict[Notice, dict[str, None]] = {}
    for each in checked:
        for notice in unless_matched(each.notices, matched):
            notices.append(notice)
            names_by_message.setdefault(notice.replace(at=None), {})[each.name] = None

    shown = []
    for notice in dict.fromkeys(notices):
        names = names_by_message[notice.replace(at=None)]
        if len(names) < len(checked):
            message = f"{notice.message}, in {first_names(names, _MOST_NAMES)}"
            notice = notice.replace(message=message)
        shown.append(notice)
    return shown

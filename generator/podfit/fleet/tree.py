"""Brings a fleet's rendered tree up to date: builds, lays out, plans, stages, and then lands."""

import gc
import os
from collections.abc import Callable
from functools import partial

from podfit.diagnostics import Notice
from podfit.fleet.kept_plans import keep_plan, kept_plan
from podfit.fleet.landing import land, reading, stage, writing
from podfit.fleet.layout import lay_out
from podfit.fleet.plan import Plan, TreeOptions, plan_profile
from podfit.fleet.profiles import Fleet, shown_for_fleet
from podfit.fleet.stale import WholeFleet, plan_stale_folders
from podfit.fleet.unmatched import notices_of_fleet
from podfit.profile.model import Profile


def write_tree(
    files: list[str],
    whole_fleet: WholeFleet | None,
    options: TreeOptions,
    jobs: int | None,
    on_progress: Callable[[], None],
    approve: Callable[[list[Notice]], None],
) -> tuple[list[str], list[str]]:
    """Returns the files that it writes and those that it removes, by their paths under the tree.

    Stale folders are looked for only if `whole_fleet` is known.

    `on_progress` is called after each profile. `approve` is given all the warnings, and may raise
    to stop the run. The tree stays as it was unless every profile is sound and `approve` returns.
    """
    with reading(options.out) if options.check else writing(options.out):
        fleet = Fleet(options.selection)
        plans = fleet.each(files, partial(_plan_and_stage, fleet, options), jobs, on_progress)
        notices = notices_of_fleet((plan.notices, plan.matched) for plan in plans)
        pruned_files: list[str] = []
        if whole_fleet:
            members = [plan.member for plan in plans]
            pruned_files, stale_notices = plan_stale_folders(whole_fleet, members, options)
            notices += shown_for_fleet(stale_notices, members)
        approve(notices)
        if not options.check:
            land(options.out, plans, pruned_files)

    writes = []
    removals = []
    for plan in plans:
        writes += [os.path.join(plan.member.name, path) for path in plan.writes]
        removals += [os.path.join(plan.member.name, path) for path in plan.removals]
    return writes, removals + pruned_files


def _plan_and_stage(fleet: Fleet, options: TreeOptions, number: int, profile: Profile) -> Plan:
    """One profile's way to the staging folder."""
    store = fleet.records.store if fleet.records else None
    has_folder = os.path.isdir(os.path.join(options.out, profile.name))
    record = fleet.record_of(profile) if has_folder else None
    if store and record and (plan := kept_plan(store, record, options, profile)):
        return plan

    gc.collect(0)  # The last profile's output is held by cycles, and may be many megabytes.
    generated, record = fleet.generate_recorded(profile)
    files = lay_out(generated, options.output_format)
    plan = plan_profile(generated, files, options)
    if not options.check:
        stage(options.out, number, plan, files)
    if store and record:
        keep_plan(store, record, options, plan, files)
    return plan

"""The commands that compare objects with a profile: check, adopt and explain."""

import os
import stat
import sys

import click

from podfit.api import load_profile
from podfit.cli import console, options
from podfit.codes import Code
from podfit.diagnostics import warnings_among
from podfit.engine.manifests import read_objects
from podfit.fleet.profiles import profile_files
from podfit.locking import locked
from podfit.profile.model import Profile
from podfit.reports.adopt import append_to_profile, propose
from podfit.reports.check import FORMATS as CHECK_FORMATS
from podfit.reports.check import CheckReport, check_files, passing_remark
from podfit.reports.check_fleet import check_bundles
from podfit.reports.explain import FORMATS as EXPLAIN_FORMATS
from podfit.reports.explain import explain
from podfit.reports.inputs import read_input
from podfit.yamlio.files import STDIN
from podfit.yamlio.write import dump


@click.command("check")
@options.profile_or_folder
@click.option("--live", is_flag=True, help="Check a cluster's Pods, not files.")
@options.kubeconfig
@options.context
@options.namespaces(
    help="With --live, a namespace to check; for files, that of objects which name none."
)
@click.option("-A", "--all-namespaces", is_flag=True, help="With --live, check every namespace.")
@options.output(CHECK_FORMATS)
@click.option("-v", "--verbose", is_flag=True, help="In text, give each field and each reason.")
@click.option("--strict", is_flag=True, help="Exit 1 if there is a warning.")
@options.offline
@options.no_cache
@options.files
def check_command(
    profile_path: str,
    live: bool,
    kubeconfig: str | None,
    context: str | None,
    namespaces: tuple[str, ...],
    all_namespaces: bool,
    output: str,
    verbose: bool,
    strict: bool,
    files: tuple[str, ...],
) -> None:
    """Report the state of each setting in each workload."""
    if live and files:
        raise click.UsageError("--live takes no FILE")
    if not live and (kubeconfig or context or len(namespaces) > 1):
        raise click.UsageError("--kubeconfig, --context and a second --namespace need --live")
    if all_namespaces and not live:
        raise click.UsageError("--all-namespaces needs --live")
    if all_namespaces and namespaces:
        raise click.UsageError("pass --all-namespaces or --namespace, not both")

    if os.path.isdir(profile_path):
        if live or files:
            raise click.UsageError("a folder of profiles takes neither --live nor a FILE")
        report = check_bundles(profile_files([profile_path]))
    else:
        profile = load_profile(profile_path)
        if live:
            from podfit.clients.cluster import connect
            from podfit.reports.live.check import check_cluster

            server = connect(kubeconfig, context)
            report = _shown(profile, check_cluster(profile, server, namespaces, all_namespaces))
        elif not files and profile.bundles and _is_nothing_piped():
            report = check_bundles([profile_path])
        else:
            namespace = namespaces[0] if namespaces else None
            report = _shown(profile, check_files(profile, files, namespace))

    warnings = report.notices
    has_failed = bool(report.findings or (strict and warnings_among(warnings)))
    printout = CHECK_FORMATS[output](report, verbose)
    console.warn(warnings)
    console.write_lines(printout.lines)
    for message in printout.messages:
        console.say(message)
    if has_failed:
        sys.exit(console.FINDING)
    console.say(passing_remark(report))


def _is_nothing_piped() -> bool:
    """Whether stdin is a terminal or /dev/null. An empty pipe means that a command failed."""
    return sys.stdin is None or stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode)


def _shown(profile: Profile, report: CheckReport) -> CheckReport:
    """A check of nothing must not pass for a clean one."""
    profile.warnings.refuse(notice for notice in report.notices if notice.code == Code.EMPTY_INPUT)
    return report._replace(notices=profile.shown(report.notices))


@click.command("adopt")
@options.profile
@click.argument("before", type=options.PATH)
@click.argument("after", type=options.PATH, required=False)
@click.option("--live", is_flag=True, help="Read AFTER from the cluster.")
@options.kubeconfig
@options.context
@click.option("--write", is_flag=True, help="Add the entries to the profile.")
@options.offline
@options.no_cache
def adopt_command(
    profile_path: str,
    before: str,
    after: str | None,
    live: bool,
    kubeconfig: str | None,
    context: str | None,
    write: bool,
) -> None:
    """Turn hand edits into overrides and patches."""
    if live == (after is not None):
        raise click.UsageError("give either AFTER or --live")
    if profile_path == STDIN and (write or live):
        raise click.UsageError("--write and --live need the profile in a file")
    options.refuse_shared_stdin(profile_path, before, after)

    originals = read_objects(before)
    if after is not None:
        edited = read_objects(after)
    else:
        from podfit.clients.cluster import connect
        from podfit.reports.adopt import read_live_workloads

        server = connect(kubeconfig, context)
        edited = read_live_workloads(server, originals, load_profile(profile_path).pod_finder)

    # The profile is read under the lock, so that two runs at once do not lose each other's entries.
    with locked(os.path.dirname(os.path.realpath(profile_path))):
        profile = load_profile(profile_path)
        proposal = propose(profile, originals, edited)
        if write and proposal.additions:
            append_to_profile(profile_path, proposal.additions)

    console.warn(profile.shown(proposal.notices))
    if not proposal.additions:
        console.say("nothing to adopt")
        return
    console.write([dump(proposal.additions)])
    console.say(f"added to {profile_path}" if write else "pass --write to add this to the profile")


@click.command("explain")
@options.profile
@click.option("--workload", metavar="NAME", help="Only this workload: a name, a glob or KIND/NAME.")
@options.namespace
@options.output(EXPLAIN_FORMATS)
@options.strict
@options.offline
@options.no_cache
@options.files
def explain_command(
    profile_path: str,
    workload: str | None,
    namespace: str | None,
    output: str,
    strict: bool,
    files: tuple[str, ...],
) -> None:
    """Show each field that a profile sets, and the line that sets it."""
    profile = load_profile(profile_path)
    surveyed = read_input(profile, files, namespace)
    edits = explain(surveyed, workload)
    console.warn(profile.shown(surveyed.notices + surveyed.unmatched), strict)
    console.write_lines(EXPLAIN_FORMATS[output](edits))

"""`podfit generate`: prints the profiles' objects, or writes them as a tree."""

import os
import re
import sys

import click

from podfit.cli import console, options
from podfit.diagnostics import Notice
from podfit.fleet.build import Selection
from podfit.fleet.layout import DEFAULT_FORMAT, FORMATS
from podfit.fleet.plan import TreeOptions
from podfit.fleet.profiles import profile_files, shard_of
from podfit.fleet.stale import WholeFleet
from podfit.fleet.stream import fill_spool, new_spool, pieces_of
from podfit.fleet.tree import write_tree
from podfit.parallel import collect_rarely
from podfit.sources.templates.definition import ROLES


def _parse_shard(
    _context: click.Context, _parameter: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9]+)/([0-9]+)", text)
    if match:
        index, count = int(match[1]), int(match[2])
        if 1 <= index <= count:
            return index, count
    raise click.BadParameter("expected I/N with I from 1 to N, such as 1/4")


@click.command("generate")
@options.profiles
@click.option("--bundle", "bundles", multiple=True, help="Only this bundle; may be repeated.")
@click.option("--role", "roles", multiple=True, type=click.Choice(ROLES), help="Only this role.")
@click.option("--out", type=click.Path(file_okay=False), help="Write a tree here, not to stdout.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the tree would change.")
@click.option("--force", is_flag=True, help="Overwrite files that were edited by hand.")
@click.option("--prune", is_flag=True, help="Remove the folders of profiles that no longer exist.")
@click.option(
    "--allow",
    multiple=True,
    type=click.Choice(["remove-data", "replace-machines"]),
    help="Accept such a change, for this run; may be repeated.",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), help="Processes; by default up to one for each CPU."
)
@click.option(
    "--shard",
    callback=_parse_shard,
    metavar="I/N",
    help="Only the Ith of N shares of the profiles.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(FORMATS)),
    default=DEFAULT_FORMAT,
    help="What --out writes.",
)
@options.offline
@options.no_cache
@options.strict
def generate_command(
    paths: tuple[str, ...],
    bundles: tuple[str, ...],
    roles: tuple[str, ...],
    out: str | None,
    check: bool,
    force: bool,
    prune: bool,
    allow: tuple[str, ...],
    jobs: int | None,
    shard: tuple[int, int] | None,
    format_name: str,
    strict: bool,
) -> None:
    """Render the bundles of profiles, or of folders of them."""
    if out is None and (check or format_name != DEFAULT_FORMAT):
        tree_formats = " or ".join(name for name in FORMATS if name != DEFAULT_FORMAT)
        raise click.UsageError(f"--check and --format {tree_formats} need --out")
    if out == "":
        raise click.UsageError("--out is empty; is a variable unset?")
    is_whole = all(map(os.path.isdir, paths)) and not bundles and not roles
    if prune and (out is None or not is_whole):
        raise click.UsageError(
            "--prune needs --out and the whole fleet: name the profiles' folder, not files, "
            "and leave out --bundle and --role"
        )
    files = profile_files(paths)
    whole_fleet = None
    # Stale folders fall to the first shard, so that all shards together equal one whole run.
    if is_whole and (shard is None or shard[0] == 1):
        whole_fleet = WholeFleet(paths, files)
    if shard:
        files = shard_of(files, *shard)
    selection = Selection(bundles, roles)
    collect_rarely()
    if out is None:
        _print_stream(files, selection, strict)
        return

    tree = TreeOptions(
        out=out,
        selection=selection,
        output_format=FORMATS[format_name],
        check=check,
        force=force,
        replace_machines="replace-machines" in allow,
        remove_data="remove-data" in allow,
        prune=prune,
    )

    def approve(notices: list[Notice]) -> None:
        console.warn(notices, strict)

    with console.progress(len(files)) as advance:
        writes, removals = write_tree(files, whole_fleet, tree, jobs, advance, approve)
    if check:
        _report_pending_changes(writes, removals, out)
    else:
        console.say(
            f"{len(files)} profile(s): wrote {len(writes)} file(s), removed {len(removals)}"
        )


def _print_stream(files: list[str], selection: Selection, strict: bool) -> None:
    with new_spool() as spool:
        with console.progress(len(files)) as advance:
            notices = fill_spool(spool, files, selection, advance)
        console.warn(notices, strict)
        console.write(pieces_of(spool))


def _report_pending_changes(writes: list[str], removals: list[str], out: str) -> None:
    """Lists what a run without --check would do, and exits with 1 if that is anything."""
    lines = [f"would write {os.path.join(out, path)}" for path in writes]
    lines += [f"would remove {os.path.join(out, path)}" for path in removals]
    if lines:
        console.write_lines(lines)
        sys.exit(console.FINDING)

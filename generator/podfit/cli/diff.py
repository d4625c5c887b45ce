"""`podfit diff`: what changes between two sides, and what applying that will do."""

import sys
from functools import partial

import click

from podfit.cli import console, options
from podfit.parallel import collect_rarely
from podfit.reports.diff.clusters import changes_between, changes_since
from podfit.reports.diff.report import FORMATS


@click.command("diff")
@click.argument("paths", nargs=-1, required=True, type=options.PATH, metavar="OLD NEW")
@click.option(
    "--git", "ref", metavar="REF", help="Take OLD from this commit; every argument is then a NEW."
)
@options.output(FORMATS)
@options.offline
@options.no_cache
def diff_command(paths: tuple[str, ...], ref: str | None, output: str) -> None:
    """Show what changes, and what that will do.

    Each side is a profile, a manifest file, or a folder of either.
    """
    options.refuse_shared_stdin(*paths)
    collect_rarely()
    progress = partial(console.progress, label="comparing")
    if ref is not None:
        changes = changes_since(ref, paths, progress)
    elif len(paths) == 2:
        changes = changes_between(paths[0], paths[1], progress)
    else:
        raise click.UsageError(
            "expected OLD and NEW, such as a rendered tree and its profiles, or --git REF"
        )
    console.write_lines(FORMATS[output](changes))
    if changes:
        sys.exit(console.FINDING)

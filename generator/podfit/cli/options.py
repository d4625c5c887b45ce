"""Options that several commands share. Each is a decorator, as in `@options.profile`."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import click

from podfit.cache import NO_CACHE_VARIABLE, OFFLINE_VARIABLE
from podfit.cli import console
from podfit.yamlio.files import STDIN

_NAMESPACE_NAME = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
_Command = Callable[..., Any]


class _NamespaceType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "namespace"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        # An empty value means no namespace, as from a script whose variable is not set.
        if value and not re.fullmatch(_NAMESPACE_NAME, value):
            self.fail(f"{value!r} is not a namespace name", param, ctx)
        return value


def _open_log(_context: click.Context, _parameter: click.Parameter, path: str | None) -> None:
    if path:
        console.log_to(path)


# click does not check the file. Whatever reads it reports a failure in podfit's own form.
PATH = click.Path(allow_dash=True, readable=False)
NAMESPACE = _NamespaceType()

_profile = partial(
    click.option,
    "-p",
    "--profile",
    "profile_path",
    required=True,
    envvar="PODFIT_PROFILE",
    show_envvar=True,
    type=PATH,
)
profile = _profile(help="The profile.")
profile_or_folder = _profile(help="A profile, or a folder of profiles.")
files = click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
profiles = click.argument(
    "paths", nargs=-1, required=True, type=PATH, metavar="PROFILE...", envvar="PODFIT_PROFILE"
)
namespace = click.option(
    "-n",
    "--namespace",
    envvar="PODFIT_NAMESPACE",
    show_envvar=True,
    type=NAMESPACE,
    help="The namespace of objects that name none.",
)
# This may be repeated, and each command that uses it supplies its own `help`.
namespaces = partial(click.option, "-n", "--namespace", "namespaces", multiple=True, type=NAMESPACE)
strict = click.option(
    "--strict", is_flag=True, help="Exit 1, and write nothing, if there is a warning."
)
log = click.option(
    "--log",
    envvar="PODFIT_LOG",
    show_envvar=True,
    type=PATH,
    # The log is opened first, so that it also gets the errors in other options.
    is_eager=True,
    expose_value=False,
    callback=_open_log,
    help="Also append messages to this file.",
)
kubeconfig = click.option("--kubeconfig", type=PATH, help="The kubeconfig for --live.")
context = click.option("--context", help="The kubeconfig's context for --live.")


def refuse_shared_stdin(*paths: str | None) -> None:
    """The second reader of stdin would find it empty, and take that for the user's input."""
    if paths.count(STDIN) > 1:
        raise click.UsageError("two inputs cannot both come from stdin")


def output(formats: Iterable[str]) -> Callable[[_Command], _Command]:
    """The `--output` option, whose choices are the names in a presenter's table of formats."""
    choices = click.Choice(list(formats))
    return click.option("-o", "--output", type=choices, default="text", help="The report's format.")


def _switch(flag: str, variable: str, help_text: str) -> Callable[[_Command], _Command]:
    """A flag that sets its variable, so that it reaches worker processes and needs no argument."""

    def turn_on(_context: click.Context, _parameter: click.Parameter, is_on: bool) -> None:
        if is_on:
            os.environ[variable] = "1"

    return click.option(
        flag,
        is_flag=True,
        envvar=variable,
        show_envvar=True,
        expose_value=False,
        callback=turn_on,
        help=help_text,
    )


offline = _switch(
    "--offline", OFFLINE_VARIABLE, "Download no chart or kustomization; use only the cache."
)
no_cache = _switch("--no-cache", NO_CACHE_VARIABLE, "Use and keep no result of another run.")

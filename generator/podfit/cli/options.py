"""Options that several commands share."""

import re
from functools import partial

import click

from podfit.cli import console


class _NamespaceType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    name = "namespace"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value and not re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", value):
            self.fail(f"{value!r} is not a namespace name", param, ctx)
        return value


def _open_log(_context: click.Context, _parameter: click.Parameter, path: str | None) -> None:
    if path:
        console.log_to(path)


PATH = click.Path(allow_dash=True, readable=False)
NAMESPACE = _NamespaceType()

profile = click.option(
    "-p",
    "--profile",
    "profile_path",
    required=True,
    envvar="PODFIT_PROFILE",
    show_envvar=True,
    type=PATH,
    help="The profile.",
)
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
namespaces = partial(click.option, "-n", "--namespace", "namespaces", multiple=True, type=NAMESPACE)
strict = click.option(
    "--strict", is_flag=True, help="Exit 1, and write nothing, if there is a warning."
)
log = click.option(
    "--log",
    envvar="PODFIT_LOG",
    show_envvar=True,
    type=PATH,
    is_eager=True,
    expose_value=False,
    callback=_open_log,
    help="Also append messages to this file.",
)
output = click.option(
    "-o",
    "--output",
    type=click.Choice(["text", "json"]),
    default="text",
    help="The report's format.",
)
kubeconfig = click.option("--kubeconfig", type=PATH, help="The kubeconfig for --live.")
context = click.option("--context", help="The kubeconfig's context for --live.")

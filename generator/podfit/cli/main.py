"""The command group, and the one place where a failure becomes a message and an exit code."""

import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from podfit.cli import console
from podfit.diagnostics import PodfitError, error
from podfit.masking import mask_text
from podfit.parallel import stopping
from podfit.version import __version__

# Each command's module under cli/, in the order of --help. `post-render` is `post_render_command`.
COMMANDS = {
    **dict.fromkeys(("init", "validate", "show", "schema", "bundles"), "profiles"),
    "generate": "generate",
    **dict.fromkeys(("post-render", "krm"), "post_render"),
    **dict.fromkeys(("helm-plugin", "argocd"), "plugins"),
    **dict.fromkeys(("policy", "trust", "webhook"), "admission"),
    **dict.fromkeys(("check", "adopt"), "reports"),
    "diff": "diff",
    "explain": "reports",
    **dict.fromkeys(("images", "lock"), "images"),
}
# The exit code when the reader of stdout has gone, as a shell reports it.
_PIPE_CLOSED = 141


class _LazyGroup(click.Group):
    """Imports a command only when it is asked for, so that `post-render` starts fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"podfit.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_") + "_command")
        return command

    def invoke(self, ctx: click.Context) -> None:
        # On Ctrl-C or a closed pipe click would exit with 1, which here means a finding.
        try:
            super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(stopping.exit_code)
        except click.UsageError as failure:
            # Helm hides the message that click will print, so it goes to the log too.
            message = failure.format_message()
            console.log(f"podfit: {message}")
            # The message may quote an argument, and click prints it without the console's masking.
            if mask_text(message) != message:
                raise click.UsageError(mask_text(message), failure.ctx) from None
            raise
        except BrokenPipeError:
            # Whatever is still buffered goes nowhere, in place of failing again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(_PIPE_CLOSED)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="podfit", message="%(prog)s %(version)s")
def podfit() -> None:
    """Apply one profile of proxy, registry and security settings to every pod."""


def run_and_stop_cleanly(arguments: list[str]) -> NoReturn:
    """As `run`, for a process of podfit's own, in which SIGTERM and SIGHUP act as Ctrl-C does."""
    try:
        stopping.catch_signals()
        run(arguments)
    except KeyboardInterrupt:
        sys.exit(stopping.exit_code)
    finally:
        stopping.finish()


def run(arguments: list[str] | None = None) -> NoReturn:
    """Runs one command and exits. Any failure becomes a message and the exit code 2."""
    console.show_activity()
    try:
        podfit.main(arguments, prog_name="podfit")
    except PodfitError as failure:
        console.fail(failure)
    except OSError as failure:
        # An error that names no file comes from writing to one that is already open.
        subject = failure.filename or "cannot write"
        console.fail(error(f"{subject}: {failure.strerror or failure}"))
    except RecursionError:
        console.fail(error("the input nests, or refers to itself, past the limit"))
    except MemoryError:
        console.fail(error("out of memory"))
    except Exception as failure:
        if os.environ.get("PODFIT_DEBUG"):
            raise
        hint = "this is a fault in podfit; PODFIT_DEBUG=1 shows where"
        console.fail(error(f"internal error: {type(failure).__name__}: {failure}", hint=hint))

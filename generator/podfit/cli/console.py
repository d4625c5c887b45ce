"""Results go to stdout. Messages go to stderr, and to the log file if there is one.

All text leaves podfit through here, so here it is masked. Only `write`, for manifests, does not.
"""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from typing import NoReturn

import click

from podfit.diagnostics import Note, Notice, PodfitError, error, first_names, warnings_among
from podfit.masking import mask_text
from podfit.parallel import activity

# A message about an object starts with it: `Deployment web/app, container main: ...`.
_ABOUT_AN_OBJECT = r"[A-Za-z]\w* [^\s:,]+(?:, (?:container|pod) [^:]+)?: "
# The start of an override in a hint, and the name that it matches.
_MATCHED_NAME = r"(\{match: \{kind: \w+(?:, namespace: [\w-]+)?, name: )([\w.-]+)(?=[,}])"
# The exit code for a finding, a change, or a warning under --strict.
FINDING = 1
# The exit code for any error.
BAD_INPUT = 2
# A line that wrapped could not be erased.
_ACTIVITY_COLUMNS = 60
_MOST_PLACES = 3

_log_paths: list[str] = []


def log_to(path: str) -> None:
    """Appends every later message to this file too."""
    # A log that cannot be written must fail now, before there is any output.
    open(path, "a").close()
    _log_paths.append(path)


def log(message: str) -> None:
    """Logs a message that is about to go to stderr. A failure to log must not hide it."""
    for path in _log_paths + _ways_past_helm():
        with suppress(OSError), open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write(mask_text(message) + "\n")


@cache
def _ways_past_helm() -> list[str]:
    """Most runs have no message, so Helm is looked for only at the first."""
    from podfit.cli.helm_stderr import reach_past_helm

    return reach_past_helm()


def say(message: str, colour: str | None = None) -> None:
    """Writes to stderr and the log. On a terminal, the first line gets the colour."""
    log(message)
    message = mask_text(message)
    if colour and sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        first_line, newline, rest = message.partition("\n")
        message = click.style(first_line, fg=colour) + newline + rest
    sys.stderr.write(message + "\n")


def fail(failure: PodfitError) -> NoReturn:
    for problem in failure.problems:
        say(str(problem), "red")
    sys.exit(BAD_INPUT)


def warn(notices: Iterable[Notice], strict: bool = False) -> None:
    """Shows warnings and notes. With `strict`, any warning then ends the run."""
    shown = grouped(notices)
    for notice in _once_for_all_files(shown):
        say(str(notice), "cyan" if isinstance(notice, Note) else "yellow")
    if strict and warnings_among(shown):
        sys.exit(FINDING)


def write(pieces: Iterable[str]) -> None:
    """Writes to stdout in UTF-8, whatever the locale, and leaves line ends as they are."""
    out = sys.stdout.buffer
    for piece in pieces:
        out.write(piece.encode(errors="surrogateescape"))
    out.flush()


def write_lines(lines: Iterable[str]) -> None:
    """Writes a report, masked. Every line is made first, so that a failure leaves no half of it."""
    from podfit.masking.text import mask_report

    write([f"{mask_report(line)}\n" for line in lines])


def show_activity() -> None:
    """On a terminal, one line counts and names the work in hand. It is gone before any message."""
    numbers = count(1)

    def show(text: str) -> None:
        line = f"[{next(numbers)}] {text}"[:_ACTIVITY_COLUMNS] if text else ""
        sys.stderr.write(f"\r\x1b[K{line}")
        sys.stderr.flush()

    is_terminal = sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    activity.show = show if is_terminal else None


@contextmanager
def progress(total: int, label: str = "generating") -> Iterator[Callable[[], None]]:
    """Gives the function to call after each step. The bar shows only on a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    activity.show = None  # The bar takes its place.
    from rich.console import Console
    from rich.progress import Progress

    # Worker processes are forked while the bar is up, so it must not have a refresh thread.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=total)
        # Drawing is slow, so the bar is drawn at most 100 times.
        steps_per_drawing = total // 100 + 1
        steps_done = 0

        def advance() -> None:
            nonlocal steps_done
            bar.update(task, advance=1, refresh=steps_done % steps_per_drawing == 0)
            steps_done += 1

        yield advance


@contextmanager
def needing_extra(extra: str, feature: str) -> Iterator[None]:
    """Turns the failed import of an optional package into advice on which extra to install."""
    try:
        yield
    except ModuleNotFoundError as failure:
        hint = f"install podfit[{extra}]: in a checkout, pip install '.[{extra}]'"
        raise error(f"{feature} needs the {failure.name} package", hint=hint) from None


def grouped(notices: Iterable[Notice]) -> list[Notice]:
    """Joins the messages that have the same code, hint and profile line, and names every object.

    Overrides that differ only in the name that they match become one, with a list of names.
    """
    groups: dict[object, list[Notice]] = {}
    for notice in dict.fromkeys(notices):
        key: object = notice
        if re.match(_ABOUT_AN_OBJECT, notice.message):
            key = (notice.label, notice.code, re.sub(_MATCHED_NAME, r"\1", notice.hint), notice.at)
        groups.setdefault(key, []).append(notice)
    return [_joined(group) for group in groups.values()]


def _once_for_all_files(notices: list[Notice]) -> Iterator[Notice]:
    """Joins a message that the profiles of a fleet get, each from a line of its own."""
    groups: dict[object, list[Notice]] = {}
    times_in_file: Counter[object] = Counter()
    for notice in notices:
        key: object = notice
        if notice.at and notice.at.line:
            text = (notice.label, notice.code, notice.message, notice.hint)
            # Two lines of one file are two things to fix, so they stay apart.
            times_in_file[text, notice.at.file] += 1
            key = (text, times_in_file[text, notice.at.file])
        groups.setdefault(key, []).append(notice)
    for group in groups.values():
        if len(group) == 1:
            yield group[0]
            continue
        places = [notice.at.file_and_line for notice in group if notice.at]
        message = f"{group[0].message} ({first_names(places, _MOST_PLACES)})"
        yield group[0].replace(message=message, at=None)


def _joined_hint(group: list[Notice]) -> str:
    found = [re.search(_MATCHED_NAME, notice.hint) for notice in group]
    names = dict.fromkeys(match[2] for match in found if match)
    if len(names) < 2:
        return group[0].hint
    return re.sub(_MATCHED_NAME, lambda match: f"{match[1]}[{', '.join(names)}]", group[0].hint)


def _joined(group: list[Notice]) -> Notice:
    if len(group) == 1:
        return group[0]
    subjects_by_reason: dict[str, list[str]] = {}
    for notice in group:
        subject, _, reason = notice.message.partition(": ")
        subjects_by_reason.setdefault(reason, []).append(subject)
    sentences = []
    for reason, subjects in subjects_by_reason.items():
        # A subject may itself have a comma, before its container.
        sentences.append(f"{'; '.join(subjects)}: {reason}")
    return group[0].replace(message=". ".join(sentences), hint=_joined_hint(group))

"""What the reports' output formats share: JSON, one-line values, Markdown and the terminal."""

import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from podfit.kube.objects import ObjectId
from podfit.yamlio.tree import JsonObject

Row = TypeVar("Row")
# A report's formats by name. Each gives the lines to print, without their line ends.
Formats = dict[str, Callable[[Sequence[Row]], Iterable[str]]]
# The pieces of one line, each with a rich style such as "bold red".
Line = list[tuple[str, str]]

_LONGEST_VALUE = 300
_PIPE_WIDTH = 100
_MINIMUM_WIDTH = 20
_HANGING_INDENT = 4

# Past this many characters, an old and a new value are cut to where they differ.
_LONG_PAIR = 240
_CONTEXT = 20


def json_lines(key: str, records: list[JsonObject]) -> list[str]:
    """A JSON report, which is one object that has the records under `key`."""
    return json_document({key: records})


def json_document(document: JsonObject) -> list[str]:
    return [json.dumps(document, indent=2, ensure_ascii=False)]


def identity_record(identity: ObjectId) -> JsonObject:
    """The keys that name an object in every JSON report."""
    return {"kind": identity.kind, "namespace": identity.namespace, "name": identity.name}


def counted(count: int, noun: str) -> str:
    """For example, `1 workload` or `2 workloads`."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def one_line(value: Any) -> str:
    """A value on one line: plain text as it is, and anything else as JSON. Long ones are cut."""
    if value is None:
        return "(none)"
    text = value if _is_plain_text(value) else json.dumps(value, ensure_ascii=False)
    if len(text) > _LONGEST_VALUE:
        return text[:_LONGEST_VALUE] + "..."
    return text


def printable(text: str) -> str:
    """The whole text on one line, with nothing in it that a terminal would act on."""
    characters = []
    for character in " ".join(text.strip().splitlines()):
        characters.append(character if character.isprintable() else ascii(character)[1:-1])
    return "".join(characters)


def _is_plain_text(value: Any) -> bool:
    """Whether a reader sees all of the value when it is printed without quotes."""
    if not isinstance(value, str) or value == "":
        return False
    return value.isprintable() and value == value.strip()


def changed_lines(old: Any, new: Any) -> tuple[Any, Any]:
    """Cuts two texts of many lines down to the lines that differ. Other values stay whole."""
    if not isinstance(old, str) or not isinstance(new, str):
        return old, new
    if "\n" not in old and "\n" not in new:
        return old, new
    old_lines, new_lines = old.split("\n"), new.split("\n")
    if set(old_lines) == set(new_lines):
        # Lines have only moved, and cutting would leave nothing to show.
        return old, new
    return _lines_not_in(old_lines, set(new_lines)), _lines_not_in(new_lines, set(old_lines))


def _lines_not_in(lines: list[str], others: set[str]) -> str | None:
    return "\n".join(line.strip() for line in lines if line not in others) or None


def old_to_new(old: Any, new: Any) -> str:
    """A change of value on one line, such as `256Mi -> 1Gi`."""
    old, new = changed_lines(old, new)
    if isinstance(old, str) and isinstance(new, str) and len(old) + len(new) > _LONG_PAIR:
        old, new = changed_part(old, new), changed_part(new, old)
    return f"{one_line(old)} -> {one_line(new)}"


def changed_part(text: str, other: str) -> str:
    """Cuts off most of the start and the end that two long texts share."""
    start = _shared_length(text, other)
    end = len(text) - _shared_length(text[start:][::-1], other[start:][::-1])
    start, end = max(start - _CONTEXT, 0), end + _CONTEXT
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")


def _shared_length(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 (these are not paths)


def code_span(value: object) -> str:
    if value is None:
        return "*none*"
    return whole_code_span(one_line(value))


def whole_code_span(text: str) -> str:
    """A Markdown code span for one line of text, however long it is."""
    if "`" not in text:
        return f"`{text}`"
    # A span ends at a run of backticks as long as its opening one, so that must be the longest.
    longest_run = max(len(run) for run in re.findall("`+", text))
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}"


def table_row(values: Iterable[object]) -> str:
    return row_of_cells(code_span(value) for value in values)


def row_of_cells(cells: Iterable[str]) -> str:
    """Each cell is Markdown already, so a user's text in it must be in a code span."""
    # A bar ends a cell even inside a code span.
    escaped = [cell.replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(escaped)} |"


class Terminal(NamedTuple):
    """Where stdout goes. `has_width` is false for a pipe or a file, unless COLUMNS is set."""

    width: int
    has_width: bool
    has_colour: bool

    def styled(self, line: Line) -> str:
        if not self.has_colour:
            return "".join(text for text, _ in line).rstrip()
        from rich.style import Style

        *pieces, (last_text, last_style) = line
        pieces.append((last_text.rstrip(), last_style))
        return "".join(Style.parse(style).render(text) for text, style in pieces)

    def wrapped(self, text: str, indent: int = 0, style: str = "") -> list[str]:
        """The text as lines that fit. Names have hyphens, so lines break at spaces if they can."""
        lines = textwrap.wrap(
            printable(text),
            self.width,
            initial_indent=" " * indent,
            subsequent_indent=" " * _HANGING_INDENT,
            break_on_hyphens=False,
        )
        return [self.styled([(line, style)]) for line in lines]


def stdout_terminal() -> Terminal:
    columns = shutil.get_terminal_size(fallback=(0, 0)).columns
    wants_colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Terminal(
        width=max(columns or _PIPE_WIDTH, _MINIMUM_WIDTH),
        has_width=columns > 0,
        has_colour=wants_colour and sys.stdout.isatty(),
    )


def cells_in(text: str) -> int:
    """How many columns the text takes up. Some characters take two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)

"""Errors and warnings, with the place in the user's file that caused them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn, Protocol, Self

from podfit.masking import mask_text

# A longer source line, such as minified JSON, is cut to this width around the fault.
_SHOWN_COLUMNS = 160


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1; line 0 means the file as a whole.

    `source_line` is the text of that line, or empty if it must not be shown. `document` is the
    text around it, in which it is line number `row`, from 0: only the lines before it can tell
    that a line continues a secret. Both may hold credentials, until a Problem masks the one and
    drops the other.
    """

    file: str
    line: int = 0
    column: int = 0
    source_line: str = ""
    document: str = ""
    row: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file

    @property
    def file_and_line(self) -> str:
        return f"{self.file}:{self.line}"


class Identity(Protocol):
    """What names a Kubernetes object. `kube.objects.ObjectId` is one."""

    @property
    def kind(self) -> str: ...

    @property
    def namespace(self) -> str | None: ...

    @property
    def name(self) -> str: ...


class Subject(NamedTuple):
    """The object that a notice is about. `pod` names one of a custom resource's pods."""

    identity: Identity
    pod: str | None = None
    container: str | None = None

    def __str__(self) -> str:
        pod = f", pod {self.pod}" if self.pod else ""
        container = f", container {self.container}" if self.container else ""
        return f"{self.identity}{pod}{container}"


class Frozen:
    """A value that cannot change. It is not a dataclass, since that import slows every start."""

    # The attributes that `==`, `hash` and `repr` go by.
    _COMPARED: tuple[str, ...]

    def replace(self, **changes: Any) -> Self:
        """A copy with these attributes changed, and masked again."""
        return type(self)(**{**vars(self), **changes})

    def _compared(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._COMPARED}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and self._compared() == other._compared()

    def __hash__(self) -> int:
        return hash(tuple(self._compared().values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._compared().items())
        return f"{type(self).__name__}({fields})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class Problem(Frozen):
    """One thing that is wrong with the input, and that stops the run.

    `message` says what is wrong, `at` where, if that is known, and `hint` what to do about it.
    Credentials are masked in every field, so a Problem is safe to print or log.
    """

    _COMPARED = ("message", "at", "hint")
    message: str
    at: Location | None
    hint: str

    def __init__(self, message: str, at: Location | None = None, hint: str = "") -> None:
        message, hint = mask_text(message), mask_text(hint)
        if at and (at.document or at.source_line):
            from podfit.masking.documents import quote_line

            line = quote_line(at.document or at.source_line, at.row)
            message, hint = line.without_echoes(message), line.without_echoes(hint)
            at = Location(at.file, at.line, at.column, line.text if at.source_line else "")
        vars(self).update(message=message, at=at, hint=hint)

    def __str__(self) -> str:
        lines = [f"{self.at or 'podfit'}: {self.message}"]
        if self.at and self.at.source_line.strip():
            # Masking may have left the line shorter than the column.
            column = min(self.at.column, len(self.at.source_line))
            start = max(0, column - _SHOWN_COLUMNS // 2)
            excerpt = self.at.source_line[start : start + _SHOWN_COLUMNS].rstrip()
            lines.append(f"    {excerpt}")
            if "\xa0" in self.at.source_line:
                lines.append("  this line holds a no-break space, which YAML takes for text")
        if self.hint:
            lines.append(f"  {self.hint}")
        return "\n".join(lines)


class Notice(Frozen):
    """A warning: the run goes on, but the user should know.

    `code` is one of `podfit.codes.Code`, as a plain string. A profile silences the warning by
    listing that under `warnings.ignore`. `message`, `at` and `hint` are as in a Problem, and are
    masked in the same way, but `at` keeps no source line. `subject` is the object that the message
    names, if there is one.
    """

    label = "warning"
    _COMPARED = ("code", "message", "at", "hint")
    code: str
    message: str
    at: Location | None
    hint: str
    subject: Subject | None

    def __init__(
        self,
        code: str,
        message: str,
        at: Location | None = None,
        hint: str = "",
        subject: Subject | None = None,
    ) -> None:
        if at:
            at = Location(at.file, at.line, at.column)
        message, hint = mask_text(message), mask_text(hint)
        vars(self).update(code=str(code), message=message, at=at, hint=hint, subject=subject)

    def as_note(self) -> "Note":
        return Note(**vars(self))

    def __str__(self) -> str:
        place = f" ({self.at.file_and_line})" if self.at and self.at.line else ""
        hint = f"\n  {self.hint}" if self.hint else ""
        return f"{self.label}[{self.code}]: {self.message}{place}{hint}"


class Note(Notice):
    """A notice of a risk that podfit cannot check. Unlike a warning, it passes `--strict`."""

    label = "note"


def warnings_among(notices: Iterable[Notice]) -> list[Notice]:
    return [notice for notice in notices if not isinstance(notice, Note)]


def notes_among(notices: Iterable[Notice]) -> list[Notice]:
    return [notice for notice in notices if isinstance(notice, Note)]


class PodfitError(Exception):
    """Bad input. `problems` holds everything that one run found, in order and once each."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = tuple(dict.fromkeys(problems))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def error(message: str, at: Location | None = None, hint: str = "") -> PodfitError:
    """An error with one problem, for `raise error(...)`."""
    return PodfitError(Problem(message, at, hint))


class Problems(list[Problem]):
    """Gathers errors from several steps, so that one run reports them all.

    Run each step under `with problems.gathering():`, and call `raise_any()` after the last.
    """

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Record a PodfitError from the block, and carry on after the block."""
        try:
            yield
        except PodfitError as failure:
            self.extend(failure.problems)

    def raise_any(self) -> None:
        if self:
            raise PodfitError(*self)


def first_names(names: Iterable[str], most: int) -> str:
    """Each name once, as in `paris, tokyo and 9 more`."""
    distinct = list(dict.fromkeys(names))
    text = ", ".join(distinct[:most])
    if len(distinct) > most:
        text += f" and {len(distinct) - most} more"
    return text


def nearest(name: str, valid: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The valid name that `name` most resembles, ignoring case, `_` and `-`."""
    from difflib import get_close_matches

    def folded(word: str) -> str:
        return word.lower().replace("_", "").replace("-", "")

    candidates = {folded(word): word for word in valid}
    matches = get_close_matches(folded(name), candidates, n=1, cutoff=cutoff)
    return candidates[matches[0]] if matches else None


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A hint for an unknown name: the likeliest valid one, if any, and then all of them."""
    names = sorted(valid)
    expected = f"expected one of: {', '.join(names)}" if names else "none is expected here"
    match = nearest(name, names)
    return f"did you mean '{match}'? {expected}" if match else expected

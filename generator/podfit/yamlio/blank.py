"""A stand-in for a text, which can be copied into a tree but not read.

Whatever is made from a tree with blanks, without raising, does not depend on their texts. That
holds as long as code asks `isinstance(value, str)`, and never `type(value) is str`, before it
reads a value: the first leads on to a read, and the second would skip it in silence.
"""

from typing import NoReturn

# Stands on both sides of a blank's number in a written document. YAML never holds it unescaped.
MARK = "\0"


class BlankRead(BaseException):
    """Not an Exception, since Jinja's filters and tests swallow those."""


class Blank:
    def __init__(self, number: int, text: str) -> None:
        self.number = number
        self._text = text
        self._answers: dict[str, bool] = {}

    def stands_for(self, text: str) -> bool:
        """Whether this text would have given the same answers."""
        return all((part in text) == answer for part, answer in self._answers.items())

    def __contains__(self, part: str) -> bool:
        """The one question that is answered, as the rules ask it of every variable."""
        return self._answers.setdefault(part, part in self._text)

    def __bool__(self) -> bool:
        return True  # No blank stands for an empty text.

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return str

    def __getattr__(self, name: str) -> NoReturn:
        raise BlankRead if hasattr(str, name) else AttributeError(name)

    def _read(self, *_: object) -> NoReturn:
        raise BlankRead

    __eq__ = __ne__ = __hash__ = __str__ = __repr__ = __format__ = _read
    __len__ = __iter__ = __getitem__ = __int__ = __float__ = __index__ = _read

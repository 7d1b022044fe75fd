"""What the readers of text files share: decoding, numbers, and saying where a fault lies."""

import logging
import math
import reprlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import InputError


class located:
    """Puts ``where`` (a file, a line, a video) before any InputError raised in its block.

    It is entered for every row of a table, and a class is quicker than a generator.
    """

    def __init__(self, where: object) -> None:
        self.where = where

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            raise InputError(f'{self.where}: {error}') from None


@cache
def warn_once(message: str) -> None:
    """Warn of something in a file, however often the file is read."""
    logging.getLogger('acsnet_mm').warning(message)


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, with ``\\n`` at the end of its lines."""
    try:
        return path.read_text('utf-8-sig')
    except UnicodeDecodeError as error:
        line = error.object.count(b'\n', 0, error.start) + 1
        raise InputError(
            f'{path}: line {line} is not UTF-8 text. Save the file as UTF-8 '
            '(in a spreadsheet: as "CSV UTF-8")'
        ) from None


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number, from 1, and the stripped text of each line that is not blank or a comment."""
    for number, line in enumerate(text.split('\n'), 1):
        line = line.strip()
        if line and line[0] != '#':
            yield number, line


def to_number(value: Any, what: str) -> float:
    """A finite number, from a number or its text. ``what`` names it in the error."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f'{what} must be a finite number, not {reprlib.repr(value)}')
    return number


def to_segment(value: Any) -> tuple[float, float]:
    """A ``[start, end]`` that does not end before it starts."""
    if not isinstance(value, (list, tuple)) or len(value) != 2:
        raise InputError(f'a segment must be [start, end], not {reprlib.repr(value)}')
    start, end = to_number(value[0], 'a start'), to_number(value[1], 'an end')
    if end < start:
        raise InputError(f'the segment from {start:g} to {end:g} ends before it starts')
    return start, end


def to_label(value: Any) -> str:
    """A class name, from text or a class index."""
    if type(value) is int or (isinstance(value, str) and value.strip()):
        return str(value)
    raise InputError(f'a label must be a name or a whole number, not {reprlib.repr(value)}')


def expect(value: Any, kind: type, what: str) -> Any:
    """``value``, if it is of this JSON type. ``what`` names it in the error."""
    if not isinstance(value, kind):
        name = {dict: 'an object', list: 'a list', str: 'text', bool: 'true or false'}[kind]
        raise InputError(f'{what} must be {name}, not {reprlib.repr(value)}')
    return value


def counted(number: int, noun: str, plural: str = 's') -> str:
    """A number and its noun, for a message.

    Example:
        >>> counted(1, 'video'), counted(1200, 'class', 'es')
        ('1 video', '1,200 classes')
    """
    return f'{number:,} {noun}{"" if number == 1 else plural}'

"""Times as people type them: ``75.5``, ``75,5``, ``1:15.5``, ``0:01:15.5``."""

import re
from collections.abc import Iterable, Mapping

from ...errors import InputError
from ..text import to_number

_CLOCK = re.compile(r'(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,6}):([0-5]?\d)(?:[.,](\d{1,20}))?')
_NUMBER = re.compile(r'\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?) ?(?:s|secs?|seconds?)?', re.I)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")
#: 1,234 or 1.234: a little over one second, or twenty minutes.
_TWO_WAYS = re.compile(r'[1-9]\d{0,2}([.,])\d{3}')


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Which of ``.`` and ``,`` these times use where it can only be a decimal mark."""
    distinct = set(cells)
    return {
        mark
        for mark in '.,'
        if any(
            mark in x and re.search(rf'[{mark}]\d+$', x) and not _TWO_WAYS.fullmatch(x)
            for x in distinct
        )
    }


def check_clock(places: Mapping[str, str]) -> None:
    """Refuse times of which a spreadsheet seems to have turned ``1:30`` into ``01:30:00``.

    Some do that to every time, and others only from ``24:00`` on.

    Args:
        places: Where in its file each time stands.
    """
    long = [cell for cell in places if cell.count(':') == 2 and re.search('[1-9]', cell)]
    if not long or not all(re.fullmatch(r'\d{1,4}:\d\d:00', cell) for cell in long):
        return
    times = [cell for cell in places if re.search('[1-9]', cell)]
    short = any(cell.count(':') == 1 for cell in times)
    late = all(int(cell.partition(':')[0]) >= 24 for cell in long)
    if len(long) == len(times) or (short and late):
        raise InputError(
            f'{places[long[0]]}: {long[0]!r} looks like mm:ss that a spreadsheet took for hours '
            f'and minutes. Write the times in seconds, or as {long[0]}.0 if hh:mm:ss is meant'
        )


def format_time(seconds: float) -> str:
    """``HH:MM:SS.mmm``, as WebVTT and ffmpeg read it."""
    minutes, millis = divmod(round(max(seconds, 0) * 1000), 60_000)
    return f'{minutes // 60:02}:{minutes % 60:02}:{millis / 1000:06.3f}'


def parse_time(text: str, marks: set[str]) -> float:
    """Seconds.

    Args:
        marks: The file's decimal marks, which settle what ``1,234`` means.

    Example:
        >>> parse_time('1:15,5', {','})
        75.5
    """
    if marks == {'.'} and len(text) < 20 and text.replace('.', '', 1).isdecimal():
        return float(text)  # by far the commonest case
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds, fraction = clock.groups('0')
        return float(f'{int(hours) * 3600 + int(minutes) * 60 + int(seconds)}.{fraction}')
    if (unclear := _TWO_WAYS.fullmatch(text)) and marks != {unclear[1]}:
        whole, fraction = text.split(unclear[1])
        raise InputError(
            f'{text!r} could be about {whole} or {whole}{fraction} seconds: write '
            f'{text}0 or {whole}{fraction}'
        )
    if number := _NUMBER.fullmatch(text):
        return to_number(number[1].replace(',', '.'), 'a time')
    if grouped := _GROUPED.fullmatch(text):
        digits = re.sub(r'\D', '', text)
        return to_number(f'{digits}e-{len(grouped[2] or "")}', 'a time')
    raise InputError(f'{text[:40]!r} is not a time: write seconds (75.5), mm:ss or hh:mm:ss')

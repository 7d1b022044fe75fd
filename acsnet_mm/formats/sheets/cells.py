"""The labels in a table's cells, of which some pack several into one."""

import re
from collections.abc import Sequence

from ...errors import InputError
from ..names import fold

#: Cells that say that there is nothing to give.
BLANK = frozenset({'', '-', '\u2013', '\u2014', 'none'})

_UNCLEAR = {'n/a', 'na', '#n/a', 'nan', 'null', '?', '#ref!', '#value!', '#name?', '#div/0!'}
#: With the full-width and ideographic forms that East Asian keyboards give.
_BETWEEN_LABELS = re.compile('[;,|\n\uff1b\uff0c\uff5c\u3001]')
#: The same, but not a decimal comma.
_BETWEEN_EVENTS = re.compile(rf'(?!,\d){_BETWEEN_LABELS.pattern}')
_PACKED_EVENT = re.compile(r'(.*\S)\s+(\d[\d.,:]*)\s+(\d[\d.,:]*)')
_TIME_RANGE = re.compile(r'\d\s*s?\s*(-|\u2013|to)\s*\d')
_XD_CODE = re.compile(r'(B[1-6]|G)(-(B[1-6]|G|0)){2}')


def split_labels(cell: str) -> list[str]:
    """The labels of a cell; none if nothing happens.

    Example:
        >>> split_labels('long  jump; fall'), split_labels("['a', 'b']"), split_labels('3 12')
        (['long jump', 'fall'], ['a', 'b'], ['3', '12'])
    """
    if cell.startswith('{'):
        raise InputError(
            f'{cell[:40]!r} is no label. From VIA, give the saved project (.json), not its CSV'
        )
    if re.fullmatch(r'\d+( +\d+)+', cell):
        return cell.split()
    if number := re.fullmatch(r'(\d+)\.0', cell):  # a class number, as pandas may write it
        return [number[1]]
    parts = _BETWEEN_LABELS.split(cell)
    if re.fullmatch(r'\[[^][]*\]', cell):  # a list, as pandas writes it
        parts = [part.strip(' \'"[]') for part in parts]
    labels = [' '.join(part.split()) for part in parts]
    if any(fold(label) in _UNCLEAR for label in labels):
        raise InputError(
            f'the label {cell!r} is unclear: leave the cell empty if nothing happens in the '
            'video, or remove the row if that is not known'
        )
    return [label for label in labels if fold(label) not in BLANK]


def _parts(cells: Sequence[str]) -> list[str]:
    return [x.strip() for cell in cells for x in _BETWEEN_EVENTS.split(cell) if x.strip()]


def are_packed_events(cells: Sequence[str]) -> bool:
    """Whether a column holds whole events, as Charades' ``c001 2.0 5.0;c002 8.0 9.5`` does."""
    parts = [part for part in _parts(cells) if not re.fullmatch(r'[\d ]+', part)]
    return 2 * sum(bool(_PACKED_EVENT.fullmatch(part)) for part in parts) > len(parts)


def unpack_events(cell: str) -> list[tuple[str, str, str]]:
    """The label, start and end of each event in such a cell."""
    events = []
    for part in _parts([cell]):
        if not (event := _PACKED_EVENT.fullmatch(part)):
            raise InputError(f'{part[:40]!r} is not "label start end", as the other cells are')
        events.append((event[1], event[2], event[3]))
    return events


def are_xd_codes(cells: Sequence[str]) -> bool:
    """Whether a column holds XD-Violence's codes, such as ``B1-B2-0``."""
    codes = set(cells) - {'', 'A'}
    return 0 < len(codes) <= 2 * sum(bool(_XD_CODE.fullmatch(code)) for code in codes)


def xd_labels(code: str) -> list[str]:
    """The classes of such a code, in which ``0`` is padding and ``A`` a normal video."""
    return [label for label in fold(code).upper().split('-') if label not in ('', '0', 'A')]


def refuse_times_in_labels(cells: Sequence[str]) -> None:
    """Refuse cells such as ``jump 0:12-0:15``, each of which would become a class of its own."""
    parts = _parts(cells)
    timed = list(dict.fromkeys(part for part in parts if _TIME_RANGE.search(part)))
    if len(timed) > 1 and 4 * len(timed) > 3 * len(parts):
        raise InputError(
            f'the labels seem to hold times, as {timed[0][:40]!r} does: give each event a row, '
            'with the columns video, label, start and end'
        )

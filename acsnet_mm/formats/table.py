"""Finding the table in a CSV file as a spreadsheet saves it: separator, header and rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import InputError
from .text import read_text

SEPARATORS = ',;\t|'
#: The header is looked for in this many rows, below any titles and notes.
HEADER_ROWS = 50


@dataclass(frozen=True)
class Table:
    """The rows of a CSV file that are not blank.

    Attributes:
        rows: The line number and the stripped cells of each, by column; ``''`` where missing.
        titles: Each column's title as it is typed.
        ignored: The titles of the columns that were not asked for.
    """

    rows: list[tuple[int, dict[str, str]]]
    titles: dict[str, str]
    ignored: list[str]
    separator: str


def _rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f'line {line}: check its quotation marks ({error})') from None


def _column(title: str, columns: Mapping[str, str]) -> str | None:
    key = re.sub(r'\(.*\)|\[.*\]|[\W_]', '', title[:100].lower())
    return next((name for name, pattern in columns.items() if re.fullmatch(pattern, key)), None)


def _header(
    text: str, columns: Mapping[str, str], required: Sequence[str]
) -> tuple[str, int, list[str]]:
    """The separator, line and titles of the first row that has the required columns."""
    headers = [
        (separator, line, cells)
        for separator in SEPARATORS
        for line, cells in islice(_rows(text, separator, strict=False), HEADER_ROWS)
        if {_column(cell, columns) for cell in cells} >= set(required)
    ]
    if not headers:
        first = text.strip().partition('\n')[0][:80]
        raise InputError(
            f'no header row with the columns "{",".join(required)}"; '
            + (f'the file starts with {first!r}' if first else 'the file is empty')
        )
    return min(headers, key=lambda header: header[1])


def read_table(path: Path, columns: Mapping[str, str], required: Sequence[str]) -> Table:
    """Read some columns of a CSV file.

    Args:
        columns: For each, a pattern for its title in lower case, without spaces, punctuation or
            what stands in brackets.
        required: The columns by which the header row is known.
    """
    text = read_text(path)
    try:
        separator, header_line, titles = _header(text, columns, required)
        places: dict[str, int] = {}
        for place, title in enumerate(titles):
            name = _column(title, columns)
            if name and places.setdefault(name, place) != place:
                raise InputError(
                    f'line {header_line}: {titles[places[name]]!r} and {title!r} could both be '
                    f'the {name} column: rename or remove one'
                )
        width = max(place for place, title in enumerate(titles) if title) + 1
        body = '\n' * header_line + text.split('\n', header_line)[-1]
        rows = []
        for line, cells in _rows(body, separator, strict=True):
            if any(cells[width:]):
                raise InputError(
                    f'line {line} has more cells than the header; put quotation marks around a '
                    f'cell that contains {separator!r}'
                )
            if any(cells) and cells != titles:
                cells += [''] * width
                row = {name: cells[places[name]] if name in places else '' for name in columns}
                rows.append((line, row))
    except InputError as error:
        raise InputError(f'{path}: {error}') from None
    ignored = [title for title in titles if title and not _column(title, columns)]
    return Table(rows, {name: titles[place] for name, place in places.items()}, ignored, separator)

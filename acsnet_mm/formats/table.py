"""Finding the table in a CSV file as a spreadsheet saves it: separator, header and rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import InputError
from .text import located, read_text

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
        bare: The lines without any separator.
    """

    rows: list[tuple[int, dict[str, str]]]
    titles: dict[str, str]
    ignored: list[str]
    bare: set[int]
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


def _places(titles: list[str], columns: Mapping[str, str]) -> dict[str, int]:
    """Where each column stands. Of two titles that fit, the column's own name wins."""
    places = {}
    for name in columns:
        fits = [i for i, title in enumerate(titles) if _column(title, columns) == name]
        fits = [i for i in fits if titles[i].lower().rstrip('s') == name.rstrip('s')] or fits
        if len(fits) > 1:
            raise InputError(
                f'{titles[fits[0]]!r} and {titles[fits[1]]!r} could both be the {name} column: '
                'merge them, or rename one'
            )
        if fits:
            places[name] = fits[0]
    return places


def read_table(path: Path, columns: Mapping[str, str], required: Sequence[str]) -> Table:
    """Read some columns of a CSV file.

    Args:
        columns: For each, a pattern for its title in lower case, without spaces, punctuation or
            what stands in brackets.
        required: The columns by which the header row is known.
    """
    text = read_text(path)
    with located(path):
        separator, header_line, titles = _header(text, columns, required)
        with located(f'line {header_line}'):
            places = _places(titles, columns)
        width = max(place for place, title in enumerate(titles) if title) + 1
        # Titles above the header need not be valid CSV.
        below_titles = '\n' * (header_line - 1) + text.split('\n', header_line - 1)[-1]
        rows, bare = [], set()
        for line, cells in _rows(below_titles, separator, strict=True):
            if any(cells[width:]):
                raise InputError(
                    f'line {line} has more cells than the header; put quotation marks around a '
                    f'cell that contains {separator!r}'
                )
            if len(cells) == 1:
                bare.add(line)
            if any(cells) and cells[:width] != titles[:width]:
                cells += [''] * width
                row = {name: cells[places[name]] if name in places else '' for name in columns}
                rows.append((line, row))
    ignored = [title for i, title in enumerate(titles) if title and i not in places.values()]
    typed = {name: titles[place] for name, place in places.items()}
    return Table(rows, typed, ignored, bare, separator)

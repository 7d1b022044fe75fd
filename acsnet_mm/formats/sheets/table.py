"""Finding the table in a CSV file or a workbook: separator, header and rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...errors import InputError
from ..names import tidy
from ..safe_text import from_cell
from ..text import located, read_text
from .columns import Columns
from .options import WORKBOOK_SUFFIXES
from .workbooks import UNCALCULATED, read_worksheets

SEPARATORS = ',;\t|'
#: The header is looked for in this many rows, below any titles and notes.
HEADER_ROWS = 100

#: A row's number in its file, from 1, and its cells.
Line = tuple[int, list[str]]


class NoHeader(InputError):
    """No row of a file has the titles that are needed."""


def _cell(text: str, role: str) -> str:
    """Names keep their letters. In times and keywords, full-width ones become the usual ones."""
    if text == UNCALCULATED:
        raise InputError(
            f'the column for {role} has a formula without a stored result. Open the workbook in a '
            'spreadsheet program, and save it again'
        )
    if not (text.isascii() and text.isprintable()):
        text = tidy(text if role in ('video', 'label') else unicodedata.normalize('NFKC', text))
    return from_cell(text)


@dataclass(frozen=True)
class Table:
    """A header, and the rows below it that are not blank.

    Attributes:
        origin: Names the file, and the worksheet if there are several, in messages.
        name: The file's or the worksheet's own name.
        lines: The stripped cells of each row. A CSV row may have fewer than there are titles.
        above: The rows above the header.
        separator: Between the cells of a CSV file; ``''`` for any other table.
    """

    origin: str
    name: str
    titles: list[str]
    lines: list[Line]
    above: Sequence[Line] = ()
    separator: str = ''

    @property
    def decimal_mark(self) -> str:
        """The mark that goes with the separator."""
        return ',' if self.separator == ';' else '.'

    def records(self, places: Mapping[str, int | None]) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number, and its tidied cells at these indices; ``''`` where there is none."""
        blank = dict.fromkeys(places, '')
        present = [(role, place) for role, place in places.items() if place is not None]
        for number, cells in self.lines:
            yield number, blank | {x: _cell(cells[i], x) for x, i in present if i < len(cells)}

    def read(self, columns: Columns) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number, and its cells by role."""
        return self.records(dict.fromkeys(columns.roles) | columns.places(self.titles))


def _csv_lines(text: str, separator: str, strict: bool) -> Iterator[Line]:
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


def _body(lines: Iterable[Line], titles: list[str], separator: str) -> list[Line]:
    """The rows that are neither blank nor the header again."""
    width = max(place for place, title in enumerate(titles) if title) + 1
    body = []
    for number, cells in lines:
        if separator and any(cells[width:]):
            raise InputError(
                f'line {number} has more cells than the header has titles. Give every column a '
                f'title, and put quotation marks around a cell that contains {separator!r}'
            )
        if any(cells[:width]) and cells[:width] != titles[:width]:
            body.append((number, cells))
    return body


def _has_words(cells: list[str]) -> bool:
    """A quick test that spares rows of numbers, such as features, the search for titles."""
    return bool(re.search(r'[^-+.,\deE\s]', ''.join(cells)))


def _no_header(rows: Iterable[list[str]], columns_for: Callable[[list[str]], Columns]) -> NoHeader:
    def likelihood(cells: list[str]) -> tuple[bool, int, int]:
        words = sum(bool(re.fullmatch(r'\D.{0,40}', cell)) for cell in cells)
        return len(cells) > 1, -len(columns_for(cells).missing(cells)), words

    likeliest = max((cells for cells in rows if _has_words(cells)), key=likelihood, default=None)
    return NoHeader(
        columns_for(likeliest).refusal(likeliest) if likeliest else 'it has no header row'
    )


def read_tables(path: Path, columns: Columns | Callable[[list[str]], Columns]) -> list[Table]:
    """The table of a CSV file, or those of a workbook's worksheets that have the columns.

    Args:
        columns: What the header must hold, or a function that says so given a row's cells.

    Raises:
        NoHeader: If no row will do as the header.
    """

    def columns_for(cells: list[str]) -> Columns:
        return columns if isinstance(columns, Columns) else columns(cells)

    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    if is_workbook:
        worksheets = read_worksheets(path)
        tops = {name: lines[:HEADER_ROWS] for name, lines in worksheets.items()}
    else:
        text = read_text(path)
        tops = {x: list(islice(_csv_lines(text, x, False), HEADER_ROWS)) for x in SEPARATORS}
    headers = {}
    for key, top in tops.items():
        for index, (_, cells) in enumerate(top):
            if _has_words(cells) and not columns_for(cells).missing(cells):
                headers[key] = index
                break
    if not headers:
        rows = (cells for top in tops.values() for _, cells in top)
        raise NoHeader(f'{path}: {_no_header(rows, columns_for)}')

    if is_workbook:
        tables = []
        for name, index in headers.items():
            origin = f'{path}, worksheet {name!r}' if len(worksheets) > 1 else str(path)
            titles = worksheets[name][index][1]
            body = _body(worksheets[name][index + 1 :], titles, '')
            label = name if len(headers) > 1 else path.stem
            tables.append(Table(origin, label, titles, body, tops[name][:index]))
        return tables
    separator = min(headers, key=lambda key: tops[key][headers[key]][0])
    *above, (number, titles) = tops[separator][: headers[separator] + 1]
    # What is above the header need not be valid CSV.
    rest = '\n' * (number - 1) + text.split('\n', number - 1)[-1]
    with located(path):
        body = _body(_csv_lines(rest, separator, strict=True), titles, separator)
    return [Table(str(path), path.stem, titles, body, above, separator)]

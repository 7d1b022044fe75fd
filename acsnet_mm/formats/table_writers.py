"""Writing a table as CSV or as an Excel workbook. Users' text stays text in both."""

import csv
import io
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import InputError
from .atomic import atomic_write
from .outputs import GENERATOR
from .safe_text import to_cell

Cells = Sequence[str | float]

MAX_WORKBOOK_ROWS = 1_048_575


def _as_csv(titles: Sequence[str], rows: Iterable[Cells]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(titles)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [to_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode(errors='replace')


def _as_workbook(titles: Sequence[str], rows: Sequence[Cells]) -> bytes:
    import xlsxwriter  # most commands never need it

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {'in_memory': True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, titles, book.add_format({'bold': True}))
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(number, column, cell)
                elif cell:
                    sheet.write_string(number, column, cell.encode(errors='replace').decode())
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    # The mark is the archive's comment, which any program that saves the workbook again drops.
    with zipfile.ZipFile(data, 'a') as archive:
        archive.comment = GENERATOR.encode()
    return data.getvalue()


def write_table(path: str | Path, titles: Sequence[str], rows: Iterable[Cells]) -> None:
    """Write a workbook if the name ends in ``.xlsx``, and otherwise CSV in UTF-8."""
    if Path(path).suffix.lower() != '.xlsx':
        data = _as_csv(titles, rows)
    elif len(rows := list(rows)) > MAX_WORKBOOK_ROWS:
        raise InputError(f'{path}: {len(rows):,} rows are too many for a workbook; write .csv')
    else:
        data = _as_workbook(titles, rows)
    with atomic_write(path) as stream:
        stream.write(data)

"""The cells of Excel and OpenDocument workbooks, as the text that a CSV file would hold."""

import datetime
import re
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..text import warn_once
from .clock import format_time


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        sign = '-' if cell < datetime.timedelta() else ''
        return sign + format_time(abs(cell).total_seconds()).removesuffix('.000')
    if isinstance(cell, float):
        return f'{cell:.15g}'
    if isinstance(cell, str) and (long := re.fullmatch(r'PT(\d+)H(\d+)M([\d.]+)S', cell)):
        return ':'.join(long.groups())  # in an OpenDocument file, a time from 24 hours on
    return str(getattr(cell, 'value', cell)).strip()  # an error such as #N/A has a value


def _lines(worksheet: Any, with_merged: bool) -> list[tuple[int, list[str]]]:
    rows = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [[_text(cell) for cell in row] for row in rows]
    for (top, left), (bottom, _) in worksheet.merged_cell_ranges if with_merged else ():
        for row in cells[top + 1 : bottom + 1]:  # a merged cell speaks for each of its rows
            row[left : left + 1] = cells[top][left : left + 1]
    return list(enumerate(cells, 1))


def _warn_of_merged_rows(path: Path) -> None:
    """In an OpenDocument file, calamine cannot tell which cells are merged."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        if re.search(b'number-rows-spanned="(?!1")', archive.read('content.xml')):
            warn_once(
                f'{path}: a cell that is merged over several rows counts for the first only. '
                'Unmerge it and fill in each row, or save the workbook as .xlsx'
            )


def read_worksheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """By name, the numbered rows of each worksheet that is not hidden."""
    if sys.version_info < (3, 11):
        raise InputError(f'{path}: reading a workbook needs Python 3.11 or later; save it as CSV')
    import python_calamine as calamine  # most commands never need it

    merged = path.suffix.lower() != '.ods'
    with path.open('rb') as file:
        try:
            book = calamine.CalamineWorkbook.from_filelike(file)
            worksheets = {
                x.name: _lines(book.get_sheet_by_name(x.name, load_merged_cells=merged), merged)
                for x in book.sheets_metadata
                if x.visible == calamine.SheetVisibleEnum.Visible
                and x.typ == calamine.SheetTypeEnum.WorkSheet
            }
        except calamine.CalamineError as error:
            raise InputError(
                f'{path}: not a readable workbook ({error}). Save it again, or as CSV'
            ) from None
    if not merged:
        _warn_of_merged_rows(path)
    return worksheets

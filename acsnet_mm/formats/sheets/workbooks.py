"""The cells of Excel and OpenDocument workbooks, as the text that a CSV file would hold."""

import datetime
import sys
from pathlib import Path
from typing import Any

from ...errors import InputError
from .clock import format_time

WORKBOOK_SUFFIXES = ('.xlsx', '.xlsm', '.xls', '.ods')


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        sign = '-' if cell < datetime.timedelta() else ''
        return sign + format_time(abs(cell).total_seconds()).removesuffix('.000')
    if isinstance(cell, float):
        return f'{cell:.15g}'
    return str(getattr(cell, 'value', cell)).strip()  # an error such as #N/A has a value


def _lines(worksheet: Any, with_merged: bool) -> list[tuple[int, list[str]]]:
    rows = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [[_text(cell) for cell in row] for row in rows]
    for (top, left), (bottom, _) in worksheet.merged_cell_ranges if with_merged else ():
        for row in cells[top + 1 : bottom + 1]:  # a merged cell speaks for each of its rows
            row[left : left + 1] = cells[top][left : left + 1]
    return list(enumerate(cells, 1))


def read_worksheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """By name, the numbered rows of each worksheet that is not hidden."""
    if sys.version_info < (3, 11):
        raise InputError(f'{path}: reading a workbook needs Python 3.11 or later; save it as CSV')
    import python_calamine as calamine  # most commands never need it

    with_merged = path.suffix.lower() != '.ods'  # calamine cannot tell them there
    with path.open('rb') as file:
        try:
            book = calamine.CalamineWorkbook.from_filelike(file)
            return {
                sheet.name: _lines(book.get_sheet_by_name(sheet.name), with_merged)
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
                and sheet.typ == calamine.SheetTypeEnum.WorkSheet
            }
        except calamine.CalamineError as error:
            raise InputError(
                f'{path}: not a readable workbook ({error}). Save it again, or as CSV'
            ) from None

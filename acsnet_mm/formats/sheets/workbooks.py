"""The cells of Excel and OpenDocument workbooks, as the text that a CSV file would hold."""

import datetime
import re
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ...errors import InputError
from .clock import format_time

#: The row and column of a merged cell's top left, and of its bottom right, counted from 0.
Merged = tuple[tuple[int, int], tuple[int, int]]
_TABLE = '{urn:oasis:names:tc:opendocument:xmlns:table:1.0}'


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


def _merged_in_table(table: ElementTree.Element) -> list[Merged]:
    merged, top = [], 0
    for row in table.iter(f'{_TABLE}table-row'):
        left = 0
        for cell in row:
            if (height := int(cell.get(f'{_TABLE}number-rows-spanned', 1))) > 1:
                merged.append(((top, left), (top + height - 1, left)))
            left += int(cell.get(f'{_TABLE}number-columns-repeated', 1))
        top += int(row.get(f'{_TABLE}number-rows-repeated', 1))
    return merged


def _merged_in_opendocument(path: Path) -> dict[str | None, list[Merged]]:
    """Each worksheet's cells that are merged over rows, which calamine cannot tell here."""
    with zipfile.ZipFile(path) as archive:
        tables = ElementTree.fromstring(archive.read('content.xml')).iter(f'{_TABLE}table')
    return {table.get(f'{_TABLE}name'): _merged_in_table(table) for table in tables}


def _lines(worksheet: Any, merged: list[Merged]) -> list[tuple[int, list[str]]]:
    rows = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [[_text(cell) for cell in row] for row in rows]
    for (top, left), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:  # a merged cell speaks for each of its rows
            row[left : left + 1] = cells[top][left : left + 1]
    return list(enumerate(cells, 1))


def read_worksheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """By name, the numbered rows of each worksheet that is not hidden."""
    import python_calamine as calamine  # most commands never need it

    is_ods, worksheets = path.suffix.lower() == '.ods', {}
    with path.open('rb') as file:
        try:
            book = calamine.CalamineWorkbook.from_filelike(file)
            in_ods = _merged_in_opendocument(path) if is_ods else {}
            for each in book.sheets_metadata:
                visible = each.visible == calamine.SheetVisibleEnum.Visible
                if visible and each.typ == calamine.SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(each.name, load_merged_cells=not is_ods)
                    merged = in_ods[each.name] if is_ods else sheet.merged_cell_ranges
                    worksheets[each.name] = _lines(sheet, merged)
        except (calamine.CalamineError, zipfile.BadZipFile, KeyError, ElementTree.ParseError) as e:
            raise InputError(
                f'{path}: not a readable workbook ({e}). Save it again, or as CSV'
            ) from None
    return worksheets

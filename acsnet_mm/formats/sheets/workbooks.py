"""The cells of Excel and OpenDocument workbooks, as the text that a CSV file would hold."""

import datetime
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ...errors import InputError
from .clock import format_time

#: The row and column of a merged cell's top left, and of its bottom right, counted from 0.
Merged = tuple[tuple[int, int], tuple[int, int]]
#: Stands for a formula whose result the file does not hold.
UNCALCULATED = '#UNCALCULATED'
#: Such a cell in an .xlsx file. A result that is empty text has a type, so this does not match it.
_FORMULA_ALONE = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_BAD_ARCHIVE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError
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


def _uncalculated(path: Path, worksheet: str) -> list[tuple[int, int]]:
    """The formulas that a program wrote without a result, which calamine reads as empty."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    with zipfile.ZipFile(path) as archive:
        sheets = ElementTree.fromstring(archive.read('xl/workbook.xml')).findall('*/{*}sheet')
        links = ElementTree.fromstring(archive.read('xl/_rels/workbook.xml.rels'))
        sheet = next(each for each in sheets if each.get('name') == worksheet)
        link = next(value for key, value in sheet.items() if key.endswith('}id'))
        file = next(each.attrib['Target'] for each in links if each.get('Id') == link)
        cells = _FORMULA_ALONE.findall(archive.read(f'xl/{file.removeprefix("/xl/")}'))
    return [xl_cell_to_rowcol(cell.decode()) for cell in cells]


def _lines(
    worksheet: Any, merged: list[Merged], uncalculated: list[tuple[int, int]]
) -> list[tuple[int, list[str]]]:
    rows = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [[_text(cell) for cell in row] for row in rows]
    for top, left in uncalculated:
        if top < len(cells) and any(cells[top]):
            cells[top] += [''] * (left + 1 - len(cells[top]))
            cells[top][left] = UNCALCULATED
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
            is_xlsx = not is_ods and zipfile.is_zipfile(path)
            for each in book.sheets_metadata:
                visible = each.visible == calamine.SheetVisibleEnum.Visible
                if visible and each.typ == calamine.SheetTypeEnum.WorkSheet:
                    sheet = book.get_sheet_by_name(each.name, load_merged_cells=not is_ods)
                    merged = in_ods[each.name] if is_ods else sheet.merged_cell_ranges
                    formulas = _uncalculated(path, each.name) if is_xlsx else []
                    worksheets[each.name] = _lines(sheet, merged, formulas)
        except (calamine.CalamineError, ElementTree.ParseError, StopIteration, *_BAD_ARCHIVE) as e:
            raise InputError(
                f'{path}: not a readable workbook ({e}). Save it again, or as CSV'
            ) from None
    return worksheets

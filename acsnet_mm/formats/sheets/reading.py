"""Finding label files, and giving each to the reader of its kind."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..json_files import read_json_value
from ..text import expect, located
from .columns import title_key
from .dialects import sheet_columns, table_sheet
from .elan import read_eaf
from .lists import read_list
from .multithumos import is_multithumos, multithumos_sheet
from .options import LIST_SUFFIXES, SHEET_SUFFIXES, WORKBOOK_SUFFIXES, SheetOptions
from .reviews import complete_videos, is_review
from .rows import Sheet
from .table import NoHeader, Table, read_tables
from .via import is_via_project, via_sheet


def _json_table(items: list[Any], path: Path, options: SheetOptions) -> Table:
    """A JSON list of objects, whose keys are the titles."""
    with located(path):
        titles = list({key: None for item in items for key in expect(item, dict, 'each item')})
        columns = sheet_columns(titles, options)
        if columns.missing(titles):
            raise NoHeader(columns.refusal(titles))
    rows = [['' if item.get(x) is None else str(item[x]).strip() for x in titles] for item in items]
    return Table(str(path), path.stem, titles, list(enumerate(rows, 1)))


def json_sheet(value: Any, path: Path, options: SheetOptions) -> Sheet | None:
    """The rows of a VIA project, a list of events or MultiTHUMOS; None for any other JSON."""
    if isinstance(value, list):
        return table_sheet(_json_table(value, path, options), options)
    if isinstance(value, dict) and is_via_project(value):
        return via_sheet(value, path, options)
    if isinstance(value, dict) and is_multithumos(value):
        return multithumos_sheet(value, path, options)
    return None


def read_sheets(path: Path, options: SheetOptions) -> list[Sheet]:
    """The rows of a file: one sheet, or one for each worksheet that holds labels."""
    suffix = path.suffix.lower()
    if suffix == '.eaf':
        return [read_eaf(path, options)]
    if suffix == '.json':
        if sheet := json_sheet(read_json_value(path), path, options):
            return [sheet]
        raise NoHeader(f'{path}: neither a VIA project nor a list of events')
    try:
        tables = read_tables(path, lambda titles: sheet_columns(titles, options))
    except NoHeader:
        if (
            suffix in WORKBOOK_SUFFIXES
            or options.columns
            or not (sheet := read_list(path, options))
        ):
            raise
        return [sheet]
    return [
        complete_videos(table) if is_review(table) else table_sheet(table, options)
        for table in tables
    ]


def _holds_labels(path: Path, options: SheetOptions) -> bool:
    try:
        if path.suffix.lower() in ('.eaf', '.json'):
            return path.suffix.lower() == '.eaf' or _is_json_sheet(path)
        with suppress(NoHeader):
            tables = read_tables(path, lambda titles: sheet_columns(titles, options))
            return not any('score' in map(title_key, table.titles) for table in tables)
        return path.suffix.lower() in LIST_SUFFIXES and read_list(path, options) is not None
    except InputError:  # a faulty sheet is not to be passed over in silence
        return path.suffix.lower() not in (*LIST_SUFFIXES, '.json')


def _is_json_sheet(path: Path) -> bool:
    value = read_json_value(path)
    if isinstance(value, dict):
        return is_via_project(value) or is_multithumos(value)
    return isinstance(value, list)


def find_sheets(folder: Path, options: SheetOptions) -> list[Path]:
    """The files in a folder that hold labels, and not features, detections or notes.

    If there seem to be none, the files that might, so that reading them shows what is wrong.
    """
    files = sorted(path for path in folder.glob('[!.~]*') if path.is_file())
    files = [path for path in files if path.suffix.lower() in (*SHEET_SUFFIXES, '.json')]
    files = [path for path in files if path.name != 'gt.json']
    possible = [path for path in files if path.suffix.lower() != '.json']
    if len(files) == len(possible) == 1:
        return possible
    return [path for path in files if _holds_labels(path, options)] or possible

"""Annotations that lack ActivityNet's shape: sheets, MMAction2's JSON and THUMOS14's folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError, listing
from .database import Document, Reader
from .names import match_names
from .sheets import SHEET_SUFFIXES, SheetOptions
from .sheets.columns import Columns
from .sheets.document import sheet_reader
from .sheets.reading import find_sheets, json_sheet, read_sheets
from .sheets.rows import Sheet
from .sheets.table import read_tables
from .text import expect, located
from .thumos import class_files, read_class_files

_SUBSET_TABLE = Columns(('video', 'subset'), ('video', 'subset'))


def _from_mmaction(database: dict[str, Any], path: Path) -> Document:
    """MMAction2's shape: the videos at the top level, and their subsets in a table beside it."""
    subsets: dict[str, str] = {}
    for file in sorted(path.parent.glob('*video_info*.csv')):
        [table] = read_tables(file, _SUBSET_TABLE)
        with located(file):
            rows = table.read(_SUBSET_TABLE)
        subsets |= {row['video']: row['subset'] for _, row in rows}
    listed = match_names(database, subsets)
    if listed and len(listed) < len(database):
        missing = listing(name for name in database if name not in listed)
        raise InputError(f'{path}: the subset table beside it lacks {missing}')
    for name, entry in database.items():
        entry.setdefault('duration', entry.get('duration_second'))
        if listed:
            entry.setdefault('subset', subsets[listed[name]])
        if not entry.get('subset') and not entry.get('annotations'):
            entry.pop('annotations', None)  # without the table, they may just be secret
    return {'database': database}


def _json_document(document: Any, path: Path) -> Document:
    entries = expect(document, dict, f'{path}: the file').values()
    if entries and all(isinstance(x, dict) and {'annotations', 'labels'} & set(x) for x in entries):
        return _from_mmaction(document, path)
    hint = '. Is this a file of detections?' if 'results' in document else ''
    raise InputError(
        f'{path}: annotations should be under "database", but the keys are: '
        f'{listing(map(repr, document)) or "none"}{hint}'
    )


def open_annotations(
    path: Path, value: Any, options: SheetOptions, more: Sequence[Path]
) -> tuple[Reader, list[Sheet]]:
    """The reader of a file or folder, and its sheets if it is of that kind.

    Args:
        value: What the file holds, if it is JSON.
        more: Further sheets, to be read with the first as one.
    """
    if path.is_dir():
        if any(label != 'Ambiguous' for _, label, _ in class_files(path)):
            return lambda timed: read_class_files(path, timed), []
        if not (files := find_sheets(path, options)):
            raise InputError(
                f"{path}: holds no gt.json, no sheet, nor THUMOS14's <Class>_test.txt files. "
                'Write a gt.json with "acsnet prepare"'
            )
        sheets = [sheet for file in files for sheet in read_sheets(file, options)]
    elif path.suffix.lower() in SHEET_SUFFIXES:
        sheets = read_sheets(path, options)
    elif sheet := json_sheet(value, path, options):
        sheets = [sheet]
    else:
        document = _json_document(value, path)
        return lambda _: document, []
    sheets += [sheet for file in more for sheet in read_sheets(file, options)]
    return sheet_reader(sheets, options), sheets

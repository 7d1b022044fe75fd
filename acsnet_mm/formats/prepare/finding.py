"""Finding a data set's annotation files in its folder."""

import os
from contextlib import suppress
from pathlib import Path

from ...errors import InputError, listing
from ..folders import nearby_files
from ..sheet import read_sheet_table
from ..thumos import class_files


def only(found: list[Path], what: str, folder: Path, option: str = '--annotations') -> Path:
    """The one path that was found."""
    if len(found) == 1:
        return found[0]
    if not found:
        raise InputError(f'{folder}: found no {what}; give the path with {option}')
    raise InputError(f'{folder}: found {listing(map(str, found))}; choose one with {option}')


def _annotation_jsons(folder: Path) -> list[Path]:
    files = [path for path in nearby_files(folder, '*.json') if path != folder / 'gt.json']
    return [path for path in files if b'"annotations"' in path.read_bytes()]


def find_annotations(kind: str, folder: Path) -> Path:
    """The file or folder to read, up to two folders down. ``gt.json`` is the last resort."""
    if kind == 'ucf-crime':
        found = [path.parent for path in nearby_files(folder, 'train_anomaly.txt')]
        return only(found, 'train_anomaly.txt', folder)
    if kind == 'wtalc':
        found = [path.parent for path in nearby_files(folder, 'videoname.npy')]
        return only(found, '<name>-Annotations folder', folder)
    if kind == 'csv':
        tables = [p for p in sorted(folder.glob('[!.~]*')) if p.suffix.lower() in ('.csv', '.tsv')]
        sheets = []
        for path in tables:  # features may be CSV files too
            with suppress(InputError):
                read_sheet_table(path)
                sheets.append(path)
        return only(sheets or tables, 'label sheet (.csv)', folder)
    found = _annotation_jsons(folder)
    if kind == 'thumos14':
        folders = [str(p.parent) for p, label, _ in class_files(folder) if label != 'Ambiguous']
        found += [Path(os.path.commonpath(folders))] if folders else []
    return only(found or list(folder.glob('gt.json')), 'annotations', folder)

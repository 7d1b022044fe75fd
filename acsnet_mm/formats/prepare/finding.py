"""Finding a data set's annotation files in its folder."""

import os
import re
from pathlib import Path

from ...errors import InputError, listing
from ..folders import nearby_files
from ..sheets import SheetOptions
from ..sheets.reading import find_sheets
from ..subsets import role_in_name
from ..thumos import class_files
from .ucf_crime import official_lists


def only(found: list[Path], what: str, folder: Path, option: str = '--annotations') -> Path:
    """The one path that was found."""
    if len(found) == 1:
        return found[0]
    if not found:
        raise InputError(f'{folder}: found no {what}; give the path with {option}')
    raise InputError(f'{folder}: found {listing(map(str, found))}; choose one with {option}')


def _annotation_jsons(folder: Path) -> list[Path]:
    files = [path for path in nearby_files(folder, '*.json') if path != folder / 'gt.json']
    return [path for path in files if re.search(b'"(annotations|actions)"', path.read_bytes())]


def _sheets(folder: Path, options: SheetOptions) -> list[Path]:
    """The one sheet, or several that plainly belong together: one a subset, or ELAN's files."""
    found = find_sheets(folder, options)
    roles = {role_in_name(path.stem) for path in found} - {''}
    if found and (len(roles) == len(found) or {path.suffix for path in found} == {'.eaf'}):
        return found
    option = '--annotations, which may be repeated or name a folder of sheets'
    return [only(found or _annotation_jsons(folder), 'label sheet', folder, option)]


def find_annotations(kind: str, folder: Path, options: SheetOptions) -> list[Path]:
    """What to read, up to two folders down. ``gt.json`` is the last resort."""
    if kind == 'ucf-crime':
        found = [path.parent for path in nearby_files(folder, 'train_anomaly.txt')]
        if not found and official_lists(folder):
            return [folder]
        return [only(found, 'Anomaly_Train.txt or train_anomaly.txt', folder)]
    if kind == 'wtalc':
        found = [path.parent for path in nearby_files(folder, 'videoname.npy')]
        return [only(found, '<name>-Annotations folder', folder)]
    if kind == 'csv':
        return _sheets(folder, options)
    found = _annotation_jsons(folder)
    if kind == 'thumos14':
        folders = [str(p.parent) for p, label, _ in class_files(folder) if label != 'Ambiguous']
        found += [Path(os.path.commonpath(folders))] if folders else []
    return [only(found or list(folder.glob('gt.json')), 'annotations', folder)]

"""Annotation files in every dialect, and our own ``gt.json``."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError, listing
from ..structures import GroundTruth
from .database import Document, add_times, parse_labels, to_document
from .json_files import read_json_value, write_json
from .names import match_names
from .sheets import SHEET_SUFFIXES, Sheet, SheetOptions, find_sheets, read_sheets, sheet_document
from .sheets.columns import Columns
from .sheets.reading import json_sheet
from .sheets.table import read_tables
from .subsets import select_subset, subset_role
from .text import expect, located
from .thumos import class_files, read_class_files

#: Gives a file's document. Its argument says of a subset's name whether its times are parsed.
Reader = Callable[[Callable[[str], bool]], Document]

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


def _from_multithumos(database: dict[str, Any], path: Path) -> Document:
    """The shape of MultiTHUMOS and Charades in TSU's and MS-TCT's code: ``[class, start, end]``."""
    for name, entry in database.items():
        with located(f'{path}: video {name!r}'):
            actions = [expect(x, list, 'an action') for x in expect(entry['actions'], list, 'it')]
        entry['annotations'] = [{'label': x[0], 'segment': x[1:]} for x in actions if x]
    return {'database': database}


def _json_document(document: Any, path: Path) -> Document:
    if 'database' in expect(document, dict, f'{path}: the file'):
        return document
    entries = document.values()
    if entries and all(isinstance(entry, dict) for entry in entries):
        if all({'annotations', 'labels'} & set(entry) for entry in entries):
            return _from_mmaction(document, path)
        if all('actions' in entry for entry in entries):
            return _from_multithumos(document, path)
    hint = '. Is this a file of detections?' if 'results' in document else ''
    raise InputError(
        f'{path}: annotations should be under "database", but the keys are: '
        f'{listing(map(repr, document)) or "none"}{hint}'
    )


def _open(path: Path, options: SheetOptions) -> Reader | list[Sheet]:
    """The sheets in a file or folder or, if it holds annotations of another kind, their reader."""
    if path.is_dir():
        if any(label != 'Ambiguous' for _, label, _ in class_files(path)):
            return lambda timed: read_class_files(path, timed)
        if files := find_sheets(path, options):
            return [sheet for file in files for sheet in read_sheets(file, options)]
        raise InputError(
            f"{path}: holds no gt.json, no sheet, nor THUMOS14's <Class>_test.txt files. "
            'Write a gt.json with "acsnet prepare"'
        )
    if path.suffix.lower() in SHEET_SUFFIXES:
        return read_sheets(path, options)
    value = read_json_value(path)
    if sheet := json_sheet(value, path, options):
        return [sheet]
    document = _json_document(value, path)
    return lambda _: document


class AnnotationFile:
    """Annotations whose ``labels`` are read at once, and whose times only when asked for.

    Args:
        path: As for :func:`read_ground_truth`.
        more: Further sheets, to be read with the first as one.

    Attributes:
        is_review: Whether these are the complete videos of a review.
    """

    def __init__(
        self, path: str | Path, options: SheetOptions | None = None, more: Sequence[Path] = ()
    ) -> None:
        path, options = Path(path).expanduser(), options or SheetOptions()
        self.path = path / 'gt.json' if (path / 'gt.json').is_file() else path
        opened = _open(self.path, options)
        if isinstance(opened, list):
            sheets = opened + [sheet for file in more for sheet in read_sheets(file, options)]
            self._read: Reader = lambda timed: sheet_document(sheets, options, timed)
            self.is_review = all(sheet.is_review for sheet in sheets)
        elif more or options != SheetOptions():
            raise InputError(
                f'{self.path} is no sheet: it is read alone, and without --columns, --nothing, '
                '--keep-label or --frame-rate'
            )
        else:
            self._read, self.is_review = opened, False
        self._document = self._read(lambda _: False)
        self.labels = parse_labels(self._document, self.path)

    def has_own_times(self, subset: str) -> bool:
        """Whether this subset has times that are the user's own. None of them is parsed.

        A benchmark's times and simulated ones do not count: those are known to be there.
        """
        videos = select_subset(self.labels, subset)
        if self.labels.simulated or videos[0].benchmark:
            return False
        entries = (self._document['database'][video.name] for video in videos)
        annotations = (x for entry in entries for x in entry.get('annotations') or ())
        return any(annotation.get('segment') is not None for annotation in annotations)

    def with_times(self, subset: str | None = None) -> GroundTruth:
        """``labels``, with the segments of this subset or of all."""
        with located(self.path):
            videos = None if subset is None else select_subset(self.labels, subset)
        document = self._read(
            lambda name: subset is None or subset_role(name) == subset_role(subset)
        )
        return add_times(self.labels, document, self.path, videos)


def read_ground_truth(
    path: str | Path,
    times: bool = True,
    subset: str | None = None,
    options: SheetOptions | None = None,
) -> GroundTruth:
    """Read annotations.

    Args:
        path: A JSON file in ActivityNet's or MMAction2's shape, a label sheet of any kind or a
            folder of them, THUMOS14's annotation folder, or a data root that holds ``gt.json``.
        times: If False, segments are not looked at, and every video's ``events`` is None.
        subset: Look at the segments of this subset only. All videos are still returned.
        options: For a sheet, what it cannot say for itself.
    """
    file = AnnotationFile(path, options)
    return file.with_times(subset) if times else file.labels


def write_ground_truth(path: str | Path, gt: GroundTruth) -> None:
    """Write a ``gt.json``."""
    write_json(path, to_document(gt))

"""Annotation files in every dialect, and our own ``gt.json``."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import InputError, listing
from ..structures import GroundTruth
from .database import Document, add_times, parse_labels, to_document
from .json_files import loads_checked, parse_json, write_json
from .names import match_names
from .sheet import sheet_document
from .subsets import select_subset, subset_role
from .table import read_table
from .text import located, read_text
from .thumos import class_files, read_class_files


def _from_mmaction(database: dict[str, Any], path: Path) -> Document:
    """MMAction2's shape: the videos at the top level, and their subsets in a table beside it."""
    subsets: dict[str, str] = {}
    for table in sorted(path.parent.glob('*video_info*.csv')):
        rows = read_table(table, {'video': 'video', 'subset': 'subset'}, ('video', 'subset')).rows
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


def _read_json(path: Path) -> Document:
    document = parse_json(read_text(path), path, loads_checked)
    if 'database' in document:
        return document
    entries = document.values()
    if entries and all(isinstance(e, dict) and {'annotations', 'labels'} & set(e) for e in entries):
        return _from_mmaction(document, path)
    hint = '. Is this a file of detections?' if 'results' in document else ''
    raise InputError(
        f'{path}: annotations should stand under "database", but the keys are: '
        f'{listing(map(repr, document)) or "none"}{hint}'
    )


def _read_lines(path: Path, timed: Callable[[str], bool]) -> Document:
    """A sheet or THUMOS14's folder. These parse times themselves, to name a bad one's line."""
    if not path.is_dir():
        return sheet_document(path, timed)
    if any(label != 'Ambiguous' for _, label, _ in class_files(path)):
        return read_class_files(path, timed)
    raise InputError(
        f"{path}: holds no gt.json, nor THUMOS14's <Class>_test.txt files. "
        'Write one with "acsnet prepare"'
    )


class AnnotationFile:
    """Annotations whose ``labels`` are read at once, and whose times only when asked for."""

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
        self.path = path / 'gt.json' if (path / 'gt.json').is_file() else path
        by_lines = self.path.is_dir() or self.path.suffix.lower() in ('.csv', '.tsv', '.txt')
        self._json = None if by_lines else _read_json(self.path)
        self._document = self._json or _read_lines(path, lambda _: False)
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
        document = self._json or _read_lines(
            self.path, lambda name: subset is None or subset_role(name) == subset_role(subset)
        )
        return add_times(self.labels, document, self.path, videos)


def read_ground_truth(
    path: str | Path, times: bool = True, subset: str | None = None
) -> GroundTruth:
    """Read annotations.

    Args:
        path: A JSON file in ActivityNet's or MMAction2's shape, a label sheet, THUMOS14's
            annotation folder, or a data root that holds ``gt.json``.
        times: If False, segments are not looked at, and every video's ``events`` is None.
        subset: Look at the segments of this subset only. All videos are still returned.
    """
    file = AnnotationFile(path)
    return file.with_times(subset) if times else file.labels


def write_ground_truth(path: str | Path, gt: GroundTruth) -> None:
    """Write a ``gt.json``."""
    write_json(path, to_document(gt))

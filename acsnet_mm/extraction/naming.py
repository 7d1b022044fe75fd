"""The names of video files in a data root. A name never passes from one video to another."""

import filecmp
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..formats.features.provenance import Record, digest_of, read_record


def _is_same_video(record: Record, file: Path) -> bool:
    """Whether a file is the one that a record is of, or has been moved or copied from it."""
    if record.source == os.path.abspath(file):
        return True
    if not file.exists():
        return False
    if os.path.exists(record.source):
        return filecmp.cmp(file, record.source, shallow=False)
    return file.stat().st_size == record.stamp[0] and record.digest in (None, digest_of(file))


def name_in_root(
    features: Path, known: Iterable[str], files: Mapping[str, Path]
) -> tuple[dict[str, Path], dict[str, tuple[Path, str]]]:
    """Files that were extracted before keep their names, by whichever folder they are given now.

    Args:
        known: The names of the data root's videos.
        files: By the names that they would get in a new data root.

    Returns:
        The files by name; and apart from them, those whose name belongs to another video, each
        with that video's path.
    """
    records = filter(None, (read_record(features, name) for name in known))
    names = {record.source: record.name for record in records}
    named, taken = {}, {}
    for name, file in files.items():
        record = read_record(features, name)
        if record and record.source == os.path.abspath(file):
            named[name] = file
        elif kept := names.get(os.path.abspath(file)):
            named[kept] = file
        elif record is None or _is_same_video(record, file):
            named.setdefault(name, file)
        else:
            taken[name] = file, record.source
    return named, taken

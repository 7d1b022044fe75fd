"""The names of video files in a data root. A name never passes from one video to another."""

import filecmp
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..formats.features.provenance import Record, digest_of, read_record, stamp_of


@dataclass
class Naming:
    """What a data root calls the files of a run. All is by those names.

    Attributes:
        files: Those that the run may extract.
        moved: The earlier record of each of them that had another name before it was moved.
        replaced: Those that have taken an earlier file's place, and begin with other content.
        deleted: The earlier videos that are gone, and that no file of this run may be a copy of.
        refused, owners: Files whose name belongs to another video, and that video's path.
    """

    files: dict[str, Path] = field(default_factory=dict)
    moved: dict[str, Record] = field(default_factory=dict)
    replaced: list[str] = field(default_factory=list)
    deleted: dict[str, Path] = field(default_factory=dict)
    refused: dict[str, Path] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)


def _begins_alike(record: Record, file: Path) -> bool:
    return record.digest is None or record.digest == digest_of(file)


def _is_copy(record: Record, file: Path) -> bool:
    """Whether a file at another path holds the video that a record is of."""
    if os.path.exists(record.source):
        return filecmp.cmp(file, record.source, shallow=False)
    return file.stat().st_size == record.stamp[0] and _begins_alike(record, file)


def _takes_place_of(record: Record, path: str) -> bool:
    """Whether a file has a record's path or, as a converted one does, only another extension."""
    same_stem = os.path.splitext(path)[0] == os.path.splitext(record.source)[0]
    return path == record.source or (same_stem and not os.path.exists(record.source))


def name_in_root(features: Path, known: Iterable[str], files: Mapping[str, Path]) -> Naming:
    """Files that were extracted before keep their names, by whichever folder they are given now.

    Args:
        known: The names of the data root's videos.
        files: By the names that they would get in a new data root.
    """
    records = {name: record for name in known if (record := read_record(features, name))}
    by_path = {record.source: record for record in records.values()}
    # Moving a file changes neither its size nor its time.
    gone = {tuple(x.stamp): x for x in records.values() if not os.path.exists(x.source)}
    naming = Naming()
    for name, file in files.items():
        owner, path = records.get(name) or read_record(features, name), os.path.abspath(file)
        own = owner if owner and _takes_place_of(owner, path) else by_path.get(path)
        if own:
            naming.files[own.name] = file
            if file.exists() and stamp_of(file) != own.stamp and not _begins_alike(own, file):
                naming.replaced.append(own.name)
        elif owner is None:
            naming.files[name] = file
            before = gone.get(tuple(stamp_of(file))) if file.exists() else None
            if before and before.name not in files and _begins_alike(before, file):
                naming.moved[name] = gone.pop(tuple(before.stamp))
        elif file.exists() and _is_copy(owner, file):
            naming.files.setdefault(name, file)
        else:
            naming.refused[name], naming.owners[name] = file, owner.source
    sizes = {file.stat().st_size for file in files.values() if file.exists()}
    naming.deleted = {x.name: Path(x.source) for x in gone.values() if x.stamp[0] not in sizes}
    return naming

"""Finding input files, naming their videos, and matching them with a label sheet."""

import errno
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from ..errors import InputError
from .folders import walk
from .names import VIDEO_EXTENSIONS, NameIndex

#: In a data root, ``a.mp4.npy`` would pass for features of the video ``a``.
_FEATURE_ENDING = re.compile(rf'({"|".join(map(re.escape, VIDEO_EXTENSIONS))})+$')


def find_files(
    inputs: Iterable[str | Path], suffixes: Collection[str] = VIDEO_EXTENSIONS
) -> dict[Path, str]:
    """The given files, and those with these suffixes below the given folders, hidden ones aside.

    Returns:
        For each file its path below its folder, or its own name, without the suffix.
    """
    found: dict[Path, tuple[Path, Path]] = {}
    for given in map(Path, inputs):
        if not given.exists():
            raise InputError(f'{given}: {os.strerror(errno.ENOENT)}')
        if given.is_dir():
            files = [given / folder / name for folder, names in walk(given) for name in names]
            files, root = [file for file in files if file.suffix.lower() in suffixes], given
        else:
            files, root = [given], given.parent
        for file in files:
            found.setdefault(Path(os.path.abspath(file)), (file, file.relative_to(root)))
    return {file: below.with_suffix('').as_posix() for file, below in found.values()}


def as_text(path: str) -> str:
    """A path as JSON can hold it."""
    return os.fsencode(path).decode(errors='replace')


def _composed(name: str) -> str:
    return unicodedata.normalize('NFC', as_text(name))


def name_files(files: Mapping[Path, str]) -> dict[str, Path]:
    """Give each file a name of its own, even on a disk that ignores letter case.

    Files that would share one get their folders in front, and then their suffix behind:
    ``day1/cam`` and ``day2/cam``, or ``take_mp4`` and ``take_mkv``.
    """
    groups = defaultdict(list)
    for file, name in files.items():
        groups[_composed(name).casefold()].append(file)
    names = dict(files)
    for group in (group for group in groups.values() if len(group) > 1):
        whole = [Path(os.path.abspath(file)) for file in group]
        roots = [w.parents[files[file].count('/')] for file, w in zip(group, whole, strict=True)]
        common = os.path.commonpath(roots)
        stems = [w.relative_to(common).with_suffix('').as_posix() for w in whole]
        counts = Counter(stems)
        for file, stem in zip(group, stems, strict=True):
            names[file] = stem if counts[stem] == 1 else f'{stem}_{file.suffix[1:]}'
    named, taken = {}, set()
    for file, name in names.items():
        name = _composed(name)
        while _FEATURE_ENDING.sub('', name.casefold()) in taken:
            name += '_'
        taken.add(_FEATURE_ENDING.sub('', name.casefold()))
        named[name] = file
    return named


def index_files(files: Mapping[str, Path]) -> NameIndex[str]:
    """The videos' names, to be found by a name or by the path of a file."""
    index: NameIndex[str] = NameIndex()
    for name, file in files.items():
        index.add(name, name)
        index.add(as_text(os.path.abspath(file)), name)
        index.add(str(PurePosixPath(name).parent / as_text(file.name)), name)
    return index


def match_rows(rows: Iterable[str], files: Mapping[str, Path]) -> dict[str, str]:
    """The video that each row of a sheet means; rows that mean none are left out.

    A row gives a video's name or its file's path, spelled as :class:`NameIndex` allows.
    """
    matches = index_files(files).match(rows)
    first: dict[str, str] = {}
    for row, name in matches.items():
        if first.setdefault(name, row) != row:
            raise InputError(f'{first[name]!r} and {row!r} both mean {files[name]}: use one name')
    return matches

"""Finding a video's feature files in any of the field's layouts."""

import os
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, listing
from ..folders import walk
from ..names import strip_extension
from .streams import STREAMS

FEATURE_SUFFIXES = ('.npy', '.csv')

_STREAM_WORD = re.compile(r'(?<![a-z])(rgb|flow)s?(?![a-z])', re.IGNORECASE)
_STREAM_ENDING = re.compile(r'(.+)[-_.](rgb|flow)', re.IGNORECASE)


def _key(name: str) -> str:
    return strip_extension(unicodedata.normalize('NFC', name))


def _stream_of(folder: str) -> str | None:
    words = {word.lower() for word in _STREAM_WORD.findall(folder)}
    return words.pop() if len(words) == 1 else None


def video_name(path: Path) -> str:
    """The name of the video whose features a file holds."""
    return _key(path.stem)


def stream_paths(path: Path) -> list[Path]:
    """All feature files of a video, given one: itself, or its RGB and flow pair."""
    parts = path.absolute().parts
    for depth in [*reversed(range(len(parts) - 1)), len(parts) - 1]:  # a folder before the name
        words = list(_STREAM_WORD.finditer(parts[depth]))
        if not words or (depth < len(parts) - 1 and not _stream_of(parts[depth])):
            continue
        before, after = parts[depth][: words[-1].start()], parts[depth][words[-1].end() :]
        pair = []
        for stream in STREAMS:
            spellings = (
                Path(*parts[:depth], before + word + plural + after, *parts[depth + 1 :])
                for word in (stream, stream.upper(), stream.title())
                for plural in ('', 's')
            )
            pair += [other for other in spellings if other.is_file()][:1]
        if len(pair) == len(STREAMS):
            return pair
    return [path]


class _File(NamedTuple):
    stream: str | None  # None: both
    name: str  # with its folders, from below the stream's
    path: str  # below the root


class FeatureIndex:
    """The feature files below a folder, by video name.

    A file is a video's RGB or flow stream if a folder above it, or the end of its name, says
    ``rgb`` or ``flow``. Any other file holds both streams.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._files: dict[str, list[_File]] = defaultdict(list)  # by each end of their names
        for folder, names in walk(root):
            self._add_folder(folder.parts, names)

    def _add_folder(self, folders: tuple[str, ...], names: list[str]) -> None:
        depth = next((i for i, folder in enumerate(folders) if _stream_of(folder)), None)
        stream = None if depth is None else _stream_of(folders[depth])
        inner = folders if depth is None else folders[depth + 1 :]
        for name in names:
            stem, suffix = os.path.splitext(name)
            if suffix.lower() in FEATURE_SUFFIXES:
                path = '/'.join((*folders, name))
                self._add(stream, [*inner, _key(stem)], path)
                if stream is None and (ending := _STREAM_ENDING.fullmatch(stem)):
                    self._add(ending[2].lower(), [*inner, _key(ending[1])], path)

    def _add(self, stream: str | None, parts: list[str], path: str) -> None:
        endings = [unicodedata.normalize('NFC', '/'.join(parts[i:])) for i in range(len(parts))]
        for ending in endings:
            self._files[ending].append(_File(stream, endings[0], path))

    def _spelling(self, name: str) -> str | None:
        folders, slash, stem = _key(name).rpartition('/')
        spellings = (folders + slash + s for s in (stem, f'v_{stem}', stem.removeprefix('v_')))
        return next((spelling for spelling in spellings if spelling in self._files), None)

    def __contains__(self, name: str) -> bool:
        return self._spelling(name) is not None

    def find(self, name: str, subset: str = '') -> list[Path]:
        """A video's files: one with both streams, or RGB and then flow."""
        spelling = self._spelling(name)
        if spelling is None:
            key = _key(name)
            raise InputError(f'{name}: missing (no {key}.npy or {key}.csv below {self.root})')
        found = self._files[spelling]
        found = [file for file in found if file.name == spelling and file.stream] or found
        found = [f for f in found if subset and f'/{subset[:3]}' in f'/{f.path.lower()}'] or found
        found = [file for file in found if file.path.lower().endswith('.npy')] or found
        if len({file.stream for file in found}) < len(found):  # links may lead to one file twice
            found = list({(f.stream, (self.root / f.path).resolve()): f for f in found}.values())
        found = sorted(found, key=lambda file: file.stream != 'rgb')
        streams = tuple(file.stream for file in found)
        paths = [self.root / file.path for file in found]
        if streams in ((None,), STREAMS):
            return paths
        if len(found) == 1:
            other = 'flow' if streams == ('rgb',) else 'rgb'
            raise InputError(f'{name}: missing its {other} stream beside {paths[0]}')
        raise InputError(
            f'{name}: several files could be its features ({listing(f.path for f in found)}); '
            "set the data set's feature_dir to the folder to use"
        )

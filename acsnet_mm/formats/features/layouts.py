"""Finding a video's feature files in any of the field's layouts."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, listing
from ...structures import RGB_AND_FLOW, UNNAMED, in_stream_order
from ..folders import walk
from ..names import NameIndex, Spelling, strip_extension
from ..subsets import ROLES, subset_role
from .opening import SAVE_AS_NPY, StreamFile
from .shapes import CROP_COUNTS

FEATURE_SUFFIXES = ('.npy', '.csv')
#: Containers that are not read, most of them because loading them can run code.
_OTHER_SUFFIXES = ('.pkl', '.pickle', '.pt', '.pth', '.npz', '.h5', '.hdf5', '.mat')

_CROP_ENDING = re.compile(r'(.+)__\d')
_STREAM_ENDING = re.compile(r'(.+)[-_.]([a-z][a-z0-9]*)', re.IGNORECASE)


def _key(name: str) -> str:
    return strip_extension(unicodedata.normalize('NFC', name))


def _words(text: str, streams: Sequence[str]) -> list[re.Match]:
    """Where a folder's or file's name mentions one of the streams, as ``all_rgbs`` does."""
    names = '|'.join(map(re.escape, sorted(streams, key=len, reverse=True)))
    return list(re.finditer(f'(?<![a-z])({names})s?(?=train|test|[^a-z]|$)', text, re.IGNORECASE))


def _rgb_or_flow(folders: Iterable[str]) -> str | None:
    """The stream that the first of these folders to mention exactly one of the two is for."""
    mentions = ({word[1].lower() for word in _words(f, RGB_AND_FLOW)} for f in folders)
    return next((words.pop() for words in mentions if len(words) == 1), None)


def _siblings(path: Path, streams: Sequence[str]) -> dict[str, Path] | None:
    """The file of each stream, by putting its name where ``path`` has another stream's."""
    parts = path.absolute().parts
    for depth in [*reversed(range(len(parts) - 1)), len(parts) - 1]:  # a folder before the name
        for word in _words(parts[depth], streams)[-1:]:
            before, after = parts[depth][: word.start()], parts[depth][word.end() :]
            spellings = (
                (stream, Path(*parts[:depth], before + name + plural + after, *parts[depth + 1 :]))
                for stream in streams
                for name in (stream.title(), stream.upper(), stream)
                for plural in ('s', '')
            )
            files = {stream: file for stream, file in spellings if file.is_file()}
            if len(files) == len(streams):
                return files
    return None


def stream_paths(path: Path, streams: Sequence[str] = RGB_AND_FLOW) -> dict[str, Path]:
    """All feature files of a video by stream, given one of them.

    Args:
        streams: Those to look for. Failing that it looks for RGB and flow, and then takes the
            file for the video's only one.
    """
    for names in (streams, RGB_AND_FLOW):
        if UNNAMED not in names and (files := _siblings(path, names)):
            return files
    return {_rgb_or_flow([path.absolute().parent.name]) or UNNAMED: path}


def crop_files(path: Path) -> tuple[Path, ...]:
    """``clip__0.npy`` to ``clip__4.npy`` or ``clip__9.npy``, if ``path`` is one of such a set."""
    if not (crop := _CROP_ENDING.fullmatch(path.stem)):
        return ()
    paths = (path.with_name(f'{crop[1]}__{i}{path.suffix}') for i in range(max(CROP_COUNTS) + 1))
    files = tuple(takewhile(Path.is_file, paths))
    alike = len({file.stat().st_size for file in files}) == 1
    return files if alike and len(files) in CROP_COUNTS and path in files else ()


def without_ending(name: str) -> str:
    """A feature file's name without the number of its crop, or else a word such as ``_i3d``."""
    ending = _CROP_ENDING.fullmatch(name) or _STREAM_ENDING.fullmatch(name)
    return _key(ending[1]) if ending else name


def video_name(files: dict[str, Path]) -> str:
    """The name of the video whose streams these files hold."""
    stream, path = next(iter(files.items()))
    if len({file.name for file in files.values()}) == 1:
        return _key(path.stem)
    return _key(re.sub(f'[-_.]{re.escape(stream)}$', '', path.stem, flags=re.IGNORECASE))


class _File(NamedTuple):
    """A file that could hold a video's features.

    Attributes:
        path: Below the root.
        folders: Those above the video's name, without the ones named after a subset.
        crops: The paths of all crops, if this is the first of several.
        ending: What follows the video's name, as ``rgb`` does in ``clip_rgb.npy``.
    """

    path: str
    folders: tuple[str, ...]
    ending: str | None = None
    crops: tuple[str, ...] = ()


def _folder_streams(files: list[_File]) -> list[tuple[str, _File]]:
    """Name the stream of each of a video's files, by the folder in which their paths differ.

    A file that lies deeper than its stream's other one is another video's: ``rgb/a/clip.npy``
    beside ``rgb/clip.npy``.
    """
    pairs = [(_rgb_or_flow(file.folders), file) for file in files]
    depths = {
        name: min(len(file.folders) for other, file in pairs if other == name) for name, _ in pairs
    }
    if named := [depth for name, depth in depths.items() if name]:
        depths[None] = min(named)
    pairs = [(name, file) for name, file in pairs if len(file.folders) == depths[name]]
    if len(pairs) == 1 and not named:  # deeper files may be its streams, or other videos
        return [(UNNAMED, file) for file in files]
    columns = zip(*(file.folders for _, file in pairs), strict=False)
    level = next((i for i, column in enumerate(columns) if len(set(column)) > 1), None)
    return [(name or (UNNAMED if level is None else f.folders[level]), f) for name, f in pairs]


class FeatureIndex:
    """The feature files below a folder, by video name.

    A video with one file has one stream. With several, each is a stream that is named by its
    folder, as in ``features/audio/clip.npy``, or by the end of its name: ``clip_audio.npy``.
    Files that end in ``__0`` to ``__9`` are crops of one stream.

    Args:
        videos: The names of all videos, so that ``clip_b`` is not taken for a stream of ``clip``.
    """

    def __init__(self, root: Path, videos: Iterable[str] = ()) -> None:
        self.root = root
        self._files: NameIndex[_File] = NameIndex()
        self._unreadable: NameIndex[str] = NameIndex()
        self._names = set(videos)
        self._videos = {Spelling.of(name).key for name in self._names}
        for folder, names in walk(root):
            self._add_folder(folder.parts, names)

    def _add_folder(self, folders: tuple[str, ...], names: list[str]) -> None:
        prefix = ''.join(f'{folder}/' for folder in folders)

        def add(stem: str, file: _File) -> None:
            # With a folder on top, files at all depths fit a name equally well.
            self._files.add(f'<root>/{prefix}{_key(stem)}', file)

        crops = defaultdict(list)
        for name in names:
            stem, suffix = os.path.splitext(name)
            if suffix.lower() in _OTHER_SUFFIXES:
                self._unreadable.add(prefix + stem, prefix + name)
            if suffix.lower() not in FEATURE_SUFFIXES:
                continue
            add(stem, _File(prefix + name, folders))
            if Spelling.of(stem).key in self._videos:
                continue
            if crop := _CROP_ENDING.fullmatch(stem):
                crops[crop[1]].append(prefix + name)
            elif ending := _STREAM_ENDING.fullmatch(stem):
                add(ending[1], _File(prefix + name, folders, ending[2].lower()))
        for stem, paths in crops.items():
            add(stem, _File(paths[0], folders, crops=tuple(paths)))

    def __contains__(self, name: object) -> bool:
        return bool(self._files.find(_key(str(name))))

    def _is_anothers(self, name: str, above: tuple[str, ...]) -> bool:
        """Whether a file below these folders is that of the video ``train/NAME``, or the like."""
        starts = (i for i, folder in enumerate(above) if subset_role(folder) in ROLES)
        return any('/'.join([*above[i:], name]) in self._names for i in starts)

    def _candidates(self, name: str) -> list[_File]:
        """A video's files, each with only those of its folders that may name a stream."""
        own, files = len(Spelling.of(name).folders), []
        for file in self._files.find(_key(name)):
            above = file.folders[: len(file.folders) - own]
            if not self._is_anothers(name, above):
                folders = tuple(x for x in above if subset_role(x) not in ROLES)
                files.append(file._replace(folders=folders))
        if not files and (others := self._unreadable.find(name)):
            raise InputError(f'{self.root / others[0]}: only .npy and .csv are read. {SAVE_AS_NPY}')
        if not files:
            key = _key(name)
            raise InputError(f'{name}: missing (no {key}.npy or {key}.csv below {self.root})')
        return files

    def _paths(self, file: _File) -> StreamFile:
        return tuple(self.root / path for path in file.crops) or self.root / file.path

    def find(self, name: str, subset: str = '') -> dict[str, StreamFile]:
        """A video's files, by the name of their stream."""
        found = self._candidates(name)
        found = [f for f in found if subset and f'/{subset[:3]}' in f'/{f.path.lower()}'] or found
        found = [file for file in found if file.path.lower().endswith('.npy')] or found
        if whole := [file for file in found if file.ending is None]:
            streams = _folder_streams(whole)
        else:
            streams = [(file.ending or UNNAMED, file) for file in found]
        if len(streams) > 1:  # links may lead to one file twice; its last name counts
            streams.sort(key=lambda pair: pair[0] in RGB_AND_FLOW)
            real = {os.path.realpath(self.root / f.path): (stream, f) for stream, f in streams}
            streams = list(real.values())
        paths = {stream: self._paths(file) for stream, file in streams}
        if len(paths) < len(streams):
            raise InputError(
                f'{name}: several files could be its features ({listing(f.path for f in found)}); '
                "set the data set's feature_dir to the folder to use"
            )
        if len(paths) == 1 and not set(paths) <= set(RGB_AND_FLOW):
            return {UNNAMED: paths.popitem()[1]}
        return {stream: paths[stream] for stream in in_stream_order(paths)}

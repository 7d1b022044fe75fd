"""Finding a video's feature files in any of the field's layouts."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, listing
from ...structures import RGB_AND_FLOW, UNNAMED, in_stream_order
from ..folders import walk
from ..names import strip_extension
from ..subsets import ROLES, subset_role

FEATURE_SUFFIXES = ('.npy', '.csv')

_STREAM_ENDING = re.compile(r'(.+)[-_.]([a-z][a-z0-9]*)', re.IGNORECASE)


def _key(name: str) -> str:
    return strip_extension(unicodedata.normalize('NFC', name))


def _words(text: str, streams: Sequence[str]) -> list[re.Match]:
    """Where a folder's or file's name mentions one of the streams, as in ``all_rgbs``."""
    names = '|'.join(map(re.escape, sorted(streams, key=len, reverse=True)))
    return list(re.finditer(f'(?<![a-z])({names})s?(?![a-z])', text, re.IGNORECASE))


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
        ending: What follows the video's name, as ``rgb`` does in ``clip_rgb.npy``.
    """

    path: str
    folders: tuple[str, ...]
    ending: str | None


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

    Args:
        videos: The names of all videos, so that ``clip_b`` is not taken for a stream of ``clip``.
    """

    def __init__(self, root: Path, videos: Iterable[str] = ()) -> None:
        self.root = root
        self._files: dict[str, list[_File]] = defaultdict(list)  # by each end of their paths
        known = {_key(name).rpartition('/')[2] for name in videos}
        for folder, names in walk(root):
            for name in names:
                stem, suffix = os.path.splitext(name)
                if suffix.lower() in FEATURE_SUFFIXES:
                    self._add(folder.parts, name, _key(stem), None)
                    if _key(stem) not in known and (ending := _STREAM_ENDING.fullmatch(stem)):
                        self._add(folder.parts, name, _key(ending[1]), ending[2].lower())

    def _add(self, folders: tuple[str, ...], file: str, stem: str, ending: str | None) -> None:
        for depth in range(len(folders) + 1):
            name = unicodedata.normalize('NFC', '/'.join([*folders[depth:], stem]))
            above = tuple(f for f in folders[:depth] if subset_role(f) not in ROLES)
            self._files[name].append(_File('/'.join([*folders, file]), above, ending))

    def _spelling(self, name: str) -> str | None:
        folders, slash, stem = _key(name).rpartition('/')
        spellings = (folders + slash + s for s in (stem, f'v_{stem}', stem.removeprefix('v_')))
        return next((spelling for spelling in spellings if spelling in self._files), None)

    def __contains__(self, name: object) -> bool:
        return self._spelling(str(name)) is not None

    def find(self, name: str, subset: str = '') -> dict[str, Path]:
        """A video's files, by the name of their stream."""
        spelling = self._spelling(name)
        if spelling is None:
            key = _key(name)
            raise InputError(f'{name}: missing (no {key}.npy or {key}.csv below {self.root})')
        found = self._files[spelling]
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
        paths = {stream: self.root / file.path for stream, file in streams}
        if len(paths) < len(streams):
            raise InputError(
                f'{name}: several files could be its features ({listing(f.path for f in found)}); '
                "set the data set's feature_dir to the folder to use"
            )
        if len(paths) == 1 and not set(paths) <= set(RGB_AND_FLOW):
            return {UNNAMED: paths.popitem()[1]}
        return {stream: paths[stream] for stream in in_stream_order(paths)}

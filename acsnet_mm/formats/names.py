"""Telling when two spellings mean the same video, or the same class."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..errors import InputError, listing
from .text import warn_once

VIDEO_EXTENSIONS = frozenset(
    """.3g2 .3gp .asf .avi .divx .f4v .flv .gif .h264 .h265 .hevc .m2t .m2ts .m2v .m4v .mkv .mov
    .mp4 .mpe .mpeg .mpg .mts .mxf .ogm .ogv .qt .ts .vob .webm .wmv""".split()  # noqa: SIM905
)
#: DCASE's tables name sound files.
_NAME_EXTENSIONS = VIDEO_EXTENSIONS | {'.wav'}

#: A terminal's colour codes, control characters, and spaces that have no width.
_UNSEEN = re.compile(r'\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff]')


def tidy(text: str) -> str:
    """Text as it looks: with composed accents, and without outer spaces or what is not shown."""
    return unicodedata.normalize(
        'NFC', text if text.isprintable() else _UNSEEN.sub('', text)
    ).strip()


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """What is left of a word however it is typed: in any case or width, or with a final period.

    Example:
        >>> fold('\uff28op.'), fold('...')
        ('hop', '...')
    """
    text = unicodedata.normalize('NFKC', tidy(text)).casefold()
    return text.rstrip('. \u3002') or text


def strip_extension(name: str) -> str:
    """A name without its video extension, if it has one: ``take.2`` stays as it is."""
    stem, dot, extension = name.rpartition('.')
    return stem if stem and dot + extension.lower() in _NAME_EXTENSIONS else name


class Spelling(NamedTuple):
    """The parts of a video's name or path, from any kind of machine.

    Example:
        >>> Spelling.of('D:/Day 1/cam.MP4.npy')
        Spelling(folders=('day 1', 'd:'), stem='cam', folded='cam', extension='.mp4')
    """

    folders: tuple[str, ...]  # folded, the innermost first
    stem: str  # as it is typed
    folded: str
    extension: str

    @classmethod
    def of(cls, name: str) -> Spelling:
        """Take a name apart."""
        *folders, file = unicodedata.normalize('NFC', name).replace('\\', '/').split('/')
        whole = fold(file).removesuffix('.npy')
        folded = strip_extension(whole)
        return cls(
            tuple([fold(x) for x in reversed(folders) if x not in ('', '.', '..')]),
            strip_extension(file.removesuffix('.npy')),
            folded.rstrip('. '),
            whole[len(folded) :],
        )

    @property
    def key(self) -> str:
        """What all spellings of one video share."""
        return self.folded.removeprefix('v_')

    @property
    def place(self) -> tuple[str, ...]:
        """What two spellings share if they differ in neither a folder nor ``v_``."""
        return self.folded, *self.folders

    def is_same(self, other: Spelling) -> bool:
        """Whether two spellings of one ``key`` mean one video even where they stand in one list."""
        extensions = {self.extension, other.extension} - {''}
        return self.folders == other.folders and len(extensions) < 2

    def likeness(self, other: Spelling) -> tuple[int, ...] | None:
        """Rises with how alike two spellings of one ``key`` are; None if their folders differ."""
        shared = min(len(self.folders), len(other.folders))
        if self.folders[:shared] != other.folders[:shared]:
            return None
        return (
            shared,
            self.stem == other.stem,
            self.stem.removeprefix('v_') == other.stem.removeprefix('v_'),
            self.extension == other.extension or not self.extension,
            not other.extension or not self.extension,
            self.folders == other.folders,
            self.extension == other.extension,
        )


class NameIndex[Item]:
    """Things that belong to videos, found by any spelling of the video's name.

    This is the one rule for names. Two spellings fit if they differ only in the video extension,
    ``.npy``, ActivityNet's ``v_``, what :func:`fold` removes, and outer folders that one of them
    lacks. Of several that fit, the closest wins.
    """

    def __init__(self, items: Iterable[tuple[str, Item]] = ()) -> None:
        self._by_key: dict[str, dict[str, list[tuple[Spelling, Item]]]] = defaultdict(dict)
        for name, item in items:
            self.add(name, item)

    def add(self, name: str, item: Item) -> None:
        """File an item under a spelling. It may be filed under several."""
        spelling = Spelling.of(name)
        by_folder = self._by_key[spelling.key]  # a thousand folders may each have a cam.mp4
        by_folder.setdefault(''.join(spelling.folders[:1]), []).append((spelling, item))

    def find(self, name: str) -> list[Item]:
        """The items that fit a name best: none, one, or several that fit equally well."""
        wanted = Spelling.of(name)
        by_folder = self._by_key.get(wanted.key, {})
        folders = ('', wanted.folders[0]) if wanted.folders else by_folder
        entries = [entry for folder in folders for entry in by_folder.get(folder, ())]
        fits = [(x, item) for other, item in entries if (x := wanted.likeness(other)) is not None]
        best = max((likeness for likeness, _ in fits), default=None)
        return list(dict.fromkeys(item for likeness, item in fits if likeness == best))

    def match(self, names: Iterable[str]) -> dict[str, Item]:
        """The one item for each name; names that fit none are left out.

        Raises:
            InputError: If a name fits several equally well.
        """
        matches = {}
        for name in names:
            found = self.find(name)
            if len(found) > 1:
                options = listing(map(str, found))
                raise InputError(f'{name!r} could be any of {options}: give its whole name')
            if found:
                matches[name] = found[0]
        return matches


def match_names(wanted: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Find each wanted video among the known ones, as :class:`NameIndex` does.

    Those not found are left out. So is ``day2/cam`` if ``cam`` is wanted too and is known.

    Example:
        >>> match_names(['abc', 'C:/films/clip.mp4', 'other'], ['v_abc', 'clip'])
        {'abc': 'v_abc', 'C:/films/clip.mp4': 'clip'}
    """
    wanted, known = dict.fromkeys(wanted), dict.fromkeys(known)
    inexact = [name for name in wanted if known and name not in known]
    index = NameIndex((x, x) for x in known if inexact)
    # Beside day1/cam and day2/cam, a bare cam is a third video, not an unclear one.
    taken = {Spelling.of(x).key for x in wanted if inexact and '/' in x and x in known}
    matches = index.match(x for x in inexact if '/' in x or Spelling.of(x).key not in taken)
    rivals = defaultdict(list)
    for name, match in matches.items():
        rivals[match].append(name)
    for match, names in rivals.items():
        if match in wanted:
            names.append(match)
        spellings = {name: Spelling.of(name) for name in names}
        if not all(x.is_same(y) for x in spellings.values() for y in spellings.values()):
            closest = NameIndex((x, x) for x in names).match([match])[match]
            for name in names:
                if not spellings[name].is_same(spellings[closest]):
                    matches.pop(name, None)
    return {x: matches.get(x, x) for x in wanted if x in known or x in matches}


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """What all spellings of one label share: it is folded, and has no spaces."""
    return ''.join(x for x in fold(label) if x.isprintable() and x != ' ')


def _warn_of_doubtful_classes(classes: dict[str, str], where: object) -> None:
    """Name the classes, given by their keys, that may be another one or several others."""
    bare: dict[str, str] = {}
    for key, label in classes.items():
        other = bare.setdefault(re.sub(r'(?<=\D)[-_](?=\D)', '', key), label)
        if other != label:
            warn_once(f'{where}: {other!r} and {label!r} are two classes; if not, spell them alike')
    parts = {label: re.split('[+/&;,|]', key) for key, label in classes.items()}
    if joined := [x for x, keys in parts.items() if keys[1:] and classes.keys() >= set(keys)]:
        warn_once(
            f'{where}: each of {listing(map(repr, joined))} is one class; if it means several, '
            'list them one by one'
        )


def unify_labels(labels: Iterable[str], where: object) -> dict[str, str]:
    """Map each label to its class: the first of those with its key that is plainly typed."""
    tidied = {label: tidy(label) for label in dict.fromkeys(labels)}
    classes: dict[str, str] = {}
    for label in sorted(tidied.values(), key=lambda label: fold(label) != label.casefold()):
        classes.setdefault(label_key(label), label)
    spelling = {label: classes[label_key(label)] for label in tidied}
    if merged := [f'{old!r} as {new!r}' for old, new in spelling.items() if old != new]:
        warn_once(
            f'{where}: labels that differ only in case, width, spaces or a final period are one '
            f'class: read {listing(merged)}'
        )
    _warn_of_doubtful_classes(classes, where)
    return spelling

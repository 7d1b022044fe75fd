"""Telling when two spellings mean the same video, or the same class."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from ..errors import InputError, listing
from .text import warn_once

VIDEO_EXTENSIONS = frozenset(
    '.3gp .asf .avi .flv .gif .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv'.split()  # noqa: E501, SIM905
)


def strip_extension(name: str) -> str:
    """A name without its video extension, if it has one: ``take.2`` stays as it is."""
    stem, dot, extension = name.rpartition('.')
    return stem if stem and dot + extension.lower() in VIDEO_EXTENSIONS else name


def match_names(wanted: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Find each wanted video among the known ones; those not found are left out.

    An exact match comes first, then one with or without ActivityNet's ``v_``, then one with or
    without a video extension. Composed and decomposed accents are the same.

    Raises:
        InputError: If a name fits several equally well.

    Example:
        >>> match_names(['abc', 'clip.mp4', 'other'], ['v_abc', 'clip'])
        {'abc': 'v_abc', 'clip.mp4': 'clip'}
    """
    exact = dict.fromkeys(known)
    whole, stems = defaultdict(list), defaultdict(list)
    for name in exact:
        normal = unicodedata.normalize('NFC', name)
        whole[normal].append(name)
        stems[strip_extension(normal)].append(name)

    def find(name: str) -> list[str]:
        name = unicodedata.normalize('NFC', name)
        for index, key in (whole, name), (whole, strip_extension(name)), (stems, name):
            for spelling in key, f'v_{key}', key.removeprefix('v_'):
                if spelling in index:
                    return index[spelling]
        return []

    matches = {}
    for name in wanted:
        found = [name] if name in exact else find(name)
        if len(found) > 1:
            raise InputError(f'{name!r} could be any of {listing(found)}: give its whole name')
        if found:
            matches[name] = found[0]
    return matches


@lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """What is left of a label without its letter case, spaces and invisible characters."""
    folded = unicodedata.normalize('NFKC', label).casefold()
    return ''.join(x for x in folded if x.isprintable() and x != ' ')


def unify_labels(labels: Iterable[str], where: object) -> dict[str, str]:
    """Map each label to the first one that differs from it only in case or spaces, and warn."""
    first: dict[str, str] = {}
    spelling = {
        label: first.setdefault(label_key(label), unicodedata.normalize('NFC', label.strip()))
        for label in dict.fromkeys(labels)
    }
    merged = [f'{old!r} as {new!r}' for old, new in spelling.items() if old != new]
    if merged:
        warn_once(
            f'{where}: labels that differ only in case or spaces are one class: '
            f'read {listing(merged)}'
        )
    return spelling

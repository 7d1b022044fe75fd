"""Events as ELAN annotation files, with the video linked."""

import mimetypes
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..structures import Localization
from .event_lists import flags_in_words, in_time_order, write_for_each_video
from .outputs import GENERATOR
from .safe_text import one_line
from .sheets.elan import FLAGS_TIER, VIDEO_PROPERTY


def _link(eaf: Any, video: Path, out: Path) -> None:
    relative = None
    with suppress(ValueError):  # another Windows drive
        relative = './' + one_line(Path(os.path.relpath(video, out.parent)).as_posix())
    kind = mimetypes.guess_type(video.name)[0] or ''
    url = Path(os.path.abspath(video)).as_uri()
    eaf.add_linked_file(url, relative, kind if kind.startswith('video/') else 'video/*')


def _add_events(eaf: Any, video: Localization) -> None:
    """A tier for each class. Annotations of a tier may not overlap, so a class may need more."""
    ends: dict[str, int] = {}
    for label, start, end, _ in in_time_order(video.events):
        label, first = one_line(label), max(round(start * 1000), 0)
        tier, lane = label or 'proposals', 1
        while ends.get(tier, 0) > first or tier == FLAGS_TIER:
            lane += 1
            tier = f'{label} ({lane})'
        if tier not in ends:
            eaf.add_tier(tier)
        ends[tier] = max(round(end * 1000), first + 1)
        eaf.add_annotation(tier, first, ends[tier], label)


def _as_eaf(video: Localization, out: Path) -> bytes:
    from pympi import Elan  # most commands never need it

    eaf = Elan.Eaf(author=GENERATOR)
    eaf.header.update(MEDIA_FILE='', TIME_UNITS='milliseconds')
    eaf.properties = [(VIDEO_PROPERTY, one_line(video.name))]
    if video.source:
        _link(eaf, video.source, out)
    if video.events:
        eaf.remove_tier('default')
    _add_events(eaf, video)
    if video.flags:
        eaf.add_tier(FLAGS_TIER)
        eaf.add_annotation(FLAGS_TIER, 0, round(video.duration * 1000) + 1, flags_in_words(video))
    # The mark is a comment, which ELAN drops when it saves the file.
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {GENERATOR} -->\n'
    return (head + Elan.to_string(eaf)).encode()


def write_eaf(path: str | Path, localizations: Sequence[Localization]) -> list[Path]:
    """Write a file for each video, and return them. ELAN has no place for scores."""
    return write_for_each_video(Path(path), localizations, _as_eaf)

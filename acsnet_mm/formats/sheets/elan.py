"""Reading ELAN's annotation files (``.eaf``), each of which describes one video."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...errors import InputError, listing
from ..names import VIDEO_EXTENSIONS
from ..text import located, warn_once
from .options import SheetOptions
from .rows import Row, Sheet

#: In the files that we write: the property that names the video, and the tier of its flags.
VIDEO_PROPERTY = 'acsnet_video'
FLAGS_TIER = 'acsnet flags'

#: An annotation's start and end in milliseconds, if it has them, and its value.
Annotation = tuple[int | None, int | None, str]


def _video(eaf: Any, path: Path) -> tuple[str, int]:
    """The video's name, and the millisecond of it at which ELAN's timeline starts."""
    name, origin = path.stem, 0
    for media in eaf.media_descriptors:
        url = unquote(media.get('MEDIA_URL') or media.get('RELATIVE_MEDIA_URL') or '')
        has_video_extension = Path(url).suffix.lower() in VIDEO_EXTENSIONS
        if media.get('MIME_TYPE', '').startswith('video') or has_video_extension:
            name, origin = re.sub('^file:/*', '/', url), int(media.get('TIME_ORIGIN', 0))
            break
    return dict(eaf.properties).get(VIDEO_PROPERTY) or name, origin


def _tiers(eaf: Any, chosen: str) -> dict[str, list[Annotation]]:
    """The annotations of the chosen tiers or, by default, of those that depend on no other."""
    names = list(eaf.get_tier_names())
    if chosen in ('', 'tier'):
        wanted = [x for x in names if not eaf.get_parameters_for_tier(x).get('PARENT_REF')]
    else:
        wanted = [chosen] if chosen in names else chosen.split('+')
    if absent := [name for name in wanted if name not in names]:
        raise InputError(f'it has no tier {absent[0]!r}, only {listing(map(repr, names), 25)}')
    tiers = {x: [each[:3] for each in eaf.get_annotation_data_for_tier(x)] for x in wanted}
    return {name: tier for name, tier in tiers.items() if tier and name != FLAGS_TIER}


def read_eaf(path: Path, options: SheetOptions) -> Sheet:
    """A row for each annotation. Its label is its value or, if it has none, its tier's name.

    The option ``label=TIER+TIER`` reads only these tiers, and ``label=tier`` makes the name of
    the tier the label always.
    """
    from pympi.Elan import Eaf  # most commands never need it

    chosen = options.columns.get('label', '')
    with located(path):
        try:
            eaf = Eaf(path, suppress_version_warning=True)
            (video, origin), tiers = _video(eaf, path), _tiers(eaf, chosen)
        except InputError, OSError:
            raise
        except Exception as error:  # pympi raises Exception itself
            raise InputError(f'not a whole ELAN file; save it again ({error!r})') from None
        rows = [Row('the header', video)]
        for tier, annotations in tiers.items():
            for number, (start, end, value) in enumerate(annotations, 1):
                label = tier if chosen == 'tier' or not value.strip() else value.strip()
                times = []
                if start is not None and end is not None:
                    times = [f'{(x + origin) / 1000:.4f}' for x in (start, end)]
                rows.append(Row(f'tier {tier!r}, annotation {number}', video, [label], *times))
        _check_tiers(path, tiers, chosen)
    return Sheet(str(path), path.stem, rows)


def _check_tiers(path: Path, tiers: dict[str, list[Annotation]], chosen: str) -> None:
    """Refuse a tier of free text, and say so if tiers with values of their own are merged."""
    values = {name: {value.strip() for *_, value in tier} for name, tier in tiers.items()}
    coded = [name for name in tiers if any(not name.startswith(x) for x in values[name])]
    if chosen or not coded:
        return
    remedy = (
        f'Choose among the tiers {listing(map(repr, tiers), 25)} with --columns '
        "'label=TIER+TIER', or add --columns label=tier if their names are the classes"
    )
    for name in coded:
        if len(values[name]) > max(10, 0.8 * len(tiers[name])):
            raise InputError(f'the tier {name!r} seems to hold free text, not classes. {remedy}')
    if len(tiers) > 1:
        warn_once(f"{path.parent}: the classes are all tiers' annotation values. {remedy}")

"""Projects of the VGG Image Annotator (VIA), version 3."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError, listing
from ..text import located, warn_once
from .options import SheetOptions
from .rows import Row, Sheet

#: Kinds of attribute. The values of all but text are keys of the attribute's options.
_TEXT, _CHECKBOX = 1, 2


def is_via_project(document: dict[str, Any]) -> bool:
    """Whether a JSON file is such a project."""
    return {'attribute', 'file', 'metadata'} <= set(document)


def _label_attribute(project: dict[str, Any], marks: dict[str, Any], chosen: str | None) -> str:
    """The id of the attribute that holds the class: the segments' only one, or the user's."""
    names = {key: attribute['aname'] for key, attribute in project['attribute'].items()}
    timed = [mark for mark in marks.values() if mark['z']]
    used = [key for key in names if any(key in mark['av'] for mark in timed or marks.values())]
    fits = [key for key in names if names[key].lower() == chosen.lower()] if chosen else used
    if not used:
        raise InputError('the project has no labelled segments or videos')
    if len(fits) != 1:
        raise InputError(
            f'its attributes are {listing((repr(names[key]) for key in used), 25)}. Say which '
            f"holds the class, for example --columns 'label={names[used[0]]}'"
        )
    return fits[0]


def _rows(project: dict[str, Any], videos: dict[str, str], chosen: str | None) -> Iterator[Row]:
    # A mark with a place in the picture is a region of one frame, not an event.
    marks = {key: mark for key, mark in project['metadata'].items() if not mark.get('xy')}
    key = _label_attribute(project, marks, chosen)
    attribute = project['attribute'][key]
    for name, mark in marks.items():
        if not (value := str(mark['av'].get(key, '')).strip()):
            continue
        labels = value.split(',') if attribute['type'] == _CHECKBOX else [value]
        if attribute['type'] != _TEXT:
            labels = [attribute['options'].get(label, label) for label in labels]
        times = [f'{float(time):.6f}' for time in mark['z']] or ['']
        video = videos[str(mark['vid'])]
        yield Row(
            f'segment {name}', video, [label.strip() for label in labels], times[0], times[-1]
        )


def via_sheet(project: dict[str, Any], path: Path, options: SheetOptions) -> Sheet:
    """The project's segments, single frames and whole-video labels."""
    with located(path):
        try:
            videos = {
                key: project['file'][str(view['fid_list'][0])]['fname'].strip()
                for key, view in project['view'].items()
            }
            rows = list(_rows(project, videos, options.columns.get('label')))
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f'not a whole VIA 3 project; save it again ({error!r})') from None
    if unlabelled := sorted(set(videos.values()) - {row.video for row in rows}):
        warn_once(
            f'{path}: leaving out videos without a label: {listing(unlabelled)}. If nothing '
            'happens in one, give it a segment labelled "nothing", and add --nothing nothing'
        )
    return Sheet(str(path), path.stem, rows)

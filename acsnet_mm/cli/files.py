"""What the commands share in reading and writing files."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..formats import SheetOptions, write_detections
from ..formats.sheets import SHEET_SUFFIXES
from ..formats.text import counted
from ..structures import Detections


def input_file(path: str, *names: str) -> Path:
    """The file itself or, in a work folder, the first of these names that is there."""
    given = Path(path).expanduser()
    if not given.is_dir():
        return given
    return next((given / name for name in names if (given / name).exists()), given / names[-1])


def ending_in(*suffixes: str) -> Callable[[str], Path]:
    """An argparse type for the name of a file to write."""

    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f'{text} must end in {" or ".join(suffixes)}')
        return Path(text).expanduser()

    return path


def json_file(text: str) -> Path:
    """An argparse type for a JSON file to write. Under a table's name it could not be read."""
    if Path(text).suffix.lower() in SHEET_SUFFIXES:
        raise argparse.ArgumentTypeError(f'{text} would hold JSON: let it end in .json')
    return Path(text)


def save(out: Path, found: Detections, **extras: object) -> None:
    """Write the detections, and say how many there are."""
    write_detections(out, found, **extras)
    count = sum(map(len, found.values()))
    print(f'{out}: {counted(count, "detection")} in {counted(len(found), "video")}')


def _columns(text: str) -> dict[str, str]:
    pairs = [pair.partition('=') for pair in re.split(r',(?=\s*\w+=)', text)]
    if not all(equals for _, equals, _ in pairs):
        raise argparse.ArgumentTypeError('write ROLE=TITLE pairs, as in video=id,label=verb')
    return {role.strip().lower().replace('labels', 'label'): x.strip() for role, _, x in pairs}


def add_sheet_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options for reading a label sheet; :func:`sheet_options` gathers them."""
    add = parser.add_argument_group('reading a sheet').add_argument
    add(
        '--columns',
        metavar='ROLE=TITLE,...',
        type=_columns,
        default={},
        help='the titles of the columns for video, label, start, end, time, subset or duration',
    )
    add(
        '--nothing',
        metavar='LABEL',
        action='append',
        help='a label or folder, such as Normal, that means that nothing happens; may be repeated',
    )
    add(
        '--keep-label',
        metavar='LABEL',
        action='append',
        help='a label such as Normal that is an action to find; may be repeated',
    )
    add('--frame-rate', metavar='FPS', type=float, help='start and end are frames at this rate')


def sheet_options(args: argparse.Namespace) -> SheetOptions:
    """The options that :func:`add_sheet_arguments` added."""
    nothing, kept = tuple(args.nothing or ()), tuple(args.keep_label or ())
    return SheetOptions(args.columns, nothing, kept, args.frame_rate)


def refuse_sheet_options(args: argparse.Namespace, needed: str) -> None:
    """For a command that was given no sheet, on which those options would do nothing."""
    if sheet_options(args) != SheetOptions():
        raise InputError(f'--columns, --nothing, --keep-label and --frame-rate need {needed}')

"""The options by which ``acsnet predict`` writes its events to files."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..formats.eaf_writer import write_eaf
from ..formats.event_lists import per_video_paths, write_events, write_results, write_webvtt
from ..formats.summary import write_summary
from ..structures import Localization
from .files import ending_in

WRITERS: dict[str, Callable] = {
    '.json': write_results,
    '.csv': write_events,
    '.xlsx': write_events,
    '.vtt': write_webvtt,
    '.eaf': write_eaf,
}


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f'{text} is not a whole number from 1 up')
    return int(text)


def add_result_arguments(add: Callable) -> None:
    """Add ``--out``, ``--summary`` and ``--top-k``, given a parser's ``add_argument``."""
    add(
        '--out',
        metavar='FILE',
        type=ending_in(*WRITERS),
        action='append',
        default=[],
        help='.json, .csv, .xlsx, .vtt (subtitles) or .eaf (ELAN); may be repeated',
    )
    add(
        '--summary',
        metavar='FILE',
        type=ending_in('.csv', '.xlsx'),
        help='for each video and class: the count, total and mean duration, and first onset',
    )
    add('--top-k', metavar='K', type=_count, help="keep only each video's K best detections")


def result_paths(args: argparse.Namespace, names: Sequence[str]) -> list[Path]:
    """The files that these options write for videos of these names."""
    if args.summary and args.ranked:
        raise InputError('--summary counts events, and --ranked lists each many times: drop one')
    paths = [args.summary] if args.summary else []
    for out in args.out:
        if args.summary and out.resolve() == args.summary.resolve():
            raise InputError(f'{out}: --out and --summary need a name each')
        paths += per_video_paths(out, names) if out.suffix.lower() in ('.vtt', '.eaf') else [out]
    return paths


def keep_best(args: argparse.Namespace, video: Localization) -> Localization:
    """The video with no more detections than ``--top-k`` allows."""
    return replace(video, events=video.events.best_first(args.top_k))


def write_result_files(args: argparse.Namespace, found: Sequence[Localization]) -> None:
    """Write the files of ``--out`` and ``--summary``."""
    for path in args.out:
        WRITERS[path.suffix.lower()](path, found)
    if args.summary:
        write_summary(args.summary, found)

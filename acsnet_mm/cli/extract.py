"""Turn videos and their labels into a data root that "acsnet train" reads.

Run it again after adding videos or editing the sheet: finished videos are skipped.
Without any of the extractor's options, the data root keeps its extractor.

examples:
  acsnet extract videos/ --labels labels.csv --out data/
  acsnet extract videos/ --labels-from-folders --nothing normal --out data/
  acsnet extract videos/ --labels labels.csv --out data/ --rgb facebook/dinov2-small
  acsnet extract videos/ --labels labels.csv --out data/ --rgb i3d.py i3d.pth
"""

import argparse
import gc
from pathlib import Path

from ..errors import InputError, listing
from ..extraction import make_settings, require_video_extra
from ..extraction.choices import DEFAULT_MODEL
from ..formats.sheets import SHEET_SUFFIXES
from .files import add_sheet_arguments, refuse_sheet_options, sheet_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('inputs', metavar='VIDEOS', nargs='+', help='video files, or folders of them')
    add('--out', metavar='DIR', type=Path, required=True, help='the data root to write')
    add('--device', help='such as cpu or cuda:1 (default: a GPU if there is one)')
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        '--labels',
        metavar='SHEET',
        type=Path,
        action='append',
        default=[],
        help='a table with the columns video and labels; may be repeated',
    )
    add('--labels-from-folders', action='store_true', help='as in videos/fall/a.mp4')
    add_sheet_arguments(parser)
    add = parser.add_argument_group(
        'extractor', 'MODEL is a Hugging Face name or folder, or an MMAction2 CONFIG CHECKPOINT.'
    ).add_argument
    add('--rgb', metavar='MODEL', nargs='+', help=f'for appearance (default: {DEFAULT_MODEL})')
    add('--flow', metavar='MODEL', nargs='+', help='for motion (default: optical flow descriptors)')
    add('--fps', type=float, help='frames taken a second (default: 12.5; 25 with MMAction2)')
    add('--stride', type=int, help='frames in a snippet (default: those of 0.64 s)')


def run(args: argparse.Namespace) -> None:
    for given in args.inputs:
        if Path(given).suffix.lower() in ('.json', *SHEET_SUFFIXES):
            raise InputError(f'{given} is no video. For a label sheet, write --labels {given}')
    if not args.labels and not args.labels_from_folders:
        refuse_sheet_options(args, '--labels or --labels-from-folders')
    require_video_extra()
    # torch and transformers make very many lasting objects. Walking them again and again would
    # take the garbage collector seconds.
    gc.set_threshold(100_000)
    from ..extraction.dataset import extract_data_root

    options = args.rgb, args.flow, args.fps, args.stride
    settings = make_settings(*options) if any(x is not None for x in options) else None
    outcome = extract_data_root(
        args.inputs,
        args.out,
        settings,
        args.labels,
        args.device,
        args.labels_from_folders,
        sheet_options(args),
    )
    print(f'{args.out}: {len(outcome.extracted)} extracted, {len(outcome.skipped)} up to date')
    if outcome.unlabelled and not outcome.labelled:
        print(
            'No video has a label yet, and training needs labels. Run this again with --labels '
            'SHEET, a table with the columns video and labels, or with --labels-from-folders if '
            'each class has a folder. The videos are not extracted again.'
        )
    elif outcome.unlabelled:
        print(f'Without a label: {listing(outcome.unlabelled)}')
    if outcome.failed:
        raise InputError(f'{len(outcome.failed)} left out: {listing(outcome.failed, 20)}')

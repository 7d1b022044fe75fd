"""Write DIR/gt.json for a downloaded data set or a label sheet. Your files are left as they are.

kinds:
  ucf-crime    the official Anomaly_Train.txt and Temporal_Anomaly_Annotation.txt, or the four
               lists of the 32-segment features (train_anomaly.txt, ...)
  thumos14     the challenge's <Class>_val.txt and <Class>_test.txt, or any method's JSON
  activitynet  the official JSON, or MMAction2's with video_info_new.csv beside it
  wtalc        <name>-Annotations/; also unpacks <name>-JOINTFeatures.npy into DIR/features/
  csv          any sheet: CSV, a workbook, a list, or the files of BORIS, ELAN or VIA

example:
  acsnet prepare csv data/mine --fps 25 --stride 16
"""

import argparse
from collections import Counter
from pathlib import Path

from ..formats import split_subsets, subset_role
from ..formats.prepare import KINDS, prepare
from ..formats.text import counted
from ..structures import GroundTruth, TimeGrid
from .files import add_sheet_arguments, sheet_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('kind', metavar='KIND', type=str.lower, choices=KINDS, help=', '.join(KINDS))
    add('folder', metavar='DIR', type=Path, help='the data root, which holds the features')
    add(
        '--annotations',
        metavar='PATH',
        action='append',
        help='the file or folder to read (default: found in DIR); for sheets it may be repeated',
    )
    add('--features', metavar='FILE', help="wtalc's JOINTFeatures.npy (default: found in DIR)")
    add = parser.add_argument_group("the features' time grid, to record in gt.json").add_argument
    add('--fps', type=float, help="the rate at which frames were taken (default: each video's own)")
    add('--stride', type=float, help='frames from one snippet to the next')
    add('--window', type=float, help='frames in a snippet (default: the stride)')
    add('--segments', type=int, help='instead: every video was cut into this many equal parts')
    add_sheet_arguments(parser)


def _summary(gt: GroundTruth) -> list[str]:
    train, test = split_subsets(gt)
    uses = {subset_role(x): use for x, use in [(train, 'trained on'), (test, 'evaluated')] if x}
    counts = Counter(video.subset or 'train' for video in gt.videos.values())
    classes = {label for video in gt.videos.values() for label in video.labels or ()}
    lines = [f'{counted(len(gt.videos), "video")}, {counted(len(classes), "class", "es")}']
    for name, count in counts.items():
        lines.append(
            f'  {name}: {counted(count, "video")}, {uses.get(subset_role(name), "not used")}'
        )
    return [*lines, f'  time grid: {gt.grid or "none recorded (see --fps, --stride, --segments)"}']


def run(args: argparse.Namespace) -> None:
    settings = {key: getattr(args, key) for key in ('fps', 'stride', 'window', 'segments')}
    grid = TimeGrid(**settings) if any(x is not None for x in settings.values()) else None
    gt = prepare(args.kind, args.folder, args.annotations, grid, args.features, sheet_options(args))
    print(f'{args.folder / "gt.json"}:', '\n'.join(_summary(gt)))

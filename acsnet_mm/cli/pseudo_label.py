"""Write a model's detections on the training videos as annotations, to train another localizer.

Only each video's known labels are localized. The training videos' own times are never read.

files:
  pseudo_labels.json           for ActionFormer, OpenTAD and the bmn_*pseudo* configs
  pseudo_labels_mmaction.json  for MMAction2's ActivityNetDataset

example:
  acsnet pseudo-label acsnet/ --data-root data/ --out work_dirs/pseudo_labels
"""

import argparse
import math
from pathlib import Path

from ..decoding.known_labels import SMOOTHING
from ..errors import InputError
from ..formats import read_ground_truth, select_subset, split_subsets
from ..formats.outputs import check_outputs
from ..structures import Video
from .options import add_reviews, add_skip_missing, localizer_from
from .rescore import add_model_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add = parser.add_argument
    add(
        '--out',
        metavar='DIR',
        type=Path,
        default='work_dirs/pseudo_labels',
        help='the folder to write to (default: %(default)s)',
    )
    add('--subset', help='the videos to label (default: those that are trained on)')
    add(
        '--threshold',
        type=float,
        help="the least score of a segment besides each label's best (default: the model's)",
    )
    add(
        '--smoothing',
        metavar='SHARE',
        type=float,
        default=SMOOTHING,
        help='smooth the scores over this share of the median event length (default: %(default)s)',
    )
    add(
        '--copy-held-out',
        action='store_true',
        help="add the held-out videos' true segments, for the other program's evaluation",
    )
    add_reviews(parser, 'correct the detections by')
    add_skip_missing(parser)
    add('--prefix', default='', help="for the names in MMAction2's files, such as v_")


def _held_out(root: Path, train: str | None) -> list[Video]:
    subset = split_subsets(read_ground_truth(root, times=False), train=train)[1]
    if subset is None:
        raise InputError(f'--copy-held-out: {root} has no labelled subset that is held out')
    return select_subset(read_ground_truth(root, subset=subset), subset)


def run(args: argparse.Namespace) -> None:
    if args.out.is_file() or args.out.suffix.lower() == '.json':
        raise InputError(f'--out takes a folder, for several files, not {args.out}')
    if args.threshold is not None and math.isnan(args.threshold):
        raise InputError('--threshold must be a number')
    root = Path(args.data_root).expanduser()
    held_out = _held_out(root, args.subset) if args.copy_held_out else []
    model = localizer_from(args)
    check_outputs([args.out / 'pseudo_labels.json'])
    from ..apis import pseudo_label, write_pseudo_labels

    pseudo = pseudo_label(
        model,
        root,
        args.subset,
        args.threshold,
        args.smoothing,
        args.feature_dir,
        args.skip_missing,
        args.review,
    )
    paths = write_pseudo_labels(args.out, pseudo, held_out, args.prefix)
    count = sum(len(video.events or ()) for video in pseudo.videos.values())
    print(f'{count:,} segments in {len(pseudo.videos):,} videos:', *paths, sep='\n  ')

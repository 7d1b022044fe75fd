"""Merge the detections of several models or seeds.

Detections of one class that the models agree on rise, and their boundaries are averaged. Each
file's scores are first brought to one scale, so that only --weights decides how much it counts.

example:
  acsnet fuse acsnet/detections.json bmn/detections.json --weights 1 2 --out fused.json
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..decoding.fusion import FUSION_IOU, FUSION_SIGMA, fuse_detections
from ..errors import InputError
from ..formats import match_names, read_detections
from ..formats.detections import read_flags
from ..formats.outputs import check_outputs
from ..structures import Detections
from .files import input_file, json_file, save


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('inputs', metavar='DETECTIONS', nargs='+', help='files of detections, or work folders')
    add('--out', metavar='FILE', type=json_file, required=True, help='the JSON file to write')
    add('--weights', metavar='W', type=float, nargs='+', help='one for each file (default: equal)')
    add(
        '--iou',
        type=float,
        default=FUSION_IOU,
        help='average the boundaries of detections that overlap this much (default: %(default)s)',
    )
    add(
        '--sigma',
        type=float,
        default=FUSION_SIGMA,
        help='of the soft-NMS; a lower one demotes overlaps more (default: %(default)s)',
    )


def _all_flags(paths: Sequence[Path], fused: Detections) -> dict[str, list[str]]:
    """A reason to distrust one model's result for a video holds for the fused one too."""
    merged: dict[str, list[str]] = {}
    for flags in map(read_flags, paths):
        for given, name in match_names(flags, fused).items():
            merged[name] = sorted({*merged.get(name, ()), *flags[given]})
    return merged


def run(args: argparse.Namespace) -> None:
    paths = [input_file(path, 'detections.json') for path in args.inputs]
    check_outputs([args.out], paths)
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError('a file is given twice; to make it count more, use --weights')
    models = {str(path): read_detections(path) for path in paths}
    fused = fuse_detections(models, args.weights, args.iou, args.sigma)
    flags = _all_flags(paths, fused)
    save(args.out, fused, **({'flags': flags} if flags else {}))

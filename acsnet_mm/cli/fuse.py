"""Merge the detections of several models or seeds.

Detections of one class that the models agree on rise, and their boundaries are averaged. Each
file's scores are first brought to one scale, so that only --weights decides how much it counts.

example:
  acsnet fuse acsnet/detections.json bmn/detections.json --weights 1 2 --out fused.json
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

from ..decoding.fusion import FUSION_IOU, FUSION_SIGMA, fuse_detections
from ..errors import InputError
from ..formats import Detections, read_detections, write_detections


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('inputs', metavar='DETECTIONS', nargs='+', help='files of detections, or work folders')
    add('--out', metavar='FILE', type=Path, required=True, help='the JSON file to write')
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


def input_file(path: str, *names: str) -> Path:
    """The file itself or, in a work folder, the first of these names that is there."""
    given = Path(path).expanduser()
    if not given.is_dir():
        return given
    return next((given / name for name in names if (given / name).exists()), given / names[-1])


def check_output(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before the work, an output that cannot be written or would destroy an input."""
    if out.is_dir() or out.resolve() in {path.resolve() for path in inputs}:
        raise InputError(f'{out} is a folder or an input: choose another name for --out')


def save(out: Path, found: Detections, **extras: bool) -> None:
    """Write the detections, and say how many there are."""
    write_detections(out, found, **extras)
    print(f'{out}: {sum(map(len, found.values())):,} detections in {len(found):,} videos')


def run(args: argparse.Namespace) -> None:
    paths = [input_file(path, 'detections.json') for path in args.inputs]
    check_output(args.out, paths)
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError('a file is given twice; to make it count more, use --weights')
    models = {str(path): read_detections(path) for path in paths}
    save(args.out, fuse_detections(models, args.weights, args.iou, args.sigma))

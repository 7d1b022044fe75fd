"""Label and score another localizer's proposals with a weakly supervised model.

Each proposal keeps its boundaries and gets each of its video's likely classes.

example:
  acsnet rescore acsnet/ bmn/proposals.json --data-root data/ --out rescored.json
"""

import argparse

from ..decoding.rescoring import PROPOSAL_WEIGHT
from ..formats import read_detections
from ..formats.outputs import check_outputs
from .files import input_file, json_file, save
from .options import add_localizer_arguments, localizer_from


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """Add what it takes to run a trained model on a data root."""
    add_localizer_arguments(parser)
    add = parser.add_argument
    add('--data-root', metavar='DIR', required=True, help='the folder with gt.json and features')
    add('--feature-dir', metavar='DIR', default='', help='below it, if it holds several kinds')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add = parser.add_argument
    add('proposals', metavar='PROPOSALS', help="ActivityNet's result JSON, or a work folder")
    add('--out', metavar='FILE', type=json_file, required=True, help='the JSON file to write')
    add(
        '--proposal-weight',
        metavar='W',
        type=float,
        default=PROPOSAL_WEIGHT,
        help="how much the proposals' own scores count, from 0 to 1 (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    path = input_file(args.proposals, 'proposals.json', 'detections.json')
    check_outputs([args.out], [path, args.checkpoint])
    proposals = read_detections(path)
    model = localizer_from(args)
    from ..apis import rescore_proposals

    found = rescore_proposals(
        model, proposals, args.data_root, args.proposal_weight, args.feature_dir
    )
    save(args.out, found, simulated=model.simulated)

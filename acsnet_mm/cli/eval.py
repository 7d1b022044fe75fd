"""Score any method's detections against ground truth, under a named protocol.

protocols:
  activitynet  the ActivityNet toolkit's rule (BaSNet, CoLA)
  thumos14     the THUMOS14 challenge's kit; needs Ambiguous segments
  wtalc        the W-TALC family's rule (CO2-Net, DELU, P-MIL); needs Ambiguous segments

example:
  acsnet eval gt.json detections.json --subset test --iou 0.3:0.1:0.7
"""

import argparse
import json
import logging

from ..errors import InputError
from ..evaluation import PROTOCOLS, evaluate_files
from ..evaluation.detection import DEFAULT_IOU
from ..evaluation.protocols import WTALC_SNIPPET
from .files import input_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('gt', metavar='GT', help="annotation JSON, label sheet, THUMOS14's folder or a data root")
    add(
        'detections',
        metavar='DETECTIONS',
        help="ActivityNet's JSON, THUMOS14's text or a work folder",
    )
    add('--subset', help='the videos to evaluate (default: those that training holds out)')
    add('--iou', default=DEFAULT_IOU, help='start:step:stop or a comma list (default: %(default)s)')
    add('--protocol', type=str.lower, choices=PROTOCOLS, default='activitynet')
    source = parser.add_mutually_exclusive_group().add_argument
    source('--ambiguous', metavar='FILE', help='Ambiguous_test.txt, where GT has no such segments')
    source('--no-ambiguous', action='store_true', help='go on if GT has no Ambiguous segments')
    add(
        '--snippet',
        type=float,
        metavar='SECONDS',
        help=f"the length to which wtalc rounds (default: {WTALC_SNIPPET}; UntrimmedNet's is 0.4)",
    )
    add('--per-class', action='store_true', help="show each class's AP in the table")
    add(
        '--bootstrap',
        type=int,
        nargs='?',
        const=1000,
        default=0,
        metavar='N',
        help='add a 95%% interval, from drawing the videos N times (1000 if N is left out)',
    )
    add('--seed', type=int, default=0, help='of the bootstrap (default: %(default)s)')
    add('--json', action='store_true', help='print JSON, with scores as fractions')


def run(args: argparse.Namespace) -> None:
    if args.ambiguous and args.protocol == 'activitynet':
        raise InputError('--ambiguous is used only by --protocol thumos14 and --protocol wtalc')
    if args.snippet is not None and args.protocol != 'wtalc':
        raise InputError('--snippet is used only by --protocol wtalc')
    result = evaluate_files(
        args.gt,
        input_file(args.detections, 'detections.json'),
        args.iou,
        args.protocol,
        subset=args.subset,
        ambiguous=args.ambiguous,
        require_ambiguous=not args.no_ambiguous,
        snippet=WTALC_SNIPPET if args.snippet is None else args.snippet,
        bootstrap=args.bootstrap,
        seed=args.seed,
    )
    if args.json:
        for note in result.notes():
            logging.getLogger('acsnet_mm').warning(note)
        print(json.dumps(result.to_dict()))
    else:
        print('Simulated data.\n' * result.simulated + result.table(args.per_class))

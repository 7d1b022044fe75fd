"""Score any method's detections against ground truth, under a named protocol.

protocols:
  activitynet  the ActivityNet toolkit's rule (BaSNet, CoLA)
  thumos14     the THUMOS14 challenge's kit; needs Ambiguous segments
  wtalc        the W-TALC family's rule (CO2-Net, DELU, P-MIL); needs Ambiguous segments

Given a work folder, the thresholds, protocol and subset default to those of that run.

examples:
  acsnet eval data/ run/
  acsnet eval gt.json detections.json --subset test --iou 0.3:0.1:0.7
"""

import argparse
import logging
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evaluation import PROTOCOLS, evaluate_files
from ..evaluation.detection import DEFAULT_IOU
from ..evaluation.protocols import WTALC_SNIPPET
from ..formats import subset_role
from ..formats.ground_truth import AnnotationFile
from ..formats.json_files import dumps, read_json
from ..formats.outputs import check_outputs, is_own_output
from .files import add_sheet_arguments, ending_in, input_file, sheet_options
from .garbage import skip_last_collection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('gt', metavar='GT', help='a data root, or any annotation file, sheet or review')
    add(
        'detections',
        metavar='DETECTIONS',
        help="a work folder, ActivityNet's JSON, THUMOS14's text or a table",
    )
    add('--subset', help='the videos to evaluate (default: those that training holds out)')
    add('--iou', help=f'start:step:stop or a comma list (default: {DEFAULT_IOU})')
    add('--protocol', type=str.lower, choices=PROTOCOLS, help='(default: activitynet)')
    source = parser.add_mutually_exclusive_group().add_argument
    source('--ambiguous', metavar='FILE', help='Ambiguous_test.txt, where GT has no such segments')
    source('--no-ambiguous', action='store_true', help='go on if GT has no Ambiguous segments')
    add(
        '--snippet',
        type=float,
        metavar='SECONDS',
        help=f'the length to which wtalc rounds (default: {WTALC_SNIPPET}, as in published scores)',
    )
    add('--per-class', action='store_true', help="show each class's AP and number of instances")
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
    add('--errors', action='store_true', help='show what kinds of errors the detections make')
    add('--figure', metavar='FILE', type=ending_in('.png', '.svg', '.pdf'), help='draw the errors')
    add('--json', action='store_true', help='print JSON, with scores as fractions')
    add_sheet_arguments(parser)


def _run_summary(detections: str) -> dict[str, Any]:
    """What a work folder's ``metrics.json`` holds; nothing for a file of detections."""
    path = Path(detections, 'metrics.json').expanduser()
    return read_json(path) if is_own_output(path) else {}


def _default_to_run(args: argparse.Namespace, summary: dict[str, Any], gt: AnnotationFile) -> None:
    """Give the options that were left out the run's values, and say which those are."""
    subsets = {subset_role(video.subset) for video in gt.labels.videos.values()}
    usable = {
        'iou': ','.join(map(str, summary.get('iou', ()))),
        'protocol': summary.get('protocol'),
    }
    if subset_role(summary.get('subset') or '') in subsets:
        usable['subset'] = summary.get('subset')
    if (args.protocol or usable['protocol']) != 'activitynet' and not args.no_ambiguous:
        usable['ambiguous'] = summary.get('ambiguous')
    taken = {key: value for key, value in usable.items() if value and getattr(args, key) is None}
    vars(args).update(taken)
    if taken:
        options = ' '.join(f'--{key} {value}' for key, value in taken.items())
        print(f'As in the run {args.detections}: {options}', file=sys.stderr)


def run(args: argparse.Namespace) -> None:
    skip_last_collection()
    check_outputs([args.figure] if args.figure else [])
    gt = AnnotationFile(args.gt, sheet_options(args))
    summary = _run_summary(args.detections)
    _default_to_run(args, summary, gt)
    protocol = args.protocol or 'activitynet'
    if args.ambiguous and protocol == 'activitynet':
        raise InputError('--ambiguous is used only by --protocol thumos14 and --protocol wtalc')
    if args.snippet is not None and protocol != 'wtalc':
        raise InputError('--snippet is used only by --protocol wtalc')
    result = evaluate_files(
        gt,
        input_file(args.detections, 'detections.json'),
        DEFAULT_IOU if args.iou is None else args.iou,
        protocol,
        subset=args.subset,
        ambiguous=args.ambiguous,
        missing=summary.get('missing_videos', ()),
        require_ambiguous=not args.no_ambiguous,
        snippet=WTALC_SNIPPET if args.snippet is None else args.snippet,
        bootstrap=args.bootstrap,
        seed=args.seed,
        errors=bool(args.errors or args.figure),
    )
    result = replace(result, supervision=summary.get('supervision'))
    if args.figure and result.errors:
        from ..report.errors_figure import save_errors

        note = 'Simulated data. ' if result.simulated else ''
        save_errors(args.figure, result.errors, note + result.title())
    if args.json:
        for note in result.notes():
            logging.getLogger('acsnet_mm').warning(note)
        print(dumps(result.to_dict()).decode())
        return
    if result.simulated:
        print('Simulated data.')
    print(result.table(args.per_class))
    if args.errors and result.errors:
        print(f'\n{result.errors.table()}')

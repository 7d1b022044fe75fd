"""Find the events in videos or feature files with a trained model.

By default the result is a clean list: the confident events, each listed once. A file that cannot
be read is named, the others finish, and the exit code is 1. So it is for a recording that is cut
short, whose readable part is used.

examples:
  acsnet predict run/ new.mp4 --out events.json --report report.html
  acsnet predict run/ videos/ --out events.xlsx --summary counts.csv --clips clips/
  acsnet predict run/ data/ --subset test --ranked --out detections.json
"""

import argparse
import logging
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from .. import extraction
from ..decoding.questions import queue_by_turns
from ..errors import InputError, listing
from ..formats import SheetOptions, read_ground_truth, select_subset, split_subsets, subset_role
from ..formats.event_lists import format_table
from ..formats.outputs import check_outputs, check_writable
from ..formats.video_files import match_rows
from ..progress import progress
from ..structures import Events, GroundTruth, Localization
from .files import add_sheet_arguments, ending_in, refuse_sheet_options, sheet_options
from .options import add_localizer_arguments, localizer_from
from .result_files import add_result_arguments, keep_best, result_paths, write_result_files

if TYPE_CHECKING:
    from ..apis import Localizer
    from ..apis.sources import Source


def _above(least: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least < float(text) < math.inf:
            raise argparse.ArgumentTypeError(f'{text} is not a number above {least}')
        return float(text)

    return number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_localizer_arguments(parser)
    add = parser.add_argument
    add('inputs', metavar='INPUT', nargs='+', help='videos, feature files, or folders of them')
    add(
        '--threshold', type=_above(-math.inf), help="the least score to keep (default: the model's)"
    )
    add('--ranked', action='store_true', help='all detections, as "acsnet test" scores them')
    add('--subset', help="only the feature files that a data root's gt.json puts in this subset")
    add('--cache', metavar='DIR', type=Path, help="keep each video's features here for next time")
    add = parser.add_argument_group('output, besides the table').add_argument
    add_result_arguments(add)
    add('--report', metavar='HTML', type=ending_in('.html', '.htm'), help='a clickable timeline')
    add('--figure', metavar='FILE', type=ending_in('.png', '.svg', '.pdf'), help='a drawn timeline')
    add('--clips', metavar='DIR', type=Path, help='cut each event to a video file of its own')
    add('--truth', metavar='FILE', help='a timed sheet or gt.json, to draw beside the detections')
    add = parser.add_argument_group('for feature files that no gt.json describes').add_argument
    add('--duration', type=_above(0), help="the video's length in seconds")
    add('--fps', type=_above(0), help="the video's frame rate, if the time grid follows it")
    add_sheet_arguments(parser)


def _in_subset(sources: Sequence[Source], subset: str) -> list[Source]:
    listed = {s.video.name: s.video for s in sources if s.video.subset}
    if not listed:
        raise InputError('--subset needs feature files whose gt.json gives their subset')
    names = {video.name for video in select_subset(GroundTruth(listed), subset)}
    return [source for source in sources if source.video.name in names]


def _with_truth(sources: Sequence[Source], path: str, options: SheetOptions) -> list[Source]:
    rows = read_ground_truth(path, options=options).videos
    files = {s.video.name: Path(s.video.source or s.video.name) for s in sources}
    truth = {name: rows[row].events for row, name in match_rows(rows, files).items()}
    if all(events is None for events in truth.values()):
        logging.getLogger('acsnet_mm').warning(f'{path} has no times for {listing(files)}')
    return [replace(s, video=replace(s.video, events=truth.get(s.video.name))) for s in sources]


def _warn_of_moved_videos(sources: Sequence[Source]) -> None:
    recorded = (s.video.source for s in sources if s.is_features and s.video.source)
    if gone := [path for path in recorded if not Path(path).exists()]:
        logging.getLogger('acsnet_mm').warning(
            f'these videos are no longer where they were extracted: {listing(gone, 2)}. If they '
            'have moved, run "acsnet extract" on their new folder, which only notes the new place'
        )


def _needs_extractor(model: Localizer, sources: Sequence[Source], cache: Path | None) -> bool:
    """Whether all inputs are videos, and some of them are not in the cache."""
    if any(source.is_features for source in sources):
        return False
    if cache is None or model.extractor is None:
        return True
    return not all(extraction.is_cached(s.path, model.extractor, cache) for s in sources)


def _asking_about_training(
    found: Sequence[Localization], sources: Sequence[Source]
) -> Sequence[Localization]:
    """Without the questions on held-out videos, whose verdicts teach nothing, unless all are."""
    listed = {s.video.name: s.video for s in sources if s.video.subset}
    trained = split_subsets(GroundTruth(listed))[0]
    held_out = {
        name for name, x in listed.items() if subset_role(x.subset) != subset_role(trained or '')
    }
    if len(held_out) == len(sources):
        return found
    return [replace(x, questions=Events()) if x.name in held_out else x for x in found]


def _for_each(items: Sequence[Any], work: Callable, activity: str) -> list[Any]:
    """The results of the items that succeed. The others are named on stderr."""
    results = []
    for item in progress(items, activity, unit='video', leave=False):
        try:
            results.append(work(item))
        except InputError as error:
            tqdm.write(f'error: {error}', sys.stderr)
    return results


def _write(
    args: argparse.Namespace,
    found: Sequence[Localization],
    sources: Sequence[Source],
    note: str | None,
) -> None:
    write_result_files(args, found)
    if args.report:
        from ..report.html import write_report

        write_report(args.report, queue_by_turns(_asking_about_training(found, sources)), note=note)
    if args.figure:
        from ..report.figure import save_timeline

        save_timeline(args.figure, found, note=note)


def run(args: argparse.Namespace) -> int:
    if not args.truth:
        refuse_sheet_options(args, '--truth')
    model = localizer_from(args)
    sources = model.find_sources(args.inputs, truth=bool(args.report or args.figure))
    if args.clips:
        extraction.require_video_extra()
        check_writable(args.clips)
        sources = [s for s in sources if not extraction.is_clip_in(args.clips, s.path)]
    inputs = [*(path for source in sources for path in source.paths), args.truth]
    if args.subset:
        sources = _in_subset(sources, args.subset)
    outputs = [args.report, args.figure, *result_paths(args, [s.video.name for s in sources])]
    check_outputs(filter(None, outputs), filter(None, inputs))
    if not any(source.is_features for source in sources):
        extraction.warn_of_unknown_files(args.inputs)
    if args.report or args.clips or any(out.suffix.lower() == '.eaf' for out in args.out):
        _warn_of_moved_videos(sources)
    if args.truth:
        sources = _with_truth(sources, args.truth, sheet_options(args))
    if args.cache:
        check_writable(args.cache)
    if _needs_extractor(model, sources, args.cache):
        _ = model.video_extractor  # if it cannot be loaded, say so once

    options = args.ranked, args.threshold, args.duration, args.fps, args.cache
    found = _for_each(sources, lambda source: model.localize_file(source, *options), 'predicting')
    if not found:
        return 1
    found = [keep_best(args, video) for video in found]
    simulated = model.simulated or any(source.simulated for source in sources)
    _write(args, found, sources, 'Simulated data' if simulated else None)
    done = found
    if args.clips:
        done = _for_each(found, lambda video: extraction.cut_clips(args.clips, video), 'cutting')
    print(format_table(found))
    if not any(len(video.events) for video in found):
        print('A lower --threshold shows less certain events.')
    return int(len(done) < len(sources) or any('partial' in video.flags for video in found))

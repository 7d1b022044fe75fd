"""Evaluation: its speed against MMAction2's, as a whole process, and at 5 million detections.

The first two need ACSNET_TEST_DATA, for P-MIL's published THUMOS14 detections.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from acsnet_mm.evaluation import evaluate_files, parse_iou
from acsnet_mm.formats import write_detections, write_ground_truth
from acsnet_mm.structures import Events, GroundTruth, Video

from .common import Row, acsnet, print_rows


def cpu_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The CPU seconds of a call, and its result."""
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def against_mmaction(truth: Path, found: Path, iou: str, scratch: Path) -> Iterator[Row]:
    from mmaction.evaluation.functional.eval_detection import ActivityNetLocalization

    database = json.loads(truth.read_text())['database']
    test = {f'v_{name}': entry for name, entry in database.items() if entry['subset'] == 'test'}
    theirs, thresholds = scratch / 'mmaction.json', np.array(parse_iou(iou))
    theirs.write_text(json.dumps(test))
    pairs = []  # the machine's speed drifts, so each ratio is taken between neighbouring times
    for _ in range(9):
        slow, (expected, _) = cpu_time(
            lambda: ActivityNetLocalization(str(theirs), str(found), thresholds).evaluate()
        )
        fast, result = cpu_time(lambda: evaluate_files(truth, found, iou))
        pairs.append((slow, fast, slow / fast))
    slow, fast, ratio = np.median(pairs, axis=0)
    yield "P-MIL, MMAction2's ActivityNetLocalization", f'{slow:.2f} s CPU', ''
    yield 'P-MIL, evaluate_files', f'{fast:.3f} s CPU, {ratio:.0f}x', 'at least 15x'
    yield '  largest difference in mAP', f'{100 * abs(result.mAP - expected).max():.2f} points', ''


def write_case(folder: Path, videos: int, instances: int, each: int) -> None:
    """Videos with one of 200 classes. Half of ``each`` video's detections lie near an instance."""
    generator, truth, found = np.random.default_rng(0), {}, {}
    for index in range(videos):
        name, label = f'video{index}', f'class{index % 200}'
        spans = np.arange(instances)[:, None] * 30 + generator.uniform(
            2, 14, (instances, 2)
        ).cumsum(1)
        events = Events(spans, [label] * instances, np.ones(instances))
        truth[name] = Video(name, 'test', (label,), events)
        near = spans[generator.integers(instances, size=each)] + generator.normal(0, 2, (each, 2))
        others = [f'class{x}' for x in generator.integers(min(videos, 200), size=each // 2)]
        labels = others + [label] * (each - len(others))
        found[name] = Events(np.sort(near), labels, generator.random(each))
    write_ground_truth(folder / 'gt.json', GroundTruth(truth))
    write_detections(folder / 'found.json', found)


def at_scale(detections: int, scratch: Path) -> Iterator[Row]:
    shapes = {
        'on many videos': lambda n: (n // 1000, 3, 1000),
        'on one long video': lambda n: (1, n // 1000, n // 5),
    }
    for title, shape in shapes.items():
        seconds = []
        for videos, instances, each in shape(detections // 10), shape(detections):
            write_case(scratch, videos, instances, each)
            usage = acsnet('eval', scratch, scratch / 'found.json', '--iou', '0.5:0.05:0.95')
            seconds.append(usage.seconds)
            target = 'under 30 s' if videos * each == 5_000_000 else ''
            yield f'{videos * each:,} simulated detections {title}', str(usage), target
        yield '  ten times the job', f'{seconds[1] / seconds[0]:.1f}x the time', 'about 10x'


def rows(detections: int, scratch: Path) -> Iterator[Row]:
    # A child's peak memory starts from its parent's, so torch is imported last.
    data, iou = os.environ.get('ACSNET_TEST_DATA'), '0.1:0.1:0.7'
    truth = Path(data or '', 'annotations/thumos14_basnet.json')
    found = Path(data or '', 'detections/pmil_thumos14/results.json')
    if data:
        runs = [acsnet('eval', truth, found, '--iou', iou) for _ in range(3)]
        yield 'P-MIL, acsnet eval as a process', str(min(runs)), 'under 1 s'
    yield from at_scale(detections, scratch)
    if data:
        yield from against_mmaction(truth, found, iou, scratch)
    else:
        yield 'P-MIL', 'skipped: ACSNET_TEST_DATA is not set', ''


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--detections', type=int, default=5_000_000, help='in the largest case')
    detections = parser.parse_args().detections
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(rows(detections, Path(scratch)))


if __name__ == '__main__':
    main()

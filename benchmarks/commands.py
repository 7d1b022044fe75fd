"""Every command as a whole process, and the Python API in-process, on small and large inputs."""

import argparse
import shutil
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from .common import (
    Row,
    acsnet,
    add_folder_argument,
    print_rows,
    python,
    simulated,
    spread,
    stopwatch,
)

CONFIGS = {'acsnet_i3d_thumos': 200, 'acsnet_plus_i3d_thumos': 70}


def processes(root: Path, out: Path) -> Iterator[Row]:
    data, (paper, plus) = ('--data-root', root), (out / name for name in CONFIGS)
    yield 'acsnet --help', str(min(acsnet('--help') for _ in range(5))), 'at most 0.3 s'
    yield 'acsnet demo', str(acsnet('demo', '--work-dir', out / 'demo')), 'at most 60 s'
    for name in CONFIGS:
        where = *data, '--work-dir', out / name
        runs = [
            (acsnet('train', name, *where, '--seed', 0), acsnet('test', name, out / name, *where))
            for _ in range(5 if name == paper.name else 1)
        ]
        train, test = map(statistics.median_low, zip(*runs, strict=True))
        limit = 60 if name == paper.name else 180
        yield f'train {name}', str(train), f'at most {limit} s'
        yield f'test {name}', str(test), ''
        if name == paper.name:
            both = [train.seconds + test.seconds for train, test in runs]
            yield '  both, seconds', spread(both), 'at most 30'

    one = root / 'features/test/rgb/video_test_0000007.npy'
    pairs = [
        (
            python('-c', 'import acsnet_mm.plugin'),
            acsnet('predict', plus, one, '--out', out / 'a.json'),
        )
        for _ in range(5)
    ]
    plugin, predict = map(min, zip(*pairs, strict=True))
    yield 'import acsnet_mm.plugin', str(plugin), ''
    extra = f'{predict} ({predict.seconds - plugin.seconds:+.2f} s)'
    yield 'predict, one feature file', extra, 'at most +0.5 s'

    found = [folder / 'detections.json' for folder in (paper, plus)]
    (out / 'sheet').mkdir()
    rows = ''.join(f'video{i}.mp4,class{i % 200}\n' for i in range(15_000))
    (out / 'sheet' / 'labels.csv').write_text(f'video,labels\n{rows}')
    for title, arguments in {
        'predict, 210 videos, with a report': (
            plus,
            root / 'features/test',
            '--report',
            out / 'a.html',
        ),
        'eval': (root, found[1]),
        'analyze': (paper.name, paper, *data),
        'reproduce, 1 seed': (paper.name, *data, '--seeds', 1, '--work-dir', out / 'seeds'),
        'pseudo-label': (plus, *data, '--out', out / 'labels'),
        'rescore': (plus, found[0], *data, '--out', out / 'b.json'),
        'fuse, 2 files': (*found, '--out', out / 'c.json'),
        'prepare, a sheet of 15,000 videos': ('csv', out / 'sheet'),
        'simulate, 96 videos': (out / 'simulated',),
    }.items():
        yield title, str(acsnet(title.split(',')[0], *arguments)), ''


def in_process(root: Path, out: Path) -> Iterator[Row]:
    from acsnet_mm.apis import inference_localizer, init_localizer

    videos = [
        (np.load(path), np.load(path.parents[1] / 'flow' / path.name))
        for path in sorted(root.glob('features/test/rgb/*.npy'))
    ]
    for name, target in CONFIGS.items():
        model = init_localizer(out / name)
        rate = len(videos) / stopwatch(partial(inference_localizer, model, videos, ranked=True))
        yield f'inference_localizer, {name}', f'{rate:.0f} videos a second', f'at least {target}'
        clip = tuple(stream[:10] for stream in videos[0])
        seconds = stopwatch(partial(inference_localizer, model, clip), 20)
        yield '  one clip of 10 snippets', f'{1000 * seconds:.1f} ms', ''


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_argument(parser)
    folder = parser.parse_args().folder
    shutil.rmtree(folder / 'commands', ignore_errors=True)
    for part in (processes, in_process):
        print_rows(part(simulated(folder, 'thumos'), folder / 'commands'))

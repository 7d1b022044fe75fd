"""ActivityNet 1.3's size under a memory cap, and videos of many hours. Needs 12 GB of disk.

The features are noise with a trace of each class, since only their size matters here.
"""

import argparse
import json
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .common import Row, acsnet, print_rows

DAY = 135_000  # snippets
PAPER, PLUS = 'acsnet_i3d_anet13', 'acsnet_plus_i3d_anet13'


def fill(path: Path, length: int, pattern: np.ndarray, rng: np.random.Generator) -> None:
    """Write noise in which ``pattern`` shows for 30 of every 90 snippets, a block at a time."""
    with path.open('wb') as file:
        header = dict(descr='<f4', fortran_order=False, shape=(length, len(pattern)))
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, length, 900):
            rows = np.arange(start, min(start + 900, length))
            block = rng.random((len(rows), len(pattern)), np.float32)
            block[rows % 90 < 30] += pattern
            block.tofile(file)


def write_root(root: Path, videos: int, width: int, length: int, classes: int) -> np.ndarray:
    """Two thirds training videos. Return each class's pattern."""
    rng, database = np.random.default_rng(0), {}
    patterns = rng.normal(0, 0.15, (classes, 2 * width)).astype(np.float32)
    root.mkdir()
    for index in range(videos):
        size, label = int(rng.integers(length // 3, 5 * length // 3)), index % classes
        fill(root / f'{index}.npy', size, patterns[label], rng)
        segments = [[0.64 * t, 0.64 * min(t + 30, size)] for t in range(0, size, 90)]
        database[str(index)] = dict(
            subset='train' if index < 2 * videos // 3 else 'test',
            annotations=[dict(label=f'class{label}', segment=segment) for segment in segments],
        )
    (root / 'gt.json').write_text(json.dumps(dict(database=database, simulated=True)))
    return patterns


def train(config: str, root: Path, steps: int, **options: object) -> tuple[Path, object]:
    work_dir = root.with_name(f'{root.name}_{config}')
    where = '--data-root', root, '--work-dir', work_dir, '--seed', 0
    settings = 'model.in_channels=None', 'model.num_classes=None', f'train_cfg.max_iters={steps}'
    return work_dir, acsnet('train', config, *where, '--cfg-options', *settings, **options)


def many_videos(scratch: Path) -> Iterator[Row]:
    for videos in (1_500, 15_000):
        write_root(scratch / str(videos), videos, width=256, length=180, classes=200)
    size = sum(path.stat().st_size for path in (scratch / '15000').iterdir())
    yield 'features of 15,000 videos', f'{size / 2**20:,.0f} MB; cap {size / 2**22:,.0f} MB', ''

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (size // 4, size // 4))

    for config in (PAPER, PLUS):
        for videos in (1_500, 15_000):
            try:
                result = str(train(config, scratch / str(videos), 300, preexec_fn=cap)[1])
            except SystemExit:  # any failure but for lack of memory comes again
                result = f'MISSED. Without the cap: {train(config, scratch / str(videos), 300)[1]}'
            yield f'{config}, 300 steps and test, {videos:,} videos', result, 'within the cap'


def long_video(scratch: Path) -> Iterator[Row]:
    features, out = scratch / 'long.npy', scratch / 'events.json'
    for classes, days in (200, (1, 10)), (1_000, (1,)):
        root = scratch / str(classes)
        patterns = write_root(root, 3 * classes, width=1024, length=60, classes=classes)
        work_dir = train(PLUS, root, 30)[0]
        for count in days:
            fill(features, count * DAY, patterns[0], np.random.default_rng(1))
            usage = acsnet('predict', work_dir, features, '--out', out)
            events = sum(map(len, json.loads(out.read_text())['results'].values()))
            title = f'predict {24 * count} hours, {classes:,} classes'
            yield title, f'{usage}, {events:,} events', 'under 1 GB at any length'


if __name__ == '__main__':
    parts = {part.__name__: part for part in (many_videos, long_video)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('part', nargs='?', choices=parts, help='default: both')
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        with tempfile.TemporaryDirectory() as folder:
            print_rows(parts[name](Path(folder)))

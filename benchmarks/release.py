"""Today's speed over that of release 0.2.0, side by side, on simulated THUMOS14.

Each release trains its own models. Every ratio is the median of pairs that ran one after the other.
"""

import argparse
import compileall
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from .common import Row, acsnet, add_folder_argument, print_rows, python, simulated, spread

PAPER, PLUS = 'acsnet_i3d_thumos', 'acsnet_plus_i3d_thumos'
#: Release 0.2.0 cannot train without this function, which Python 3.14 removed. Both get it alike.
SITE = 'import importlib.util, pkgutil; pkgutil.find_loader = importlib.util.find_spec'
INFERENCE = """
import sys, time
from pathlib import Path
import numpy as np
from acsnet_mm.apis import inference_localizer, init_localizer

model, videos = init_localizer(sys.argv[1]), []
for path in sorted(Path(sys.argv[2]).glob('features/test/rgb/*.npy')):
    videos.append((np.load(path), np.load(path.parents[1] / 'flow' / path.name)))
start = time.perf_counter()
inference_localizer(model, videos, ranked=True)
Path('seconds').write_text(str(time.perf_counter() - start))
"""


class Release:
    """Runs the code of one checkout in a folder of its own. Each method returns seconds."""

    def __init__(self, checkout: Path, root: Path, folder: Path) -> None:
        folder.mkdir()
        compileall.compile_dir(checkout / 'acsnet_mm', quiet=1)  # as an installation does
        self.root, self.folder = root, folder
        (folder / 'sitecustomize.py').write_text(SITE)
        path = os.pathsep.join(map(str, [checkout.resolve(), folder]))
        self.options = dict(cwd=folder, env=dict(os.environ, PYTHONPATH=path))

    def command(self, *arguments: object) -> float:
        return acsnet(*arguments, **self.options).seconds

    def train(self, config: str) -> float:
        where = '--data-root', self.root, '--work-dir', config
        return self.command('train', config, *where, '--seed', 0)

    def train_and_test(self) -> float:
        where = '--data-root', self.root, '--work-dir', PAPER
        return self.train(PAPER) + self.command('test', PAPER, PAPER, *where)

    def predict(self) -> float:
        features = self.root / 'features/test/rgb/video_test_0000007.npy'
        return self.command('predict', PLUS, features, '--out', 'events.json')

    def inference(self, config: str) -> float:
        python('-c', INFERENCE, config, self.root, **self.options)
        return float((self.folder / 'seconds').read_text())


def measure(old: Release, new: Release, pairs: int) -> Iterator[Row]:
    scoring = 'eval', new.root, old.folder / PAPER / 'detections.json'
    works: list[tuple[str, Callable[[Release], float], float]] = [
        (f'train and test {PAPER}', Release.train_and_test, 1 / 1.3),
        (f'train {PLUS}', lambda release: release.train(PLUS), 1.5),
        ('predict, one feature file', Release.predict, 1.5),
        ('inference_localizer, ACSNet', lambda release: release.inference(PAPER), 1),
        ('inference_localizer, ACSNet+', lambda release: release.inference(PLUS), 1),
        ('eval', lambda release: release.command(*scoring), 1),
        ('--help', lambda release: release.command('--help'), 1),
    ]
    for title, work, target in works:
        seconds = [(work(old), work(new)) for _ in range(pairs)]
        ratios = spread([before / now for before, now in seconds])
        least = min(now for _, now in seconds)
        yield title, f'{least:.2f} s; as fast: {ratios}', f'at least {target:.2f}'


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('checkout', type=Path, help='a checkout of release 0.2.0')
    parser.add_argument('--pairs', type=int, default=3)
    add_folder_argument(parser)
    args = parser.parse_args()
    root = simulated(args.folder, 'thumos').resolve()
    with tempfile.TemporaryDirectory() as scratch:
        old = Release(args.checkout, root, Path(scratch, 'old'))
        new = Release(Path(__file__).parents[1], root, Path(scratch, 'new'))
        print_rows(measure(old, new, args.pairs))

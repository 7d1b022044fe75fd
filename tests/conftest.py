import os

# Tests run side by side and on tiny tensors, where more threads only wait for each other.
os.environ.setdefault('OMP_NUM_THREADS', '1')

import logging
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from acsnet_mm.cli import main
from acsnet_mm.simulation import make_timelines, write_simulated
from acsnet_mm.structures import Events, Localization

# On a GPU, cuDNN otherwise sums gradients in any order, and no two runs end on the same weights.
torch.backends.cudnn.deterministic = True

#: Makes a benchmark's config fit the tiny data root.
TINY_OPTIONS = ['model.num_classes=None', 'model.in_channels=None']
#: The paper's model learns the tiny data root in 240 steps with this.
QUICK_OPTIONS = ['optim_wrapper.optimizer.lr=0.01']


@pytest.fixture(scope='session')
def real_data():
    """The folder of third-party annotations, detections, features and videos."""
    folder = os.environ.get('ACSNET_TEST_DATA')
    if not folder:
        pytest.skip('ACSNET_TEST_DATA is not set')
    return Path(folder).resolve()


@pytest.fixture(scope='session')
def tiny_root(tmp_path_factory):
    """A simulated data root to read, not to change: 3 classes, 27 + 13 videos, 2 x 32 channels."""
    root = tmp_path_factory.mktemp('tiny') / 'data'
    write_simulated(make_timelines(train=27, test=13, classes=3, seconds=70), root, dim=32)
    return root


@pytest.fixture
def own_root(tiny_root, tmp_path):
    """A copy of the tiny data root, to change."""
    return shutil.copytree(tiny_root, tmp_path / 'data')


@pytest.fixture(scope='session')
def train(tiny_root):
    """Run `acsnet train` briefly, and return its exit code."""

    def run(work_dir, *flags, options=(), config='acsnet_i3d_thumos', root=tiny_root, steps=12):
        where = ['--data-root', str(root), '--work-dir', str(work_dir), '--seed', '0']
        length = [f'train_cfg.max_iters={steps}'] if steps else []
        settings = ['--cfg-options', *TINY_OPTIONS, *length, *options]
        return main(['train', str(config), *where, *map(str, flags), *settings])

    return run


@pytest.fixture(scope='session')
def trained(train, tmp_path_factory):
    """The work folder of the paper's model, trained on the tiny data root until it localizes."""
    work_dir = tmp_path_factory.mktemp('trained')
    assert train(work_dir, steps=240, options=QUICK_OPTIONS) == 0
    return work_dir


@pytest.fixture
def warnings_of():
    """The messages that the package logs during a test."""
    messages, handler = [], logging.Handler()
    handler.emit = lambda record: messages.append(record.getMessage())
    logging.getLogger('acsnet_mm').addHandler(handler)
    yield messages
    logging.getLogger('acsnet_mm').removeHandler(handler)


@pytest.fixture
def localization():
    """Build one from (start, end, label, score) rows."""

    def events(rows):
        numbers = np.array([(*row[:2], row[3]) for row in rows], float).reshape(-1, 3)
        return Events(numbers[:, :2], [row[2] for row in rows], numbers[:, 2])

    def build(name, rows, duration=6.0, truth=None, source=None):
        times = (np.arange(max(round(duration / 0.64), 1)) + 0.5) * 0.64
        rising = times / duration
        curves = dict(foreground=np.ones_like(times), action=rising, context=1 - rising)
        scores = {row[2]: row[3] for row in rows}
        known = None if truth is None else events(truth)
        return Localization(name, duration, events(rows), times, curves, scores, source, known)

    return build

"""A failure that says "upstream is fixed" means that the patch can be deleted."""

import importlib.metadata
import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mmengine.optim.optimizer import amp_optimizer_wrapper
from mmengine.utils.dl_utils import mmcv_full_available

from acsnet_mm.compat import imports
from tests.compat import probes


@pytest.mark.parametrize('probe', probes.DEFECTS)
def test_each_defect_shows_without_the_plugin_and_not_with_it(probe, stock, tmp_path):
    assert stock.seen[probe.__name__], 'upstream is fixed'
    assert not probe(tmp_path)


def test_the_plugin_changes_no_other_result(stock, tmp_path):
    assert probes.results(tmp_path) == stock.results
    assert 0 < stock.results['AR@AN']['auc'] < 100


def test_drn_is_missing_and_says_so():
    from mmaction.models import localizers

    assert 'from .drn' in inspect.getsource(localizers), 'upstream is fixed'
    assert not Path(localizers.__file__).with_name('drn').exists(), 'upstream is fixed'
    with pytest.raises(ImportError, match='install it from source'):
        localizers.DRN()


def test_vindlu_is_skipped(stock):
    if 'vindlu' not in stock.seen:
        pytest.skip('needs transformers 5')
    assert stock.seen['vindlu'], 'upstream is fixed'
    assert 'mmaction.models' in sys.modules
    assert 'mmaction.models.multimodal.vindlu' not in sys.modules


def test_mmcv_lite_warns_of_an_unused_operator(stock):
    if not any(importlib.metadata.distributions(name='mmcv-lite')):
        pytest.skip('needs mmcv-lite')
    assert stock.seen['warning'], 'upstream is fixed'


@pytest.mark.parametrize(
    'arguments',
    [
        ['-c', 'import acsnet_mm.plugin'],
        ['-c', 'import acsnet_mm.apis'],
        ['-m', 'acsnet_mm', 'train', 'acsnet_plus'],
        ['-m', 'acsnet_mm', 'extract', 'a.mp4', '--out', 'data'],
    ],
    ids=['plugin', 'apis', 'train', 'extract'],
)
def test_a_missing_libgl_is_explained(arguments, tmp_path):
    assert 'opencv-contrib-python' in importlib.metadata.requires('mmaction2'), 'upstream is fixed'
    (tmp_path / 'cv2.py').write_text('raise ImportError("libGL.so.1: cannot open shared object")')
    done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True)
    assert b'opencv-python-headless' in done.stderr.splitlines()[-1]


def test_torch_warns_of_the_scaler_that_mmengine_builds(stock, recwarn):
    assert stock.seen['scaler'], 'upstream is fixed'
    imports.silence_old_names()
    amp_optimizer_wrapper.GradScaler(enabled=False)
    assert not recwarn


def test_mmengine_calls_a_function_that_python_has_removed():
    script = 'from mmengine.utils.dl_utils import mmcv_full_available as check; check()'
    done = subprocess.run([sys.executable, '-c', script], capture_output=True, text=True)
    assert "no attribute 'find_loader'" in done.stderr, 'upstream is fixed'
    assert mmcv_full_available() in (False, True)


def test_numpy_itself_is_left_alone():
    assert not hasattr(np, 'trapz')


@pytest.mark.parametrize('model', ['BMN', 'PEM', 'TCANet'])
def test_a_batch_gives_what_its_videos_give_alone(model):
    alone = [probes.predict(model, [name])[0] for name in ('v_a', 'v_b')]
    assert alone[0]['proposal_list'] != alone[1]['proposal_list']
    assert probes.predict(model, ['v_a', 'v_b']) == alone


def test_tcanet_gives_what_upstream_would_with_a_copy_of_the_scores(monkeypatch):
    from mmaction.models.localizers import tcanet

    cured = probes.predict('TCANet', ['v_a'])
    source, view = inspect.getsource(tcanet.TCANet.predict), 'scores = proposals[:, :, 2]\n'
    assert view in source
    scope = dict(vars(tcanet))
    exec('if True:\n' + source.replace(view, view[:-1] + '.clone()\n'), scope)
    monkeypatch.setattr(tcanet.TCANet, 'predict', scope['predict'])
    assert cured == probes.predict('TCANet', ['v_a'])


def test_a_patch_that_changes_a_result_waits_until_its_class_is_used():
    script = (
        'import acsnet_mm.plugin; from mmaction.models import BMN; from tests.compat import probes;'
        'stock = BMN.predict; assert not hasattr(stock, "__wrapped__");'
        'probes.build("BMN"); assert BMN.predict.__wrapped__ is stock'
    )
    subprocess.run([sys.executable, '-c', script], check=True, cwd=Path(__file__).parents[2])

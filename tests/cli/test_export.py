import re
import subprocess
import sys

import numpy as np
import pytest

from acsnet_mm.apis import inference_localizer, init_localizer
from acsnet_mm.cli import main
from acsnet_mm.decoding.exported import run_exported
from tests.commands import ROOT

onnxruntime = pytest.importorskip('onnxruntime')

#: Makes every package but the standard library, numpy, onnxruntime and ours fail to import.
WITHOUT_THE_REST = """
import sys
class Only:
    def find_spec(self, name, *args):
        allowed = {*sys.stdlib_module_names, 'numpy', 'onnxruntime', 'acsnet_mm'}
        if name.split('.')[0] not in allowed:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Only())
"""


@pytest.mark.parametrize('config', ['acsnet', 'acsnet_plus', 'mil'])
def test_the_exported_model_finds_the_same_events_without_torch(config, train, tiny_root, tmp_path):
    assert train(tmp_path, '--no-validate', config=config, steps=60) == 0
    assert main(['export', str(tmp_path), '--out', str(tmp_path / 'model.onnx')]) == 0
    assert str(ROOT).encode() not in (tmp_path / 'model.onnx').read_bytes()
    model, session = init_localizer(tmp_path), onnxruntime.InferenceSession(tmp_path / 'model.onnx')
    features = np.hstack(
        [np.load(tiny_root / f'features/test/{s}/test_000.npy') for s in ('rgb', 'flow')]
    )
    for length in 1, 33, len(features):
        found = run_exported(session, features[:length], ranked=True)
        expected = inference_localizer(model, features[:length], ranked=True).events
        assert found.labels[:10] == expected.labels[:10]
        np.testing.assert_allclose(found.segments[:10], expected.segments[:10], atol=1e-2)
        np.testing.assert_allclose(found.scores[:10], expected.scores[:10], atol=1e-3)
    assert len(found) > 3

    np.save(tmp_path / 'features.npy', features)
    example = re.search(
        r'```python\n(import numpy.*?)```', (ROOT / 'docs/deploying.md').read_text(), re.S
    )
    script = WITHOUT_THE_REST + example[1]
    printed = subprocess.check_output([sys.executable, '-c', script], cwd=tmp_path, text=True)
    labels = [line.split(':')[0] for line in printed.splitlines()]
    assert labels == list(inference_localizer(model, features).events.labels)

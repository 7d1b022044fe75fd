import json
import re
import subprocess
import sys
from pathlib import Path

from acsnet_mm.cli import main
from tests.commands import ROOT, assert_same_weights


def test_the_guides_localizer_needs_no_edit_to_the_package(train, tiny_root, tmp_path, monkeypatch):
    guide = (ROOT / 'docs' / 'extending.md').read_text()
    for name, code in re.findall(r'```python\n# (my_\w+\.py)\n(.*?)```', guide, re.DOTALL):
        # An annotation may name what is not there when the code runs.
        (tmp_path / name).write_text(code.replace('**kwargs):', '**kwargs: Absent):'))
    assert 'Absent' in (tmp_path / 'my_localizer.py').read_text()
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    options = dict(
        config='my_config.py', steps=60, options=['default_hooks.checkpoint.interval=50']
    )
    assert train('run', **options) == 0
    assert train('resumed', '--resume', 'run/iter_50.pth', **options) == 0
    assert_same_weights(Path('run'), Path('resumed'))
    assert (
        main(['test', 'my_config.py', 'run', '--data-root', str(tiny_root), '--work-dir', 'test'])
        == 0
    )
    assert json.loads(Path('test/metrics.json').read_text())['mAP'][0] > 0.3

    predict = [sys.executable, '-m', 'acsnet_mm', 'predict', 'run', tiny_root / 'features/test']
    subprocess.run([*predict, '--custom-imports', 'my_localizer', '--report', 'a.html'], check=True)
    assert '"actionness"' in Path('a.html').read_text()

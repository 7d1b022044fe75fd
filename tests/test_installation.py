import json
import os
import re
import shutil
import subprocess
import sys

from tests.commands import ROOT


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert 'UserWarning: Multi' not in done.stderr
    return done.stdout


def test_the_wheel_runs_the_demo_and_a_users_config_outside_the_checkout(tmp_path):
    source, site = tmp_path / 'source', tmp_path / 'site'
    ignored = shutil.ignore_patterns('.venv', '.git', '.*_cache', 'work_dirs', 'data', 'build')
    shutil.copytree(ROOT, source, symlinks=True, ignore=ignored)
    python('-m', 'build', '--no-isolation', '--outdir', tmp_path, source)  # through the sdist
    shutil.rmtree(source)
    python(
        '-m', 'pip', 'install', '--no-deps', '--no-index', '--target', site, *tmp_path.glob('*.whl')
    )
    outside = dict(cwd=tmp_path, env=dict(os.environ, PYTHONPATH=str(site)))
    where = python('-c', 'from acsnet_mm.shipped import *; print(CONFIG_DIR)', **outside)
    assert where.startswith(str(site)) and (site / 'acsnet_mm/.mim/tools/train.py').is_file()

    metadata = next(site.glob('*.dist-info/METADATA')).read_text()
    manual = ''.join(page.read_text() for page in ROOT.glob('docs/*.md'))
    named = set(re.findall(r'pip install "\.\[(\w+)\]"', manual))
    assert named == set(re.findall(r'Provides-Extra: (\w+)', metadata)) == {'video', 'export'}

    output = python(site / 'bin' / 'acsnet', 'demo', **outside)
    demo = tmp_path / 'work_dirs' / 'demo'
    assert 'Simulated data' in output and 'mAP (%)' in output
    assert json.loads((demo / 'metrics.json').read_text())['average_mAP'] > 0.5
    assert (demo / 'timeline.png').read_bytes().startswith(b'\x89PNG')
    assert 'test_023' in (demo / 'report.html').read_text()

    (tmp_path / 'mine.py').write_text(
        "_base_ = 'acsnet_mm::acsnet_i3d_thumos.py'\n"
        "data_root = 'work_dirs/demo/data'\n"
        'model = dict(num_classes=6, in_channels=64)\n'
        'train_cfg = dict(max_iters=3)\n'
    )
    python(site / 'bin' / 'acsnet', 'train', 'mine.py', **outside)
    assert (tmp_path / 'work_dirs' / 'mine' / 'iter_3.pth').is_file()


def test_evaluation_and_every_help_page_load_no_torch():
    script = (
        'import contextlib, sys, acsnet_mm.evaluation\n'
        'from acsnet_mm.cli import COMMANDS, main\n'
        'for command in COMMANDS:\n'
        '    with contextlib.suppress(SystemExit):\n'
        '        main([command, "--help"])\n'
        'assert "torch" not in sys.modules'
    )
    assert python('-c', script).count('usage: acsnet') > 10

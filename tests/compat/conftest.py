import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import acsnet_mm.plugin  # noqa: F401


@pytest.fixture(scope='session')
def stock(tmp_path_factory):
    """What the probes find in a process without the plugin, and the folder that they wrote."""
    folder = tmp_path_factory.mktemp('stock')
    script = Path(__file__).with_name('probes.py')
    subprocess.run([sys.executable, script, folder], cwd=folder, check=True)
    return SimpleNamespace(folder=folder, **json.loads((folder / 'stock.json').read_text()))

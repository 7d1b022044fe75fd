"""Starting the real tools as processes, and reading what they write."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

ROOT = Path(__file__).parents[1]
needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason='needs a GPU')
starts_two_ranks = pytest.mark.skipif(torch.cuda.device_count() == 1, reason='needs 2 GPUs or none')


def free_port():
    with socket.socket() as probe:
        probe.bind(('127.0.0.1', 0))
        return str(probe.getsockname()[1])


def start(tool, *arguments, env=None, **options):
    """Start a script of ``tools/``, with its output and errors in one pipe."""
    command = ['bash' if tool.endswith('.sh') else sys.executable, ROOT / 'tools' / tool]
    variables = dict(PYTHON=sys.executable, MASTER_ADDR='127.0.0.1', PORT=free_port())
    return subprocess.Popen(
        [*command, *map(str, arguments)],
        env={**os.environ, **variables, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def finish(process, code=0):
    """Wait for a process, check its exit code and return its output."""
    try:
        output = process.communicate(timeout=240)[0]
    finally:
        process.terminate()
    assert process.returncode == code, output
    return output


def last_checkpoint(work_dir):
    return Path((work_dir / 'last_checkpoint').read_text())


def weights(work_dir):
    return torch.load(last_checkpoint(work_dir), weights_only=True)['state_dict']


def assert_same_weights(first, second):
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)

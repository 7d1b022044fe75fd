#!/usr/bin/env python
"""The same as ``acsnet train``, with MMEngine's log on the terminal."""

from acsnet_mm.cli import run_command

if __name__ == '__main__':
    raise SystemExit(run_command('train'))

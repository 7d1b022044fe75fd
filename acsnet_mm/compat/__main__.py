"""Run a script with the patches applied: ``python -m acsnet_mm.compat SCRIPT [ARGUMENTS]``.

SCRIPT is a file, or one of MMAction2's own tools, such as misc/bsn_proposal_generation.py.
"""

import runpy
import sys
from pathlib import Path

import mmaction

from . import patch_other_localizers

if __name__ == '__main__':
    del sys.argv[0]
    if not sys.argv or sys.argv[0] in ('-h', '--help'):
        raise SystemExit(__doc__)
    tools = Path(mmaction.__file__).parent / '.mim' / 'tools'
    script = next((p for p in (Path(sys.argv[0]), tools / sys.argv[0]) if p.is_file()), None)
    if script is None:
        raise SystemExit(f'error: {sys.argv[0]}: no such file, neither here nor in {tools}')
    patch_other_localizers()
    runpy.run_path(str(script), run_name='__main__')

"""The speed, scale and fault benchmarks, each in a process of its own: `make bench`."""

import subprocess
import sys

failed = []
for name in ('commands', 'evaluation', 'extraction', 'scale', 'launches', 'kills'):
    print(f'\n== python -m benchmarks.{name}', flush=True)
    if subprocess.run([sys.executable, '-m', f'benchmarks.{name}']).returncode:
        failed.append(name)
sys.exit(f'failed: {", ".join(failed)}' if failed else 0)

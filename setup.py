"""Packaging. Configs and tools ship in ``acsnet_mm/.mim``, where MIM and MMEngine look."""

import runpy
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithMimFolder(build_py):
    """Copy the configs, the tools and the model index into the wheel."""

    def run(self) -> None:
        super().run()
        mim = Path(self.build_lib, 'acsnet_mm', '.mim')
        shutil.rmtree(mim, ignore_errors=True)
        for folder in ('configs', 'tools'):
            shutil.copytree(
                ROOT / folder, mim / folder, ignore=shutil.ignore_patterns('__pycache__')
            )
        shutil.copy(ROOT / 'model-index.yml', mim)


def requirements(name: str) -> list[str]:
    lines = (ROOT / 'requirements' / f'{name}.txt').read_text().splitlines()
    return [line for line in lines if line and not line.startswith('#')]


setup(
    name='acsnet_mm',
    version=runpy.run_path(str(ROOT / 'acsnet_mm' / 'version.py'))['__version__'],
    description='Weakly supervised temporal action localization for MMAction2',
    long_description=(ROOT / 'README.md').read_text(encoding='utf-8'),
    long_description_content_type='text/markdown',
    python_requires='>=3.14',
    packages=find_packages(include=['acsnet_mm*']),
    package_data={'acsnet_mm.report': ['assets/*.*', 'assets/scripts/*.js']},
    install_requires=requirements('runtime'),
    extras_require={name: requirements(name) for name in ('video', 'export')},
    entry_points={'console_scripts': ['acsnet = acsnet_mm.cli:main']},
    cmdclass={'build_py': BuildWithMimFolder},
)

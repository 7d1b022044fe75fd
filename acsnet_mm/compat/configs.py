"""The patch for ``_base_ = 'package::config.py'``."""

from pathlib import Path

import mmaction
from mmengine import Config

from ..shipped import CONFIG_DIR


def resolve_package_bases() -> None:
    """MMEngine finds packages through ``pkg_resources``, which is gone, and knows only its own."""
    upstream = Config._get_cfg_path

    def get_cfg_path(cfg_path: str, filename: str) -> tuple[str, str | None]:
        package, _, name = cfg_path.partition('::')
        if package == 'acsnet_mm':  # no scope of its own: its classes are in MMAction2's
            return str(CONFIG_DIR / name), None
        if package == 'mmaction':
            return str(Path(mmaction.__file__).parent / '.mim' / 'configs' / name), package
        return upstream(cfg_path, filename)

    Config._get_cfg_path = staticmethod(get_cfg_path)

"""The configs that ship with the package."""

from pathlib import Path

from .errors import InputError

_PACKAGE = Path(__file__).resolve().parent
#: A wheel holds them inside the package (see setup.py), and a checkout beside it.
CONFIG_DIR = _PACKAGE / '.mim' / 'configs'
if not CONFIG_DIR.is_dir():
    CONFIG_DIR = _PACKAGE.parent / 'configs'


def find_config(name: str | Path) -> Path:
    """The file that ``name`` means: a path, or the name of a shipped config."""
    if Path(name).is_file():
        return Path(name)
    shipped = {path.stem: path for path in sorted(CONFIG_DIR.glob('*.py'))}
    key = Path(name).as_posix().removeprefix('configs/').removesuffix('.py')
    if key not in shipped:
        raise InputError(f'{name}: no such file, and no shipped config ({", ".join(shipped)})')
    return shipped[key]

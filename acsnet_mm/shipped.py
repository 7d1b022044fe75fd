"""The configs that ship with the package."""

from pathlib import Path

from .errors import InputError

CONFIG_DIR = (Path(__file__).parent / '.mim' / 'configs').resolve()


def find_config(name: str | Path) -> Path:
    """The file that ``name`` means: a path, or the name of a shipped config."""
    if Path(name).is_file():
        return Path(name)
    shipped = {path.stem: path for path in sorted(CONFIG_DIR.glob('*.py'))}
    key = Path(name).as_posix().removeprefix('configs/').removesuffix('.py')
    if key not in shipped:
        raise InputError(f'{name}: no such file, and no shipped config ({", ".join(shipped)})')
    return shipped[key]

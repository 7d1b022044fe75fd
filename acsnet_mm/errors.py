"""The errors that a command reports as a message instead of a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, option or config is wrong. The message names it, the cause and the remedy."""


class TrainingError(RuntimeError):
    """Training cannot give a usable model. The message names the likely cause."""


@contextmanager
def explain_missing_libgl() -> Iterator[None]:
    """MMAction2 requires two GUI builds of OpenCV, which a server without libGL cannot load."""
    try:
        yield
    except ImportError as error:
        if 'libGL' not in str(error):
            raise
        raise InputError(
            f'OpenCV does not load ({error}). On a server, run: '
            'pip install --force-reinstall --no-deps opencv-python-headless'
        ) from error


def listing(names: Iterable[str], limit: int = 5) -> str:
    """Join names for a message: ``a, b, c and 7 more``."""
    names = list(names)
    rest = f' and {len(names) - limit} more' if len(names) > limit else ''
    return ', '.join(names[:limit]) + rest

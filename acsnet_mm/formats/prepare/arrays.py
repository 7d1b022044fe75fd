"""Reading ``.npy`` files of pickled objects without running anything that they name.

Even numpy's own constructors are not called: a forged dtype could make them read raw bytes as
pointers. The pickle fills in the inert stand-ins below, and arrays are built from those.
"""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ..text import located


def _text(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value


class _Dtype:
    def __init__(self, code: str | bytes, *flags: Any) -> None:
        self.code, self.order = _text(code), '='

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = _text(state[1])

    def read(self, data: Any) -> np.ndarray:
        if not re.fullmatch(r'[bifuSU]\d+', self.code) or self.order not in tuple('<>|='):
            raise InputError(f'it holds arrays of type {self.code!r}, not of numbers or text')
        return np.frombuffer(data, self.order + self.code)


class _Array:
    def __init__(self, *arguments: Any) -> None:
        self.value: Any = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, dtype, fortran, data = state[-4:]
        if isinstance(data, list):
            self.value = np.fromiter(data, object, len(data)).reshape(shape).tolist()
        else:
            self.value = dtype.read(data).reshape(shape, order='F' if fortran else 'C')


_STAND_INS = {
    ('numpy', 'ndarray'): _Array,
    ('numpy', 'dtype'): _Dtype,
    ('numpy.core.multiarray', '_reconstruct'): _Array,
    ('numpy.core.multiarray', 'scalar'): lambda dtype, data: dtype.read(data).item(),
    ('_codecs', 'encode'): lambda text, encoding: text.encode('latin1'),
}


# The unpickler written in Python: the one in C sizes a table by an index that the file gives.
class _Unpickler(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = _STAND_INS.get((module.replace('numpy._core', 'numpy.core'), name))
        if found is None:
            raise InputError(f'it asks for {module}.{name}, but only arrays and values are loaded')
        return found


def _unwrap(value: Any) -> Any:
    if isinstance(value, _Array):
        return _unwrap(value.value)
    if isinstance(value, list | tuple):
        return [_unwrap(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype.kind in 'SU':
        return _unwrap(value.tolist())
    return _text(value)


def load_items(path: Path) -> list[Any]:
    """The items along the first axis of a ``.npy`` file: text, numbers, lists and arrays."""
    with located(path), path.open('rb') as stream:
        try:
            if np.lib.format.read_magic(stream) == (1, 0):
                dtype = np.lib.format.read_array_header_1_0(stream)[2]
            else:
                dtype = np.lib.format.read_array_header_2_0(stream)[2]
            if dtype.hasobject:
                return list(_unwrap(_Unpickler(stream, encoding='bytes').load()))
            return list(_unwrap(np.load(path, mmap_mode='r')))
        except InputError:
            raise
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise InputError(f'not a whole .npy file; download it again ({error!r})') from None

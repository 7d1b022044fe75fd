"""torch's file format from before 1.6, in which OpenMMLab publishes most of its weights.

torch reads it only with a loader that can run code. Such a file holds five pickles: three of
header, the content, and the keys of its storages. Then comes each storage's length and data.
"""

import os
import pickle
from io import BufferedReader
from typing import IO, Any

import torch
from torch._weights_only_unpickler import Unpickler

_START = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)


def has_old_format(file: IO[bytes]) -> bool:
    """Whether an open checkpoint has that format. The file is left at its start."""
    start = file.read(len(_START))
    file.seek(0)
    return start == _START


class _OldFormat(Unpickler):
    """The unpickler of ``weights_only=True``. Its storages start as zeros, and keep their size."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding='utf-8')
        self.buffers: dict[str, bytearray] = {}
        self.bytes_left = os.fstat(file.fileno()).st_size

    def persistent_load(self, saved: tuple) -> torch.TypedStorage:
        _, kind, key, _, count, view = saved
        if key not in self.buffers:
            self.bytes_left -= count * kind.dtype.itemsize
            if view is not None or self.bytes_left < 0:
                raise pickle.UnpicklingError(f'the storage {key} is not in the file')
            self.buffers[key] = bytearray(count * kind.dtype.itemsize)
        data = torch.frombuffer(self.buffers[key] or bytearray(1), dtype=torch.uint8)
        return torch.TypedStorage(
            wrap_storage=data.untyped_storage(), dtype=kind.dtype, _internal=True
        )


def load_old_format(file: BufferedReader) -> Any:
    """What such a file holds, with its tensors on the CPU. Nothing in it is run."""
    for _ in range(3):
        Unpickler(file).load()
    unpickler = _OldFormat(file)
    content, buffers = unpickler.load(), unpickler.buffers
    keys = Unpickler(file).load()
    if sorted(keys) != sorted(buffers):
        raise pickle.UnpicklingError('the storages are not those of the tensors')
    for key in keys:
        if len(file.read(8)) + file.readinto(buffers[key]) < 8 + len(buffers[key]):
            raise pickle.UnpicklingError('the file ends early')
    return content

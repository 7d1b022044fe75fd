"""When glibc keeps freed memory, and when it hands it back."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == 'glibc' else None


def reuse_freed_memory() -> None:
    """Stop glibc from handing each step's tensors back to the system.

    Faulting the same pages in again takes a sixth of a step on a CPU.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)

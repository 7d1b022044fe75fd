"""Weakly supervised temporal action localization for MMAction2.

Importing this package loads no torch. :mod:`acsnet_mm.plugin` registers everything with
MMAction2, and :mod:`acsnet_mm.apis` holds the Python entry points.
"""

from .errors import InputError
from .version import __version__

__all__ = ['InputError', '__version__']

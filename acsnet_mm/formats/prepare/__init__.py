"""Writing a data root's ``gt.json`` from a data set as it is downloaded, or from a sheet."""

from .data_root import KINDS, prepare

__all__ = ['KINDS', 'prepare']

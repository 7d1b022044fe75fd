"""The registered metrics and decoders."""

from .. import compat  # noqa: F401
from .decoders import build_decoder
from .localization import LocalizationMetric

__all__ = ['LocalizationMetric', 'build_decoder']

"""The decoders, as entries of MMAction2's ``TASK_UTILS`` registry."""

from mmaction.registry import TASK_UTILS

from ..decoding import ACSNetDecoder, Decoder
from ..decoding.adaptive import AdaptiveDecoder

TASK_UTILS.register_module(module=ACSNetDecoder)
TASK_UTILS.register_module(module=AdaptiveDecoder)


def build_decoder(cfg: dict | Decoder | None) -> Decoder:
    """The decoder of a config; the paper's variant #4 if there is none."""
    if isinstance(cfg, Decoder):
        return cfg
    return TASK_UTILS.build({'type': 'ACSNetDecoder', **(cfg or {})})

"""Features from the backbone of an MMAction2 recognizer, such as I3D or TSN."""

import copy
import importlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine import Config, DefaultScope
from torch import Tensor

from ..errors import InputError, listing
from .flow import optical_flow, spread
from .registry import EXTRACTORS, StreamExtractor, fast_precision, network_input, weights_digest
from .video import Snippet

_FLOW_PIXELS = 340 * 256
# Flow models learnt from pictures in which 255 grey levels span 40 pixels a frame, at 25 fps.
_FLOW_GAIN = 255 / 40 * _FLOW_PIXELS**0.5 / 25
_CLIP_LENGTHS = ('num_segments', 'num_frames', 't_size', 'temporal_size')


def _plain(value: Any) -> Any:
    """A backbone's config as JSON data that names no file, address or importable object.

    MMEngine imports and calls whatever a dotted ``type`` names, and these settings come back
    from checkpoints. Initial weights are dropped: the recognizer's own replace them.
    """
    if isinstance(value, dict) and not any(str(key).startswith('_') for key in value):
        return {
            key: None if key == 'pretrained' else _plain(item)
            for key, item in value.items()
            if key != 'init_cfg'
        }
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str) and re.fullmatch(r'[\w+-]*', value):
        return value
    raise InputError(
        f'the backbone holds {value!r}: only numbers, plain words and modules registered with '
        'MMAction2 can be stored in a checkpoint'
    )


def _with_tuples(value: Any) -> Any:
    """Undo what JSON does to a config: backbones insist on tuples."""
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _pooled(output: Any) -> Tensor:
    """(N, C) from a backbone's map, its tokens, or several of them (SlowFast, MViT)."""
    if not isinstance(output, Tensor):
        return torch.cat([_pooled(part) for part in output if part is not None], 1)
    if output.ndim > 3:
        return output.float().flatten(2).mean(2)
    return output.float().mean(1) if output.ndim == 3 else output.float()


def recognizer_settings(config: str | Path, checkpoint: str | Path) -> dict[str, Any]:
    """Run a recognizer's config file, and keep what extraction needs of it as plain data."""
    importlib.import_module('acsnet_mm.compat')  # slow to load, and only recognizers need it
    try:
        settings = Config.fromfile(config)
    except Exception as error:  # a config is a program, and may raise anything
        raise InputError(f'{config}: cannot be read as a config: {error}') from error
    model = settings.get('model', {})
    if model.get('type') not in ('Recognizer2D', 'Recognizer3D'):
        raise InputError(f'{config}: expected a Recognizer2D or Recognizer3D as its model')
    steps = settings.get('val_pipeline') or settings.get('test_pipeline') or []
    crops = [step['crop_size'] for step in steps if 'crop_size' in step]
    colours = model.get('data_preprocessor') or {}
    return {
        'type': 'Recognizer',
        'checkpoint': str(Path(checkpoint).resolve()),
        'backbone': _plain(model['backbone']),
        'dimensions': int(model['type'][-2]),
        'size': int(np.min(crops[0])) if crops else 224,
        'mean': list(colours.get('mean') or [0]),
        'std': list(colours.get('std') or [1]),
    }


@EXTRACTORS.register_module()
class Recognizer(StreamExtractor):
    """A recognizer's backbone, averaged over space and time; see :func:`recognizer_settings`.

    A backbone with other than three input channels is given optical flow.

    Args:
        dimensions: 2 for a backbone that takes frames, 3 for one that takes clips.
        size: Pixels a side.
        mean, std: Of each input channel, on a scale of 255.
        digest: Refuse a checkpoint that has another digest.
    """

    def __init__(
        self,
        device: torch.device,
        checkpoint: str,
        backbone: dict[str, Any],
        dimensions: int,
        size: int,
        mean: Sequence[float],
        std: Sequence[float],
        digest: str | None = None,
    ) -> None:
        from ..compat import load_checkpoint  # it patches MMAction2, so it comes first

        importlib.import_module('mmaction.models')
        from mmaction.registry import MODELS

        backbone = _with_tuples(_plain(backbone))
        if backbone.get('type') not in MODELS.module_dict:
            raise InputError(
                f'the backbone {backbone.get("type")} is not registered with MMAction2'
            )
        self.settings = {'digest': weights_digest([Path(checkpoint)], digest)}
        try:
            with DefaultScope.overwrite_default_scope('mmaction'):  # for its own layer types
                network = MODELS.build(copy.deepcopy(backbone))
        except (ImportError, KeyError, TypeError, AssertionError) as error:
            raise InputError(f'cannot build the backbone {backbone["type"]}: {error}') from error
        stored = load_checkpoint(checkpoint)
        self._load_weights(network, stored.get('state_dict', stored), checkpoint)
        self.network = network.to(device)
        self.network.eval()  # some backbones return None here
        self.device, self.dimensions, self.size = device, dimensions, size
        self.mean, self.std = mean, std
        channels = backbone.get('in_channels', 3)
        self.flows = 0 if channels == 3 else channels // 2  # stacked in each input picture
        stated = [backbone[key] for key in _CLIP_LENGTHS if key in backbone]
        self.frames = stated[0] if stated else getattr(network, 'num_segments', None)

    @staticmethod
    def _load_weights(network: torch.nn.Module, state: dict[str, Any], checkpoint: str) -> None:
        weights = {
            re.sub(r'^(module\.)?(backbone\.)?', '', name): value for name, value in state.items()
        }
        try:
            missing = network.load_state_dict(weights, strict=False).missing_keys
        except RuntimeError as error:
            missing = [line.strip() for line in str(error).splitlines()[1:2]]
        if missing:
            raise InputError(
                f"{checkpoint} does not fit the config's backbone: {listing(missing, 2)}"
            )

    def _pictures(self, snippet: Snippet) -> list[np.ndarray]:
        count = self.frames or (len(snippet.frames) if self.dimensions == 3 else 1)
        if not self.flows:
            return [snippet.frames[i] for i in spread(len(snippet.frames), count)]
        velocity, _ = optical_flow(snippet, _FLOW_PIXELS)
        levels = (127.5 + _FLOW_GAIN * velocity[spread(len(velocity), count * self.flows)]).clip(
            0, 255
        )
        return [np.concatenate(stack, -1) for stack in np.split(levels, count)]

    @torch.inference_mode()
    def __call__(self, snippets: Sequence[Snippet]) -> np.ndarray:
        rows = []
        for snippet in snippets:  # one at a time: a clip's activations are large
            pictures = self._pictures(snippet)
            channels = pictures[0].shape[-1]
            mean, std = (np.resize(values, channels).tolist() for values in (self.mean, self.std))
            batch = network_input(pictures, self.size, mean, std, self.device)
            batch = batch.transpose(0, 1)[None] if self.dimensions == 3 else batch
            with fast_precision(self.device):
                rows.append(_pooled(self.network(batch.contiguous())).mean(0))
        return torch.stack(rows).cpu().numpy()

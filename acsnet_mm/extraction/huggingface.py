"""Features from an image or video model on the Hugging Face Hub, or in a folder."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..errors import InputError
from ..signatures import signature_of
from .flow import spread
from .registry import (
    EXTRACTORS,
    StreamExtractor,
    fast_precision,
    network_input,
    store_in_fast_precision,
    weights_digest,
)
from .video import Snippet

_IMAGENET = {'image_mean': [0.485, 0.456, 0.406], 'image_std': [0.229, 0.224, 0.225]}


def _model_folder(model: str) -> Path:
    """The model's files. The Hub is asked only for a model that has not been downloaded."""
    from huggingface_hub import snapshot_download

    if Path(model).is_dir():
        return Path(model)
    files = ['*config.json', 'model*.safetensors*']
    with suppress(OSError):
        folder = Path(snapshot_download(model, allow_patterns=files, local_files_only=True))
        if any(folder.glob('*.safetensors')):
            return folder
    # One connection is enough, as one file holds nearly all of the bytes.
    return Path(snapshot_download(model, allow_patterns=files, max_workers=1))


def _load(folder: Path) -> tuple[Any, set[str]]:
    """The model, and the names of the weights that its files lack."""
    from transformers import AutoModel
    from transformers.utils import logging

    logging.set_verbosity_error()  # unused classifier weights are expected
    logging.disable_progress_bar()
    network, report = AutoModel.from_pretrained(
        folder,
        use_safetensors=True,
        trust_remote_code=False,
        attn_implementation='eager',  # a config could otherwise name a kernel to download
        output_loading_info=True,
    )
    return getattr(network, 'vision_model', network), set(report['missing_keys'])


def _stated_colours(folder: Path) -> dict[str, Any]:
    """The mean and deviation by which the model's own processor normalises pictures."""
    from transformers.image_processing_base import ImageProcessingMixin

    try:
        stated, _ = ImageProcessingMixin.get_image_processor_dict(folder)
    except OSError:
        from transformers.video_processing_utils import BaseVideoProcessor

        try:
            stated, _ = BaseVideoProcessor.get_video_processor_dict(folder)
        except OSError:  # the folder has no processor
            return _IMAGENET
    if stated.get('do_normalize') is False:
        return {'image_mean': [0, 0, 0], 'image_std': [1, 1, 1]}
    return {key: stated.get(key) or value for key, value in _IMAGENET.items()}


def _implied_colours(folder: Path) -> dict[str, Any]:
    """What settings without ``colours`` mean, as those of release 0.2.0 all are."""
    file = folder / 'preprocessor_config.json'
    stated = json.loads(file.read_bytes()) if file.exists() else {}
    return {key: stated.get(key) or value for key, value in _IMAGENET.items()}


@EXTRACTORS.register_module()
class HuggingFace(StreamExtractor):
    """An image model on each snippet's middle frame, or a video model on all of its frames.

    Args:
        model: A name on the Hub, or a folder. Only safetensors weights are read, and no code.
        digest: Refuse weights that have another digest. Recorded settings have one, and are
            followed as they are. For new settings, the other arguments are read from the model.
        colours: ``image_mean`` and ``image_std``, where ``preprocessor_config.json`` lacks them.
        mask_ratio: The share of its patches that ViT-MAE hides; by default as in its config.
    """

    def __init__(
        self,
        device: torch.device,
        model: str,
        digest: str | None = None,
        colours: dict[str, Any] | None = None,
        mask_ratio: float | None = None,
    ) -> None:
        try:
            folder = _model_folder(model)
            network, missing = _load(folder)
        except Exception as error:  # the Hub's client, its transport and safetensors share no base
            raise InputError(
                f'cannot load the model {model}: {str(error).strip().splitlines()[0]}\nExpected a '
                'Hugging Face name (its first use needs the network) or a folder, with config.json '
                'and safetensors weights'
            ) from error
        if next(iter(signature_of(network.forward).parameters)) != 'pixel_values':
            raise InputError(f'{model} is not an image or video model')
        if lacking := sorted(name for name in missing if 'pooler' not in name):
            raise InputError(f'{model}: its weights lack {lacking[0]}')
        self.settings = {'digest': weights_digest(sorted(folder.glob('*.safetensors')), digest)}
        self.network, self.device = network.float().to(device).eval(), device
        store_in_fast_precision(self.network, device)
        self.use_pooler = not missing  # a classifier's files hold none, which leaves it random

        implied = _implied_colours(folder)
        if digest is None and (stated := _stated_colours(folder)) != implied:
            colours = self.settings['colours'] = stated
        colours = colours or implied
        self.mean, self.std = (np.multiply(colours[key], 255).tolist() for key in _IMAGENET)
        config = network.config
        # DINOv2 states 518 pixels and is used at 224.
        self.size = 224 if 'dino' in config.model_type else getattr(config, 'image_size', 224)
        self.frames = getattr(config, 'num_frames', 1)
        if config.model_type == 'xclip_vision_model':
            # One frame gives exactly what a still clip of eight would, at an eighth of the cost.
            self.frames = 1
            for layer in network.encoder.layers:
                layer.num_frames = 1
        self.noise = None
        if config.model_type == 'vit_mae':
            # It shuffles and hides patches even in eval mode, by noise that it draws unless given.
            if digest is None:
                mask_ratio = self.settings['mask_ratio'] = 0.0
            if mask_ratio is not None:
                config.mask_ratio = float(mask_ratio)
            patches = (self.size // config.patch_size) ** 2
            self.noise = torch.from_numpy(np.random.RandomState(0).rand(patches)).float().to(device)

    @torch.inference_mode()
    def __call__(self, snippets: Sequence[Snippet]) -> np.ndarray:
        pictures = [s.frames[i] for s in snippets for i in spread(len(s.frames), self.frames)]
        batch = network_input(pictures, self.size, self.mean, self.std, self.device)
        fixed = {} if self.noise is None else {'noise': self.noise.expand(len(snippets), -1)}
        with fast_precision(self.device):
            output = self.network(batch.unflatten(0, (len(snippets), -1)).squeeze(1), **fixed)
        pooled = output.get('pooler_output') if self.use_pooler else None
        if pooled is None:
            hidden = output.last_hidden_state  # (B, tokens, C) or (B, C, H, W)
            pooled = hidden.mean(1 if hidden.ndim == 3 else (2, 3))
        return pooled.flatten(1).float().cpu().numpy()

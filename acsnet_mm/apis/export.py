"""Exporting a trained model to ONNX, for videos of any length."""

import importlib.util
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..decoding.exported import EXTRA, VIDEO_EXTRA
from ..engine.restore import restore
from ..errors import InputError
from ..formats import atomic_write
from ..formats.json_files import dumps
from ..formats.outputs import GENERATOR, check_outputs
from ..models import WeakLocalizer

#: The exported model is compared with the original on videos of these lengths.
CHECKED_LENGTHS = (1, 2, 33, 301)
_METADATA = ('classes', 'time_grid', 'decoder', 'simulated', 'supervision')


class _OneVideoModel(nn.Module):
    """(T, C) features as they are stored -> every array of a ``SnippetScores``, by name."""

    def __init__(self, model: WeakLocalizer) -> None:
        super().__init__()
        self.model = model

    def forward(self, features: Tensor) -> dict[str, Tensor]:
        scores = self.model.score(self.model.pack([features]))
        outputs = {
            'class_curves': scores.class_curves,
            'actionness': scores.actionness,
            'video': scores.video[0],
            **{EXTRA + name: values for name, values in scores.extras.items()},
            **{VIDEO_EXTRA + name: values[0] for name, values in scores.video_extras.items()},
        }
        return {name: values.float().clone() for name, values in outputs.items()}


def _example(model: WeakLocalizer, length: int) -> Tensor:
    """Made-up features that resemble the training set's."""
    mean, std = model.standardizer.mean, model.standardizer.std
    return mean + std * torch.randn(length, len(mean), generator=torch.Generator().manual_seed(0))


def _check_against(original: _OneVideoModel, exported: bytes) -> None:
    import onnxruntime

    session = onnxruntime.InferenceSession(exported, providers=['CPUExecutionProvider'])
    if isinstance(session.get_inputs()[0].shape[0], int):
        raise InputError("the model's code fixes the length: write x.shape[0] in place of len(x)")
    for length in CHECKED_LENGTHS:
        features = _example(original.model, length)
        found = session.run(None, dict(features=features.numpy()))
        for (name, expected), actual in zip(original(features).items(), found, strict=True):
            if actual.shape != expected.shape or not np.allclose(actual, expected, 1e-3, 1e-3):
                raise InputError(
                    f'the exported model gives another {name} than the checkpoint on a video of '
                    f'{length} snippets, so nothing was written'
                )


def _to_onnx(original: _OneVideoModel) -> Any:
    example = _example(original.model, 100)
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')  # of the exporter's own internals
        for library in ('torch.onnx', 'onnxscript', 'onnx_ir'):
            logging.getLogger(library).setLevel(logging.ERROR)
        program: Any = torch.onnx.export(
            original,
            (example,),
            input_names=['features'],
            output_names=list(original(example)),
            dynamic_shapes=[{0: torch.export.Dim('T')}],
            dynamo=True,
            verbose=False,
        )
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this machine's paths
    return program.model_proto


@torch.no_grad()
def export_localizer(checkpoint: str | Path, out: str | Path) -> None:
    """Write a checkpoint's model as ONNX, with all that decoding needs as JSON in its metadata."""
    if not all(map(importlib.util.find_spec, ('onnx', 'onnxruntime', 'onnxscript'))):
        raise InputError(
            'exporting needs the export extra: run `pip install ".[export]"` in a checkout of '
            'acsnet_mm, with Python 3.14: onnxruntime has no build for 3.15 yet'
        )
    check_outputs([out], [checkpoint])
    model, _, settings = restore(checkpoint)
    if not model.finished:
        raise InputError(f'{checkpoint} is from an unfinished run: export its last checkpoint')
    original = _OneVideoModel(model).eval()
    try:
        proto = _to_onnx(original)
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition('\n')[0]
        raise InputError(f'{checkpoint}: this model cannot be exported ({cause})') from error
    facts = {key: settings[key] for key in _METADATA} | dict(streams=model.widths)
    for key, value in facts.items():
        proto.metadata_props.add(key=key, value=dumps(value).decode())
    proto.metadata_props.add(key='generator', value=GENERATOR)
    content = proto.SerializeToString()
    _check_against(original, content)
    with atomic_write(out) as file:
        file.write(content)

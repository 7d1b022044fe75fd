"""What every weakly supervised localizer does."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from mmaction.registry import MODELS
from mmaction.structures import ActionDataSample
from mmengine.model import BaseDataPreprocessor, BaseModel
from torch import Tensor, nn

from ...errors import InputError
from ...structures import RGB_AND_FLOW, UNNAMED, SnippetScores
from ..class_layers import last_class_layer
from ..packing import OneVideo, Outputs, PackedBatch, Packing, batches_of
from ..standardizer import Standardizer, VideoInput

Inputs = Sequence[VideoInput] | Tensor
#: Videos are predicted in one forward pass up to this many snippets in all.
PREDICTED_TOGETHER = 2048


@dataclass
class BatchScores:
    """The :class:`~acsnet_mm.structures.SnippetScores` of B packed videos, as tensors.

    Attributes:
        video: (B, N) probability that each video contains each class.
        class_curves: (T, N) about 0 outside a class's events, and 1 inside.
        actionness: (T,) from 0 to 1.
        extras: (T, ...) predictions for the decoder. The report draws those of shape (T,).
        video_extras: (B, ...) predictions.
    """

    video: Tensor
    class_curves: Tensor
    actionness: Tensor
    extras: Outputs = field(default_factory=dict)
    video_extras: Outputs = field(default_factory=dict)


class _PassThrough(BaseDataPreprocessor):
    """Leaves a batch where it is: the standardizer moves it to the device as it packs it."""

    def forward(self, data: dict, training: bool = False) -> dict:
        return data


def build_parts(configs: Mapping[str, Any] | None, **shared: Any) -> nn.ModuleDict:
    """Build registered modules by name, each with the shared arguments. None switches one off."""
    wanted = {name: cfg for name, cfg in (configs or {}).items() if cfg is not None}
    return nn.ModuleDict({name: MODELS.build({**shared, **cfg}) for name, cfg in wanted.items()})


def _stream_widths(in_channels: int | Sequence[int], names: Sequence[str] | None) -> dict[str, int]:
    names = [names] if isinstance(names, str) else names
    if isinstance(in_channels, int):
        return dict.fromkeys(names or [UNNAMED], in_channels)
    names = names or ([UNNAMED] if len(in_channels) == 1 else RGB_AND_FLOW)
    if len(set(names)) != len(in_channels):
        raise InputError(
            f'model.in_channels has {len(in_channels)} widths: give model.streams as many names'
        )
    return dict(zip(names, in_channels, strict=True))


class WeakLocalizer(BaseModel):
    """A model that learns from video-level labels, and predicts scores for snippets.

    It knows nothing of seconds, thresholds or files. A subclass builds its layers and defines
    :meth:`compute` and :meth:`score`; docs/extending.md has an example.

    Args:
        num_classes: N, the number of action classes.
        in_channels: The width of every stream, or a list with the width of each.
        streams: The streams' names. By default one stream has none, and two are RGB and flow.
            A video with a single file is split into these streams.
        losses: The configs of the losses by name. None switches one off.

    Attributes:
        classes: The class names, from the training set or the checkpoint.
        widths: The number of channels of each stream, by name.
        progress: The share of the training schedule that is done.
        learns_from_times: Whether training makes use of ``batch.known``.
        cross_validated: (V, N) probability of each class in each training video, from models that
            did not see its labels; NaN for a video that was not judged. :meth:`finish` may set it.
    """

    learns_from_times = False
    cross_validated: np.ndarray | None = None

    def __init__(
        self,
        num_classes: int,
        in_channels: int | Sequence[int],
        streams: Sequence[str] | None = None,
        losses: Mapping[str, dict | None] | None = None,
        data_preprocessor: dict | nn.Module | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(data_preprocessor or _PassThrough(), init_cfg)
        if not num_classes or not in_channels:
            raise InputError(
                'set model.num_classes and model.in_channels. Only ACSNetRunner takes them from '
                'the data'
            )
        self.num_classes = num_classes
        self.classes = [str(index) for index in range(num_classes)]
        self.widths = _stream_widths(in_channels, streams)
        self.progress = 1.0
        self.standardizer = Standardizer(self.widths)
        self.losses = build_parts(losses)

    def compute(self, batch: PackedBatch) -> Outputs:
        """Run the network, and return what the losses read."""
        raise NotImplementedError

    def score(self, batch: PackedBatch) -> BatchScores:
        """Run the network, and return what a decoder reads."""
        raise NotImplementedError

    def loss(self, batch: PackedBatch) -> Outputs:
        """The weighted losses, whose names start with ``loss``, and other figures to log."""
        return self.apply_losses(self.compute(batch), batch)

    def apply_losses(self, outputs: Outputs, batch: PackedBatch) -> Outputs:
        """Each configured loss on the given outputs."""
        if not self.losses:
            raise InputError('the model has no loss to train with: set model.losses')
        return {f'loss_{name}': loss(outputs, batch) for name, loss in self.losses.items()}

    def fit(self, dataset: Any) -> None:
        """Before the first step, take the training set's class names and statistics."""
        self.classes = list(dataset.classes)
        self.standardizer.fit(dataset.sample_snippets())

    def finish(self, dataset: Any) -> None:
        """After the last step, fit whatever needs no gradient. Every rank calls this."""

    def unfinish(self) -> None:
        """Forget what :meth:`finish` found, because more steps are to come."""

    @property
    def finished(self) -> bool:
        """Whether nothing is left for :meth:`finish` to do."""
        return True

    @property
    def reach(self) -> int | None:
        """How many snippets on each side bear on one's scores; None if the whole video does."""
        return None

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        """What each output of the classifying layers would stand for, given these classes.

        Fine-tuning carries weights over by these names. By default, the last linear or
        convolutional layer that has N outputs has one for each class.

        Returns:
            By the name of a layer, a name for each of its outputs.
        """
        return last_class_layer(self, self.num_classes, classes)

    def pack(
        self,
        inputs: Inputs,
        labels: Sequence[Sequence[int]] | None = None,
        known: Sequence[Tensor | None] = (),
        labels_known: Sequence[bool] = (),
    ) -> PackedBatch:
        """Standardise videos and lay them end to end.

        Args:
            labels: The class indices of each video.
            known: Each video's own ``PackedBatch.known``, or None where it has none.
            labels_known: Whether each video's labels are all that it has.
        """
        if not self.standardizer.fitted:
            raise InputError(
                'the model was never fitted to a training set, nor loaded from a checkpoint. To '
                "train it, the config's default_hooks need dict(type='FitHook')"
            )
        streams, lengths = self.standardizer(inputs)
        device = streams[0].device
        packing = OneVideo(lengths[0], device) if len(lengths) == 1 else Packing(lengths, device)
        batch = PackedBatch(streams, packing, progress=self.progress)
        if labels is not None:
            if len(labels) != len(lengths):
                raise ValueError('mode loss needs one data sample, with gt_label, for each video')
            present = torch.zeros(len(labels), self.num_classes)
            for row, indices in zip(present.numpy(), labels, strict=True):
                row[list(indices)] = 1
            batch.labels = present.to(streams[0], non_blocking=True)
            batch.all_labelled = all(map(len, labels))
        if known and (self.learns_from_times or any(each is not None for each in known)):
            parts = [
                torch.zeros(length, self.num_classes) if each is None else each
                for each, length in zip(known, lengths, strict=True)
            ]
            batch.known = torch.cat(parts).to(streams[0], non_blocking=True)
        if not all(labels_known):
            batch.labels_known = torch.tensor(labels_known).to(streams[0], non_blocking=True)
        return batch

    def forward(
        self,
        inputs: Inputs,
        data_samples: list[ActionDataSample] | None = None,
        mode: str = 'tensor',
    ) -> Outputs | list[ActionDataSample]:
        """Run on a batch of videos of any lengths.

        Args:
            inputs: For each video, its (T, C) streams, or one tensor with all side by side.
            data_samples: For ``loss``, each with its class indices as ``gt_label``.
            mode: ``loss`` returns the losses; ``predict`` the data samples, each with its
                ``snippet_scores``; ``tensor`` the network's outputs, the videos end to end.
        """
        if mode == 'predict':
            return self.predict(inputs, data_samples)
        if mode == 'loss':
            samples = data_samples or []
            batch = self.pack(
                inputs,
                [sample.gt_label.tolist() for sample in samples],
                [sample.get('known') for sample in samples],
                [sample.get('labels_known', True) for sample in samples],
            )
            return self.loss(batch)
        if mode == 'tensor':
            return self.compute(self.pack(inputs))
        raise ValueError(f'mode must be loss, predict or tensor, not {mode!r}')

    @torch.no_grad()
    def predict(
        self, inputs: Inputs, data_samples: list[ActionDataSample] | None = None
    ) -> list[ActionDataSample]:
        """Give each data sample its ``snippet_scores`` and its video-level ``pred_score``.

        Short videos share a forward pass, and a long one has its own, which bounds the memory.
        """
        videos = [self.standardizer.streams_of(video) for video in inputs]
        data_samples = data_samples or [ActionDataSample() for _ in videos]
        for group in batches_of([len(streams[0]) for streams in videos], PREDICTED_TOGETHER):
            part = slice(group.start, group.stop)
            self._predict_together(videos[part], data_samples[part])
        return data_samples

    def _predict_together(self, inputs: Inputs, data_samples: list[ActionDataSample]) -> None:
        batch = self.pack(inputs)
        with torch.autocast(batch.streams[0].device.type, enabled=False):
            scores = self.score(batch)
        start = 0
        for i, (sample, length) in enumerate(zip(data_samples, batch.packing.lengths, strict=True)):
            rows, start = slice(start, start + length), start + length
            sample.pred_score = scores.video[i].float().cpu()
            sample.snippet_scores = SnippetScores(
                self.classes,
                sample.pred_score.numpy(),
                _to_numpy(scores.class_curves[rows]),
                _to_numpy(scores.actionness[rows]),
                {name: _to_numpy(values[rows]) for name, values in scores.extras.items()},
                {name: _to_numpy(values[i]) for name, values in scores.video_extras.items()},
            )


def _to_numpy(values: Tensor) -> np.ndarray:
    return values.detach().float().cpu().numpy()

"""What the branch of ACSNet+ holds once it is fitted, and how it predicts from that."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from ..assignment.description import SnippetDescriber
from ..assignment.familiarity import Familiarity
from ..assignment.flicker import LONGEST_GAP, fill_gaps
from ..assignment.presence import PresenceClassifier
from ..assignment.scenes import Scenes
from ..assignment.solver import Separation
from ..packing import Outputs, PackedBatch, Packing
from .fitted import FittedBranch

#: From this share of ACSNet on, the curves get this power, which lowers context against action.
SHARP_SHARE, SHARP_POWER = 0.45, 1.6


class AssignmentCurves(FittedBranch):
    """Turns snippets into class curves, by the buffers that ``AssignmentBranch`` fits.

    Outputs:
        evidence: (T, N) replaces the AC branch's; a typical action has 1 (predict).
        actionness: (T,) how much speaks for any action (predict).
        cut: (T,) 1 where another recording seems to begin. No event reaches across (predict).
        video: (B, N) each class's highest probability in any scene; a short one counts for less
            (predict).
        time_scale: (B, N) an action's typical length in snippets, up to a limit (predict).
        length_prior: (B, N, 2) what times and clicks say of each class's length (predict).
        min_length: (B,) in snippets; a shorter piece may well be noise (predict).
        least_contrast: (B,) from which an event belongs in the clean list (predict).
        unfamiliar: (B,) 1 if most of the video is unlike the training set (predict).
    """

    extras = ('cut',)
    video_extras = ('time_scale', 'length_prior', 'min_length', 'least_contrast', 'unfamiliar')
    filters: Tensor
    rivalry: Tensor
    flicker: Tensor
    presence_powers: Tensor
    surroundings: Tensor
    time_scale: Tensor
    length_prior: Tensor
    min_length: Tensor
    acsnet_share: Tensor
    acsnet_gain: Tensor
    least_contrast: Tensor

    def __init__(
        self, num_classes: int, in_channels: Sequence[int], alpha: float, **separation: float
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.separation = Separation(**separation)
        self.describer = SnippetDescriber(in_channels)
        self.familiarity = Familiarity(sum(in_channels))
        self.presence = PresenceClassifier(self.describer.width, num_classes)
        self.register_buffer('filters', torch.zeros(num_classes + 1, self.describer.width))
        self.register_buffer('rivalry', torch.tensor(1.0))
        self.register_buffer('flicker', torch.tensor(0.0))
        self.register_buffer('presence_powers', torch.zeros(num_classes))
        self.register_buffer('surroundings', torch.tensor(1))
        self.register_buffer('time_scale', torch.tensor(1.0))
        self.register_buffer('length_prior', torch.zeros(num_classes, 2))
        self.register_buffer('min_length', torch.tensor(1.0))
        self.register_buffer('acsnet_share', torch.tensor(0.0))
        self.register_buffer('acsnet_gain', torch.tensor(0.0))
        self.register_buffer('least_contrast', torch.tensor(1.0))

    @property
    def reach(self) -> int:
        return self.describer.reach + int(self.surroundings) + LONGEST_GAP

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        packing = batch.packing
        description, scenes = self.describer(batch.features, packing)
        mean = partial(scenes.surroundings, width=self.surroundings)
        responses = description @ self.filters.T
        presence = self.presence(description, responses, mean)
        distance = mean(self.familiarity(batch.features))
        trust = 1 / distance.clamp(min=1.0).pow(4)

        curves = replace(self.separation, rivalry=self.rivalry).curves(responses, mean)
        curves = fill_gaps(self._blended(curves, outputs['evidence']), scenes, self.flicker)
        evidence = self._weighted(curves, presence) * trust
        any_class = (presence * trust).sum(dim=1).clamp(max=1.0)
        return dict(
            evidence=evidence,
            actionness=responses[:, -1].clamp(min=0.0).tanh() * any_class,
            cut=scenes.sure_cuts.to(evidence.dtype),
            video=packing.max(presence * trust * self._scene_weights(scenes, packing)),
            time_scale=self.time_scale.expand(len(packing.lengths), self.num_classes),
            length_prior=self.length_prior.expand(len(packing.lengths), -1, -1),
            min_length=self.min_length.expand(len(packing.lengths)),
            least_contrast=self.least_contrast.expand(len(packing.lengths)),
            unfamiliar=packing.mean((distance[:, 0] > 1).float()).round(),
        )

    def _scene_weights(self, scenes: Scenes, packing: Packing) -> Tensor:
        """(T, 1) below 1 where cuts leave a scene so short that its classes are a poor guess."""
        uncut = packing.sizes[packing.video].minimum(self.surroundings)
        return ((scenes.end - scenes.start) / uncut).clamp(max=1.0).sqrt()[:, None]

    def _blended(self, curves: Tensor, acsnet: Tensor) -> Tensor:
        return curves.lerp(self.acsnet_gain * acsnet, self.acsnet_share)

    def _sharpened(self, curves: Tensor) -> Tensor:
        sharpness = (self.acsnet_share / SHARP_SHARE).clamp(max=1.0).square()
        return curves.clamp(0.0, 1.5).pow(1 + sharpness * (SHARP_POWER - 1))

    def _weighted(self, curves: Tensor, presence: Tensor) -> Tensor:
        return self._sharpened(curves) * presence.pow(self.presence_powers)

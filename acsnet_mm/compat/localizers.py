"""Patches for BMN, BSN and TCANet. Each takes the class that it changes."""

from functools import wraps
from typing import Any

import torch
from torch import Tensor


def keep_tcanet_scores(model: Any) -> None:
    """``TCANet.predict`` overwrites the proposals' scores with the video's index, which is 0."""
    from mmaction.models.localizers.utils import post_processing

    @wraps(model.predict)
    def predict(self: Any, inputs: Tensor, data_samples: list, **kwargs: Any) -> list[dict]:
        (sample,) = data_samples  # see predict_every_video
        features = self._forward(inputs)
        given = sample.proposals['proposals'].to(features.device, torch.float32)
        segments = given = given[given[:, :2].sum(dim=1) > 0]
        features = features.repeat(len(given), 1, 1)
        stages = []
        for regressor, threshold in (self.tbr1, 0.5), (self.tbr2, 0.6), (self.tbr3, 0.7):
            overlap, segments = regressor(segments, features, None, threshold, False)[:2]
            stages.append(torch.column_stack([segments, given[:, 2] * overlap]))
        proposals = post_processing(
            torch.cat(stages).cpu().numpy(),
            sample.metainfo,
            self.soft_nms_alpha,
            self.soft_nms_low_threshold,
            self.soft_nms_high_threshold,
            self.post_process_top_k,
            self.feature_extraction_interval,
        )
        return [dict(video_name=sample.video_name, proposal_list=proposals)]

    model.predict = predict


def predict_every_video(model: Any) -> None:
    """BMN, PEM and TCANet return one result for a batch, under the name of its first video."""
    upstream = model.predict

    @wraps(upstream)
    def predict(self: Any, inputs: Tensor, data_samples: list, **kwargs: Any) -> list[dict]:
        videos = zip(inputs, data_samples, strict=True)
        return [upstream(self, x[None], [sample], **kwargs)[0] for x, sample in videos]

    model.predict = predict


def keep_bmn_loss_finite(bmn_loss: Any) -> None:
    """BMN's regression loss is 0 / 0 for a batch of actions too short for any anchor."""
    upstream = bmn_loss.pem_reg_loss

    @wraps(upstream)
    def pem_reg_loss(pred_score: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        loss = upstream(pred_score, *args, **kwargs)
        return 0 * pred_score.sum() if loss.isnan() else loss  # NaN scores still give NaN

    bmn_loss.pem_reg_loss = staticmethod(pem_reg_loss)

"""The metric: it decodes each video where it was predicted, and scores the detections."""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from mmaction.registry import METRICS
from mmengine.evaluator import BaseMetric
from mmengine.logging import print_log

from .. import evaluation
from ..decoding import Decoder, SnippetScores
from ..formats import Events, Video, write_detections
from ..temporal import TimeGrid
from .decoders import build_decoder


@dataclass(frozen=True)
class VideoResult:
    """What is kept of one video: little, so that one rank can gather them all."""

    video: Video
    ranked: Events
    clean: Events
    classes: Sequence[str]
    class_scores: np.ndarray
    frames: evaluation.FrameCounts | None
    action_share: float


@METRICS.register_module()
class LocalizationMetric(BaseMetric):
    """mAP of the ranked detections, and whatever else the ground truth allows.

    Videos with labels give the video-level accuracy. Those with segment times give mAP, the
    precision and recall of the clean event list and, if asked, frame AUC.

    Args:
        decoder: The decoder's config; the paper's variant #4 by default.
        iou: The thresholds, as a list or as ``start:step:stop``.
        protocol: ``activitynet``, ``thumos14`` or ``wtalc``.
        ambiguous: THUMOS14's file of Ambiguous segments, which the last two need.
        frame_auc: Also report frame AUC, pooled and within the videos that contain an action.
        out_file: Where to write the detections; a test run sets it to its work folder.

    Attributes:
        summary: On rank 0, every figure of the last evaluation as plain data.
        report: The same as text.
    """

    default_prefix = 'localization'

    def __init__(
        self,
        decoder: dict | Decoder | None = None,
        iou: str | Sequence[float] = '0.3:0.1:0.7',
        protocol: str = 'activitynet',
        ambiguous: str | None = None,
        frame_auc: bool = False,
        out_file: str | Path | None = None,
        collect_device: str = 'gpu',  # by the process group, which needs no shared folder
        prefix: str | None = None,
    ) -> None:
        super().__init__(collect_device, prefix)
        self.decoder = build_decoder(decoder)
        self.iou = evaluation.parse_iou(iou)
        self.protocol = protocol
        self.ambiguous = ambiguous
        self.frame_auc = frame_auc
        self.out_file = out_file
        self.summary: dict[str, Any] = {}
        self.report = ''

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            result = self._decode(sample['snippet_scores'], sample['video'], sample['time_grid'])
            self.results.append(result)

    def _decode(self, scores: SnippetScores, video: Video, grid: TimeGrid) -> VideoResult:
        frames = None
        if self.frame_auc and video.events is not None:
            edges = grid.to_seconds(np.arange(len(scores) + 1), video.duration, video.fps)
            frames = evaluation.count_frames(video, edges, self.decoder.actionness(scores))
        ranked = self.decoder(scores)
        return VideoResult(
            video,
            ranked.to_events(scores.classes, grid, video),
            self.decoder.clean(ranked, scores).to_events(scores.classes, grid, video),
            scores.classes,
            scores.video.copy(),
            frames,
            float((scores.action > 0.5).mean()),
        )

    def compute_metrics(self, results: list[VideoResult]) -> dict[str, float]:
        meta = self.dataset_meta or {}
        if self.out_file:
            detections = {result.video.name: result.ranked for result in results}
            write_detections(self.out_file, detections, simulated=bool(meta.get('simulated')))
        shares = {result.action_share for result in results}
        if shares in ({0.0}, {1.0}):
            print_log(
                f'The model has collapsed: its action attention selects {shares.pop():.0%} of the '
                'snippets. Likely cause: too short a training, too high a learning rate, or '
                'features unlike those that it was trained on.',
                'current',
                logging.WARNING,
            )

        self.summary = dict(subset=meta.get('subset'), simulated=bool(meta.get('simulated')))
        timed = [result for result in results if result.video.events is not None]
        if any(result.video.events for result in timed):
            lines = self._score_segments(timed)
        else:
            lines = ['No held-out video has segment times, so there is no mAP.']
        lines += self._score_videos(results)
        self.report = '\n'.join(['Simulated data.'] * self.summary['simulated'] + lines)
        print_log(f'Results:\n{self.report}', 'current')

        figures = {
            k: v for k, v in self.summary.items() if isinstance(v, float) and math.isfinite(v)
        }
        by_iou = zip(self.iou, self.summary.get('mAP', ()), strict=False)
        return {**figures, **{f'mAP@{iou:g}': value for iou, value in by_iou}}

    def _score_segments(self, results: list[VideoResult]) -> list[str]:
        videos = [result.video for result in results]
        if self.ambiguous:
            videos = evaluation.with_ambiguous(videos, self.ambiguous)
        ranked = {result.video.name: result.ranked for result in results}
        scored = evaluation.evaluate(
            videos, ranked, self.iou, self.protocol, classes=results[0].classes
        )
        scored = replace(scored, subset=self.summary['subset'])
        events = evaluation.event_scores(videos, {r.video.name: r.clean for r in results})
        self.summary.update(
            scored.to_dict(),
            **{
                f'event_{k}': v
                for k, v in asdict(events).items()
                if k in ('precision', 'recall', 'f1')
            },
            false_alarms_per_hour=events.false_alarms_per_hour,
        )
        lines = [
            scored.table(),
            f'Clean list of {events.num_events:,} events at IoU 0.5: precision '
            f'{events.precision:.1%}, recall {events.recall:.1%}, F1 {events.f1:.1%}',
        ]
        if events.false_alarms_per_hour is not None:
            lines[-1] += f'; {events.false_alarms_per_hour:.1f} false alarms an hour without action'
        if self.frame_auc:
            auc = evaluation.frame_auc(result.frames for result in results if result.frames)
            self.summary.update(frame_auc=auc.pooled, frame_auc_within=auc.within)
            lines.append(
                f'Frame AUC: {auc.pooled:.2%} pooled over {auc.num_videos:,} videos, '
                f'{auc.within:.2%} as a mean within the {auc.num_within:,} that contain an action'
            )
        return lines

    def _score_videos(self, results: list[VideoResult]) -> list[str]:
        if not any(result.video.labels for result in results):
            return []
        accuracy = evaluation.video_accuracy(
            [result.video for result in results],
            {
                r.video.name: dict(zip(r.classes, r.class_scores.tolist(), strict=True))
                for r in results
            },
        )
        self.summary.update(video_top1=accuracy.top1, video_mAP=accuracy.mAP)
        return [
            f'Video-level classification of {accuracy.num_videos:,} videos: top-1 accuracy '
            f'{accuracy.top1:.1%}, mAP {accuracy.mAP:.1%}'
        ]

"""The metric: it decodes each video where it was predicted, and scores the detections."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from mmaction.registry import METRICS, TASK_UTILS
from mmengine.evaluator import BaseMetric
from mmengine.logging import MMLogger

from .. import evaluation
from ..decoding import DEFAULT_DECODER, Decoder
from ..errors import InputError
from ..formats import read_ambiguous, write_detections
from ..formats.text import located
from ..structures import Detections, SnippetScores, TimeGrid, Video
from .class_scores import CLASS_SCORES, ScoreTable
from .metric_inputs import DecodedResult, VideoResult, proposal_results

PROPOSALS = 'proposals.json'


@METRICS.register_module()
class LocalizationMetric(BaseMetric):
    """mAP of any localizer's detections, and whatever else its output and the ground truth allow.

    Snippet scores are decoded. Videos with labels then give the video-level accuracy, and those
    with segment times give mAP, the precision and recall of the clean event list and, if asked,
    frame AUC. Unlabelled proposals, such as BMN's, get AR@AN, and mAP given ``class_scores``.

    Args:
        decoder: The decoder's config; by default ``AdaptiveDecoder``, which suits any model.
        iou: The thresholds of mAP, as a list or as ``start:step:stop``.
        protocol: ``activitynet``, ``thumos14`` or ``wtalc``.
        ambiguous: THUMOS14's file of Ambiguous segments, which the last two need.
        frame_auc: Also report frame AUC, pooled and within the videos that contain an action.
        class_scores: Video-level scores that label proposals: a JSON file, or the work folder
            in which a weakly supervised localizer was tested.
        top_classes: How many of its video's best classes each proposal is given.
        out_file: Where to write the detections; a test run sets it to its work folder. Beside
            it go ``class_scores.json`` or ``proposals.json``.

    Attributes:
        summary: On rank 0, every figure of the last evaluation as plain data.
        report: The same as text.
        supervision: What the model was trained on, in words; a hook sets it.
    """

    default_prefix = 'localization'

    def __init__(
        self,
        decoder: dict | Decoder | None = None,
        iou: str | Sequence[float] = '0.3:0.1:0.7',
        protocol: str = 'activitynet',
        ambiguous: str | None = None,
        frame_auc: bool = False,
        class_scores: str | Path | None = None,
        top_classes: int = 2,
        out_file: str | Path | None = None,
        collect_device: str = 'gpu',  # by the process group, which needs no shared folder
        prefix: str | None = None,
    ) -> None:
        super().__init__(collect_device, prefix)
        if not isinstance(top_classes, int) or top_classes < 1:
            raise InputError(f'top_classes must be a whole number from 1 up, not {top_classes!r}')
        if ambiguous:
            read_ambiguous(ambiguous)  # a faulty file is named before the long work
        if not isinstance(decoder, Decoder):
            decoder = TASK_UTILS.build({'type': DEFAULT_DECODER, **(decoder or {})})
        self.decoder: Any = decoder
        self.iou = evaluation.parse_iou(iou)
        self.protocol = protocol
        self.ambiguous = str(Path(ambiguous).expanduser().absolute()) if ambiguous else None
        self.frame_auc = frame_auc
        self.class_scores = class_scores
        self._class_scores = evaluation.read_class_scores(class_scores) if class_scores else None
        self.top_classes = top_classes
        self.out_file = out_file
        self.summary: dict[str, Any] = {}
        self.report = ''
        self.supervision: str | None = None

    def process(self, data_batch: Any, data_samples: Sequence[Any]) -> None:
        if all(isinstance(s, dict) and 'snippet_scores' in s for s in data_samples):
            for s in data_samples:
                self.results.append(self._decode(s['snippet_scores'], s['video'], s['time_grid']))
        else:
            self.results += proposal_results(data_batch['data_samples'], data_samples)

    def _decode(self, scores: SnippetScores, video: Video, grid: TimeGrid) -> DecodedResult:
        frames = None
        if self.frame_auc and video.events is not None:
            edges = grid.to_seconds(np.arange(len(scores) + 1), video.duration, video.fps)
            frames = evaluation.count_frames(video, edges, self.decoder.actionness(scores))
        ranked = self.decoder(scores)
        return DecodedResult(
            video,
            ranked.to_events(scores.classes, grid, video),
            self.decoder.clean(ranked).to_events(scores.classes, grid, video),
            scores.classes,
            scores.video.copy(),
            frames,
        )

    def compute_metrics(self, results: list[VideoResult]) -> dict[str, float]:
        meta = self.dataset_meta or {}
        self.summary = dict(subset=meta.get('subset'), simulated=bool(meta.get('simulated')))
        self.summary.update(supervision=self.supervision, ambiguous=self.ambiguous)
        timed = [result.video for result in results if result.video.events is not None]
        timed = timed if any(video.events for video in timed) else []
        found = {result.video.name: result.ranked for result in results}
        lines = ['Simulated data.'] if self.summary['simulated'] else []
        if not timed:
            lines.append('No held-out video has segment times, so there is no mAP.')
        if decoded := [result for result in results if isinstance(result, DecodedResult)]:
            lines += self._score_detections(timed, found, decoded[0].classes)
            lines += self._score_events(timed, decoded) + self._score_videos(decoded)
        elif any(any(events.labels) for events in found.values()):
            lines += self._score_detections(timed, found, meta.get('classes') or ())
        else:
            lines += self._score_proposals(timed, found)
        self.report = '\n'.join(lines)
        MMLogger.get_current_instance().info(f'Results:\n{self.report}')

        figures = {
            k: v for k, v in self.summary.items() if isinstance(v, float) and math.isfinite(v)
        }
        by_iou = zip(self.iou, self.summary.get('mAP', ()), strict=False)
        return {**figures, **{f'mAP@{iou:g}': value for iou, value in by_iou}}

    def _write(self, found: Detections, name: str | None = None) -> None:
        if self.out_file:
            path = Path(self.out_file).with_name(name) if name else self.out_file
            write_detections(path, found, simulated=self.summary['simulated'])

    def _score_detections(
        self, videos: list[Video], found: Detections, classes: Sequence[str]
    ) -> list[str]:
        self._write(found)
        if not videos:
            return []
        if self.ambiguous:
            videos = evaluation.with_ambiguous(videos, self.ambiguous)
        found = {video.name: found[video.name] for video in videos}
        scored = evaluation.evaluate(videos, found, self.iou, self.protocol, classes=classes)
        known = {key: self.summary[key] for key in ('subset', 'simulated', 'supervision')}
        scored = replace(scored, missing=(self.dataset_meta or {}).get('missing') or [], **known)
        self.summary.update(scored.to_dict())
        return [scored.table()]

    def _score_proposals(self, videos: list[Video], found: Detections) -> list[str]:
        self._write(found, PROPOSALS)
        if self._class_scores is None:
            self._write(found)
            lines = ['The proposals have no labels. For mAP, set test_evaluator.class_scores.']
        else:
            with located(self.class_scores):
                labelled = evaluation.label_proposals(found, self._class_scores, self.top_classes)
                classes = sorted({name for row in self._class_scores.values() for name in row})
                lines = self._score_detections(videos, labelled, classes)
        if videos:
            recall = evaluation.average_recall(videos, found).to_dict()
            self.summary.update(recall)
            figures = ', '.join(f'{name} {value:.2%}' for name, value in recall.items())
            lines.append(f'Proposals at IoU 0.5:0.05:0.95: {figures}')
        return lines

    def _score_events(self, videos: list[Video], results: list[DecodedResult]) -> list[str]:
        if not videos:
            return []
        clean = {r.video.name: r.clean for r in results if r.video.events is not None}
        events = evaluation.event_scores(videos, clean)
        self.summary.update(
            {
                f'event_{k}': v
                for k, v in asdict(events).items()
                if k in ('precision', 'recall', 'f1')
            },
            false_alarms_per_hour=events.false_alarms_per_hour,
        )
        lines = [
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

    def _score_videos(self, results: list[DecodedResult]) -> list[str]:
        scores = ScoreTable(results[0].classes, {r.video.name: r.class_scores for r in results})
        if self.out_file:
            evaluation.write_class_scores(Path(self.out_file).with_name(CLASS_SCORES), scores)
        if not any(result.video.labels for result in results):
            return []
        clean = {result.video.name: result.clean for result in results}
        accuracy = evaluation.video_accuracy([r.video for r in results], scores, events=clean)
        self.summary.update(video_top1=accuracy.top1, video_mAP=accuracy.mAP)
        return [accuracy.sentence()]

"""The decoder of BaSNet, CoLA and DELU, against a slow reference."""

import math
from itertools import groupby

import numpy as np
import pytest
from mmaction.registry import TASK_UTILS
from scipy.ndimage import gaussian_filter1d

from acsnet_mm.apis import load_config
from acsnet_mm.decoding import MultiThresholdDecoder
from acsnet_mm.structures import SnippetScores


def pieces(mask, curve):
    """[start, end, contrast] of each run of the mask."""
    start = 0
    for inside, run in groupby(mask):
        end = start + len(list(run))
        margin = math.ceil((end - start) / 4)
        outer = [*curve[max(start - margin, 0) : start], *curve[end : end + margin]]
        if inside:
            yield [start, end, curve[start:end].mean() - np.mean(outer or [0])]
        start = end


def reference(settings, curve, actionness, probability):
    """One class's detections, without upsampling."""
    found, padding = [], settings.nms_padding
    for threshold in settings.curve_thresholds:
        found += pieces(curve > threshold, curve * (curve > threshold))
    for threshold in settings.get('actionness_thresholds', ()):
        found += pieces(actionness > threshold, curve)
    for piece in found:
        piece[2] += settings.get('class_weight', 0) * probability
        piece[2] *= probability ** settings.get('class_power', 0)
    while found:
        found.sort(key=lambda piece: -piece[2])
        start, end, score = found.pop(0)
        if score > 0 or 'nms_sigma' not in settings:
            yield start, end, score
        for piece in list(found):
            overlap = max(min(end, piece[1]) - max(start, piece[0]) + padding, 0)
            iou = overlap / (end - start + piece[1] - piece[0] + 2 * padding - overlap)
            if 'nms_sigma' in settings:
                piece[2] *= math.exp(-(iou**2) / settings.nms_sigma)
            elif iou > settings.nms_threshold:
                found.remove(piece)


@pytest.mark.parametrize(
    'name', ['basnet_i3d_thumos', 'cola_i3d_thumos', 'delu_i3d_thumos', 'cola']
)
@pytest.mark.parametrize('length', [1, 90])
def test_it_gives_the_references_detections(name, length):
    settings = load_config(name).test_evaluator.decoder
    noise = np.random.default_rng(length).normal(size=(length, 7))
    curves = (gaussian_filter1d(noise, 2, axis=0) + 0.3).clip(0, 1)
    extras = dict(weighted_logits=curves[:, 3:6] * 5)
    scores = SnippetScores('abc', np.array([0.4, 0.001, 0.5]), curves[:, :3], curves[:, 6], extras)
    found = TASK_UTILS.build({**settings, 'upsample': 1})(scores)

    read = extras['weighted_logits'] if 'delu' in name else curves
    expected = [
        (*piece, label)
        for label in (0, 2)
        for piece in reference(settings, read[:, label], curves[:, 6], scores.video[label])
    ]
    expected.sort(key=lambda row: -row[2])
    assert length == 1 or len(expected) > 5
    rows = np.column_stack([found.segments, found.scores, found.labels])
    np.testing.assert_allclose(rows, np.reshape(expected, (-1, 4)), atol=1e-9)


def test_upsampling_puts_a_boundary_where_the_curve_crosses_the_threshold():
    curve = np.array([0.0, 0, 1, 1, 0])
    scores = SnippetScores('a', np.ones(1), curve[:, None], curve)
    assert MultiThresholdDecoder([0.25])(scores).segments.tolist() == [[1.75, 4.25]]
    assert not len(MultiThresholdDecoder().decode(scores, np.zeros(0, int)).scores)

import math
from dataclasses import replace

import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.decoding import VARIANTS, ACSNetDecoder
from acsnet_mm.decoding.adaptive import AdaptiveDecoder
from acsnet_mm.decoding.levels import LevelDecoder
from acsnet_mm.structures import Proposals, SnippetScores, TimeGrid, Video
from acsnet_mm.temporal import iou


def random_scores(seed, length=None):
    rng = np.random.default_rng(seed)
    length = length or rng.integers(1, 40)

    def curve(*shape):
        return (
            rng.random((length, *shape)).repeat(2, axis=0)[:length]
            + rng.random((length, *shape)) / 99
        )

    video, offset = rng.dirichlet(np.ones(3) / 2), curve(3) - 0.5
    extras = dict(foreground=curve(), action=curve(), class_probability=curve(3), offset=offset)
    return SnippetScores('abc', video, curve(3), curve(), extras)


def literal_decoder(scores, sources, scoring):
    """Section 4 and Eq. 28-29, a snippet at a time."""
    found, length = [], len(scores)
    for n in [n for n, p in enumerate(scores.video) if p >= 0.1 or p == scores.video.max()]:
        extras = scores.extras
        v = extras['class_probability'][:, n] + (scoring == 'S2') * extras['offset'][:, n]
        curves = dict(P1=extras['foreground'] - 0.5, P2=extras['action'] - 0.5)
        candidates = []
        for source in sources:
            on = [False, *(curves.get(source, extras['offset'][:, n]) > 0), False]
            edges = [t for t in range(length + 1) if on[t] != on[t + 1]]
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                tau = math.ceil((end - start) / 4)
                outer = [*v[max(start - tau, 0) : start], *v[end : end + tau]]
                candidates.append((v[start:end].mean() - np.mean(outer or 0), start, end, n))
        kept = []
        for one in sorted(candidates, reverse=True):
            if all(iou(np.array(one[1:3]), np.array(other[1:3])) <= 0.5 for other in kept):
                kept.append(one)
        found += kept
    return sorted(found, reverse=True)


@pytest.mark.parametrize('variant', VARIANTS)
def test_each_variant_equals_the_text(variant):
    total = 0
    for seed in range(40):
        scores = random_scores(seed)
        found, expected = (
            ACSNetDecoder(variant)(scores),
            literal_decoder(scores, *VARIANTS[variant]),
        )
        actual = np.column_stack([found.scores, found.segments, found.labels])
        np.testing.assert_allclose(actual, np.reshape(expected, (-1, 4)), atol=1e-9)
        total += len(expected)
    assert total > 100


@pytest.mark.parametrize('settings', [dict(variant=6), dict(proposals=['P4']), dict(scoring='v2')])
def test_an_unknown_setting_is_refused(settings):
    with pytest.raises(InputError, match='decoder'):
        ACSNetDecoder(**settings)


@pytest.fixture(params=[AdaptiveDecoder, LevelDecoder])
def kind(request):
    return request.param


def with_evidence(evidence, time_scale=8.0):
    scores = replace(random_scores(0, len(evidence)), actionness=evidence)
    extras = dict(time_scale=np.full(3, time_scale))
    evidence = np.outer(evidence, [1, 0, 0])
    return replace(scores, class_curves=evidence, video=np.array([0.9, 0, 0]), video_extras=extras)


def test_boundaries_are_finer_than_a_snippet(kind):
    t = np.arange(40)
    coverage = (np.minimum(t + 1, 20.7) - np.maximum(t, 10.4)).clip(0, 1)
    np.testing.assert_allclose(kind()(with_evidence(coverage)).segments[0], [10.4, 20.7], atol=0.2)


def test_the_time_scale_decides_whether_a_dip_splits_an_action(kind):
    evidence = np.zeros(200)
    evidence[50:56] = evidence[58:64] = 1
    short, long = (kind()(with_evidence(evidence, scale)) for scale in (8, 80))
    np.testing.assert_allclose(sorted(short.segments[:2].tolist()), [[50, 56], [58, 64]], atol=1)
    np.testing.assert_allclose(long.segments[0], [50, 64], atol=4)


def test_no_place_in_a_video_is_preferred(kind):
    found = []
    for start in (0, 20, 45, 90):
        evidence = np.full(100, 0.05)
        evidence[start : start + 10] = 1
        found.append(kind()(with_evidence(evidence)).scores[0])
    assert found[1] == pytest.approx(found[2])
    assert found[0] == pytest.approx(found[3]) == pytest.approx(found[2], abs=0.02)
    assert np.ptp(kind().actionness(with_evidence(np.ones(30)))) < 1e-9


def test_weak_evidence_stays_weak_although_it_is_the_best_of_its_video(kind):
    decoder, evidence = kind(), np.r_[np.zeros(20), np.ones(10), np.zeros(20)]
    assert len(decoder.clean(decoder(with_evidence(evidence))).scores) == 1
    assert len(decoder.clean(decoder(with_evidence(evidence / 10))).scores) == 0
    assert len(decoder(with_evidence(0 * evidence)).scores) == 0


def test_scores_are_in_the_unit_range_and_the_clean_list_has_no_overlap_in_a_class(kind):
    decoder, events = kind(), 0
    for seed in range(40):
        scores = random_scores(seed)
        ranked = decoder(scores)
        assert ((ranked.scores > 0) & (ranked.scores <= 1)).all()
        assert ((ranked.segments >= 0) & (ranked.segments <= len(scores) + 1e-9)).all()
        clean = decoder.clean(ranked, cutoff=0.1)
        for label in range(3):
            own = clean.segments[clean.labels == label]
            assert (np.diff(own[np.argsort(own[:, 0])].ravel()) >= 0).all()
        events += len(clean.scores)
    assert events > 40


def test_a_partial_last_snippet_is_clipped_but_a_wrong_duration_is_not_believed():
    found = Proposals(np.array([[2.0, 10.0]]), np.array([0]), np.array([1.0]))
    ends = [
        found.to_events('a', TimeGrid(1, 1), Video('v', duration=duration)).segments[0, 1]
        for duration in (9.5, 8.0, None)
    ]
    assert ends == [9.5, 10.0, 10.0]


def test_the_clean_list_keeps_overlapping_classes_but_not_a_second_name(kind):
    rows = [(0, 10, 0, 0.9), (8, 20, 1, 0.5), (1, 10, 2, 0.5), (30, 40, 0, 0.8), (30, 40, 1, 0.7)]
    table = np.array(rows)
    clean = kind().clean(Proposals(table[:, :2], table[:, 2].astype(int), table[:, 3]))
    assert clean.segments.tolist() == [[0, 10], [30, 40], [30, 40], [8, 20]]


def test_a_score_does_not_depend_on_a_stronger_event_far_away():
    alone = np.r_[np.zeros(20), np.hanning(15) / 2, np.zeros(100)]
    weak, both = (LevelDecoder()(with_evidence(np.r_[alone, far])) for far in ([], np.ones(9)))
    near = both.select(both.segments[:, 1] < 100)
    np.testing.assert_allclose(near.scores, weak.scores)
    np.testing.assert_allclose(near.segments, weak.segments)


def test_the_cutoff_lies_at_the_models_least_contrast():
    scores = with_evidence(np.r_[np.zeros(20), np.full(40, 0.5), np.zeros(20)])
    for least, events in (0.45, 1), (0.55, 0):
        scores.video_extras['least_contrast'] = np.array(least)
        assert len(LevelDecoder().clean(LevelDecoder()(scores)).scores) == events

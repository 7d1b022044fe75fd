"""Each protocol against a slow, literal reading of its rule."""

import random
from dataclasses import replace

import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.evaluation import PROTOCOLS, evaluate, matching, parse_iou
from acsnet_mm.structures import Events, Video

THRESHOLDS = [0.1, 0.25, 1 / 3, 0.5, 0.75, 1]


def events(*rows):
    """Rows of (label, start, end) or (label, start, end, score)."""
    segments = np.array([row[1:3] for row in rows], float).reshape(-1, 2)
    return Events(segments, [row[0] for row in rows], np.array([(*row, 1.0)[3] for row in rows]))


def shared(a, b):
    return max(min(a[1], b[1]) - max(a[0], b[0]), 0)


def literal_activitynet(truth, found, threshold):
    """Truth is a list of (video, segment), and found of (video, segment, score)."""
    free, right = list(truth), []
    for video, a, _ in reversed(sorted(found, key=lambda row: row[2])):
        overlaps = [
            (shared(a, b) / ((b[1] - b[0]) + (a[1] - a[0]) - shared(a, b)), index)
            for index, (other, b) in enumerate(free)
            if other == video and shared(a, b)
        ]
        best, index = max(overlaps, default=(0, None))
        right.append(best >= threshold)
        if right[-1]:
            del free[index]
    precision = [sum(right[: k + 1]) / (k + 1) for k in range(len(right))]
    return sum(max(precision[k:]) for k in range(len(right)) if right[k]) / len(truth)


def literal_thumos14(truth, found, threshold, is_ambiguous):
    ranked = sorted(found, key=lambda row: (-row[2], row[0]))
    free = [(video, sorted(a), rank) for rank, (video, a, _) in enumerate(ranked)]
    taken = []
    for video, b in truth:
        overlaps = [
            shared(a, b) / (max(*a, *b) - min(*a, *b)) if other == video and shared(a, b) else 0
            for other, a, _ in free
        ]
        if max(overlaps, default=0) > threshold:
            taken.append(free.pop(overlaps.index(max(overlaps))))
    marks = [(rank, True) for _, _, rank in taken]
    marks += [(rank, False) for video, a, rank in free if not is_ambiguous(video, a)]
    right = [mark for _, mark in sorted(marks)]
    return sum(sum(right[: k + 1]) / (k + 1) for k in range(len(right)) if right[k]) / len(truth)


def literal_ap(protocol, videos, detections, label, threshold):
    def scale(segment):
        return [x * (25 / 16) if protocol == 'wtalc' else x for x in segment.tolist()]

    def snap(segment):
        return [round(x) if protocol == 'wtalc' else x for x in scale(segment)]

    def of_class(each):
        rows = zip(each.labels, each.segments, each.scores.tolist(), strict=True)
        return [(segment, score) for name, segment, score in rows if name == label]

    def is_ambiguous(name, a):
        return any(shared(a, snap(b)) for v in videos if v.name == name for b in v.ambiguous)

    truth = [(video.name, snap(b)) for video in videos for b, _ in of_class(video.events)]
    found = [(name, scale(a), s) for name, each in detections.items() for a, s in of_class(each)]
    if protocol == 'thumos14':
        return literal_thumos14(truth, found, threshold, is_ambiguous)
    if protocol == 'wtalc':
        found = [row for row in found if not is_ambiguous(row[0], [int(x) for x in row[1]])]
    return literal_activitynet(truth, found, threshold)


def random_case(seed):
    """On a coarse grid, so that ties, duplicates, empty segments and exact thresholds abound."""
    rng = random.Random(seed)
    unit = rng.choice([1, 0.5, 0.1])

    def segment(shortest=0):
        start = rng.randint(0, 7)
        return start * unit, (start + rng.randint(shortest, 6)) * unit

    def rows(most, labels, shortest):
        some = [(rng.choice(labels), *segment(shortest), rng.randint(-1, 3)) for _ in range(most)]
        return events(('a', *segment(), 1), *rng.choices(some, k=rng.randint(0, most)))

    videos = [
        Video(name, events=rows(6, 'abc', 0), ambiguous=np.array([segment()]), benchmark=True)
        for name in 'uvw'
    ]
    videos.append(Video('quiet', events=Events()))
    names = ['w', 'unknown', 'u', 'quiet']
    return videos, {name: rows(14, 'aabz', -1) for name in names}


@pytest.mark.parametrize('protocol', PROTOCOLS)
def test_against_the_literal_rule(protocol, monkeypatch):
    for seed in range(200):
        monkeypatch.setattr(matching, '_CHUNK', 5 if seed % 2 else 1000)
        videos, detections = random_case(seed)
        result = evaluate(videos, detections, THRESHOLDS, protocol)
        assert set(result.per_class) == {x for video in videos for x in video.events.labels}
        for label, ap in result.per_class.items():
            expected = [literal_ap(protocol, videos, detections, label, t) for t in THRESHOLDS]
            assert ap == pytest.approx(expected, abs=1e-12), (seed, label)


def test_the_protocols_differ_as_documented():
    videos = [Video('v', events=events(('a', 0, 32)), ambiguous=np.array([[40, 50]]))]
    found = {'v': events(('a', 45, 46, 3), ('a', 0, 16, 2), ('a', 0, 31.9, 1))}
    scores = {p: evaluate(videos, found, [0.5, 1], p).mAP.tolist() for p in PROTOCOLS}
    assert scores == {'activitynet': [0.5, 0], 'thumos14': [0.5, 0], 'wtalc': [1, 0]}


def test_wtalc_rounds_the_ground_truth_but_not_the_detections():
    videos = [Video('v', events=events(('a', 0.2, 1.4)), ambiguous=np.array([[18.56, 19.2]]))]

    def score(*rows):
        return evaluate(videos, {'v': events(*rows)}, [0.5], 'wtalc').average_mAP

    assert score(('a', 0, 0.64)) == 1 and score(('a', 0, 0.6)) == 0
    # Snippet 29 is Ambiguous. A detection reaches it only if its truncated end is past it.
    assert score(('a', 0, 1.28, 1), ('a', 18, 19.1, 2)) == 0.5
    assert score(('a', 0, 1.28, 1), ('a', 18, 19.2, 2)) == 1


@pytest.mark.parametrize('protocol', PROTOCOLS)
def test_a_point_is_found_by_a_detection_that_contains_it(protocol):
    truth = events(('a', 3, 3), ('a', 0, 6.4), ('b', 7.1, 7.1), ('c', 9, 9))
    found = events(('a', 0, 6.4, 2), ('a', 3, 3, 1), ('b', 7, 7.1), ('c', 9.1, 12))
    video = Video('v', events=truth)
    result = evaluate([video], {'v': found}, [0.9], protocol, require_ambiguous=False)
    assert result.to_dict()['per_class'] == {'a': [1], 'b': [1], 'c': [0]}
    assert '3 point events' in result.table()
    official = evaluate([replace(video, benchmark=True)], {'v': found}, [0.9])
    assert official.to_dict()['per_class'] == {'a': [0.5], 'b': [0], 'c': [0]}
    assert 'point' not in official.table()


@pytest.mark.parametrize('protocol', PROTOCOLS)
def test_one_bootstrap_sample_is_the_score_of_the_drawn_videos(protocol):
    for seed in range(10):
        videos, detections = random_case(seed)
        noise = np.random.default_rng(seed)
        detections = {k: replace(v, scores=noise.random(len(v))) for k, v in detections.items()}
        drawn = [videos[i] for i in np.random.default_rng(seed).integers(4, size=4)]
        copies = [replace(video, name=f'copy{i}') for i, video in enumerate(drawn)]
        found = {f'copy{i}': detections.get(v.name, Events()) for i, v in enumerate(drawn)}
        found['unknown'] = detections['unknown']
        expected = evaluate(copies, found, THRESHOLDS, protocol)
        result = evaluate(videos, detections, THRESHOLDS, protocol, bootstrap=1, seed=seed)
        assert result.interval[:, 0] == pytest.approx([*expected.mAP, expected.average_mAP])


def test_bootstrap_interval_has_the_binomial_width():
    videos = [Video(str(i), events=events(('a', 0, 1))) for i in range(100)]
    found = {str(i): events(('a', 0, 1)) for i in range(50)}
    result = evaluate(videos, found, [0.5], bootstrap=500).to_dict()
    assert result['average_mAP_interval'] == pytest.approx([0.402, 0.598], abs=0.015)


DIVING = [Video('v_a', events=events(('Diving', 0, 1), ('BaseballPitch', 2, 3)))]


def test_unknown_detections_are_counted_and_spellings_matched():
    found = {
        'a.mp4': events((' diving', 0, 1, 1), ('Golf', 0, 1, 9)),
        'b': events(('Diving', 0, 1, 2)),
    }
    result = evaluate(DIVING, found, [0.5])
    assert result.to_dict()['per_class'] == {'BaseballPitch': [0], 'Diving': [0.5]}
    assert (result.unknown_videos, result.unknown_labels) == ({'b': 1}, {'Golf': 1})
    assert 'false positives: b' in result.table() and "not scored: 'Golf'" in result.table()
    assert evaluate(DIVING, found, [0.5], classes=['Golf']).unknown_labels == {}


def test_a_models_own_spelling_of_a_class_still_scores():
    found = {'a': events(('diving', 0, 1), ('baseball pitch', 2, 3))}
    assert evaluate(DIVING, found, classes=['diving', 'baseball pitch']).average_mAP == 1


def test_thumos14_indices_are_not_confused_with_another_numbering():
    assert evaluate(DIVING, {'a': events(('26', 0, 1), ('7', 2, 3))}).average_mAP == 1
    with pytest.raises(InputError, match='no detection has a label'):
        evaluate(DIVING, {'a': events(('8', 0, 1), ('7', 2, 3))})


@pytest.mark.parametrize('protocol', PROTOCOLS)
def test_no_detections_score_zero(protocol):
    for found in {}, {'other': Events()}, {'a': Events(), 'other': events(('Diving', 0, 1))}:
        result = evaluate(DIVING, found, [0.5], protocol, require_ambiguous=False, bootstrap=2)
        assert result.average_mAP == 0 and not result.interval.any()


@pytest.mark.parametrize(
    ('videos', 'found', 'cause'),
    [
        (DIVING, {'b': events(('Diving', 0, 1))}, "have 'b', and the ground truth has 'v_a'"),
        (DIVING, {'a': events(('', 0, 1))}, '"acsnet rescore" labels proposals'),
        (DIVING, {'a': events(('Diving', 0, 1, np.nan))}, 'not finite'),
        ([*DIVING, Video('weak', labels=('Diving',))], {}, 'no segment times: weak'),
        ([Video('quiet', events=Events())], {}, 'not defined'),
        ([replace(DIVING[0], duration=4)], {'a': events(('Diving', 0, 30))}, 'detections .*frames'),
        ([Video('a', events=events(('x', 60, 90)), duration=4)], {}, 'annotated events .*frames'),
    ],
)
def test_refusals(videos, found, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(videos, found)


def test_thresholds_are_the_floats_that_one_would_type():
    assert parse_iou('0.1:0.1:0.7') == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    assert parse_iou('0.5:0.05:0.95')[7:] == [0.85, 0.9, 0.95]
    assert parse_iou('0.5, .75,1') == [0.5, 0.75, 1]


@pytest.mark.parametrize(
    'text',
    ['', '50', '0,5', '0.3:0.7', '0.3:0.7:0.1', '0.1:0.7:0.3', '0.1:0:1', '0:1e-99:1', '.5,.5'],
)
def test_bad_thresholds(text):
    with pytest.raises(InputError, match='IoU thresholds'):
        parse_iou(text)

import math

import numpy as np
import pytest

from acsnet_mm.evaluation import count_frames, event_scores, frame_auc, video_accuracy
from acsnet_mm.structures import Events, Video


def events(labels, segments):
    return Events(np.array(segments, float).reshape(-1, 2), labels, np.ones(len(labels)))


def literal_auc(frames):
    positive = [score for score, action in frames if action]
    negative = [score for score, action in frames if not action]
    wins = [(p > n) + (p == n) / 2 for p in positive for n in negative]
    return sum(wins) / len(wins) if wins else None


@pytest.mark.parametrize('seed', range(10))
def test_frame_auc_against_every_pair_of_frames(seed):
    generator, counts, literal = np.random.default_rng(seed), [], []
    for instances in range(4):
        fps = [None, 25][instances % 2]
        rate, frames = fps or 30, int(generator.integers(20, 60))
        spans = np.sort(generator.integers(0, frames + 5, (instances, 2)))
        truth = events('a' * instances, spans / rate)
        edges = np.sort(generator.uniform(0, 1.1 * frames / rate, 9))
        scores = generator.integers(0, 4, 8) / 4
        counts.append(
            count_frames(Video('v', events=truth, duration=frames / rate, fps=fps), edges, scores)
        )
        literal.append(
            [
                (scores[sum(edges[1:-1] <= (f + 0.5) / rate)], any(a <= f < b for a, b in spans))
                for f in range(frames)
            ]
        )
    within = [auc for auc in map(literal_auc, literal) if auc is not None]
    result = frame_auc(counts)
    assert result.pooled == pytest.approx(literal_auc([f for video in literal for f in video]))
    assert (result.within, result.num_within) == (pytest.approx(np.mean(within)), len(within))


def test_frame_auc_without_any_action_is_not_a_number():
    result = frame_auc([count_frames(Video('v', events=Events()), np.r_[0, 1, 2], np.r_[0.1, 0.9])])
    assert math.isnan(result.pooled) and math.isnan(result.within)


def test_event_scores():
    videos = [
        Video('a', events=events(['jump', 'run', 'run'], [0, 10, 20, 30, 40, 50]), duration=99),
        Video('quiet', events=Events(), duration=1800),
        Video('no duration', events=Events()),
    ]
    found = {
        # Right at exactly 0.5, a duplicate, the wrong class, right, a class that never occurs.
        'a': events(['jump', 'jump', 'jump', 'run', 'fly'], [0, 5, 0, 5, 20, 30, 41, 50, 0, 10]),
        'quiet': events(['run', 'fly'], [0, 1, 2, 3]),
        'no duration': events(['run'], [0, 1]),
    }
    scores = event_scores(videos, found)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((2 / 8, 2 / 3, 4 / 11))
    assert scores.false_alarms_per_hour == 4
    nothing = event_scores(videos[:1], {})
    assert (nothing.precision, nothing.f1, nothing.false_alarms_per_hour) == (0, 0, None)
    assert event_scores(videos[1:2], {'quiet': found['quiet']}).false_alarms_per_hour == 4


def test_video_accuracy():
    labels = {'a': ('jump',), 'b': ('jump', 'run'), 'c': ('run',), 'quiet': (), 'secret': None}
    jump = {'a': 0.9, 'b': 0.5, 'c': 0.5, 'quiet': 0.7}
    scores = {name: {'jump': value, 'run': 0.2} for name, value in jump.items()}
    result = video_accuracy([Video(name, labels=x) for name, x in labels.items()], scores)
    assert (result.top1, result.num_videos) == (2 / 4, 4)
    assert result.mAP == pytest.approx(((1 + 2 / 4) / 2 + 2 / 4) / 2)


def test_nothing_is_an_answer_where_some_videos_have_no_action():
    scores = {'a': {'fall': 0.9}, 'b': {'fall': 0.1}, 'c': {'fall': 0.2}}
    true = [Video('a', labels=('fall',)), Video('b', labels=()), Video('c', labels=())]
    inverted = [Video('a', labels=()), Video('b', labels=('fall',)), Video('c', labels=('fall',))]
    assert video_accuracy(true, scores).top1 == 1
    assert video_accuracy(inverted, scores).sentence() == (
        'Video-level classification of 3 videos: top-1 accuracy 0.0% '
        '(right in 0 of 2 with an action, and in 0 of 1 without), mAP 58.3%'
    )
    by_events = video_accuracy(true, scores, {'a': Events(), 'b': events(['fall'], [0, 1])})
    assert (by_events.num_right, by_events.num_quiet_right) == (1, 1)
    assert video_accuracy(inverted[1:], scores).top1 == 1


def test_classes_match_in_any_letter_case():
    videos = [
        Video(name, labels=(name,), events=events([name], [0, 1])) for name in ('Jump', 'Run')
    ]
    found = {video.name: events([video.name.lower()], [0, 1]) for video in videos}
    assert event_scores(videos, found).f1 == 1
    result = video_accuracy(videos, {'Jump': dict(jump=1, run=0), 'Run': dict(jump=0, run=1)})
    assert (result.top1, result.mAP) == (1, 1)

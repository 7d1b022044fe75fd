from dataclasses import replace

import numpy as np

from acsnet_mm.decoding import AdaptiveDecoder
from acsnet_mm.decoding.questions import choose_questions, queue_by_turns
from acsnet_mm.structures import Proposals, SnippetScores


def test_the_longest_of_the_best_events_of_each_class_is_asked_about_first():
    scores = SnippetScores(['a', 'b', 'c'], np.ones(3), np.zeros((99, 3)), np.zeros(99))
    rows = np.array(
        [  # start, end, class, score
            [0, 12, 1, 0.9],
            [0, 10, 0, 0.8],
            [1, 9, 0, 0.7],  # a repeat
            [20, 40, 0, 0.4],
            [50, 99, 2, 0.3],
            [60, 90, 1, 0.01],  # too faint
        ]
    )
    ranked = Proposals(rows[:, :2], rows[:, 2].astype(int), rows[:, 3])
    asked = choose_questions(AdaptiveDecoder(), scores, ranked, ['a', 'b'])
    assert asked.segments.tolist() == [[0, 12], [0, 10], [20, 40]]
    np.testing.assert_allclose(asked.scores, [12, 10, 20 / 4] * np.sqrt([0.9, 0.8, 0.4]))
    unknown = choose_questions(AdaptiveDecoder(cutoff=0.3), scores, ranked, None)
    assert unknown.labels.tolist()[:2] == [2, 1]
    np.testing.assert_allclose(unknown.scores[:2], [49, 12 / 3])


def test_the_classes_take_turns_across_videos(localization):
    rows = [(0, 1, 'a', 9), (2, 3, 'a', 7), (4, 5, 'b', 1)], [(0, 1, 'a', 8), (2, 3, 'b', 2)], []
    videos = [localization('v', each) for each in rows]
    queued = queue_by_turns([replace(video, questions=video.events) for video in videos])
    assert [video.questions.scores.tolist() for video in queued] == [[5, 1, 2], [3, 4], []]
